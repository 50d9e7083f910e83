"""Picks out of a piece of text what is spelled like a path, a symbol or one of a repository's own commands."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple
from urllib.parse import unquote

Kind = Literal["path", "symbol", "script", "make", "just"]
"""The last three are commands: a script of `package.json`, a target of a makefile and a recipe of a justfile."""
COMMANDS: tuple[Kind, ...] = ("script", "make", "just")


class Spelling(NamedTuple):
    kind: Kind
    name: str
    start: int
    end: int
    is_call: bool = False
    """Whether a symbol has parentheses after it."""
    is_elsewhere: bool = False
    """Whether a command names a folder or package to run in."""


_PATH = re.compile(r"(?<![^\s\"'`(=,:\[])(?:[\w.@+/\\-]|\[[\w.]+\]|(?<=/)\(\w+\)(?=/))++(?![*{<$]|://)")
_FILE_NAME = re.compile(r"[\w.+-]*\.[A-Za-z]\w{0,11}|[A-Z][a-z]+file")
_NAME = r"[A-Za-z_$][\w$]*"
_QUALIFIED = rf"{_NAME}(?:(?:\.|::|#|->){_NAME})*"
_KEYWORD = r"(?:new|await|class|def|fn|func|function|struct|enum|trait|interface|type) "
_SYMBOL = re.compile(rf"(?:{_KEYWORD}|[@.<&*]|::)?({_QUALIFIED})(?:<.*>)?(!?\(.*\).*|\[\]| ?/?>|!| = .*)?")
_CALL = re.compile(rf"(?<![\w.$])({_QUALIFIED})\(\)")
_MEMBER_OF_FILE = re.compile(rf"(?:#|::?)(?!L\d)({_QUALIFIED})(\(\))?")
DISTINCTIVE = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_+[A-Za-z0-9]|[A-Z]{2}[a-z]{2}")
"""Finds what makes a name more than an English word."""
_NOT_CODE = re.compile(r"""(?s:\"{3}.*?\"{3}|/\*.*?\*/|`[^`]*`)|"[^"\n]*"|'[^'\n]*'|(?<!\S)(?://|#(?!\w)).*""")
_DECLARED = re.compile(
    rf"\b(?:class|const|def|enum|fn|fun|func|function|interface|let|record|struct|trait|type|val|var) +({_NAME})"
    rf"|^[ \t]*+({_NAME}) *+(?::?=(?!=)|:(?!:))",
    re.MULTILINE,
)
_RUNNERS: dict[str, Kind] = {"make": "make", "just": "just"}
_RUNNERS |= {"npm": "script", "pnpm": "script", "yarn": "script", "bun": "script"}
_COMMAND = re.compile(rf"(?:^|[;&|(`:])\s*(?:[$>] |sudo |time |\w+=\S* )*({'|'.join(_RUNNERS)})((?: +[^\s;&|#`)]+)+)")
_ELSEWHERE = {"-C", "-F", "-f", "-w", "--cwd", "--dir", "--directory", "--file", "--filter", "--justfile", "--prefix"}
_ELSEWHERE |= {"--workspace", "workspace"}
# These work whether or not a script has their name.
_BUILT_IN = frozenset(
    {"add", "audit", "create", "dedupe", "deploy", "dlx", "exec", "init", "install", "link", "list", "outdated", "pack"}
    | {"prune", "publish", "rebuild", "remove", "setup", "update", "upgrade", "version", "why", "workspaces"}
)


def find_in_span(text: str) -> list[Spelling]:
    """Reads a code span. `a.b` may be a file or a member, and is returned as both."""
    if " " in text and "/" in text and re.fullmatch(r"[\w.-]+/[\w ./-]*\w\.\w+", text) and ". " not in text:
        # Its words may be a command's arguments, or parts of one path.
        return [Spelling("path", text, 0, len(text)), *find_paths(text)]
    found = [*find_commands(text), *find_paths(text)]
    if symbol := _SYMBOL.fullmatch(text):
        return [*found, Spelling("symbol", symbol[1], *symbol.span(1), is_call="(" in (symbol[2] or ""))]
    if len(found) == 1 and (member := _MEMBER_OF_FILE.fullmatch(text, found[0].end)):
        found.append(Spelling("symbol", member[1], *member.span(1), is_call=bool(member[2])))
    return found


def find_in_prose(text: str) -> list[Spelling]:
    """Reads text outside code spans, where only a path or a call is plainly code."""
    calls = [Spelling("symbol", one[1], *one.span(1), is_call=True) for one in _CALL.finditer(text)]
    paths = [one for one in find_paths(text) if "." in one.name or one.name.endswith("/") or one.name.count("/") > 1]
    return [*paths, *calls]


def find_in_sample(lines: Sequence[str]) -> Iterator[tuple[int, Spelling]]:
    """Reads sample code, and yields each name that it uses but does not declare, after the index of its line."""
    code = _NOT_CODE.sub(lambda one: re.sub(r".", " ", one[0]), "\n".join(lines))
    own = {name for found in _DECLARED.findall(code) for name in found}
    for index, line in enumerate(code.split("\n")):
        is_import = re.match(r"\s*(?:from \S+ )?import\b", line)
        for one in re.finditer(rf"(?<![\w$]){_NAME}", line):
            is_used = line.startswith("(", one.end()) or line.endswith(".", 0, one.start()) or one[0][0].isupper()
            is_module = is_import and (
                line.startswith((".", " import"), one.end()) or line.endswith(".", 0, one.start())
            )
            if (is_used or is_import) and not is_module and DISTINCTIVE.search(one[0]) and one[0] not in own:
                yield index, Spelling("symbol", one[0], *one.span())


def find_in_link(target: str) -> list[Spelling]:
    start = len("mdc:") if target.startswith("mdc:") else 0
    path = re.split(r"[#?]|:\d", target[start:])[0]
    is_local = path and not re.match(r"[\w+.-]+:|//", path)
    return [Spelling("path", unquote(path), start, start + len(path))] if is_local else []


def find_paths(text: str) -> Iterator[Spelling]:
    for found in _PATH.finditer(text):
        name = found[0].rstrip(".")
        has_folder = re.search(r"\w[/\\]|^\.+[/\\]\.?\w", name) and "//" not in name and "..." not in name
        is_called = text.startswith("(", found.end())
        # A backslash is an escape more often than a Windows path.
        is_escape = "\\" in name and not re.search(r"\w\.\w+$", name)
        if (has_folder or _FILE_NAME.fullmatch(name)) and not (is_called or is_escape):
            yield Spelling("path", name, found.start(), found.start() + len(name))


def find_commands(text: str) -> Iterator[Spelling]:
    for command in _COMMAND.finditer(text):
        runner, kind = command[1], _RUNNERS[command[1]]
        is_elsewhere, is_run, is_value = bool(re.search(r"\bcd ", text[: command.start(1)])), False, False
        for word in re.compile(r"\S+").finditer(text, *command.span(2)):
            option = word[0].partition("=")[0]
            if is_value or word[0].isdecimal():
                is_value = False
            elif option in _ELSEWHERE or option in ("-r", "--recursive", "--workspaces"):
                is_elsewhere, is_value = True, word[0] in _ELSEWHERE and (runner, word[0]) != ("pnpm", "-w")
            elif kind == "script" and not is_run and word[0] in ("run", "run-script"):
                is_run = True
            elif not word[0].startswith("-") and "=" not in word[0]:
                is_own = is_run or kind != "script" or (runner in ("pnpm", "yarn") and word[0] not in _BUILT_IN)
                if (is_own or (runner == "npm" and word[0] in ("test", "start"))) and re.fullmatch(
                    r"\w[\w:./-]*", word[0]
                ):
                    is_elsewhere |= kind == "script" and not _ELSEWHERE.isdisjoint(re.split("[ =]", command[2]))
                    yield Spelling(kind, word[0], *word.span(), is_elsewhere=is_elsewhere)
                # Only make takes several.
                if kind != "make":
                    break
