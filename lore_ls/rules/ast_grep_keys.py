"""Reads an ast-grep rule as a note holds it, and refuses what ast-grep would pass over in silence."""

import json
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from lore_ls.rules.model import RuleError
from lore_ls.text.lines import SURROGATE

Json = dict[str, Any]

_RULE_KEYS = {
    "pattern": "Code, in which `$A` is one node and `$$$` any number",
    "kind": "The node's type in the grammar",
    "regex": "A regex that the node's text holds",
    "nthChild": "The node's position among its siblings, from 1",
    "range": "The node's start and end",
    "inside": "A rule for a node around it",
    "has": "A rule for a node within it",
    "precedes": "A rule for a node after it",
    "follows": "A rule for a node before it",
    "all": "Rules that must all match",
    "any": "Rules of which one must match",
    "not": "A rule that must not match",
    "matches": "The name of a rule in `utils`",
}
_RELATION_KEYS = {
    "stopBy": "How far to look: `neighbor`, `end` or a rule",
    "field": "The role that the inner node has in its parent",
}
_PATTERN_KEYS = {
    "context": "Whole code around a pattern that does not parse alone",
    "selector": "The kind of the node in `context` that is the pattern",
    "strictness": "`cst`, `smart`, `ast`, `relaxed` or `signature`",
}
_TOP_KEYS = {
    "rule": "The rule, if its keys are not given directly",
    "constraints": "A rule for each metavariable, by its name",
    "utils": "Named rules, for `matches`",
    "language": "The only language that the rule is for",
    "example": "Code that the rule must match",
}
KEYS = {**_RULE_KEYS, **_RELATION_KEYS, **_PATTERN_KEYS, **_TOP_KEYS}
"""Each key that a rule may have at some level, with what it means."""

LANGUAGES = (
    *("python", "javascript", "typescript", "tsx", "go", "rust", "java", "c", "cpp", "csharp", "ruby", "php"),
    *("kotlin", "swift", "scala", "lua", "elixir", "zig", "dart", "haskell", "solidity", "nix", "hcl", "bash"),
    *("css", "json", "yaml", "html", "markdown"),
)
_ALIASES = {
    "py": "python",
    "js": "javascript",
    "jsx": "javascript",
    "ts": "typescript",
    "golang": "go",
    "rs": "rust",
    "c++": "cpp",
    "c#": "csharp",
    "cs": "csharp",
    "rb": "ruby",
    "kt": "kotlin",
    "sh": "bash",
    "yml": "yaml",
}
RELATIONS = ("inside", "has", "precedes", "follows")
_STRICTNESS = ("cst", "smart", "ast", "relaxed", "signature", "template")
# A search cannot be stopped once it runs, and each `stopBy` inside another multiplies its time.
MAX_PARTS = 200
MAX_NESTED_SEARCHES = 3


class Structure(NamedTuple):
    config: Json
    """What ast-grep is given: `rule`, and perhaps `constraints` and `utils`."""
    language: str | None
    example: str | None


def read_structure(text: str) -> Structure:
    top = _read_mapping(json.loads(text), "the rule", {*_RULE_KEYS, *_TOP_KEYS})
    direct = {key: value for key, value in top.items() if key in _RULE_KEYS}
    if direct and "rule" in top:
        raise RuleError(f"an ast-grep rule has `{next(iter(direct))}` beside `rule`; move it inside")
    config: Json = {"rule": _read_rule(top.get("rule", direct), "the rule")}
    for key in ("constraints", "utils"):
        named = _read_mapping(top.get(key, {}), f"`{key}`").items()
        config[key] = {name.lstrip("$"): _read_rule(rule, f"`{name}`") for name, rule in named}
    for rule in (config["rule"], *config["constraints"].values(), *config["utils"].values()):
        _check_size(rule, config["utils"])
    captured = re.findall(r"(?<!\$)\${1,2}([A-Z][A-Z_\d]*)", json.dumps(config))
    for name in config["constraints"].keys() - captured:
        raise RuleError(
            f"an ast-grep rule has a constraint on `{name}`, but no pattern has `${name}`; correct the name"
        )
    language = None
    if "language" in top:
        given = _read_text(top["language"], "language").lower()
        language = _choose(_ALIASES.get(given, given), LANGUAGES, "language")
    return Structure(config, language, _read_text(top["example"], "example") if "example" in top else None)


def list_inner_rules(rule: Json) -> Iterator[Json]:
    yield from (rule[key] for key in (*RELATIONS, "not", "stopBy") if isinstance(rule.get(key), dict))
    yield from (*rule.get("all", ()), *rule.get("any", ()))
    if isinstance(rule.get("nthChild"), dict) and "ofRule" in rule["nthChild"]:
        yield rule["nthChild"]["ofRule"]


def suggest(word: str, known: Collection[str]) -> str:
    """Returns the end of a message about an unknown word."""
    nearest = get_close_matches(word, sorted(known), 1, cutoff=0.5)
    return f"did you mean `{nearest[0]}`?" if nearest else f"use one of {', '.join(sorted(known)[:30])}"


def _read_rule(given: object, where: str, is_relation: bool = False) -> Json:
    rule = _read_mapping(given, where, {*_RULE_KEYS, *(_RELATION_KEYS if is_relation else ())})
    if not rule.keys() & _RULE_KEYS.keys():
        raise RuleError(f"{where} gives ast-grep nothing to match; add a `pattern` or a `kind`")
    return {key: _read_value(key, value) for key, value in rule.items()}


def _read_value(key: str, value: object) -> object:
    where = f"`{key}`"
    if key in (*RELATIONS, "not", "ofRule") or (key == "stopBy" and isinstance(value, dict)):
        return _read_rule(value, where, key in RELATIONS)
    if key in ("all", "any"):
        if not isinstance(value, list) or not value:
            raise RuleError(f"{where} in an ast-grep rule must be a list of rules, such as [{{kind: call}}]")
        return [_read_rule(item, f"an item of {where}") for item in value]
    if key in _PARTS and (isinstance(value, dict) or key not in ("pattern", "nthChild")):
        needed, optional = _PARTS[key]
        parts = _read_mapping(value, where, {*needed, *optional})
        for missing in set(needed) - parts.keys():
            raise RuleError(f"{where} in an ast-grep rule lacks `{missing}`; add it")
        return {name: _read_value(name, part) for name, part in parts.items()}
    text = _read_text(value, key)
    if key in ("nthChild", "position", "line", "column") and re.fullmatch(r"[0-9]{1,9}", text):
        if key in ("nthChild", "position") and not int(text):
            raise RuleError(f"{where} in an ast-grep rule counts from 1; raise it")
        return int(text)
    if key == "reverse":
        return _choose(text.lower(), ("true", "false"), key) == "true"
    choices = {"stopBy": ("neighbor", "end"), "strictness": _STRICTNESS}.get(key)
    return _choose(text, choices, key) if choices else text


# The keys that a value must have and may have, where it is a mapping but no rule.
_PARTS = {
    "pattern": (("context",), ("selector", "strictness")),
    "nthChild": (("position",), ("ofRule", "reverse")),
    "range": (("start", "end"), ()),
    "start": (("line", "column"), ()),
    "end": (("line", "column"), ()),
}


def _read_mapping(given: object, where: str, known: Collection[str] | None = None) -> Json:
    if not isinstance(given, dict):
        raise RuleError(f"{where} must be a mapping for ast-grep, such as {{kind: call}}")
    for key in given:
        if known is not None and key not in known:
            fix = "it belongs at another level" if key in KEYS else suggest(key, known)
            hint = " (code with a colon in it needs quotes)" if where == "the rule" else ""
            raise RuleError(f"ast-grep has no key `{key}` in {where}{hint}; {fix}")
    return given


def _read_text(given: object, key: str) -> str:
    if not isinstance(given, str) or not given.strip():
        raise RuleError(f"`{key}` in an ast-grep rule must be text that is not empty; put it in quotes")
    if SURROGATE.search(given):
        raise RuleError(f"`{key}` in an ast-grep rule has half of a character; type it again")
    return given


def _choose(word: str, known: Collection[str], key: str) -> str:
    if word not in known:
        raise RuleError(f"ast-grep has no {key} `{word}`; {suggest(word, known)}")
    return word


def _check_size(root: Json, utils: Json) -> None:
    """Refuses a rule that could run without end, as one in `utils` that uses itself can."""
    pending = [(root, 0)]
    for _ in range(MAX_PARTS):
        rule, searches = pending.pop()
        searches += rule.get("stopBy", "neighbor") != "neighbor"
        if searches > MAX_NESTED_SEARCHES:
            raise RuleError(f"an ast-grep rule nests `stopBy` more than {MAX_NESTED_SEARCHES} deep; simplify it")
        pending += ((inner, searches) for inner in list_inner_rules(rule))
        if name := rule.get("matches"):
            if name not in utils:
                raise RuleError(f"an ast-grep rule has `matches: {name}`, which is not in its `utils`; add it there")
            pending.append((utils[name], searches))
        if not pending:
            return
    raise RuleError(f"an ast-grep rule has more than {MAX_PARTS} parts, or a util that uses itself; simplify it")
