"""Finds the stored project that a name or a repository refers to.

A project remembers each folder in which it was written to, with the remote and root commit seen there. Two
repositories are one project if they share the remote; or the root commit, unless their remotes have different names
(two products begun from one starter); or if one is what the other's folder has become. A project whose
folders are all gone, and that has only the root commit in common, may be this one renamed or another product. It is
this one if git's logs name its remote; otherwise the user is told of it, and can merge the two.
"""

import os
import re
from itertools import chain, count
from typing import NamedTuple

from lore_ls.disk.real_names import is_respelling
from lore_ls.errors import LoreError
from lore_ls.git.identity import Identity
from lore_ls.sessions.records import HERE
from lore_ls.sessions.store import Transaction, from_json, to_json, to_path_key


class _Repo(NamedTuple):
    project: int
    folder: str
    remote: str | None
    root_commit: str | None


def find_project(db: Transaction, name: str) -> int | None:
    """Returns the project's number, or None if nothing was ever stored for it."""
    if not is_current(db, name):
        return _find_by_name(db, name)
    identity = _require_identity(db)
    return db.project_here or next(iter(_find_by_repo(db, identity) or _find_unclaimed(db, identity)), None)


def ensure_project(db: Transaction, name: str) -> int:
    if not is_current(db, name):
        return _find_by_name(db, name) or _create(db, name)
    db.project_here = db.project_here or _register(db, _require_identity(db))
    return db.project_here


def project_name(db: Transaction, name: str) -> str:
    """Returns what the project is called, or will be called once it is stored."""
    if number := find_project(db, name):
        return load_name(db, number)
    return _pick_name(db, _require_identity(db)) if is_current(db, name) else name


def load_name(db: Transaction, number: int) -> str:
    return str(db.value("SELECT name FROM projects WHERE number = ?", number))


def is_current(db: Transaction, name: str) -> bool:
    if name == HERE:
        return True
    if not db.identity or _fold(name) not in _aliases(db.identity):
        return False
    # A checkout's folder may happen to have the name of another repository's project.
    return _fold(name) == _fold(db.identity.name) or not db.value(
        "SELECT 1 FROM projects JOIN repositories ON project = number WHERE folded_name = ?", _fold(name)
    )


def find_former_names(db: Transaction) -> list[str]:
    """Returns the other projects that have this repository's history and no folder left."""
    identity, here = _require_identity(db), find_project(db, HERE)
    others = [repo for repo in _list_abandoned(_load_repos(db)) if repo.project != here]
    held = identity.find_commits({repo.root_commit for repo in others if repo.root_commit}) or ()
    numbers = dict.fromkeys(repo.project for repo in others if repo.root_commit in held)
    return [load_name(db, number) for number in numbers]


def _require_identity(db: Transaction) -> Identity:
    if not db.identity:
        raise LoreError("there is no current project here; name one")
    return db.identity


def _fold(name: str) -> str:
    """Folds case and separators, since LoreConvo's users write `web_shop` for the folder `Web-Shop`."""
    return re.sub(r"[-_\s]+", "-", name.strip().casefold())


def _remote_names(remote: str | None) -> list[str]:
    return ["/".join(remote.split("/")[-2:]), remote] if remote else []


def _aliases(identity: Identity) -> list[str]:
    return [_fold(name) for name in (identity.name, *_remote_names(identity.remote), _escape(identity.folder.name))]


def _escape(path: object) -> str:
    return str(path).encode(errors="backslashreplace").decode()


def _find_by_name(db: Transaction, name: str) -> int | None:
    number: int | None = db.value("SELECT number FROM projects WHERE folded_name = ?", _fold(name))
    by_remote = (repo.project for repo in _load_repos(db) if _fold(name) in map(_fold, _remote_names(repo.remote)))
    return number or next(by_remote, None)


def _load_repos(db: Transaction) -> list[_Repo]:
    return [_Repo(*row) for row in db.run("SELECT project, folder, remote, root_commit FROM repositories ORDER BY 1")]


def _find_by_repo(db: Transaction, identity: Identity) -> list[int]:
    """Returns the repository's project, then any that began apart and has turned out to be the same."""
    known = _load_repos(db)
    by_remote = [repo.project for repo in known if identity.remote and repo.remote == identity.remote]
    here = to_path_key(identity.folder)
    in_folder = [repo for repo in known if repo.folder == here or is_respelling(repo.folder, here)]
    in_folder = [repo for repo in in_folder if repo.project not in by_remote]
    if by_remote:
        # A checkout that is pointed at another known project moves there, and its old project stays apart.
        with_remote = {repo.project for repo in known if repo.remote}
        in_folder = [repo for repo in in_folder if repo.project not in with_remote]
    # An older release began a project for each spelling of the folder.
    found = dict.fromkeys(
        project
        for folder in dict.fromkeys(repo.folder for repo in in_folder)
        for project in _find_in_folder(identity, [repo for repo in in_folder if repo.folder == folder])[:1]
    )
    return [*found, *by_remote[:1]] or _find_by_history(identity, known)[:1]


def _find_in_folder(identity: Identity, in_folder: list[_Repo]) -> list[int]:
    """Returns the projects whose repository is still in this folder, and was not replaced by an unrelated one."""
    roots = {repo.root_commit for repo in in_folder if repo.root_commit}
    held = identity.find_commits(roots)
    by_root = [repo for repo in in_folder if repo.root_commit in (roots if held is None else held)]
    unidentified = [repo for repo in in_folder if not repo.root_commit and not repo.remote]
    return [repo.project for repo in by_root or unidentified]


def _find_by_history(identity: Identity, known: list[_Repo]) -> list[int]:
    def has_its_name(repo: _Repo) -> bool:
        return _fold(re.split(r"[/\\]", repo.remote or repo.folder)[-1]) == _fold(identity.name)

    possible = [repo for repo in known if not (repo.remote and identity.remote) or has_its_name(repo)]
    if abandoned := _list_abandoned(known):
        former = identity.former_remotes
        possible += [repo for repo in abandoned if repo.remote in former]
    if (
        not identity.find_commits({repo.root_commit for repo in possible if repo.root_commit})
        or not identity.root_commit
    ):
        return []
    possible.sort(key=has_its_name, reverse=True)
    return [repo.project for repo in possible if repo.root_commit == identity.root_commit]


def _list_abandoned(known: list[_Repo]) -> list[_Repo]:
    """Returns the repositories of the projects that have no folder left."""
    alive = {repo.project for repo in known if os.path.exists(repo.folder)}
    return [repo for repo in known if repo.project not in alive]


def _find_unclaimed(db: Transaction, identity: Identity) -> list[int]:
    """Returns the projects that have this repository's name but no repository yet, as imported ones do."""
    return db.column(
        "SELECT number FROM projects WHERE folded_name IN (SELECT value FROM json_each(?))"
        " AND number NOT IN (SELECT project FROM repositories) ORDER BY length(name), number",
        to_json(_aliases(identity)),
    )


def _register(db: Transaction, identity: Identity) -> int:
    found = _find_by_repo(db, identity) + _find_unclaimed(db, identity)
    number, *others = found or [_create(db, _pick_name(db, identity))]
    for other in others:
        merge(db, other, number)
    folder = to_path_key(identity.folder)
    root = db.value("SELECT root_commit FROM repositories WHERE project = ? AND folder = ?", number, folder)
    # Without a remote the root commit is all that clones share, and an early one is often amended.
    root = root if root and identity.remote else identity.root_commit or root
    db.run("REPLACE INTO repositories VALUES (?, ?, ?, ?)", number, folder, identity.remote, root)
    return number


def _create(db: Transaction, name: str) -> int:
    insert = "INSERT INTO projects (name, folded_name, created) VALUES (?, ?, ?)"
    return db.run(insert, name, _fold(name), db.timestamp).lastrowid or 0


def _pick_name(db: Transaction, identity: Identity) -> str:
    longer = _remote_names(identity.remote) or [f"{_escape(identity.folder.parent.name)}/{identity.name}"]
    taken = set(db.column("SELECT folded_name FROM projects"))
    numbered = (f"{identity.name}-{number}" for number in count(2))
    return next(name for name in chain([identity.name], longer, numbered) if _fold(name) not in taken)


def merge(db: Transaction, other: int, into: int) -> None:
    """Merges project `other` into `into`. Texts and lists are joined; for a single value, that of `into` wins."""
    for table in ("sessions", "digest_log", "repositories", "digests", "agents", "forgotten_claims"):
        db.run(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", into, other)
    kept, gone = (db.rows("SELECT * FROM projects WHERE number = ?", number)[0] for number in (into, other))
    db.run(
        "UPDATE projects SET description = ?, instructions = ?, expected_skills = ?, default_persona = ?, extra = ?"
        " WHERE number = ?",
        *("\n\n".join(dict.fromkeys(filter(None, (kept[key], gone[key])))) for key in ("description", "instructions")),
        to_json(list(dict.fromkeys(from_json(kept["expected_skills"]) + from_json(gone["expected_skills"])))),
        kept["default_persona"] or gone["default_persona"],
        to_json(from_json(gone["extra"]) | from_json(kept["extra"])),
        into,
    )
    db.run("DELETE FROM repositories WHERE project = ?", other)
    db.run("DELETE FROM projects WHERE number = ?", other)
