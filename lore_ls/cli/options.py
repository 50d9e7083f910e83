"""The parameters that several commands share."""

import re

import click
from click.shell_completion import CompletionItem

from lore_ls.actor import shell_actor
from lore_ls.errors import LoreError

# A shell inserts a completion unquoted, and an id typed into a note's file can be any text.
_PLAIN_ID = re.compile(r"\w[\w.-]*")
_TITLE_CHARACTERS = 60


class NoteId(click.types.StringParamType):
    """An id, the start of one, or a note's file."""

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        from contextlib import closing

        from lore_ls.render.common import one_line
        from lore_ls.workspace import reads
        from lore_ls.workspace.workspace import Workspace

        try:
            with closing(Workspace.open(None, shell_actor())) as workspace:
                records = reads.list_records(workspace)
        except (LoreError, OSError):
            return []
        matching = [one for one in records if one.id.startswith(incomplete) and _PLAIN_ID.fullmatch(one.id)]
        items = [CompletionItem(one.id, help=one_line(one.title, _TITLE_CHARACTERS)) for one in matching]
        return items or [CompletionItem(incomplete, type="file")]


# Only for its completion: `places` decides what a path means.
PATH = click.Path(readable=False)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
note_argument = click.argument("note", metavar="ID", type=NoteId())
place_argument = click.argument("place", metavar="PATH[:LINE]", type=PATH)
symbol_option = click.option("--symbol", metavar="NAME", help="A function, class or key in the file, like Cart.total.")
session_argument = click.argument("id", metavar="ID")
