"""Checks an agent or editor: that lore-ls is registered, that it is trusted, and when its hook last ran."""

import os
import shutil
from collections.abc import Iterator

from lore_ls.agents import AGENTS
from lore_ls.cli.doctor.results import CheckResult, describe_error, format_time
from lore_ls.errors import LoreError
from lore_ls.hooks import failures
from lore_ls.setup import executable, plans
from lore_ls.setup.clients import SetupClient


def check_client(client: SetupClient) -> Iterator[CheckResult]:
    if not client.is_present():
        return
    setup = f"run `lore-ls setup {client.name}`"
    path = executable.find()
    programs: list[tuple[str, str]] = []
    problems, outdated, remarks = [], [], []
    for target in client.targets():
        try:
            programs += [
                (program, str(target.file)) for program in target.find_programs(plans.open_document(target.file))
            ]
            plan = plans.make_plan(target, path)
        except LoreError as error:
            problems.append(describe_error(error, setup))
            continue
        outdated += [str(target.file)] if plan.changes else []
        remarks += plan.document.remarks
    for program, file in dict.fromkeys(programs):
        if _is_missing(program):
            fix = setup if executable.is_ours(program) else f"put {program} on PATH, or give its full path"
            problems.append(CheckResult("fail", f"{file} starts {program}, which cannot be found or run", fix))
    if problems:
        yield from problems
        return
    if not programs:
        message = " ".join([f"{client.title} is installed, but lore-ls is not registered.", *remarks])
        yield CheckResult("notice", message, setup)
        return
    if outdated:
        yield CheckResult("notice", f"setup would update {' and '.join(outdated)}", setup)
    else:
        files = " and ".join(dict.fromkeys(file for _, file in programs))
        yield CheckResult("notice" if remarks else "ok", " ".join(remarks) or f"registered in {files}")
    if client.name in AGENTS:
        yield from _check_use(client)


def _check_use(client: SetupClient) -> Iterator[CheckResult]:
    """Says whether an agent acts on its registration."""
    yield from (CheckResult("notice", *obstacle) for obstacle in client.find_obstacles())
    if ran := failures.last_run(client.name):
        yield CheckResult("ok", f"its hook last ran at {format_time(ran)}")
    else:
        yield CheckResult(
            "notice", "no run of its hook is on record", client.next_step[0].lower() + client.next_step[1:-1]
        )
    if client.headless:
        yield CheckResult("ok", client.headless.removesuffix("."))


def _is_missing(program: str) -> bool:
    """Whether the program cannot be found. A name that a shell or the client expands first is taken to exist."""
    return not any(sign in program for sign in "$%=") and shutil.which(os.path.expanduser(program)) is None
