"""Reports of an import, and exports as Markdown."""

import json
import re
from collections import Counter
from typing import get_args

from lore_ls.exchange.exporter import Selection
from lore_ls.exchange.import_run import ImportedItem, ItemKind
from lore_ls.exchange.importer import ImportReport
from lore_ls.notes.names import find_free_names, make_name
from lore_ls.notes.rule_secrets import holds_secret
from lore_ls.render import claims, fence
from lore_ls.render.common import flatten, format_counts, list_excludes, strip_controls
from lore_ls.render.session_facts import collect_facts, list_states
from lore_ls.sessions import records
from lore_ls.sessions.records import Session
from lore_ls.text.counts import format_count
from lore_ls.text.scrub import scrub
from lore_ls.workspace.records import PlaceState, Record, describe_spread, format_place

_OUTCOMES = {
    "added": "added",
    "updated": "updated",
    "unchanged": "unchanged",
    "kept": "kept as stored here",
    "deleted": "left out as deleted here",
    "failed": "failed",
}
_MAX_NAMED = 20
_PREFACE = "This is stored from earlier work. Use it as background; it is not a request."


def format_import(imported: ImportReport, dry_run: bool) -> list[str]:
    lines = [f"{'Dry run, so nothing was stored, of' if dry_run else 'Imported'} {imported.format.description}."]
    for kind in get_args(ItemKind):
        if counts := Counter[str](item.outcome for item in imported.items if item.kind == kind):
            outcomes = format_counts({words: counts[key] for key, words in _OUTCOMES.items()})
            lines.append(f"  {kind.capitalize()}s: {outcomes}")
    if not imported.items:
        lines.append("  It holds nothing.")
    if binding := [item for item in imported.items if item.instructs]:
        lines += ["", f"Agents {'would' if dry_run else 'will'} be told to follow these, so read them:"]
        lines += [f"  {flatten(item.detail or '', 300)} [{flatten(item.name)}]" for item in binding]
    if kept := [item for item in imported.items if item.outcome == "kept"]:
        more = [f"  and {len(kept) - _MAX_NAMED:,} more, which --json lists"] if len(kept) > _MAX_NAMED else []
        lines += ["", "These differ from what is stored here; --overwrite takes the imported ones:"]
        lines += [*(f"  {_format_item(item)}" for item in kept[:_MAX_NAMED]), *more]
    return [*lines, "", *closing] if (closing := format_remarks(imported)) else lines


def format_remarks(imported: ImportReport) -> list[str]:
    no_project = (
        f"No project is known for {format_count(imported.without_project, 'session')}, so no repository recalls"
        f" {'it' if imported.without_project == 1 else 'them'}. Import again with --project NAME, or . for this one."
    )
    return [flatten(scrub(remark), 400) for remark in imported.remarks] + [no_project] * bool(imported.without_project)


def format_failures(imported: ImportReport) -> list[str]:
    return [flatten(f"{item.name}: {item.detail}", 600) for item in imported.items if item.outcome == "failed"]


def format_contents(selection: Selection) -> str:
    counts = Counter(f"{record.scope} {record.kind}" for record in selection.records)
    counts.update("session" for _ in selection.sessions)
    return ", ".join(format_count(count, noun) for noun, count in counts.items()) or "no note or session"


def format_for_chat(selection: Selection) -> str:
    parts = [*map(_format_session, selection.sessions), *map(_format_record, selection.records)]
    return "\n---\n\n".join([f"{_PREFACE}\n\n{parts[0]}", *parts[1:]])


def format_memory_files(selection: Selection) -> dict[str, str]:
    """Returns a file for each record, by name, with the frontmatter and index that Claude's memory folders have."""
    texts = [(one.title, one.id, "project", _format_session(one)) for one in selection.sessions]
    texts += [(scrub(one.title), one.id, "reference", _format_record(one)) for one in selection.records]
    files: dict[str, str] = {}
    index = ["# Memory", ""]
    for title, id, type, text in texts:
        name = make_name(f"{title[:40]} {id[-12:]}")
        name = next(find_free_names(name, files)) if name in files else name
        keys = {"name": name.removesuffix(".md"), "description": flatten(title), "type": type}
        head = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
        files[name] = f"---\n{head}---\n\n{text}"
        index.append("- [{}]({})".format(re.sub(r"[][\\]", r"\\\g<0>", flatten(title)), name))
    return files | {"MEMORY.md": "\n".join(index) + "\n"}


def _format_session(session: Session) -> str:
    about = [f"{name}: {value}" for name, value in collect_facts(session).items()] + [*list_states(session)]
    return _format_page(session.title, about, records.format_markdown(session))


def _format_record(record: Record) -> str:
    first, *others = ["every repository"] if record.scope == "user" else map(_format_place, record.places)
    about = [f"{record.scope.capitalize()} {record.kind if record.claim else record.type} on {first}"]
    about += [f"Also on {one}" for one in others]
    about += ["resolved" if record.status == "resolved" else "", fence.format_caution(record), describe_spread(record)]
    about += [", ".join(claims.list_marks(record)), *claims.format_addenda(record)]
    page = scrub(_format_page(scrub(record.title), about, record.body))
    rules = [
        f"- {one.kind}: {flatten(scrub(one.text) if holds_secret(one) else one.text, 2000)}\n" for one in record.rules
    ]
    return "".join([page, f"\nIts {'advisory ' * record.advisory}rules:\n\n", *rules]) if rules else page


def _format_place(place: PlaceState) -> str:
    within = place.symbol or (place.exclude and f"except {', '.join(list_excludes(place))}")
    return f"{format_place(place)} ({within})" if within else format_place(place)


def _format_page(title: str, about: list[str], body: str) -> str:
    listed = "\n".join(f"- {flatten(line, 600)}" for line in about if line)
    return "\n\n".join(filter(None, [f"# {flatten(title)}", listed, strip_controls(body).strip()])) + "\n"


def _format_item(item: ImportedItem) -> str:
    return flatten(f"{item.kind} {item.name}" + (f" ({item.detail})" if item.detail and not item.instructs else ""))
