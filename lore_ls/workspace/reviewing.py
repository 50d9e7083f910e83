"""What people and agents say of a claim: accepting it, settling its conflicts, and feedback."""

from dataclasses import replace
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.notes.claim import Correction, labelled
from lore_ls.sessions import claim_usage
from lore_ls.sessions.store import Store
from lore_ls.sessions.times import today
from lore_ls.text.scrub import scrub
from lore_ls.workspace import reading
from lore_ls.workspace.adopting import with_own_file
from lore_ls.workspace.changing import Reference, allowed, change, rewrite
from lore_ls.workspace.claims import claim_in, joined, store_claim
from lore_ls.workspace.moment import Moment
from lore_ls.workspace.records import VERDICTS, Record, needs_review
from lore_ls.workspace.workspace import Workspace
from lore_ls.workspace.writing import PERSON, Actor, checked_title, one_of, signed

# crewlore's limit. A correction is shown wherever its claim is.
_CORRECTION_CHARACTERS = 500


def waiting(workspace: Workspace, path: Path | None = None) -> list[Record]:
    """The open claims that are unreviewed or in conflict; first those that agents do not get until then."""
    found = [record for record in reading.records(workspace, path) if needs_review(record)]
    return sorted(found, key=lambda one: (not (one.claim and one.claim.is_withheld), one.path, one.line or 0))


@change
def accept(now: Moment, reference: Reference) -> Path:
    entry = reading.find(now, reference)[0]
    if claim_in(entry).accepted:
        return entry.file
    return rewrite(with_own_file(now, entry), {"accepted": signed(now, PERSON)})


@change
def reword(now: Moment, reference: Reference, title: str, body: str, action: str) -> Path:
    entry = reading.find(now, reference)[0]
    title = labelled(checked_title(title), claim_in(entry).adoption)
    return rewrite(with_own_file(now, entry), {"action": " ".join(action.split())}, title, body)


@change
def settle(now: Moment, reference: Reference, both: bool = False) -> Path:
    """Accepts the claim and resolves those that it conflicts with; with `both`, only ends the conflict."""
    entry = reading.find(now, reference)[0]
    id, claim = entry.note.id, claim_in(entry)
    rivals = now.catalogue.rivals(id, claim.conflicts) if entry.note.status == "open" else []
    if not rivals:
        raise LoreError(f"{id} is in no conflict; `lore-ls check` lists the claims that are")
    ids = [rival.note.id for rival in rivals]
    for rival in rivals:
        theirs = claim_in(rival)
        if not both:
            rewrite(with_own_file(now, rival), {"status": "resolved"})
        elif id in theirs.conflicts:
            others = tuple(one for one in theirs.conflicts if one != id)
            store_claim(with_own_file(now, rival), replace(theirs, conflicts=others))
    if both:
        settled = replace(claim, conflicts=tuple(one for one in claim.conflicts if one not in ids))
    else:
        settled = replace(
            claim, supersedes=joined(claim.supersedes, ids), accepted=claim.accepted or signed(now, PERSON)
        )
    return entry.file if settled == claim else store_claim(with_own_file(now, entry), settled)


@change
def give_feedback(
    now: Moment, reference: Reference, verdict: str, correction: str | None = None, by: Actor = PERSON
) -> Path:
    """A correction goes into the claim's file. The other verdicts are counted for this user alone."""
    entry = reading.find(now, reference)[0]
    claim, verdict, text = claim_in(entry), one_of(VERDICTS, verdict, "verdict"), " ".join((correction or "").split())
    if verdict != "corrected":
        if text:
            raise LoreError("a correction goes with the verdict corrected; give that, or leave the text out")
        with Store().writing() as db:
            claim_usage.count_verdict(
                db.connection, entry.note.id, "influential" if verdict == "influential" else "overridden"
            )
        return entry.file
    if not 0 < len(text) <= _CORRECTION_CHARACTERS:
        raise LoreError(f"a correction must say what is right, in 1 to {_CORRECTION_CHARACTERS} characters")
    text = scrub(text)
    if any(one.text == text for one in claim.corrections):
        return entry.file
    corrections = (*claim.corrections, Correction(text, by.signature(now), today()))
    return store_claim(with_own_file(now, allowed(now, entry, by)), replace(claim, corrections=corrections))
