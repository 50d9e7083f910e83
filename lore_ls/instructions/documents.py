"""Reads Markdown into paragraphs, each with the references to code that it holds and where they stand.

markdown-it gives the lines of each block but no columns, so each piece of a block is looked up in the file's text,
from where the piece before it ended.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from lore_ls.instructions import spellings
from lore_ls.instructions.spellings import Kind, Spelling
from lore_ls.text.lines import normalize_newlines
from lore_ls.text.paths import RepoPath

Form = Literal["span", "link", "import", "prose", "block"]
"""A code span, a link's target, `@path` or `#[[file:path]]`, plain text, or a line of a code block or frontmatter."""
BlockKind = Literal["text", "heading", "row", "code", "frontmatter"]

# Frontmatter is cut off unread, since Cursor's is not YAML.
_FRONTMATTER = re.compile(r"---[ \t]*\n(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_IMPORT = re.compile(r"(?<!\S)@([\w.~/-]*[\w/])|#\[\[file:([^\]]+)\]\]")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_)\"”]*\s+(?=[^a-z])")
_SHELLS = ("", "bash", "sh", "shell", "zsh", "fish", "console", "powershell", "pwsh", "ps1", "cmd", "text", "txt")
_DATA = ("diff", "env", "ini", "json", "json5", "jsonc", "markdown", "md", "mdc", "plaintext", "toml", "yaml", "yml")
_CACHED_DOCUMENTS = 256
CODE = "□"
"""Stands for a code span in a reference's sentence, so that no word of the code is taken for prose."""


@dataclass(frozen=True)
class Reference:
    """Text that is spelled like a path, symbol or command. Whether the repository has it is another question."""

    kind: Kind
    name: str
    """As it is written, without a call's parentheses, a command's runner or a link's fragment and escapes."""
    form: Form
    line: int
    column: int
    end_column: int
    """Of the name, in code points from 0."""
    before: str
    after: str
    """The rest of its sentence or, in a code block, of its line."""
    is_call: bool = False
    is_elsewhere: bool = False
    """Whether a command is run in another folder or package."""


@dataclass(frozen=True)
class Paragraph:
    """A paragraph, a list item's text, a heading, a table's row, a code block or the frontmatter."""

    kind: BlockKind
    line: int
    end_line: int
    text: str
    """Its Markdown, without the marks of the lists and quotes that it stands in."""
    headings: tuple[str, ...]
    """Those that it stands under, outermost first."""
    lead_ins: tuple[str, ...]
    """What introduces it, outermost first: the text above its list or code block, and the items that it is under."""
    references: tuple[Reference, ...]


@dataclass(frozen=True)
class Document:
    path: RepoPath
    lines: tuple[str, ...]
    paragraphs: tuple[Paragraph, ...]

    @property
    def references(self) -> list[Reference]:
        return [reference for paragraph in self.paragraphs for reference in paragraph.references]


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """Keeps a target as it is written, so that it can be found in the text."""
        return url


# Without `text_join`, an escape or an entity stays a token of its own, and the text around it reads as in the file.
_PARSER = _Markdown("commonmark").enable(["table", "strikethrough"]).disable("text_join")


@lru_cache(_CACHED_DOCUMENTS)
def read_document(path: RepoPath, text: str) -> Document:
    text = normalize_newlines(text.removeprefix("\ufeff"))
    return Document(path, tuple(text.split("\n")), tuple(_Reader(text).read()))


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._lines = text, text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._paragraphs: list[Paragraph] = []
        self._headings: dict[str, str] = {}
        # The latest text at each depth of lists. The last is that of the current depth.
        self._latest = [""]

    def read(self) -> list[Paragraph]:
        front = _FRONTMATTER.match(self._text)
        skipped = front[0].count("\n") if front else 0
        if front:
            self._add_lines("frontmatter", 0, skipped, front[0], "yaml")
        definitions: dict[str, dict[str, dict[str, list[int]]]] = {}
        tokens = _PARSER.parse("\n" * skipped + self._text[front.end() if front else 0 :], definitions)
        for index, token in enumerate(tokens):
            self._read_block(token, tokens, index)
        for definition in definitions.get("references", {}).values():
            link = [Token("link_open", "a", 1, attrs={"href": str(definition["href"])}), Token("link_close", "a", -1)]
            self._headings, self._latest = {}, [""]
            self._add_inline("text", definition["map"], self._lines[definition["map"][0]], link)
        return sorted(self._paragraphs, key=lambda paragraph: paragraph.line)

    def _read_block(self, token: Token, tokens: Sequence[Token], index: int) -> None:
        if token.type == "list_item_open":
            self._latest.append("")
        elif token.type == "list_item_close":
            self._latest.pop()
        elif token.map is None:
            return
        elif token.type == "heading_open":
            title = tokens[index + 1]
            self._headings = {tag: text for tag, text in self._headings.items() if tag < token.tag}
            self._latest = [""] * len(self._latest)
            self._add_inline("heading", token.map, title.content, title.children or [])
            self._headings[token.tag] = title.content
        elif token.type == "paragraph_open":
            self._add_inline("text", token.map, tokens[index + 1].content, tokens[index + 1].children or [])
            self._latest[-1] = tokens[index + 1].content
        elif token.type == "tr_open":
            end = next(at for at in range(index, len(tokens)) if tokens[at].type == "tr_close")
            bar = Token("text", "", 0, content="|")
            cells = [part for cell in tokens[index:end] if cell.children for part in (*cell.children, bar)]
            self._add_inline("row", token.map, self._lines[token.map[0]].strip(), cells)
            if tokens[index - 1].type == "thead_open":
                self._latest[-1] = self._lines[token.map[0]].strip()
        elif token.type in ("fence", "code_block"):
            # A title or options may follow the language.
            language = re.split(r"[\s{:,]", token.info.strip().lower())[0]
            self._add_lines("code", token.map[0], token.map[1], token.content, language)
        elif token.type == "html_block":
            # Text straight under a tag such as <rules> is Markdown to an agent. A comment in it stays one token.
            children = _PARSER.parseInline(token.content)[0].children
            self._add_inline("text", token.map, token.content.strip(), children or [])

    def _add(self, kind: BlockKind, first: int, end: int, text: str, references: Iterable[Reference]) -> None:
        lead_ins = tuple(filter(None, self._latest if kind in ("code", "row") else self._latest[:-1]))
        headings = tuple(self._headings.values())
        self._paragraphs.append(Paragraph(kind, first + 1, end, text, headings, lead_ins, tuple(references)))

    def _add_lines(self, kind: BlockKind, first: int, end: int, text: str, language: str) -> None:
        references, has_moved, is_shell = [], False, language in _SHELLS
        for row, line in enumerate(self._lines[first:end], first):
            commands = spellings.find_commands(line) if is_shell else ()
            paths = (one for one in spellings.find_paths(line) if kind != "code" or _is_meant(line, one, is_shell))
            for one in (*commands, *paths):
                one = one._replace(is_elsewhere=one.is_elsewhere or has_moved)  # noqa: PLW2901
                references.append(self._place(one, "block", self._starts[row], line[: one.start], line[one.end :]))
            has_moved |= line.lstrip("$ \t").startswith("cd ")
        if not is_shell and language not in _DATA:
            lines = self._lines[first + 1 : end]
            for index, one in spellings.find_in_sample(lines):
                before, after = lines[index][: one.start], lines[index][one.end :]
                references.append(self._place(one, "block", self._starts[first + 1 + index], before, after))
        self._add(kind, first, end, text, references)

    def _add_inline(self, kind: BlockKind, rows: Sequence[int], text: str, children: Sequence[Token]) -> None:
        position, end = self._starts[rows[0]], self._starts[rows[1]]
        prose, target = "", ""
        # Each with its form, the offset of its piece in the file, and its own start and end in `prose`.
        found: list[tuple[Spelling, Form, int, int, int]] = []
        for child in children:
            if child.type in ("link_open", "image"):
                target = str(child.attrs.get("href") or child.attrs.get("src") or "")
            is_target = child.type in ("link_close", "image")
            piece = target if is_target else child.content
            at = self._text.find(child.markup + piece if child.type == "code_inline" else piece, position, end)
            at = self._text.find(piece, position if at < 0 else at, end)
            here = len(prose)
            if child.type == "code_inline":
                prose += CODE
            elif child.type in ("softbreak", "hardbreak", "s_open", "s_close"):
                prose += child.markup or " "
            elif child.type in ("text", "text_special"):
                prose += piece
            if at < 0 or child.type == "text_special":
                target = "" if is_target else target
                continue
            position = at + len(piece)
            if "://" in target and not is_target:
                continue  # the text of a link to another site names what is there
            target = "" if is_target else target
            if child.type == "text":
                found += [(one, form, at, here + one.start, here + one.end) for one, form in _find_in_text(piece)]
            elif child.type == "code_inline":
                found += [(one, "span", at, here, here + 1) for one in spellings.find_in_span(piece)]
            elif is_target:
                found += [(one, "link", at, here, here) for one in spellings.find_in_link(piece)]
        breaks = [0, *(one.end() for one in _SENTENCE_END.finditer(prose)), len(prose) + 1]
        references = []
        for one, form, at, start, stop in found:
            sentence = bisect_right(breaks, start)
            references.append(
                self._place(one, form, at, prose[breaks[sentence - 1] : start], prose[stop : breaks[sentence]])
            )
        self._add(kind, rows[0], rows[1], text, references)

    def _place(self, one: Spelling, form: Form, offset: int, before: str, after: str) -> Reference:
        line = bisect_right(self._starts, offset + one.start)
        start, end = (offset + at - self._starts[line - 1] for at in (one.start, one.end))
        return Reference(one.kind, one.name, form, line, start, end, before, after, one.is_call, one.is_elsewhere)


def _is_meant(line: str, path: Spelling, is_shell: bool) -> bool:
    """Sample code makes up short paths. A long one is meant, as are a command's and an entry of a drawn tree."""
    is_entry = not line[: path.start].strip(" \t│├└─|`+-") and not line[path.end :].lstrip().startswith(("=", ",", ";"))
    parts = [part for part in path.name.split("/") if part.strip(".")]
    return len(parts) > 2 or (is_shell and (is_entry or len(parts) > 1))


def _find_in_text(text: str) -> list[tuple[Spelling, Form]]:
    imports = [Spelling("path", one[1] or one[2], *one.span(one.lastindex or 0)) for one in _IMPORT.finditer(text)]
    others = spellings.find_in_prose(_IMPORT.sub(lambda one: " " * len(one[0]), text))
    return [*((one, "import") for one in imports), *((one, "prose") for one in others)]
