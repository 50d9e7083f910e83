"""What an agent may change over MCP: of a note that binds the team, nothing that could weaken it."""

import datetime

from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import BINDING_TYPES
from lore_ls.notes.signatures import is_by_agent
from lore_ls.text.rule import RULE_KINDS
from lore_ls.workspace.wanted_changes import Changes


def require_permission(snap: Snapshot, entry: NoteEntry, changes: Changes | None = None) -> NoteEntry:
    """Returns the entry, if the actor may make these changes to it. Without `changes`, it must be free to make any."""
    note = entry.note
    if not (snap.actor.is_restricted and entry.scope == "team" and note.is_guarded) or _is_agents_draft(snap, entry):
        return entry
    why = ""
    if changes and (changed := changes.list_changed(note)) and changed <= set(RULE_KINDS):
        if not set(note.rules) <= set(changes.list_rules(note)):
            why = " You may add a rule, by sending it together with all the rules of its kind that the note has."
        elif note.rules or note.advisory or not any(one.is_on_code for one in note.places):
            return entry
        else:
            why = " With a first rule, a change to its code would no longer fail `check`; put the rule in a new note."
    raise LoreError(
        f"{note.id} is a team {note.type}{'' if note.type in BINDING_TYPES else ' with rules'}, which only a person may"
        f" change or confirm.{why} Ask your user; they can run `lore-ls verify {note.id}`, `edit`, `resolve`,"
        f" `reattach` or `forget`, or edit {snap.roots.display_file(entry.file)}"
    )


def _is_agents_draft(snap: Snapshot, entry: NoteEntry) -> bool:
    """Returns whether an agent has just written the note, and no person has confirmed or committed it."""
    note = entry.note
    # Yesterday counts, since a session may go on past midnight.
    yesterday = datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(1)
    if not is_by_agent(note.author) or (note.verified and not is_by_agent(note.verified)):
        return False
    if (note.created or "") < yesterday.isoformat() or not snap.git.is_usable():
        return False
    path = entry.file.relative_to(snap.roots.top).as_posix()
    return not snap.git.head or snap.git.run("ls-tree", "--name-only", "HEAD", "--", path) == b""
