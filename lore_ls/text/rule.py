"""The one type for a rule: what a note asks of its code, in a form that can be checked."""

from typing import Literal, get_args

from lore_ls.frozen import frozen

RuleKind = Literal["require", "forbid"]
RuleForm = Literal["code", "regex", "ast-grep", "unreadable"]

RULE_KINDS: tuple[RuleKind, ...] = get_args(RuleKind)

_QUOTED_CHARACTERS = 120


@frozen
class Rule:
    kind: RuleKind
    form: RuleForm
    """`unreadable` is an item that is none of the others, as YAML with a slip in it. It is reported, never dropped."""
    text: str
    """The code, the regex with its slashes, or the ast-grep rule as JSON whose scalars are all text."""


def quote_rule(rule: Rule) -> str:
    """Returns the start of the rule on one line, for a message."""
    text = " ".join(rule.text.split())
    return f"`{text[:_QUOTED_CHARACTERS]}{'…' * (len(text) > _QUOTED_CHARACTERS)}`"
