"""What a hook tells an agent about the references in instruction files that have gone stale."""

from collections.abc import Sequence

from lore_ls.render import fence
from lore_ls.render.fence import AgentText
from lore_ls.render.findings import quote_reference
from lore_ls.workspace.check_records import Finding

_HEADING = "Recent changes removed or renamed something that the instructions for agents still name:"
_ADVICE = "If the change is yours and is meant to stay, mend each line, or later sessions will be misled."
_PLACE_CHARACTERS = 400


def format_stale_references(findings: Sequence[Finding], budget: int) -> AgentText:
    room = budget - fence.measure([fence.enclose(_HEADING, ["."], [_ADVICE]), _format_rest(len(findings))])
    rows = fence.take_fitting(map(_format_one, findings), room)
    return AgentText(fence.enclose(_HEADING, rows, [_format_rest(len(findings) - len(rows)), _ADVICE]))


def _format_one(finding: Finding) -> str:
    fate = f"is now `{finding.replacement}`" if finding.replacement else "is gone"
    said = fence.inline(f"{finding.path}:{finding.line}: `{finding.pattern}` {fate}", _PLACE_CHARACTERS)
    return f"{said}\n{fence.quote(quote_reference(finding), _PLACE_CHARACTERS)}"


def _format_rest(count: int) -> str:
    return fence.format_left_out(count, "`lore-ls check --docs` lists them all")
