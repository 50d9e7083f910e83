"""Escapes stored text for the Markdown of an editor or the book. Its own formatting stays, but it can do nothing."""

import re
from collections.abc import Iterator, Sequence

from lore_ls.render.common import strip_controls
from lore_ls.render.markdown import choose_fence

_FENCE = re.compile(r"( *)(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#.-]*).*")
_SAFE_URL = r"(?i:https?|file)://[^\s<>()`\\|]+"
_DANGER = r"(?P<angle>\\?<(?![\s=]))|(?P<escaped>\\.)|(?P<opener>`|~(?=~~)|!(?=\[))|(?P<closer>\][(:])"
_INLINE = re.compile(
    rf"(?P<link>\]\({_SAFE_URL}(?: \"[\w ,.-]*\")?\)|<{_SAFE_URL}>)"
    rf"|(?P<code>(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`))|{_DANGER}"
)
_INLINE_WITHOUT_CODE = re.compile(_DANGER)
_MARKUP = re.compile(r"[<\]]")
# Some renderers let a bare URL run on into a backtick.
_ENDS_IN_URL = re.compile(r"(?i)(?:://|www\.|@)\S*$")
# An underscore within a word is no emphasis, and a name between backticks is harmless.
_SIGN = re.compile(r"(?P<name>`[\w.$-]+`)|[\\`*\[\]<~|]|&(?=#?\w+;)|(?<=\])[(:]|(?<![^\W_])_|_(?![^\W_])")


def escape_markdown(markdown: str) -> str:
    """Escapes Markdown so that it cannot run a command, load an image, hold HTML or reach past its end.

    Renderers differ on where code ends, so each block gets a fence of ours and every other line stands alone.
    """
    return "\n".join(_escape_blocks(iter(strip_controls(markdown).split("\n"))))


def _escape_blocks(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if not (opener := _FENCE.fullmatch(line)):
            yield escape_line(line)
            continue
        indent, fence, language = opener.groups()
        code = []
        for inner in lines:
            if inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                break
            code.append(inner.removeprefix(indent))
        yield format_code_block(code, language)


def format_code_block(lines: Sequence[str], language: str) -> str:
    fence = choose_fence("\n".join(lines))
    return "\n".join([fence + language, *lines, fence])


def escape_text(text: str) -> str:
    """Escapes what was not written as Markdown, such as a path or a commit's subject, so that it reads as it is."""
    return _SIGN.sub(lambda sign: sign["name"] or ("&lt;" if sign[0] == "<" else f"\\{sign[0]}"), text)


def escape_line(line: str) -> str:
    return _INLINE.sub(_escape_match, line)


def _escape_match(match: re.Match[str]) -> str:
    text, kind = match[0], match.lastgroup or ""
    # A table's cells are split before code is found, so code with a bar in it may be read as text.
    if kind == "code" and ("|" in text or _ENDS_IN_URL.search(match.string, 0, match.start())):
        return _INLINE_WITHOUT_CODE.sub(_escape_match, text) if _MARKUP.search(match.string) else text
    return {"angle": "&lt;", "opener": f"\\{text}", "closer": f"]\\{text[1:]}"}.get(kind, text)
