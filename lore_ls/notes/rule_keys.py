"""Reads and writes the frontmatter keys `require` and `forbid`, and reads a rule as a caller gives it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from lore_ls.notes import rule_values
from lore_ls.notes.frontmatter import FrontmatterEntry
from lore_ls.notes.keys import KEY_PARSERS, Value, find_meant_rule_key, find_nearest, to_list
from lore_ls.notes.yaml_values import Writable
from lore_ls.text.rule import RULE_KINDS, Rule, RuleKind

GivenRule = str | Mapping[str, object] | Rule
"""A rule in a command or a call. An ast-grep rule may be a mapping, or the text of one in YAML."""

_REGEX = re.compile(r"/.+/i?", re.DOTALL)
# What an export leaves of a secret. As code it would match nothing, and so always pass.
_REDACTED = re.compile(r"\[REDACTED:[a-z-]+\]")
_LIKE_A_COMMENT = re.compile(r"\s#\s")
_SWALLOWED_COMMENT = "the # and all after it are part of this rule; for a comment, quote the rule first"
# A call, an assignment or an ast-grep rule. Other tools keep names, versions, paths and prose under `requires`.
_LIKE_CODE = re.compile(r'[\w\]]\(|\w ?= ?[\w"]|^\{.*"pattern": ')
_LIKE_A_PATH = re.compile(r"[\w./-]+")


def read_rules(values: Mapping[str, Value]) -> tuple[Rule, ...]:
    return tuple(read_rule(kind, item) for kind in RULE_KINDS for item in to_list(values.get(kind)))


def read_rule(kind: RuleKind, item: Value) -> Rule:
    if isinstance(item, list) and len(item) == 1 and isinstance(item[0], str):
        return Rule(kind, "unreadable", item[0])
    text = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
    if not isinstance(item, str | dict) or _REDACTED.search(text):
        return Rule(kind, "unreadable", text)
    if isinstance(item, dict):
        return Rule(kind, "ast-grep", text)
    return Rule(kind, "regex" if _REGEX.fullmatch(text) else "code", text)


def parse_rule(kind: RuleKind, given: GivenRule) -> Rule:
    if isinstance(given, Rule):
        return Rule(kind, given.form, given.text)
    if isinstance(given, str):
        return read_rule(kind, rule_values.parse_unquoted(given.strip()))
    return read_rule(kind, rule_values.parse_mapping(json.dumps(given, ensure_ascii=False, default=str)))


def parse_rules(kind: RuleKind, given: Iterable[GivenRule], known: Sequence[Rule] = ()) -> list[Rule]:
    """Reads each rule once. The text of a known rule means that rule, whatever form it would be taken for."""
    by_text = {rule.text: rule for rule in known}
    rules = (by_text[one] if isinstance(one, str) and one in by_text else parse_rule(kind, one) for one in given)
    return list(dict.fromkeys(rules))


def dump_rules(rules: Iterable[Rule], kind: RuleKind) -> list[Writable]:
    """Returns the values of the rules of one kind. Each equals that of the item it was read from, which so stays."""
    return [_dump_rule(one) for one in rules if one.kind == kind]


def find_rule_slips(entries: Mapping[str, FrontmatterEntry]) -> Iterator[tuple[int | None, str, str]]:
    """Yields what makes a note check less than its writer thinks: the item's index, the key, and what is wrong."""
    for key, entry in entries.items():
        if key in RULE_KINDS:
            if entry.value is None:
                yield None, key, f"{key!r} has no rule, so nothing is checked; list one under it, or remove the key"
            typed = [(index, one.value) for index, one in enumerate(entry.items) if one.is_verbatim]
            typed += enumerate(entry.value) if entry.is_verbatim and isinstance(entry.value, list) else ()
            for index, value in typed:
                is_code = isinstance(value, str) and read_rule("forbid", value).form == "code"
                if is_code and _LIKE_A_COMMENT.search(str(value)):
                    yield index, key, _SWALLOWED_COMMENT
        elif meant := find_meant_rule_key(key):
            yield None, key, f"there is no key {key!r}, so it has no effect; did you mean {meant!r}?"
    for index, key in find_nested_keys(entries):
        yield index, "also", describe_nested_key(key)


def find_nested_keys(entries: Mapping[str, FrontmatterEntry]) -> Iterator[tuple[int, str]]:
    """Yields each item of `also` that has rules of its own, with their key."""
    for index, item in enumerate(to_list(entries["also"].value) if "also" in entries else ()):
        keys = map(str.lower, item) if isinstance(item, dict) else ()
        yield from ((index, key) for key in keys if (find_meant_rule_key(key) or key) in RULE_KINDS)


def describe_nested_key(key: str) -> str:
    return f"a place has no rules of its own, so its {key!r} is not checked; move that out of 'also', or to a new note"


def find_misspelt_keys(entries: Mapping[str, FrontmatterEntry]) -> Iterator[tuple[str, str, bool]]:
    """Yields each key that may be meant to list rules, the key meant, and whether it cannot be another tool's."""
    for key, entry in entries.items():
        if (meant := find_meant_rule_key(key)) not in RULE_KINDS:
            continue
        items = to_list(entry.value)
        if rules := [read_rule("forbid", one) for one in items if KEY_PARSERS["advisory"](one) is None]:
            yield key, meant, bool(find_nearest(key.lower(), ("forbid",))) or any(map(_is_plainly_a_rule, rules))


def _is_plainly_a_rule(rule: Rule) -> bool:
    return not _LIKE_A_PATH.fullmatch(rule.text) if rule.form == "regex" else bool(_LIKE_CODE.search(rule.text))


def _dump_rule(rule: Rule) -> Writable:
    if rule.form == "unreadable":
        return rule.text if _REDACTED.search(rule.text) else [rule.text]
    value: Writable = json.loads(rule.text) if rule.form == "ast-grep" else rule.text
    return value
