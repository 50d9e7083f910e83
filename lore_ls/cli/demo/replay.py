"""A script that prints the demo's session, then captures and compiles it in the sandbox with a recorded model reply."""

import json
import time
from contextlib import closing

from lore_ls import settings
from lore_ls.actor import PERSON
from lore_ls.compiler.models.model import Model
from lore_ls.compiler.run import compile_sessions
from lore_ls.remote.replies import Json
from lore_ls.sessions.discovery import capture_all
from lore_ls.workspace.workspace import Workspace

_CONVERSATION = (
    ("assistant", "I could switch as_minor_units to Decimal prices."),
    ("user", "No, the price feed only gives us floats. Keep rounding them."),
)
_CLAIM = {
    "statement": "Take Decimal prices in as_minor_units.",
    "category": "decision",
    "adoption": "not_adopted",
    "action": "Keep rounding the feed's floats.",
    "path": "money.py",
    "symbol": "as_minor_units",
    "quotes": ["the price feed only gives us floats"],
}


class _Recording:
    location = "a recording"

    def complete(self, system: str, prompt: str, schema: Json) -> str:
        return json.dumps({"claims": [_CLAIM]})


def _replay() -> None:
    print("\n".join(f"{role}: {text}" for role, text in _CONVERSATION))
    with closing(Workspace.open(None, PERSON)) as workspace:
        common = {"sessionId": "demo", "cwd": str(workspace.root)}
        records = [
            common
            | {"type": role, "uuid": role, "message": {"role": role, "content": [{"type": "text", "text": text}]}}
            for role, text in _CONVERSATION
        ]
        transcript = settings.data_folder() / "demo.jsonl"
        transcript.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
        list(capture_all(workspace.roots, [transcript]))
        compile_sessions(workspace, Model("none", "a recorded reply", _Recording(), time.sleep))


if __name__ == "__main__":
    _replay()
