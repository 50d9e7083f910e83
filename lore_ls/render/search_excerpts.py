"""The part of a record's text that shows why it was found."""

import re

from lore_ls.render.common import one_line, printable
from lore_ls.workspace.records import Record

_CHARACTERS = 160
_SESSION_MARKUP = r"(?m)^## .*\n|^- "


def excerpt(record: Record, query: str, characters: int = _CHARACTERS) -> str:
    # Imported here, so that the hook on each file does not pay for it.
    from lore_ls.search import documents
    from lore_ls.search.documents import Document

    body = printable(record.body)
    # Each of a session's decisions stands alone, where a note's lines are one wrapped text.
    is_list = record.kind == "session"
    text = Document("", points=re.sub(_SESSION_MARKUP, "", body).split("\n")) if is_list else Document("", body)
    return one_line(documents.make_excerpt(text, query, characters), characters)
