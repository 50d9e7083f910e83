"""The parameters that several commands share, and that need no workspace."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

_Callback = TypeVar("_Callback", bound=Callable[..., None])


def combine(*options: Callable[[Any], Any]) -> Callable[[_Callback], _Callback]:
    """Returns one decorator that adds the options, in this order in the help."""

    def add(function: _Callback) -> _Callback:
        for option in reversed(options):
            function = option(function)
        return function

    return add


# This type only gives completion of paths: `places` decides what a path means.
PATH = click.Path(readable=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
project_option = click.option("--project", metavar="NAME", help="By default the current repository's.")
project_options = combine(project_option, click.option("--all-projects", is_flag=True, help="In every project."))
filter_options = combine(
    click.option("--tag", "tags", metavar="TAG", multiple=True, help="With this tag; of several, any."),
    click.option("--skill", "skills", metavar="SKILL", multiple=True, help="That used this skill; of several, any."),
    click.option("--persona", metavar="NAME", help="For this persona or one of its children."),
    click.option("--since", metavar="DATE", help="Active or written on or after this date."),
    click.option("--before", metavar="DATE", help="Started or written before this date."),
)
# Language clients append these to a server's command line.
editor_options = combine(
    click.option("--stdio", is_flag=True, help="Run the language server on stdin and stdout."),
    click.option("--clientProcessId", hidden=True, expose_value=False),
)
