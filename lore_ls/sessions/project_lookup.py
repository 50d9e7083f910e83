"""Which stored project a name or a repository means.

A project remembers each folder in which it was written to, with the remote and root commit seen there. Two
repositories are one project if they share the remote; or the root commit, unless their remotes have different names
(two products begun from one starter); or if one is what the other's folder has become.
"""

import os
import re
from itertools import chain, count
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.git.identity import Identity
from lore_ls.sessions.records import HERE
from lore_ls.sessions.store import Transaction, from_json, to_json


class _Seen(NamedTuple):
    project: int
    folder: str
    remote: str | None
    root_commit: str | None


def find_project(db: Transaction, name: str) -> int | None:
    """None if nothing was ever stored for it."""
    if not means_here(db, name):
        return _named(db, name)
    identity = _identity(db)
    return db.project_here or next(iter(_by_repository(db, identity) or _unclaimed(db, identity)), None)


def ensure_project(db: Transaction, name: str) -> int:
    if not means_here(db, name):
        return _named(db, name) or _create(db, name)
    db.project_here = db.project_here or _register(db, _identity(db))
    return db.project_here


def project_name(db: Transaction, name: str) -> str:
    """What the project is called, or will be once it is stored."""
    if number := find_project(db, name):
        return str(db.value("SELECT name FROM projects WHERE number = ?", number))
    return _free_name(db, _identity(db)) if means_here(db, name) else name


def means_here(db: Transaction, name: str) -> bool:
    if name == HERE:
        return True
    if not db.identity or _folded(name) not in _aliases(db.identity):
        return False
    # A checkout's folder may happen to have the name of another repository's project.
    return _folded(name) == _folded(db.identity.name) or not db.value(
        "SELECT 1 FROM projects JOIN repositories ON project = number WHERE folded_name = ?", _folded(name)
    )


def _identity(db: Transaction) -> Identity:
    if not db.identity:
        raise LoreError("there is no current project here; name one")
    return db.identity


def _folded(name: str) -> str:
    """LoreConvo's users write `web_shop` for the folder `Web-Shop`."""
    return re.sub(r"[-_\s]+", "-", name.strip().casefold())


def _remote_names(remote: str | None) -> list[str]:
    return ["/".join(remote.split("/")[-2:]), remote] if remote else []


def _aliases(identity: Identity) -> list[str]:
    return [_folded(name) for name in (identity.name, *_remote_names(identity.remote), _spelled(identity.folder.name))]


def _spelled(path: object) -> str:
    return str(path).encode(errors="backslashreplace").decode()


def _folder(identity: Identity) -> str:
    return _spelled(os.path.normcase(identity.folder))


def _named(db: Transaction, name: str) -> int | None:
    number: int | None = db.value("SELECT number FROM projects WHERE folded_name = ?", _folded(name))
    by_remote = (seen.project for seen in _seen(db) if _folded(name) in map(_folded, _remote_names(seen.remote)))
    return number or next(by_remote, None)


def _seen(db: Transaction) -> list[_Seen]:
    return [_Seen(*row) for row in db.run("SELECT project, folder, remote, root_commit FROM repositories ORDER BY 1")]


def _by_repository(db: Transaction, identity: Identity) -> list[int]:
    """The project, then any that began apart and has turned out to be the same."""
    everywhere = _seen(db)
    by_remote = [seen.project for seen in everywhere if identity.remote and seen.remote == identity.remote]
    in_folder = [seen for seen in everywhere if seen.folder == _folder(identity) and seen.project not in by_remote]
    if by_remote:
        # A checkout that is pointed at another known project moves there, and its old project stays apart.
        with_remote = {seen.project for seen in everywhere if seen.remote}
        in_folder = [seen for seen in in_folder if seen.project not in with_remote]
    return [*_continued(identity, in_folder)[:1], *by_remote[:1]] or _sharing_history(identity, everywhere)[:1]


def _continued(identity: Identity, in_folder: list[_Seen]) -> list[int]:
    """Those whose repository is still in this folder, and was not replaced by an unrelated one."""
    roots = {seen.root_commit for seen in in_folder if seen.root_commit}
    held = identity.find_commits(roots)
    by_root = [seen for seen in in_folder if seen.root_commit in (roots if held is None else held)]
    return [
        seen.project for seen in by_root or [seen for seen in in_folder if not seen.root_commit and not seen.remote]
    ]


def _sharing_history(identity: Identity, everywhere: list[_Seen]) -> list[int]:
    def has_its_name(seen: _Seen) -> bool:
        return _folded(re.split(r"[/\\]", seen.remote or seen.folder)[-1]) == _folded(identity.name)

    possible = [seen for seen in everywhere if not (seen.remote and identity.remote) or has_its_name(seen)]
    if (
        not identity.find_commits({seen.root_commit for seen in possible if seen.root_commit})
        or not identity.root_commit
    ):
        return []
    possible.sort(key=has_its_name, reverse=True)
    return [seen.project for seen in possible if seen.root_commit == identity.root_commit]


def _unclaimed(db: Transaction, identity: Identity) -> list[int]:
    """Projects that have only a name, as imported ones do, and whose name is this repository's."""
    return db.column(
        "SELECT number FROM projects WHERE folded_name IN (SELECT value FROM json_each(?))"
        " AND number NOT IN (SELECT project FROM repositories) ORDER BY length(name), number",
        to_json(_aliases(identity)),
    )


def _register(db: Transaction, identity: Identity) -> int:
    number, *others = _by_repository(db, identity) + _unclaimed(db, identity) or [_create(db, _free_name(db, identity))]
    for other in others:
        _merge(db, other, number)
    folder = _folder(identity)
    root = db.value("SELECT root_commit FROM repositories WHERE project = ? AND folder = ?", number, folder)
    # Without a remote the root commit is all that clones share, and an early one is often amended.
    root = root if root and identity.remote else identity.root_commit or root
    db.run("REPLACE INTO repositories VALUES (?, ?, ?, ?)", number, folder, identity.remote, root)
    return number


def _create(db: Transaction, name: str) -> int:
    insert = "INSERT INTO projects (name, folded_name, created) VALUES (?, ?, ?)"
    return db.run(insert, name, _folded(name), db.now).lastrowid or 0


def _free_name(db: Transaction, identity: Identity) -> str:
    longer = _remote_names(identity.remote) or [f"{_spelled(identity.folder.parent.name)}/{identity.name}"]
    taken = set(db.column("SELECT folded_name FROM projects"))
    numbered = (f"{identity.name}-{number}" for number in count(2))
    return next(name for name in chain([identity.name], longer, numbered) if _folded(name) not in taken)


def _merge(db: Transaction, other: int, into: int) -> None:
    """Texts and lists are joined. Where only one setting can stand, that of `into` does."""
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
