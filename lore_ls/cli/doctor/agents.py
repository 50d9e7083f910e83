"""Checks of the agents and editors that start lore-ls."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator

from lore_ls import settings
from lore_ls.cli.doctor.results import Result, from_error
from lore_ls.errors import LoreError
from lore_ls.hooks import failures, jobs
from lore_ls.render.common import counted
from lore_ls.setup import executable, plans
from lore_ls.setup.model import Client
from lore_ls.setup.repository import current_roots

_CAUSES_SHOWN = 3
# Older failures are still listed, but their cause has most likely gone.
_FAILING_SECONDS = 24 * 3600


def registration(client: Client) -> Iterator[Result]:
    if not client.is_present():
        return
    setup = f"run `lore-ls setup {client.name}`"
    path = executable.find()
    programs: list[tuple[str, str]] = []
    problems, outdated, remarks = [], [], []
    for target in client.targets():
        try:
            programs += [(program, str(target.file)) for program in target.registered(plans.opened(target.file))]
            plan = plans.plan(target, path)
        except LoreError as error:
            problems.append(from_error(error, setup))
            continue
        outdated += [str(target.file)] if plan.changes else []
        remarks += plan.document.remarks
    for program, file in dict.fromkeys(programs):
        if _is_missing(program):
            fix = setup if executable.is_ours(program) else f"put {program} on PATH, or give its full path"
            problems.append(Result("fail", f"{file} starts {program}, which cannot be found or run", fix))
    if problems:
        yield from problems
    elif not programs:
        yield Result(
            "notice", " ".join([f"{client.title} is installed, but lore-ls is not registered.", *remarks]), setup
        )
    elif outdated:
        yield Result("notice", f"setup would update {' and '.join(outdated)}", setup)
    else:
        files = " and ".join(dict.fromkeys(file for _, file in programs))
        yield Result("notice" if remarks else "ok", " ".join(remarks) or f"registered in {files}")


def capture() -> Iterator[Result]:
    from lore_ls.sessions.discovery import capture_opt_out

    found, roots = settings.resolve(settings.AUTO_CAPTURE), current_roots()
    if found.source == "default":
        yield Result("notice", "automatic capture of sessions is off", "`lore-ls setup --capture` turns it on")
    elif origin := (roots and capture_opt_out(roots.root)) or (not found.value and found.origin):
        yield Result("ok", f"automatic capture is turned off by {origin}")
    else:
        yield Result("ok", "automatic capture is on")
    if overdue := jobs.overdue():
        fix = f"run `lore-ls capture` in each repository, and delete {jobs.folder()}"
        yield Result("notice", f"{counted(overdue, 'capture')} queued over an hour ago did not finish", fix)


def hook_failures() -> Iterator[Result]:
    recent = failures.recent_failures()
    if not recent:
        yield Result("ok", "no hook has failed in the last week")
    counts = Counter(failure.cause for failure in recent)
    latest = {failure.cause: failure for failure in recent}
    for failure in sorted(latest.values(), reverse=True)[:_CAUSES_SHOWN]:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(failure.time))
        hook = " ".join(filter(None, (failure.agent, failure.event))) or "a hook"
        message = f"{hook} failed {counted(counts[failure.cause], 'time')}, last at {when}: {failure.cause}"
        fix = f"mend the cause, or report it if it is a fault of lore-ls; then delete {failures.log_file()}"
        yield Result("fail" if time.time() - failure.time < _FAILING_SECONDS else "notice", message, fix)


def _is_missing(program: str) -> bool:
    """What a shell or the client would expand first cannot be judged."""
    return not any(sign in program for sign in "$%=") and shutil.which(os.path.expanduser(program)) is None
