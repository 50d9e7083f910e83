"""Sends GraphQL through the user's `gh`, which holds the login, so that no token passes through lore-ls."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from lore_ls.errors import LoreError
from lore_ls.remote.replies import Json, format_error

_SECONDS = 120
_PAUSES = (2.0, 8.0)
# What GitHub advises when it names no time. We wait out nothing longer.
_THROTTLE_SECONDS = 60
_LOGIN_NEEDED = 4
# These would put colour or a trace of the request into what we parse.
_DECORATING = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")


class GitHubError(LoreError):
    """A fetch failed. What was yielded before is complete, and another run goes on from there."""


class RateLimitError(GitHubError):
    pass


class UnansweredError(GitHubError):
    """GitHub is down, or gave up on a query that was too heavy."""


class _UnreachedError(GitHubError):
    pass


class _ThrottledError(RateLimitError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"GitHub's secondary rate limit is reached; run this again in {seconds} s to go on")
        self.seconds = seconds


class Gh:
    def __init__(self, host: str | None, repository: str, sleep: Callable[[float], None]) -> None:
        program = shutil.which("gh")
        if not program or not os.path.isabs(program):
            raise GitHubError("`gh` is not on PATH; install it from https://cli.github.com and run `gh auth login`")
        host_option = ["--hostname", host] if host else []
        self._command = [program, "api", "graphql", "--include", "--input", "-", *host_option]
        self._login = f"gh auth login --hostname {host}" if host else "gh auth login"
        self._repository = repository
        self._sleep = sleep

    def query(self, text: str, variables: Json, *, can_shrink: bool = False) -> Json:
        """Runs a query, with retries. With `can_shrink` an unanswered one raises, so that the caller asks for less."""
        for pause in _PAUSES:
            try:
                return self._query_once(text, variables)
            except _ThrottledError as error:
                if error.seconds > _THROTTLE_SECONDS:
                    raise
                self._sleep(error.seconds)
            except (UnansweredError, _UnreachedError) as error:
                self._sleep(pause)
                if can_shrink and isinstance(error, UnansweredError):
                    raise
        return self._query_once(text, variables)

    def _query_once(self, text: str, variables: Json) -> Json:
        done = self._run(json.dumps({"query": text, "variables": variables}))
        head, _, body = done.stdout.replace("\r\n", "\n").partition("\n\n")
        status_line = re.match(r"HTTP/\S+ (\d{3})", head)
        if not status_line:
            if done.returncode == _LOGIN_NEEDED:
                raise GitHubError(f"`gh` is not logged in; run `{self._login}`, or set GH_TOKEN")
            raise _UnreachedError(f"`gh` got no answer from GitHub ({format_error(done.stderr)}); try `gh auth status`")
        reply: Json = {}
        with suppress(ValueError, TypeError):
            reply = dict(json.loads(body))
        # A pull request that was deleted after we listed it is a null among the others.
        errors = [error for error in reply.get("errors") or () if not _is_missing_node(error)]
        if reply.get("data") and not errors:
            return dict(reply["data"])
        headers = {name.lower(): value.strip() for name, value in re.findall(r"^([\w-]+):(.*)", head, re.MULTILINE)}
        said = "; ".join(str(error.get("message")) for error in errors) or str(reply.get("message") or done.stderr)
        types = {error.get("type") for error in errors}
        raise self._make_error(int(status_line[1]), headers, types, format_error(said))

    def _make_error(self, status: int, headers: dict[str, str], types: set[str], said: str) -> GitHubError:
        is_limited = status == 429 or "rate limit" in said.lower() or "RATE_LIMITED" in types
        if is_limited and (headers.get("x-ratelimit-remaining") == "0" or "RATE_LIMITED" in types):
            reset = headers.get("x-ratelimit-reset", "")
            when = time.strftime("after %H:%M", time.localtime(int(reset) + 60)) if reset.isdecimal() else "in an hour"
            return RateLimitError(f"GitHub's rate limit is used up; run this again {when} to go on")
        if is_limited:
            wait = headers.get("retry-after", "")
            return _ThrottledError(int(wait) if wait.isdecimal() else _THROTTLE_SECONDS)
        if status == 401:
            return GitHubError(f"GitHub refused the login of `gh` ({said}); run `{self._login}`, or renew GH_TOKEN")
        if "NOT_FOUND" in types or status == 404:
            return GitHubError(
                f"GitHub does not find {self._repository}; check the name, and that the account in `gh auth status` "
                "may read it"
            )
        if status == 403 or types & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}:
            return GitHubError(f"GitHub denied access to {self._repository} ({said}); check `gh auth status`")
        is_heavy = "RESOURCE_LIMITS_EXCEEDED" in types or re.search(r"timeout|went wrong", said, re.IGNORECASE)
        if status >= 500 or is_heavy or (status == 200 and not types):
            return UnansweredError(f"GitHub did not answer (HTTP {status}: {said}); run this again later to go on")
        return GitHubError(f"GitHub refused the query ({said}); a GitHub Enterprise Server may be too old for it")

    def _run(self, request: str) -> subprocess.CompletedProcess[str]:
        environment = {name: value for name, value in os.environ.items() if name not in _DECORATING}
        try:
            return subprocess.run(
                self._command,
                input=request,
                env=environment | {"NO_COLOR": "1", "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise GitHubError(f"`gh` did not answer in {_SECONDS} s; check the network and run this again") from None
        except OSError as error:
            raise GitHubError(f"cannot run {self._command[0]} ({error.strerror}); install `gh` again") from None


def _is_missing_node(error: Json) -> bool:
    return error.get("type") == "NOT_FOUND" and (error.get("path") or [""])[0] in ("node", "nodes")
