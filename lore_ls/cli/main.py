"""The `lore-ls` command group, and shell completion.

A command's module is imported only when that command is looked up. `--help` and the completion of command names
import none: they use the summaries in `_SECTIONS`, which a test compares with the commands' docstrings.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module

import click
from click.shell_completion import BashComplete, CompletionItem, add_completion_class, get_completion_class

from lore_ls.cli.options import editor_options
from lore_ls.cli.terminal import echo, echo_error, is_terminal
from lore_ls.errors import LoreError

# The sections of `--help`. Each command has the dotted name of its function under `lore_ls.cli`, and its summary.
_SECTIONS = {
    "Start": {
        "demo": ("demo.command.demo", "See notes follow a refactor, in a scratch repository."),
        "init": ("edits.init", "Give the repository a .lore/ folder for its notes."),
        "scan": ("scan.scan", "Find what the repository already knows, with no model."),
        "completion": ("main.completion", "Print the script that completes commands, note ids and paths."),
    },
    "Set up": {
        "setup": ("setup.setup", "Register lore-ls with your coding agents and editors."),
        "doctor": ("doctor.command.doctor", "Check the install, and say how to fix what is wrong."),
        "config": ("config.config", "Print each setting's value and where it came from."),
    },
    "Write and read": {
        "add": ("edits.add", "Write a note on lines, a symbol, a file, a folder or a glob."),
        "list": ("note_list.list_notes", "List notes, at the places where their code is now."),
        "show": ("search.show", "Show one note with its code, or one session."),
        "search": ("search.search_records", "Find notes and this project's sessions, best match first."),
    },
    "Change a note": {
        "edit": ("note_edit.edit", "Change a note's text, type, places or rules."),
        "verify": ("edits.verify", "Confirm that notes hold for their code as it is now."),
        "reattach": ("edits.reattach", "Move a note to other lines, a symbol, file, folder or glob."),
        "resolve": ("edits.resolve", "Mark a note as dealt with."),
        "reopen": ("edits.reopen", "Open a resolved note again."),
        "share": ("edits.share", "Give a personal note to the team."),
        "unshare": ("edits.unshare", "Make a team note personal."),
        "forget": ("edits.forget", "Remove a note."),
    },
    "Keep notes true": {
        "check": ("checks.check", "Fail if notes need attention."),
        "reanchor": ("reanchor.reanchor", "Show the notes whose stored anchor is out of date."),
        "index": ("index.index", "Bring the cache up to date."),
    },
    "Sessions": {
        "capture": ("capture.capture", "Store coding agents' transcripts as sessions."),
        "session": ("sessions.session_group", "Save, find, link and delete sessions."),
        "project": ("projects.project_group", "Manage projects: their instructions, digests and named agents."),
        "stats": ("sessions.stats", "Count the stored sessions, by project, agent, tag and skill."),
    },
    "Make claims": {
        "compile": ("compiler.compile_", "Have a model turn captured sessions into claims on the code."),
        "watch": ("compiler.watch", "Capture and compile this repository's sessions, again and again."),
        "import-prs": ("compiler.import_prs", "Have a model turn pull requests into claims on the code."),
    },
    "Review claims": {
        "review": ("claims.review", "Go through the claims that are unreviewed or in conflict."),
        "accept": ("claims.accept", "Record that you have read claims and they hold."),
        "settle": ("claims.settle", "End a conflict in favour of this claim."),
        "feedback": ("claims.feedback", "Say how claims served you, which ranks and retires them."),
        "book": ("claims.update_book", "Write the team's notes and claims to one page."),
    },
    "Move data": {
        "import": ("exchange.import_", "Bring in what another tool or a teammate stored."),
        "export": ("exchange.export", "Write notes and sessions out, or with QUERY the best matches."),
    },
    "Serve": {
        "serve": ("servers.serve", "Run the language server, for an editor."),
        "mcp": ("servers.mcp", "Run the MCP server, for a coding agent."),
        "hook": ("servers.hook", "Answer a coding agent's hook event, given on stdin."),
    },
}
_COMMANDS = {name: row for section in _SECTIONS.values() for name, row in section.items()}
# Readline's codes for the kinds of completion that only list the choices when there are several.
_LISTING_TYPES = {str(ord(code)) for code in "?!@"}


@add_completion_class
class _BashCompletion(BashComplete):
    """Replaces click's bash script, which shows no titles and needs a newer bash than macOS has."""

    source_template = """\
%(complete_func)s() {
    local IFS=$'\\n' reply
    COMPREPLY=()
    while read -r reply; do
        [[ -n $reply ]] && COMPREPLY+=("$reply")
    done < <(env COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD="$COMP_CWORD" COMP_TYPE="${COMP_TYPE-}" \\
        %(complete_var)s=bash_complete "$1" 2>/dev/null)
    return 0
}
complete -o default -F %(complete_func)s %(prog_name)s
"""

    def source(self) -> str:
        return self.source_template % self.source_vars()

    def complete(self) -> str:
        """Returns one choice on each line. With none, bash completes a path."""
        items = [item for item in self.get_completions(*self.get_completion_args()) if item.type == "plain"]
        is_listing = len(items) > 1 and os.environ.get("COMP_TYPE") in _LISTING_TYPES
        return "\n".join(f"{item.value}  ({item.help})" if is_listing and item.help else item.value for item in items)


class _LazyCommands(Mapping[str, click.Command]):
    """Maps names to commands, importing each command's module when it is looked up."""

    def __getitem__(self, name: str) -> click.Command:
        module, _, function = f"lore_ls.cli.{_COMMANDS[name][0]}".rpartition(".")
        command: click.Command = getattr(import_module(module), function)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(_COMMANDS)

    def __len__(self) -> int:
        return len(_COMMANDS)


class _RootGroup(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise click.exceptions.Exit(1) from None
        except (LoreError, OSError) as error:
            echo_error(error)
            raise click.exceptions.Exit(1) from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, section in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        commands = [
            CompletionItem(name, help=click.Command(name, help=summary).get_short_help_str())
            for name, (_, summary) in _COMMANDS.items()
            if name.startswith(incomplete)
        ]
        return commands + click.Command.shell_complete(self, ctx, incomplete)


@click.group(
    cls=_RootGroup,
    commands=_LazyCommands(),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@editor_options
@click.version_option(package_name="lore-ls", message="%(prog)s %(version)s")
@click.pass_context
def cli(context: click.Context, stdio: bool) -> None:
    """Notes that stay attached to your code, for editors and coding agents.

    An ID is a note's id, the start of it, or the note's file. A PATH starts at the current folder, or at the
    repository's root if it exists only there. With no command and piped input, this is the language server.
    """
    if context.invoked_subcommand:
        return
    if stdio or not is_terminal(sys.stdin):
        context.invoke(cli.commands["serve"])
    else:
        echo(context.get_help())


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, note ids and paths.

    \b
    bash, in ~/.bashrc:   eval "$(lore-ls completion bash)"
    zsh, after compinit:  eval "$(lore-ls completion zsh)"
    fish, in config.fish: lore-ls completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    echo(completer(context.find_root().command, {}, "lore-ls", "_LORE_LS_COMPLETE").source())
