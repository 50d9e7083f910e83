"""The `lore-ls` executable."""

import gc
import io
import os
import sys

# With Python's default thresholds, the language server spends a tenth of each keystroke on garbage collection. When
# collections are fewer, each must reach the older generations, or memory grows as the user types.
_COLLECTION_THRESHOLDS = (5000, 1, 1)
# For the other commands. With Python's default, collecting takes a larger share the more notes there are.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        # Otherwise Windows would prefer a `git.exe` that came with the repository to the one on PATH.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        _run_hook(arguments[1:])
    _set_up_streams()
    if arguments in (["serve"], ["serve", "--stdio"], ["--stdio"]):
        _serve()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # Imported late, so that a hook does not pay for it.
    from lore_ls.cli.main import cli

    try:
        # On Windows click would expand `*` and `%NAME%` in every argument, titles and queries too.
        cli(prog_name="lore-ls", windows_expand_args=False)
    finally:
        # Python would otherwise search every object for cycles as it exits.
        gc.freeze()


def _set_up_streams() -> None:
    """Gives pipes and files the same bytes on every system. A terminal keeps its encoding, with `?` for the rest."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.isatty():
            stream.reconfigure(errors="replace")
        elif isinstance(stream, io.TextIOWrapper):
            # PowerShell may start what it pipes with a byte order mark.
            encoding, newline = ("utf-8-sig", None) if stream is sys.stdin else ("utf-8", "\n")
            stream.reconfigure(encoding=encoding, errors="replace", newline=newline)


def _serve() -> None:
    """Runs the language server without loading click, and never returns."""
    # The protocol's types are many objects that live for good, and collecting among them only takes time.
    gc.disable()
    from lore_ls.lsp import server

    gc.freeze()
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    gc.enable()
    server.serve()


def _run_hook(arguments: list[str]) -> None:
    """Runs a hook and exits with 0, even in a broken install: some agents take any other code for a veto."""
    try:
        from lore_ls.hooks.main import run

        run(arguments)
    except Exception as error:
        from lore_ls.hooks.failures import log_failure

        log_failure(error)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
