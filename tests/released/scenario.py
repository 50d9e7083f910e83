"""The shapes of the JSON that the installed command gives, on the command line and as a language server.

Each scenario starts from what 0.1.0 stored. Saved shapes come from these steps, so add steps and take none away.
"""

import json
import os
import shutil
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.claims.github_server import GitHubServer, comment
from tests.claims.model_server import ModelServer
from tests.claims.shop import claim
from tests.lsp.editor import editor_with
from tests.released.stored import FOLDER, LORE, REMOTE
from tests.scratch import Repo
from tests.sessions.samples import SESSION, agent, edit, user, write
from tests.systems.needs import require

_TYPES = {dict: "object", list: "array", str: "string", int: "integer", float: "number", bool: "boolean"}

# Ids in the stored repository: a claim, a note whose line `_shop` edits, and a note whose file it replaces by two.
_RETRY, _CHANGED, _LOST = "fz9tcwct", "4zgzr07a", "hc9aaadh"
# A claim with a value in each field. It conflicts with _RETRY.
_RIVAL = "r1va1000"
_RIVAL_FILE = f"""
    ---
    path: src/pay.py
    symbol: Payments.charge
    id: {_RIVAL}
    author: tester
    created: '2026-03-02'
    verified: 2026-03-03 by tester
    kind: claim
    action: Send it again.
    cues: [second attempt]
    accepted: 2026-03-03 by tester
    conflicts: [{_RETRY}]
    supersedes: [0lder000]
    corrections: [{{text: Only once., by: tester, date: '2026-03-04'}}]
    citations:
      - {{quote: Retry it., source: pull-request, origin: 'acme/shop#1', ref: 'https://example.com/1', actor: user,
         login: maintainer, association: member, date: '2026-03-02', added: '2026-03-03'}}
    provenance: {{via: import-prs, model: loopback}}
    ---
    # Retry the charge after a timeout.
    """


def shape(*values):
    """The keys and types that JSON values have between them. "null" and [] stand where no value shows the type."""
    values = [value for value in values if value is not None]
    types = sorted({_TYPES[type(value)] for value in values})
    if types == ["object"]:
        keys = dict.fromkeys(key for value in values for key in value)
        return {key: shape(*(value.get(key) for value in values)) for key in keys}
    if types == ["array"]:
        items = [item for value in values for item in value]
        return [shape(*items)] if items else []
    return " or ".join(types) or "null"


@contextmanager
def scratch_machine():
    """Yields a scratch home folder. The environment holds nothing of this machine's but its git and gh."""
    require("posix", "programs start in an empty environment")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        (home / "bin").mkdir()
        for program in filter(None, map(shutil.which, ("git", "gh"))):
            (home / "bin" / Path(program).name).symlink_to(os.path.abspath(program))
        Repo(home).write(".gitconfig", "[user]\nname = tester\nemail = tester@example.com\n[gc]\nauto = 0\n")
        variables = {"HOME": home, "LORE_HOME": home / "lore", "PATH": home / "bin", "GIT_CONFIG_NOSYSTEM": 1}
        with mock.patch.dict(os.environ, {name: str(value) for name, value in variables.items()}, clear=True):
            yield home


@contextmanager
def _shop():
    """Yields the stored repository, with a changed note, a lost one, an invalid one and two claims in conflict."""
    with scratch_machine() as home:
        repo = Repo.create(home / "shop")
        shutil.copytree(FOLDER / "0.1.0/repo", repo.root, dirs_exist_ok=True)
        shutil.copytree(FOLDER / "0.1.0/data", home / "lore")
        (repo.root / LORE).rename(repo.root / ".lore")
        repo.git("remote", "add", "origin", REMOTE)
        repo.commit()
        repo.replace("src/pay.py", "timeout=45", "timeout=60")
        for copy in ("config/east.toml", "config/west.toml"):
            repo.write(copy, repo.read("config/limits.toml"))
        (repo.root / "config/limits.toml").unlink()
        repo.write(".lore/notes/invalid.md", "---\npath: [\n---\n# Invalid\n")
        repo.write(".lore/notes/rival.md", _RIVAL_FILE)
        yield repo


def command_shapes():
    """The shape of each command's JSON, by its words and any flag that changes the shape. import-prs needs `gh`."""
    outputs = defaultdict(list)

    def run(command, *arguments, flags=("--json",), codes=(0,), env=None, label=None):
        done = repo.run(*command.split(), *arguments, *flags, env=env)
        assert done.returncode in codes, f"`{command}` must work again with {arguments}: {done.stderr or done.stdout}"
        output = json.loads(done.stdout)
        outputs[label or command].append(output)
        return output

    with _shop() as repo:
        run("init")
        run("index")
        run("scan", "--dry-run")
        # Whether its checks pass is up to the machine.
        run("doctor", codes=(0, 1))
        run("config", env={"LORE_ROOT": str(repo.root)})
        _sessions(run)
        _projects(run)
        _read_notes(run)
        _export_and_import(run, repo)
        _change_notes(run)
        _make_claims(run, repo)
    return {command: shape(*values) for command, values in sorted(outputs.items())}


def _sessions(run):
    fields = ["--summary", "Retry the charge.", "--decision", "Retry", "--question", "How often?", "--tag", "payments"]
    fields += ["--artifact", "src/pay.py:refund", "--reasoning", "It was down.", "--skill", "billing"]
    fields += ["--persona", "ops", "--agent", "codex", "--surface", "code", "--note", _RIVAL]
    old, new = (run("session save", "--title", title, *fields)["id"] for title in ("Retry a charge", "Retry again"))
    run("session save", "--id", new, "--summary", "Retry the charge once.", "--ended", "2999-01-01")
    run("session persona", new, "ops", "--why", "It pages them.")
    run("session expire", new, "2999-01-02")
    run("session link", new, old)
    run("session link", new, _CHANGED)
    run("session unlink", new, _CHANGED)
    for command in ("session pin", "session unpin", "session show"):
        run(command, new)
    run("show", new, label="show (a session)")
    run("session show", SESSION)
    run("session related", old)
    run("project set", "--skill", "auditing", "--persona", "ops")
    for command in ("session list", "session suggest", "session reindex", "list --sessions", "stats"):
        run(command)
    run("session delete", run("session save", "--title", "A mistake")["id"], "--yes")


def _projects(run):
    run("project agent", "auditor", "--topic", "charges")
    run("project agent", "auditor", "--retire")
    run("project digest", "--consolidate", "--surface", "code")
    for command in ("project list", "project show", "project log", "project briefing"):
        run(command)


def _read_notes(run):
    for command in ("list", "review", "reanchor"):
        run(command)
    for line in (1, 2):
        related = run("add", f"runbook.txt:{line}", "--title", "Kafka replicas lag behind Postgres failovers")["id"]
    for note in (_RIVAL, _CHANGED, _LOST, related):
        run("show", note)
    run("search", "retry")
    run("check", codes=(1,))
    run("check --format sarif", flags=(), codes=(1,))


def _export_and_import(run, repo):
    bundle = run("export", flags=())
    run("import", repo.write("../export.json", json.dumps(bundle | {"of_a_later_release": []})))


def _change_notes(run):
    run("add", "src/pay.py:8", "--title", "Log it", "--body", "For the audit.")
    run("feedback", _RIVAL, "--influential")
    run("reattach", _RIVAL, "src/pay.py:5")
    for command in ("verify", "accept", "unshare", "share", "settle", "resolve", "reopen", "forget"):
        run(command, _RIVAL)
    run("verify", _CHANGED, "--reason", "The bank raised it.")
    run("edit", _CHANGED, "--type", "warning", "--forbid", "timeout=60")
    run("add", "src/", "--team", "--title", "No timeouts", "--forbid", "timeout", "--require", "self")
    run("list", "--since", "HEAD")
    run("check", codes=(1,))
    run("check --format gitlab", flags=(), codes=(1,))


def _make_claims(run, repo):
    said, reviewed = "Receipts are kept for ten years.", "Fees are rounded down."
    steps = [user(said), edit("src/pay.py", "timeout=30", "timeout=45"), agent("I changed `Payments.charge`.")]
    run("capture", write("codex", repo.root.parent, repo.root, steps, session="later"))
    fields = {"path": "src/pay.py", "symbol": "Payments.refund", "action": "Keep to it.", "cues": ["audit"]}
    with ModelServer({"claims": [claim(said, **fields), claim(reviewed, **fields)]}) as model, GitHubServer() as github:
        run("compile --dry-run", env=model.variables)
        run("compile", env=model.variables)
        if shutil.which("gh"):
            github.add(7, comments=[comment(reviewed)])
            run("import-prs", "acme/shop", env=model.variables | github.variables)


async def reply_shapes():
    """The shape of the reply to each of the language server's commands."""
    replies = defaultdict(list)

    async def run(verb, **arguments):
        replies[f"lore-ls.{verb}"].append(await editor.command(verb, **arguments))

    with _shop() as repo:
        async with editor_with(rootUri=repo.root.as_uri()) as editor:
            uri = editor.open(repo.root / "src/pay.py").uri
            await run("list", uri=repo.root.as_uri())
            await run("search", query="retry", uri=uri, limit=5)
            await run("check", uri=repo.root.as_uri(), strict=True)
            await run("labels", uri=uri)
            await run("hover", uri=uri, line=2, column=5)
            await run("add", uri=uri, line=8, title="Log it", body="For the audit.", type="todo", scope="team")
            await run("edit", note=_CHANGED, type="warning")
            await run("next", uri=uri, line=1, show=False)
            await run("review", uri=uri)
            await run("scan", uri=uri)
            await run("list", uri=uri, groupBy="state")
            await run("reattach", note=_RIVAL, uri=uri, line=5)
            for verb in ("open", "verify", "accept", "unshare", "share", "settle", "resolve", "reopen", "forget"):
                await run(verb, note=_RIVAL)
    return {command: shape(*values) for command, values in sorted(replies.items())}
