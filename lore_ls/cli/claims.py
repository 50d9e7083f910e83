"""The commands that judge claims, and the book."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lore_ls.cli.options import NoteId, json_option, note_argument
from lore_ls.cli.terminal import answer, complain, say
from lore_ls.errors import LoreError

if TYPE_CHECKING:
    from lore_ls.workspace.records import Record
    from lore_ls.workspace.workspace import Workspace

_claims_argument = click.argument("claims", metavar="ID...", nargs=-1, required=True, type=NoteId())


@click.command()
@_claims_argument
@json_option
def accept(claims: tuple[str, ...], as_json: bool) -> None:
    """Record that you have read claims and they hold.

    They lose the label `unreviewed`, and agents get those that rest on an outsider's words. `share` also accepts a
    claim, and `forget` rejects it.
    """
    from lore_ls.workspace import claims as workspace_claims

    _each(claims, workspace_claims.accept, "Accepted", as_json)


@click.command()
@note_argument
@click.option("--both", is_flag=True, help="They do not disagree: keep them all.")
@json_option
def settle(note: str, both: bool, as_json: bool) -> None:
    """End a conflict in favour of this claim.

    It is accepted, and the claims that it conflicts with are resolved.
    """
    from lore_ls.cli.places import at_note, open_workspace
    from lore_ls.render import people
    from lore_ls.workspace import claims as workspace_claims
    from lore_ls.workspace import reads

    workspace, reference = at_note(open_workspace(), note)
    before = reads.get(workspace, reference)
    record = workspace_claims.settle(workspace, reference, both)
    answer(as_json, record, people.settled(before, both))


@click.command()
@_claims_argument
@click.option("--influential", is_flag=True, help="They changed what was done.")
@click.option("--overridden", is_flag=True, help="The work rightly went against them.")
@click.option("--corrected", metavar="TEXT", help="What is right instead. It is shown with them from now on.")
@json_option
def feedback(
    claims: tuple[str, ...], influential: bool, overridden: bool, corrected: str | None, as_json: bool
) -> None:
    """Say how claims served you, which ranks and retires them.

    A correction goes into the claim's file. The other two are counted on this machine only.
    """
    from lore_ls.workspace import claims as workspace_claims

    flags = {"influential": influential, "overridden": overridden, "corrected": corrected is not None}
    given = [verdict for verdict, is_given in flags.items() if is_given]
    if len(given) != 1:
        raise click.UsageError("give one of --influential, --overridden and --corrected TEXT")
    give = partial(workspace_claims.give_feedback, verdict=given[0], correction=corrected)
    _each(claims, give, f"Marked as {given[0]}:", as_json)


@click.command()
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the book is out of date.")
@click.option("--overwrite", is_flag=True, help="Replace a book that lore-ls did not write.")
def book(check: bool, overwrite: bool) -> None:
    """Write the team's notes and claims to one page.

    The page is .lore/knowledge/README.md, grouped by folder. The same notes give the same bytes in every clone.
    """
    from lore_ls.cli.places import open_workspace
    from lore_ls.cli.terminal import warn
    from lore_ls.render import book as pages
    from lore_ls.render import people
    from lore_ls.workspace import reads
    from lore_ls.workspace.claims import book_contents, book_file, stored_book, write_book

    workspace = open_workspace()
    text, file = pages.book(book_contents(workspace)), workspace.roots.display_file(book_file(workspace))
    warn(*map(people.invalid, reads.invalid_files(workspace)))
    if check and stored_book(workspace) != text:
        raise LoreError(f"{file} is out of date; run `lore-ls book` and commit it")
    say(f"Wrote {file}." if not check and write_book(workspace, text, overwrite) else f"{file} is up to date.")


def _each(
    claims: Sequence[str], change: Callable[["Workspace", str | Path], "Record"], verb: str, as_json: bool
) -> None:
    """If one fails, the others are still changed."""
    from lore_ls.cli.places import at_note, open_workspace
    from lore_ls.render import people

    workspace, changed = open_workspace(), []
    for claim in dict.fromkeys(claims):
        try:
            changed.append(change(*at_note(workspace, claim)))
        except LoreError as error:
            complain(error)
    answer(as_json, changed, [line for record in changed for line in people.judged(verb, record)])
    if len(changed) < len(set(claims)):
        raise click.exceptions.Exit(1)
