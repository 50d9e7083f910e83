"""Lists the simple commands in a line of shell, by the bash grammar.

Nothing is run. Variables that the text itself sets are expanded, and any other expansion stays as it was written. A
command behind a condition counts as if it ran. A hook imports this module, so it loads one grammar and no table.
"""

import importlib.machinery
import importlib.util
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from tree_sitter import Language, Node

from lore_ls.syntax.parser import parse
from lore_ls.text.windows_paths import join_typed

# A longer text is a script, or holds a file in a here-document. Its start is enough.
_MAX_CHARACTERS = 50_000
# How many words one word may expand to, and how deep shells may be nested.
_MAX_WORDS, _MAX_SHELLS = 30, 4

_SHELLS = frozenset({"bash", "sh", "dash", "ksh", "zsh", "pwsh", "powershell"})
# Programs that run their arguments as a command, each with those of its options that take a value.
_WRAPPERS: Mapping[str, Sequence[str]] = {
    **dict.fromkeys(["builtin", "busybox", "command", "exec", "nohup", "setsid"], ()),
    "doas": ("-u",),
    "env": ("-u", "--unset", "-C", "--chdir"),
    "ionice": ("-c", "-n"),
    "nice": ("-n",),
    "stdbuf": ("-i", "-o", "-e"),
    "sudo": ("-u", "--user", "-g", "--group"),
    "time": ("-f", "-o"),
    "timeout": ("-s", "--signal", "-k", "--kill-after"),
    "xargs": ("-I", "-L", "-n", "-P", "-d"),
}
# What happens in these does not outlast them.
_SUBSHELLS = frozenset({"subshell", "command_substitution", "process_substitution", "function_definition"})
# What a backslash escapes between double quotes.
_ESCAPED = r'["$`\\]'
_WRITING = frozenset({">", ">>", ">|", "&>", "&>>"})


class ShellCommand(NamedTuple):
    """A simple command, or one redirection, which has no program."""

    folder: str
    """Where it runs: a full path, or one from where the text starts."""
    program: str = ""
    """Its name in lower case, without its folder and the wrappers before it, such as `timeout 5`."""
    arguments: Sequence[str] = ()
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()


def list_commands(text: str) -> list[ShellCommand]:
    """Returns the commands in order, as far as they can be understood."""
    found: list[ShellCommand] = []
    with suppress(RecursionError):
        found += _Shell([""], "", {"HOME": ["~"], "PWD": ["."]}, 0).run(text)
    return found


@cache
def _load_grammar() -> Language:
    # The package itself imports `importlib.resources`, which takes several times as long as all the rest.
    package = importlib.util.find_spec("tree_sitter_bash")
    folders = list(package.submodule_search_locations or ()) if package else []
    binding = importlib.machinery.PathFinder.find_spec("tree_sitter_bash._binding", folders)
    if binding is None or binding.loader is None:
        raise ImportError("tree_sitter_bash is not installed")
    module = importlib.util.module_from_spec(binding)
    binding.loader.exec_module(module)
    return Language(module.language())


class _Shell:
    """The state of one shell. `folders` is the stack of `pushd`, and ends with the current one."""

    def __init__(self, folders: list[str], previous: str, variables: dict[str, list[str]], depth: int) -> None:
        self._folders, self._previous, self._variables, self._depth = folders, previous, variables, depth

    def run(self, text: str) -> Iterator[ShellCommand]:
        data = text[:_MAX_CHARACTERS].replace("\r\n", "\n").encode(errors="replace")
        if self._depth < _MAX_SHELLS and (tree := parse(_load_grammar(), data)):
            yield from self._walk(tree.root_node)

    def _fork(self) -> "_Shell":
        return _Shell(list(self._folders), self._previous, dict(self._variables), self._depth)

    def _walk(self, node: Node, redirects: Sequence[Node] = ()) -> Iterator[ShellCommand]:
        """`redirects` follow the node. The grammar gives those of a list's last command to the whole list."""
        kind, shell = node.type, self._fork() if node.type in _SUBSHELLS else self
        if kind == "command":
            yield from self._run_command(node, redirects)
        elif kind == "redirected_statement" and (body := node.child_by_field_name("body")):
            yield from self._walk(body, [*node.named_children[1:], *redirects])
        elif kind == "file_redirect":
            yield from self._redirect(node)
        else:
            self._assign(node)
            children = node.children
            heir = children[-1] if kind in ("list", "pipeline") else None
            for child, following in zip(children, [*children[1:], node], strict=False):
                if child.child_count:
                    is_apart = kind == "pipeline" or following.type == "&"
                    yield from (shell._fork() if is_apart else shell)._walk(child, redirects if child is heir else ())
            for redirect in () if heir else redirects:
                yield from self._walk(redirect)

    def _assign(self, node: Node) -> None:
        if node.type in ("variable_assignment", "for_statement"):
            name = node.child_by_field_name("name") or node.child_by_field_name("variable")
            words = [word for value in node.children_by_field_name("value") for word in self._expand(value)]
            self._variables[_read(name) if name else ""] = words[:_MAX_WORDS] or ["$"]

    def _redirect(self, node: Node) -> Iterator[ShellCommand]:
        operator = next((child.type for child in node.children if not child.is_named), "")
        if target := node.child_by_field_name("destination"):
            yield from self._walk(target)
            if operator == "<":
                yield ShellCommand(self._folders[-1], reads=self._expand(target))
            elif operator in _WRITING and target.type != "process_substitution":
                yield ShellCommand(self._folders[-1], writes=self._expand(target))

    def _run_command(self, node: Node, redirects: Sequence[Node]) -> Iterator[ShellCommand]:
        parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        # The grammar takes the arguments that follow a redirection for more of its targets.
        parts += [part for one in redirects for part in one.children_by_field_name("destination")[1:]]
        words, folder = _unwrap([word for part in parts for word in self._expand(part)], self._folders[-1])
        for child in node.children:
            if child.child_count:
                yield from self._fork()._walk(child)
        program, arguments = _name_program(words[0]) if words else "", words[1:]
        if program == "eval":
            self._depth += 1
            yield from self.run(" ".join(arguments))
            self._depth -= 1
        elif program in _SHELLS and (script := _find_script(arguments, redirects)) is not None:
            yield from _Shell([folder], folder, dict(self._variables), self._depth + 1).run(script)
        elif program:
            yield ShellCommand(folder, program, arguments)
            self._change_folder(program, [word for word in arguments if word == "-" or word[:1] != "-"])
        for redirect in redirects:
            yield from self._walk(redirect)

    def _change_folder(self, program: str, operands: Sequence[str]) -> None:
        here = self._folders[-1]
        if program == "popd":
            self._folders = self._folders[:-1] or self._folders
        elif program in ("cd", "pushd", "set-location"):
            target = join_typed(here, next(iter(operands), "~"))
            kept = self._folders if program == "pushd" else self._folders[:-1]
            self._folders, self._previous = [*kept, self._previous if operands == ["-"] else target], here

    def _expand(self, node: Node) -> list[str]:
        """Returns the words that an argument stands for, without its quotes."""
        kind, text = node.type, _read(node)
        if kind in ("simple_expansion", "expansion"):
            return self._variables.get(text.strip("${}"), [text])
        if kind == "raw_string":
            return [text[1:-1]]
        if kind == "string":
            return _join([[part] if isinstance(part, str) else self._expand(part) for part in _split(node)])
        if kind in ("concatenation", "command_name"):
            words = _join(list(map(self._expand, node.children)))
            return [one for word in words for one in _expand_braces(word)][:_MAX_WORDS]
        # On Windows a backslash is part of a path, unless Git Bash would need it to keep the word whole.
        return [_unescape(text, "[ ']" if os.name == "nt" else ".") if kind == "word" else text]


def _read(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _split(string: Node) -> Iterator[str | Node]:
    """Yields the text and the expansions between double quotes. No node of the grammar holds a line break there."""
    data, at = string.text or b"", 1
    for child in string.named_children:
        if child.type != "string_content":
            yield _unescape(data[at : child.start_byte - string.start_byte].decode(errors="replace"), _ESCAPED)
            yield child
            at = child.end_byte - string.start_byte
    yield _unescape(data[at:-1].decode(errors="replace"), _ESCAPED)


def _unescape(text: str, characters: str) -> str:
    return re.sub(rf"\\({characters})", r"\1", text) if "\\" in text else text


def _join(parts: Sequence[Sequence[str]]) -> list[str]:
    # A variable that doubles itself in a few dozen steps would fill the memory.
    joined = (one for one in islice(product(*parts), _MAX_WORDS) if sum(map(len, one)) <= _MAX_CHARACTERS)
    return list(map("".join, joined))


def _expand_braces(word: str) -> list[str]:
    parts = re.split(r"\{([^{},]*,[^{}]*)\}", word) if "{" in word else [word]
    return _join([part.split(",") if at % 2 else [part] for at, part in enumerate(parts)])


def _name_program(word: str) -> str:
    return os.path.basename(word).lower().removesuffix(".exe")


def _unwrap(words: list[str], folder: str) -> tuple[list[str], str]:
    """Returns the command that wrappers run, and its folder."""
    while words and (wrapper := _name_program(words[0])) in _WRAPPERS:
        words = words[1:]
        # Besides options, `timeout` takes a duration, and `env` and `sudo` take variables.
        while words and (words[0][:1] == "-" or words[0][:1].isdigit() or "=" in words[0]):
            option, *words = words
            if wrapper == "command" and option.lower() == "-v":
                return [], folder
            if option in _WRAPPERS[wrapper] and words:
                value, *words = words
                folder = os.path.join(folder, value) if option in ("-C", "--chdir") else folder
    return words, folder


def _find_script(arguments: Sequence[str], redirects: Sequence[Node]) -> str | None:
    """Returns the text that a shell is given to run, after `-c` or as a here-document."""
    for at, word in enumerate(arguments):
        if re.fullmatch(r"-[a-z]*c[a-z]?|-command", word.lower()):
            return next((one for one in arguments[at + 1 :] if one[:1] != "-"), "")
    bodies = [child for one in redirects for child in one.children if child.type == "heredoc_body"]
    return _read(bodies[0]) if bodies and all(word[:1] == "-" for word in arguments) else None
