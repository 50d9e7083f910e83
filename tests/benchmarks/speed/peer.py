"""crewlore, in an environment of its own, with a repository's notes as its claims."""

import hashlib
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.releases import CACHE
from tests.benchmarks.speed.processes import git, run

NAME = "crewlore"
_VERSION = "0.5.3"
_VENV = CACHE / "speed" / f"{NAME}-{_VERSION}"
_KINDS = {"note": "decision", "doc": "procedure", "todo": "procedure", "warning": "gotcha", "ai-instruction": "style"}


@dataclass(frozen=True)
class Peer:
    program: Path
    root: Path
    home: Path


def peer_of(repository):
    """It reads no source files, so its folder holds only the claims."""
    peer = Peer(_installed(), repository.folder / "peer", repository.folder / "peer-home")
    if not (peer.root / ".lore/config.yaml").exists():
        peer.root.mkdir(exist_ok=True)
        git(peer.root, "init", "-q")
        run([peer.program, "init"], peer.root, peer.home)
    claims = sorted(map(_claim, repository.notes), key=lambda claim: claim["id"])
    rows = (json.dumps(claim, separators=(",", ":")) + "\n" for claim in claims)
    (peer.root / ".lore/claims/claims.jsonl").write_text("".join(rows))
    # It rewrites this file on each query, so what earlier runs left would slow it.
    (peer.root / ".lore/claims/usage.jsonl").unlink(missing_ok=True)
    return peer


def _installed():
    program = _VENV / "bin" / NAME
    if not program.exists():
        print(f"Installing {NAME} {_VERSION} in {_VENV} ...", flush=True)
        # With the user's own environment, which says where pip's index is.
        subprocess.run([sys.executable, "-m", "venv", _VENV], check=True)
        subprocess.run([_VENV / "bin/pip", "install", "-qq", f"{NAME}[serve]=={_VERSION}"], check=True)
    return program


def _claim(note):
    kind, statement = _KINDS[note["type"]], f"{note['title']}. {note['body']}"
    key = f"{kind}|{note['path']}|{' '.join(statement.split()).lower()}"
    return {
        "id": f"clm_{hashlib.sha256(key.encode()).hexdigest()[:12]}",
        "statement": statement,
        "kind": kind,
        "scope": note["path"],
        "provenance": {"session": "s1", "author": "benchmark", "harness": "claude-code"},
        "anchors": [{"source_kind": "file", "ref": f"{note['path']}:{note['line'] or 1}", "quote": note["title"]}],
    }
