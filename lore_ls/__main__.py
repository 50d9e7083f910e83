"""The `lore-ls` executable."""

import gc
import os
import sys

# With Python's own, the language server spends a tenth of each keystroke on collecting. Fewer collections must each
# reach older objects, or its memory grows with the typing.
_COLLECTION_THRESHOLDS = (5000, 1, 1)
# For the other commands. With Python's own, collecting takes a larger share the more notes there are.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        _hook(arguments[1:])
    if arguments in (["serve"], ["serve", "--stdio"], ["--stdio"]):
        _serve()
    # Imported late, so that a hook does not pay for it.
    from lore_ls.cli.main import cli

    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # On Windows click would expand `*` and `%NAME%` in every argument, titles and queries too.
    cli(prog_name="lore-ls", windows_expand_args=False)


def _serve() -> None:
    """As editors start it, the language server loads no other command. It never returns."""
    # The protocol's types are many objects that live for good, and collecting among them only takes time.
    gc.disable()
    from lore_ls.lsp import server

    gc.freeze()
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    gc.enable()
    server.serve()


def _hook(arguments: list[str]) -> None:
    """Exits with 0 whatever happens, even in a broken install: some agents take any other code for a veto."""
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
