"""Scores the model that lore-ls is set up with on the labelled sessions: `python -m tests.benchmarks.extraction`."""

import re
import sys
import tomllib
from collections import Counter
from pathlib import Path

from lore_ls.compiler import from_session
from lore_ls.compiler.extraction import extract, require_claims
from lore_ls.compiler.models.failures import BadReplyError, ModelError, TooLongError
from lore_ls.compiler.models.providers import choose_model
from lore_ls.sessions.records import Session
from lore_ls.sessions.transcripts.model import SessionEvent
from lore_ls.settings import COMPILE_KEEP, get

SESSIONS = tomllib.loads((Path(__file__).parent / "labels" / "extraction.toml").read_text(encoding="utf-8"))["session"]


def material(turns):
    events = [
        SessionEvent(role, "tool_result" if role == "tool" else "message", text, str(number), number)
        for number, (role, text) in enumerate((turn.split(": ", 1) for turn in turns), 1)
    ]
    return from_session.make_material(Session(id="benchmark", title="", started="2026-01-01"), events, 0, "")


def has(patterns, text):
    return all(re.search(pattern, text or "", re.IGNORECASE) for pattern in patterns)


def scored(labels, found):
    """A declined approach may also come as a current claim that forbids it."""
    counts, matched = Counter(), []
    for label in labels:
        about = [one for one in found if has(label["says"], one.statement)]
        denials = [
            one for one in about if has([r"\b(?:not|never|no|avoid|cannot|instead|rather)\b|n't"], one.statement)
        ]
        right = [one for one in about if one.claim.adoption == label["adoption"]]
        is_declined = label["adoption"] == "not_adopted"
        right += denials if is_declined else []
        matched += about
        counts.update({"labelled claims": 1, "found": bool(right)})
        if is_declined:
            advised = [one for one in about if one not in right and not has([label["instead"]], one.statement)]
            has_way = any(has([label["instead"]], f"{one.statement} {one.claim.action}") for one in right)
            counts.update({"labelled as declined": 1, "found, with what to do instead": has_way})
            counts.update({"declined work given as advice": bool(advised)})
        if "symbol" in label:
            is_named = any(one.symbol.removesuffix("()").endswith(label["symbol"]) for one in right)
            counts.update({"labelled with a symbol": 1, "found, with that symbol": is_named})
    counts["claims where none is labelled" if not labels else "further claims"] += sum(
        one not in matched for one in found
    )
    return counts


def run(model):
    counts = Counter()
    for session in SESSIONS:
        print(session["name"])
        try:
            results = list(
                extract(lambda *asked: require_claims(model.ask(*asked)), material(session["turns"]), get(COMPILE_KEEP))
            )
        except (BadReplyError, TooLongError) as error:
            print(f"  failed: {error}")
            results = []
        found = [one for result in results for one in result.candidates]
        for one in found:
            print(f"  {one.claim.adoption}: {one.statement}")
        counts.update(scored(session["claims"], found))
        counts.update(
            {"dropped for want of a quote": sum(one.uncited for one in results), "failed sessions": not results}
        )
    return counts


def main():
    try:
        model = choose_model()
        print(f"Using {model.describe()}")
        counts = run(model)
    except ModelError as error:
        sys.exit(str(error))
    print("", *(f"{count:>4}  {name}" for name, count in counts.items()), sep="\n")


if __name__ == "__main__":
    main()
