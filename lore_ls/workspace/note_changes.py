"""Reports what a change did to the team's instructions and warnings themselves."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.history import anchor_of
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import BINDING_TYPES
from lore_ls.text.paths import join
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.reads import make_record


def report_note_changes(snap: Snapshot, then: Iterable[NoteEntry], wanted: PathFilter) -> Iterator[Finding]:
    """Reports removed or re-verified instructions: a change can pass that way, so a reviewer should see them."""
    for before in then:
        old = before.note
        is_wanted = any(wanted.matches(join(before.base, one.path)) for one in old.places)
        if old.type not in BINDING_TYPES or old.status != "open" or not is_wanted:
            continue
        file = snap.roots.display_file(before.file)
        path = snap.roots.display_path(before.stored_path, old.place.is_folder)
        notice = Finding("lost", old.id, file, path, None, "", "notice")
        after = next((one for one in snap.catalogue.entries_by_id_prefix(old.id) if one.scope == "team"), None)
        if after is None:
            if not any(problem.file == before.file for problem in snap.catalogue.load_errors()):
                yield replace(notice, message=f"{old.title}: this {old.type} was removed.")
            continue
        if after.placed:
            current = make_record(snap, after, after.placed)
            notice = replace(notice, file=current.file, path=current.path, line=current.line, end_line=current.end_line)
        if after.note.status != "open" or after.note.type not in BINDING_TYPES:
            how = "resolved" if after.note.status != "open" else f"made a {after.note.type}"
            yield replace(notice, message=f"{old.title}: this {old.type} was removed: it was {how}.")
        elif dropped := max(0, len(old.also) - len(after.note.also)):
            message = f"{old.title}: this {old.type} was removed from {dropped} of its {len(old.places)} places."
            yield replace(notice, message=message)
        elif after.note.verified != old.verified or _find_fingerprints(snap, before) - _find_fingerprints(snap, after):
            when = f" ({after.note.verified})" if after.note.verified else ""
            yield replace(notice, rule="changed", message=f"{old.title}: this {old.type} was re-verified{when}.")


def _find_fingerprints(snap: Snapshot, entry: NoteEntry) -> set[str | None]:
    places = [replace(entry, index=index) for index in range(1 + len(entry.note.also))]
    anchors = [(place, anchor_of(place)) for place in places]
    anchors = [(place, one if one.fingerprint else snap.history.find_origin(place, one)[0]) for place, one in anchors]
    return {one.range_fingerprint or one.fingerprint for _, one in anchors}
