"""The commands that editors and agents start. Each imports its server late, so that none loads another's framework."""

import click

from lore_ls.agents import AGENTS
from lore_ls.cli.options import PATH, editor_options
from lore_ls.hooks.protocols import DEFAULT_PROTOCOL


@click.command()
@editor_options
def serve(stdio: bool) -> None:
    """Run the language server, for an editor."""
    from lore_ls.lsp import server

    server.serve()


@click.command()
@click.argument("root", required=False, type=PATH)
@click.option(
    "--tools", metavar="GROUP,...", default="", help="Further groups of tools to offer: crewlore, loreconvo, memora."
)
def mcp(root: str | None, tools: str) -> None:
    """Run the MCP server, for a coding agent."""
    from lore_ls.mcp import server

    server.serve(root, [group.strip() for group in tools.split(",") if group.strip()])


@click.command()
@click.option("--agent", type=click.Choice(list(AGENTS)), default=DEFAULT_PROTOCOL.name, help="Whose event it is.")
def hook(agent: str) -> None:
    """Answer a coding agent's hook event, given on stdin.

    Without --agent it takes the shape that Claude Code and Codex share. It always exits with 0, and `lore-ls doctor`
    shows what failed.
    """
    # This command exists for help and completion: `__main__` handles an agent's calls before click is loaded.
    from lore_ls.hooks.main import run

    run(["--agent", agent])
