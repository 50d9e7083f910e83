"""Which commands make sense for a note. Editors are told, and do not decide."""

from collections.abc import Callable, Mapping

from lore_ls.workspace.records import Record


def _is_open(record: Record) -> bool:
    return record.status == "open"


def _is_unconfirmed(record: Record) -> bool:
    return record.placement != "lost" and any(one.line and one.freshness != "fresh" for one in record.places)


OFFERS: Mapping[str, Callable[[Record], bool]] = {
    "open": lambda record: True,
    "verify": lambda record: _is_open(record) and _is_unconfirmed(record),
    "reattach": lambda record: _is_open(record) and record.scope != "user",
    "resolve": _is_open,
    "reopen": lambda record: not _is_open(record),
    "share": lambda record: record.scope == "personal",
    "unshare": lambda record: record.scope == "team",
    "forget": lambda record: True,
    "accept": lambda record: bool(_is_open(record) and record.claim and not record.claim.accepted),
    "settle": lambda record: bool(_is_open(record) and record.standing and record.standing.rivals),
    "edit": _is_open,
}


def list_offers(record: Record) -> list[str]:
    return [verb for verb, is_offered in OFFERS.items() if is_offered(record)]
