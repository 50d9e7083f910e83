"""Harmless and real changes to real code, made and labelled without lore-ls's queries."""

import ast
import re
from collections import Counter
from dataclasses import dataclass, field

from tests.benchmarks import parsing

# Where each kind of node has the variable that it declares.
_DECLARATIONS = {
    "assignment": "left",
    "variable_declarator": "name",
    "let_declaration": "pattern",
    "init_declarator": "declarator",
}
_NOT_VARIABLES = ("attribute", "field", "name")
_CALLS = {"call": "function", "call_expression": "function", "method_invocation": "name"}
_OTHER_OPERATOR = {"==": "!=", "!=": "==", "===": "!==", "!==": "===", "&&": "||", "||": "&&", "and": "or", "or": "and"}
_NUMBERS = ("integer", "number", "integer_literal", "number_literal", "decimal_integer_literal")
_SPECIAL_NAME = re.compile(r"__.*|constructor|main|operator.*|~.*")
_BUILT_IN_DECORATOR = re.compile(r"property|staticmethod|classmethod|\w+\.setter")


@dataclass
class Change:
    kind: str
    is_harmless: bool
    path: str
    line: int
    end_line: int | None = None
    note: str = "Why it is so."
    edits: dict[tuple[int, int], str] = field(default_factory=dict)
    """New text by byte range. None of it adds or removes a line."""
    callee: parsing.Function | None = None


class Script:
    """The edits that can be made to one function. Each method returns a `Change`, or None if it does not apply."""

    def __init__(self, path, text, function, random):
        self._path, self._text, self._function, self._random = path, text, function, random
        self._root = parsing.parse(path, text)
        self._body = function.node.child_by_field_name("body") or function.node
        self._nodes = list(parsing.walk(self._body))
        self._new = f"renamed{function.node.start_byte}"

    def local_renamed(self):
        return (mentions := self._pick_local()) and self._change(True, dict.fromkeys(mentions, self._new))

    def named_in_note(self):
        if mentions := self._pick_local():
            note = f"Mind what `{mentions[0].text.decode()}` holds."
            return self._change(False, dict.fromkeys(mentions, self._new), note=note)
        return None

    def wrong_variable(self):
        if len(found := self._list_locals()) < 2:
            return None
        mentions, others = self._random.sample(found, 2)
        edits = dict.fromkeys(mentions, self._new) | {mentions[-1]: others[0].text.decode()}
        return self._change(False, edits, mentions[-1])

    def function_renamed(self):
        mentions = self._find_mentions(self._function)
        return mentions and self._change(True, dict.fromkeys(mentions, self._new), self._function.name)

    def callee_renamed(self):
        if not (calls := self._list_calls()):
            return None
        call, callee = self._random.choice(calls)
        return self._change(True, dict.fromkeys(self._find_mentions(callee), self._new), call, callee=callee)

    def other_callee(self):
        if not (calls := self._list_calls()):
            return None
        call, callee = self._random.choice(calls)
        others = [one.name.text for one in parsing.functions(self._root) if one.name.text != callee.name.text]
        return self._change(False, {call: self._random.choice(others).decode()}) if others else None

    def operator(self):
        node = self._pick(node for node in self._nodes if node.type in _OTHER_OPERATOR and node.prev_sibling)
        return node and self._change(False, {node: _OTHER_OPERATOR[node.type]})

    def literal(self):
        node = self._pick(node for node in self._nodes if node.type in _NUMBERS and node.text.isdigit())
        return node and self._change(False, {node: str(int(node.text) + 1)})

    def docstring(self):
        first = self._body.named_children[0] if self._path.endswith(".py") else None
        if not first or [node.type for node in (first, *first.children)] != ["expression_statement", "string"]:
            return None
        opening = first.children[0].children[0]
        return self._change(True, {opening: f"{opening.text.decode()}Reworded. "}, self._function.name)

    def types(self):
        node = self._function.node
        result = node.child_by_field_name("return_type") if self._path.endswith((".py", ".ts")) else None
        if result is None or b"\n" in result.text:
            return None
        decorators = [one.text.decode()[1:] for one in node.parent.children if one.type == "decorator"]
        is_harmless = all(map(_BUILT_IN_DECORATOR.fullmatch, decorators))
        change = self._change(is_harmless, {result: f"{result.text.decode()} | Other"}, self._function.name)
        change.kind = "" if is_harmless else "decorated-types"
        return change

    def _change(self, is_harmless, edits, seen=None, **fields):
        """Puts the note on the function, on all its lines, or on the statement in which the edit is `seen`."""
        node, line = seen or self._random.choice(list(edits)), self._function.name.start_point.row + 1
        places = [(line, None), (line, self._function.node.end_point.row + 1)]
        while node.parent and node.parent.type not in parsing.BLOCKS:
            node = node.parent
        if node in self._nodes and not self._text.encode()[: node.start_byte].rpartition(b"\n")[2].strip():
            last = node.end_point.row + 1
            places.append((node.start_point.row + 1, None if node.start_point.row + 1 == last else last))
        by_bytes = {one.byte_range: text for one, text in edits.items()}
        return Change("", is_harmless, self._path, *self._random.choice(places), edits=by_bytes, **fields)

    def _pick(self, choices):
        return self._random.choice(list(choices) or [None])

    def _pick_local(self):
        return self._pick(self._list_locals())

    def _list_locals(self):
        """The mentions of each variable that the body declares, if every use of that word in the function is one."""
        declared = (
            node.child_by_field_name(_DECLARATIONS[node.type]) for node in self._nodes if node.type in _DECLARATIONS
        )
        words, found = Counter(re.findall(rb"\w+", self._function.node.text)), []
        for name in {node.text: node for node in declared if node and node.type == "identifier"}.values():
            mentions = [node for node in self._nodes if node.type == "identifier" and node.text == name.text]
            is_plain = all(_is_variable(node) for node in mentions) and mentions[0] == name
            if is_plain and 1 < len(mentions) == words[name.text] and name.text != b"_":
                found.append(mentions)
        return found

    def _list_calls(self):
        others = {one.name.text: one for one in parsing.functions(self._root) if one.node != self._function.node}
        called = (node.child_by_field_name(_CALLS[node.type]) for node in self._nodes if node.type in _CALLS)
        names = (node.children[-1] if node.child_count else node for node in called)
        return [
            (name, others[name.text])
            for name in names
            if name.text in others and self._find_mentions(others[name.text])
        ]

    def _find_mentions(self, function):
        """Every mention of a function in the file, if each but its declaration is a call of it for certain."""
        name, data = function.name.text, self._text.encode()
        if _SPECIAL_NAME.fullmatch(name.decode()) or not re.fullmatch(rb"\w+", name):
            return []
        mentions = [self._root.descendant_for_byte_range(*one.span()) for one in re.finditer(rb"\b%s\b" % name, data)]
        is_bare = function.owner is None or self._path.endswith((".java", ".cpp", ".hpp"))
        call = re.compile(
            rb"(?:(?:self\.|this\.|this->|Self::)%s)\Z" % (rb"|[\s(!][(!]|[=,(] |return |  " if is_bare else b"")
        )
        others = [node for node in mentions if node != function.name and "comment" not in node.type]
        if all(
            node.text == name and data[node.end_byte] == ord("(") and call.search(data[: node.start_byte][-9:])
            for node in others
        ):
            return [function.name, *others]
        return []


SCRIPTS = [name for name in vars(Script) if not name.startswith("_")]


def _is_variable(node):
    parent = node.parent
    if parent.type == "variable_declarator":
        return True
    is_key = parent.type in ("shorthand_field_initializer", "global_statement") or "parameter" in parent.type
    return not is_key and all(parent.child_by_field_name(name) != node for name in _NOT_VARIABLES)


def script_changes(texts, random, each):
    """Returns the changes and the edited texts. No function takes part in two changes."""
    functions = [
        (path, function)
        for path, text in sorted(texts.items())
        for function in parsing.functions(parsing.parse(path, text))
    ]
    random.shuffle(functions)
    counts, claimed, edits, changes = Counter(), set(), {path: {} for path in texts}, []
    for path, function in functions:
        wanted = sorted((kind for kind in SCRIPTS if counts[kind] < each), key=counts.__getitem__)
        script = Script(path, texts[path], function, random) if wanted and function.node not in claimed else None
        for kind in wanted if script else ():
            change = getattr(script, kind)()
            if (
                change
                and not (change.callee and change.callee.node in claimed)
                and not change.edits.keys() & edits[path]
            ):
                change.kind = change.kind or kind.replace("_", "-")
                counts[kind] += 1
                claimed |= {function.node, (change.callee or function).node}
                edits[path] |= change.edits
                changes.append(change)
                break
    edited = {path: bytearray(text.encode()) for path, text in texts.items()}
    for path, some in edits.items():
        for (start, end), text in sorted(some.items(), reverse=True):
            edited[path][start:end] = text.encode()
    return changes, {path: bytes(data) for path, data in edited.items()}


def compare_releases(path, old, new):
    """Yields a change for each Python function that differs in its types or docstring alone, or in its control flow."""
    before, after = _list_definitions(ast.parse(old)), _list_definitions(ast.parse(new))
    for name in sorted(before.keys() & after.keys()):
        pair = before[name], after[name]
        decorators = (one for top in pair for node in ast.walk(top) for one in getattr(node, "decorator_list", ()))
        is_plain = all(_BUILT_IN_DECORATOR.fullmatch(ast.unparse(one)) for one in decorators)
        flows = [Counter(type(node) for node in ast.walk(top) if isinstance(node, _FLOW)) for top in pair]
        if flows[0] != flows[1]:
            yield Change("released-logic", False, path, pair[0].lineno)
        elif (
            is_plain
            and ast.dump(pair[0]) != ast.dump(pair[1])
            and len({ast.dump(_Eraser().visit(top)) for top in pair}) == 1
        ):
            yield Change("released-types-docs", True, path, pair[0].lineno)


_FLOW = (ast.If, ast.For, ast.While, ast.Try, ast.Return, ast.Raise, ast.Compare)


def _list_definitions(module):
    """The functions and methods whose name is declared once."""
    owners = [("", module), *((node.name, node) for node in module.body if isinstance(node, ast.ClassDef))]
    found = [
        ((owner, node.name), node)
        for owner, parent in owners
        for node in parent.body
        if isinstance(node, ast.FunctionDef)
    ]
    counts = Counter(name for name, _ in found)
    return {name: node for name, node in found if counts[name] == 1}


class _Eraser(ast.NodeTransformer):
    def visit_FunctionDef(self, node):
        node.returns, node.body = None, node.body[ast.get_docstring(node) is not None :]
        return self.generic_visit(node)

    def visit_arg(self, node):
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node):
        return node.value and ast.Assign([node.target], node.value)
