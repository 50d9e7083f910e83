"""Reports the paths, symbols and commands in instruction files that have gone stale."""

from collections.abc import Iterator, Sequence

from lore_ls.disk.roots import Roots
from lore_ls.git.commands import Git
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.snapshot import Snapshot
from lore_ls.instructions.files import MAX_CHARACTERS, find_instruction_files
from lore_ls.instructions.names import is_instruction_file, scope_of
from lore_ls.instructions.stale import Doubt, Stale, Verdicts, find_stale
from lore_ls.instructions.timeline import MAX_COMMITS
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.check_records import CheckReport, Finding
from lore_ls.workspace.workspace import operation

_NOUNS = {"path": "path", "symbol": "symbol", "script": "script", "make": "make target", "just": "recipe"}
_DOUBTS: dict[Doubt, str] = {
    "shallow": "this clone is shallow; `git fetch --unshallow` brings the history",
    "limit": f"the text is older than the latest {MAX_COMMITS:,} commits, which is as far back as lore-ls looks",
    "partial": "this clone lacks old versions of files; `git fetch --refetch --no-filter` brings them",
    "sparse": "the code may be outside this sparse checkout; `git sparse-checkout disable` brings it in",
    "failed": "the history could not be read",
}
_SUBJECT_CHARACTERS = 80


@operation
def check_references(snap: Snapshot) -> CheckReport:
    """Checks the instruction files alone, whatever the settings say."""
    return report_references(snap, [snap.roots.locate(snap.roots.root)], None)


def report_references(snap: Snapshot, targets: Sequence[RepoPath], since: str | None) -> CheckReport:
    """Checks the instruction files that apply to the targets. With a commit, reports only what has gone stale since."""
    roots, every = snap.roots, find_instruction_files(snap.roots.top, snap.files)
    inside, code = PathFilter(targets, and_inside=True), PathFilter([one for one in targets if one not in every])

    def is_wanted(path: RepoPath) -> bool:
        return inside.matches(path) or code.matches(scope_of(path))

    found = {path: one for path, one in every.items() if is_wanted(path)}
    documents = [one for _, one in sorted(found.items()) if one]
    unchecked = [
        f"{roots.display_path(path)} is not text, or has over {MAX_CHARACTERS:,} characters; mend or split it."
        for path in sorted(found)
        if found[path] is None
    ]
    absent = [path for path in snap.git.flags.omitted if is_instruction_file(path) and is_wanted(path)]
    unchecked += [f"{roots.display_path(path)} is outside this sparse checkout." for path in sorted(absent)]
    verdicts = Verdicts()
    if roots.checkout and not snap.listing.git_failure:
        verdicts = find_stale(snap.git, roots.checkout, snap.disk, documents, since)
    elif documents:
        cause = snap.listing.git_failure or f"{roots.top} is in no git repository"
        unchecked.append(f"References in instruction files are judged by their history, but {cause}.")
    unchecked += _describe_doubts(verdicts, snap.git)
    # A name that a line has twice is one thing to mend.
    first = {(one.path, one.line, one.name): one for one in reversed(verdicts.stale)}
    lines = {one.path: one.lines for one in documents}
    findings = (to_finding(roots, one, lines[one.path]) for one in reversed(first.values()))
    return CheckReport(tuple(findings), (), 0, since is not None, tuple(unchecked), len(documents))


def to_finding(roots: Roots, stale: Stale, lines: Sequence[str]) -> Finding:
    cause = "an uncommitted change"
    if stale.commit:
        id, subject = stale.commit
        cause = f"commit {id} (“{subject[:_SUBJECT_CHARACTERS]}{'…' * (len(subject) > _SUBJECT_CHARACTERS)}”)"
    fate = f"It is now `{stale.replacement}`." if stale.replacement else "Correct or remove the reference."
    message = f"the {_NOUNS[stale.kind]} `{stale.name}` is gone since {cause}. {fate}"
    path = roots.display_path(stale.path)
    return Finding(
        *("reference", None, path, path, stale.line, message, "error"),
        pattern=stale.name,
        code=lines[stale.line - 1].strip(),
        column=stale.column,
        end_column=stale.end_column,
        commit=stale.commit[0] if stale.commit else None,
        replacement=stale.replacement,
    )


def _describe_doubts(verdicts: Verdicts, git: Git) -> Iterator[str]:
    for doubt, places in verdicts.unjudged.items():
        cause = git.failures[-1].explain() if doubt == "failed" and git.failures else _DOUBTS[doubt]
        count = "1 reference names" if len(places) == 1 else f"{len(places):,} references name"
        named = ", ".join(places[:3]) + ", …" * (len(places) > 3)
        yield f"In instruction files, {count} nothing here and may be stale ({named}), but {cause}."
    if git.has_failed and "failed" not in verdicts.unjudged:
        yield f"Stale references in instruction files may have been missed: {git.failures[-1].explain()}."
