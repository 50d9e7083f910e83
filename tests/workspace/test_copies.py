"""Copies of the noted code, which must not take its note."""

import pytest

from lore_ls import Lore
from lore_ls.anchor.file_kinds import find_like_files
from tests.scratch import Repo
from tests.workspace.project import add_note, clear_cache, state, the_note

HEADER = "def charge(customer, amount):"
LOOP = "for attempt in range(3):"
RETRYING = f"""\
{HEADER}
    key = idempotency_key(customer)
    {LOOP}
        if gateway.send(key, amount, timeout=30):
            return True
        time.sleep(2**attempt)
    return False
"""
ONCE = f"{HEADER}\n    key = idempotency_key(customer)\n    return gateway.send(key, amount, timeout=30)\n"
REST = "import time\n\nLIMIT = 500\n\n\ndef refund(order):\n    ledger.reverse(order.id)\n    return order.total\n\n\n"
KEPT = RETRYING.replace("charge", "_old_charge")
COPIES = {
    "file": {"pay.py": REST + ONCE, "pay_old.py": REST + RETRYING},
    "function above": {"pay.py": f"{REST}{KEPT}\n\n{ONCE}"},
    "function below": {"pay.py": f"{REST}{ONCE}\n\n{KEPT}"},
    "function elsewhere": {"pay.py": REST + ONCE, "legacy.py": RETRYING},
}


@pytest.fixture(params=["history", "shallow"])
def change(request, repo, tmp_path):
    """Writes a note on `pay.py`, commits the new files, and returns the repository or a shallow clone of it."""

    def run(noted, files, **options):
        repo.write("pay.py", REST + RETRYING)
        repo.commit()
        add_note(repo, "pay.py", noted, **options)
        repo.commit()
        for path, text in files.items():
            repo.write(path, text)
        repo.commit()
        clear_cache()
        if request.param == "history":
            return repo
        repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "clone"))
        return Repo(tmp_path / "clone")

    return run


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize(("noted", "placement"), [(LOOP, "symbol"), (HEADER, "line")])
def test_a_note_stays_with_the_original_that_lost_its_loop(change, copy, noted, placement):
    assert state(change(noted, COPIES[copy])) == (placement, "pay.py", HEADER, "changed")


def test_a_note_stays_on_its_edited_line(change):
    repo = change(LOOP, {"pay.py": f"{REST}{KEPT}\n\n{RETRYING.replace('(3)', '(limit)')}"})
    assert state(repo) == ("line", "pay.py", "for attempt in range(limit):", "changed")


def test_a_note_stays_on_its_edited_constant(change):
    repo = change("LIMIT = 500", {"pay.py": REST.replace("LIMIT = 500", "OLD_LIMIT = 500\nLIMIT = quota()") + RETRYING})
    assert state(repo) == ("line", "pay.py", "LIMIT = quota()", "changed")


def test_a_deleted_function_is_not_found_in_a_copy_of_its_file(change):
    assert state(change(LOOP, {"pay.py": REST, "pay_old.py": REST + RETRYING}))[:2] == ("lost", "pay.py")


@pytest.mark.parametrize(
    ("call", "path", "text"),
    [
        ("_retry", "pay.py", RETRYING.replace("charge", "_retry")),
        ("billing.charge", "billing.py", RETRYING),
    ],
    ids=["extracted", "moved"],
)
def test_a_note_follows_code_that_the_original_now_calls(change, call, path, text):
    files = {"pay.py": f"{REST}{HEADER}\n    return {call}(customer, amount)\n\n\n"}
    files[path] = files.get(path, "") + text
    assert state(change(LOOP, files)) == ("line", path, LOOP, "fresh")


def test_a_lock_file_is_no_candidate_for_a_deleted_dependency_list(repo):
    listed = 'dependencies = [\n    "httpx",\n    "rich",\n]\n'
    repo.write("pyproject.toml", f'[project]\nname = "shop"\n{listed}')
    repo.commit()
    add_note(repo, "pyproject.toml", "dependencies = [")
    repo.write("pyproject.toml", '[project]\nname = "shop"\n')
    repo.write("uv.lock", "".join(f'[[package]]\nname = "{name}"\n{listed}\n' for name in ("shop", "till", "stock")))
    repo.commit()
    note = the_note(repo.root)
    assert note.path == "pyproject.toml"
    assert (note.placement, note.symbol) in (("lost", "project.dependencies"), ("symbol", "project"))
    assert "uv.lock" not in repo.run("show", note.id).stdout + repo.run("check").stdout


@pytest.mark.parametrize(
    ("manifest", "lock"),
    [
        ("Cargo.toml", "Cargo.lock"),
        ("pyproject.toml", "pylock.dev.toml"),
        ("package.json", "package-lock.json"),
        ("package.json", "npm-shrinkwrap.json"),
        ("pnpm-workspace.yaml", "pnpm-lock.yaml"),
        ("go.mod", "go.sum"),
        ("Gemfile", "Gemfile.lock"),
        ("global.json", "packages.lock.json"),
        ("Package.swift", "Package.resolved"),
        ("main.hcl", ".terraform.lock.hcl"),
        ("Project.toml", "Manifest.toml"),
    ],
)
def test_only_a_note_on_a_lock_file_is_looked_for_in_one(manifest, lock):
    assert find_like_files(manifest, [f"app/{manifest}", lock]) == [f"app/{manifest}"]
    assert find_like_files(lock, [manifest, f"app/{lock}"]) == [f"app/{lock}"]


def test_a_note_on_a_lock_file_follows_it(repo):
    repo.write("uv.lock", '[[package]]\nname = "httpx"\nversion = "0.27.0"\n')
    repo.commit()
    with Lore(repo.root) as lore:
        lore.write("uv.lock", "Pinned", "The next one drops proxies.", line=3)
    (repo.root / "app").mkdir()
    repo.git("mv", "uv.lock", "app/uv.lock")
    assert state(repo) == ("line", "app/uv.lock", 'version = "0.27.0"', "fresh")


@pytest.mark.parametrize("copy", COPIES)
def test_a_range_stays_with_its_original(change, copy):
    last = (REST + RETRYING).count("\n") - 1
    note = the_note(change(LOOP, COPIES[copy], end_line=last).root)
    assert (note.path, note.symbol, note.freshness) == ("pay.py", "charge", "changed")
