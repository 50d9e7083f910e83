"""Reads and writes the frontmatter keys `require` and `forbid`, and reads a rule as a caller gives it."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress

from lore_ls.notes import yaml_events
from lore_ls.notes.keys import KEY_PARSERS, Value
from lore_ls.notes.model import InvalidNoteError
from lore_ls.notes.yaml_values import Writable
from lore_ls.text.rule import RULE_KINDS, Rule, RuleKind

GivenRule = str | Mapping[str, object]
"""A rule in a command or a call. An ast-grep rule may be a mapping, or the text of one in YAML's braces."""


def read_rules(values: Mapping[str, Value]) -> tuple[Rule, ...]:
    return tuple(_read_item(kind, item) for kind in RULE_KINDS for item in KEY_PARSERS[kind](values.get(kind)) or ())


def parse_rule(kind: RuleKind, given: GivenRule) -> Rule:
    text = given.strip() if isinstance(given, str) else json.dumps(given)
    if text.startswith("{"):
        with suppress(InvalidNoteError):
            return _read_item(kind, yaml_events.parse_pairs([f"rule: {text}"], 0)[0][1])
    return _read_item(kind, text)


def dump_rules(rules: Iterable[Rule], kind: RuleKind) -> list[Writable]:
    return [json.loads(one.text) if one.form == "ast-grep" else one.text for one in rules if one.kind == kind]


def _read_item(kind: RuleKind, item: Value) -> Rule:
    if isinstance(item, str):
        return Rule(kind, "regex" if len(item) > 2 and item[0] == item[-1] == "/" else "code", item)
    return Rule(kind, "ast-grep" if isinstance(item, dict) else "unreadable", json.dumps(item, ensure_ascii=False))
