"""Lets ast-grep see into Rust's macros, whose bodies its grammar leaves as a flat list of tokens.

Each macro is rewritten as plain code of the same length, and the file is parsed again: `println!(a)` as a call,
`vec![a]` as an array, and the arms of `macro_rules!` as blocks.
"""

from collections.abc import Iterator

from ast_grep_py import SgNode, SgRoot

from lore_ls.rules.model import Span

# Each level of macros within macros costs a parse.
MAX_LEVELS = 4


def open_macros(root: SgNode, text: str) -> Iterator[tuple[SgNode, list[Span]]]:
    """Yields a tree for each level of macros, with the bodies that are code in it for the first time."""
    for _ in range(MAX_LEVELS):
        pieces, bodies, position = [], [], 0
        for macro in root.find_all(any=[{"kind": "macro_invocation"}, {"kind": "macro_definition"}]):
            start, end = _span(macro)
            if start < position:
                continue
            if macro.kind() == "macro_definition":
                parts = [
                    body for arm in macro.children() if arm.kind() == "macro_rule" and (body := arm.field("right"))
                ]
            else:
                parts = [body for body in macro.children() if body.kind() == "token_tree"]
            pieces.append(text[position:start])
            for left, right in map(_span, parts):
                is_call = macro.kind() == "macro_invocation" and text[left] == "("
                pieces += [("_" if is_call else " ") * (left - start), text[left:right].replace("$", "_")]
                bodies.append((left + 1, right - 1))
                start = right
            pieces.append(" " * (end - start))
            position = end
        if not bodies:
            return
        text = "".join([*pieces, text[position:]])
        root = SgRoot(text, "rust").root()
        yield root, bodies


def _span(node: SgNode) -> Span:
    return node.range().start.index, node.range().end.index
