"""The `lore-ls` executable."""

import gc
import os
import sys

# With Python's default thresholds, the language server spends a tenth of each keystroke on garbage collection. When
# collections are fewer, each must reach the older generations, or memory grows as the user types.
_COLLECTION_THRESHOLDS = (5000, 1, 1)
# For the other commands. With Python's default, collecting takes a larger share the more notes there are.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        _run_hook(arguments[1:])
    if arguments in (["serve"], ["serve", "--stdio"], ["--stdio"]):
        _serve()
    # Imported late, so that a hook does not pay for it.
    from lore_ls.cli.main import cli

    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # On Windows click would expand `*` and `%NAME%` in every argument, titles and queries too.
    cli(prog_name="lore-ls", windows_expand_args=False)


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
