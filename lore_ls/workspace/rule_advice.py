"""Tries rules on today's code before they are stored: refuses those that cannot work, and says how the others fare."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lore_ls.anchor.ranges import find_noted_lines
from lore_ls.errors import LoreError
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import BINDING_TYPES, Note
from lore_ls.syntax.comments import is_prose
from lore_ls.text.counts import join_first
from lore_ls.text.place import Place
from lore_ls.text.rule import Rule, quote_rule
from lore_ls.workspace.rule_records import Trial
from lore_ls.workspace.violations import try_rules

_PLACES_SHOWN = 3
# So many of the lines that have a rule's text are looked at, to see whether it is in a string or a comment there.
_LINES_READ = 50
# Words with no sign of code, a query or an address.
_LIKE_A_STRING = re.compile(r"[\w-]+(?: [\w*-]+)+|[^\"'`]*://.*")
_NO_WILDCARDS = "Code has no wildcards."
# What a code rule is spelled like when another was meant, that other rule, and what to say before it.
_MEANT = (
    (re.compile(r"`([^`]+)`"), r"\1", "Its backticks make it a string. For the code, write"),
    (re.compile(r"(.*\w!?\()(?:\.\.\.|…|\.?\*|\$[A-Z]\w*)\)"), r"\1", f"{_NO_WILDCARDS} For every call, write"),
    (
        re.compile(r"[^\"'`]*[(,=] ?\$[A-Z][A-Z\d_]*[,)][^\"'`]*"),
        r'{pattern: "\g<0>"}',
        f"{_NO_WILDCARDS} For an ast-grep pattern, write",
    ),
    (
        re.compile(r"[^\"'`]*(?:\\[().bdsw]|\.[*+](?!;?$))[^`]*|\w+(?:\|\w+)+|\w+\.\w+\*"),
        r"/\g<0>/",
        "It is read as code. If it is a regex, write",
    ),
)


def try_new_rules(snap: Snapshot, rules: Sequence[Rule], places: Sequence[Place]) -> list[str]:
    """Returns a remark for each `forbid`. Raises for a rule that cannot run, and for a `require` that does not hold."""
    from lore_ls.rules.matching import RuleError, check_rule  # slow to import, and `check` loads this module

    for rule in rules:
        if not rule.text:
            raise LoreError(f"a {rule.kind} rule is empty; give a piece of code, a /regex/ or an ast-grep rule")
        _refuse_secret(snap, rule)
        try:
            check_rule(rule)
        except RuleError as error:
            raise LoreError(f"nothing was written: {error}") from None
    if rules and not places:
        raise LoreError("the note is lost, so there is no code to try a rule on; reattach it first")
    trials = try_rules(snap, rules, places) if rules else []
    for trial in trials:
        if trial.problem:
            raise LoreError(f"nothing was written: {trial.problem}")
        if trial.rule.kind == "require" and trial.breaks:
            raise LoreError(
                f"{_describe_missing(trial)}, so nothing was written; add that code first, or correct the rule"
                + (f".{hint}" if (hint := _explain_no_match(snap, trial.rule, places)) else "")
            )
    return [
        _describe_matches(trial) + ("" if trial.breaks else _explain_no_match(snap, trial.rule, places))
        for trial in trials
        if trial.rule.kind == "forbid"
    ] + [remark for rule in rules if rule.kind == "require" for remark in _describe_repeats(snap, rule, places)]


def try_at_new_places(
    snap: Snapshot, rules: Sequence[Rule], places: Sequence[Place], old: Sequence[Place]
) -> list[str]:
    """Says how stored rules fare where their note is going. Raises if that alone would break a `require`.

    `old` are the places that it has now, or none if one is lost: a broken rule must not keep a note from its code.
    """
    remarks = []
    for trial in try_rules(snap, rules, places) if rules and places else ():
        if trial.problem:
            remarks.append(trial.problem)
        elif trial.breaks and trial.rule.kind == "forbid":
            remarks.append(_describe_matches(trial))
        elif trial.breaks and old and not try_rules(snap, [trial.rule], old)[0].breaks:
            raise LoreError(
                f"{_describe_missing(trial)}, so nothing was written; name a place that has that code, or first remove"
                " the rule with `lore-ls edit ID --remove-rule RULE`"
            )
        elif trial.breaks:
            remarks.append(f"{_describe_missing(trial)}, so `check` reports it as broken.")
    return remarks


def describe_broken(snap: Snapshot, id: str, rules: Sequence[Rule], places: Sequence[Place]) -> list[str]:
    """Tells whoever verifies a note which of its rules are broken, since verifying does not mend that."""
    return [
        f"Its rule {quote_rule(trial.rule)} is still broken at {_list_places(trial)}; change the code or the rule."
        for trial in try_rules(snap, rules, places, id)
        if trial.breaks
    ]


def suggest(snap: Snapshot, note: Note, places: Sequence[Place]) -> list[str]:
    """Offers the rules that an instruction's text spells out, if it has none yet."""
    if note.type not in BINDING_TYPES or note.rules or "`" not in (text := f"{note.title}\n{note.body}"):
        return []
    from lore_ls.rules.suggesting import suggest_rules  # slow to import, and `check` loads this module

    suggested: dict[Rule, None] = {}
    for place in places:
        if source := snap.files.source(place.path):
            first, last = find_noted_lines(source, place) if place.line else (1, len(source.lines))
            suggested |= dict.fromkeys(suggest_rules(text, source, first, last))
    trials = try_rules(snap, list(suggested), places) if suggested else []
    rules = [one.rule for one in trials if not one.problem and not (one.rule.kind == "require" and one.breaks)]
    if not rules:
        return []
    if snap.actor.is_restricted:
        kinds = dict.fromkeys(rule.kind for rule in rules)
        lists = (f"{kind}={json.dumps([one.text for one in rules if one.kind == kind])}" for kind in kinds)
        command = f"lore_update(id={json.dumps(note.id)}, {', '.join(lists)})"
    else:
        command = shlex.join(
            ["lore-ls", "edit", note.id, *(part for one in rules for part in (f"--{one.kind}", one.text))]
        )
    return [f"Its text names code, so this {note.type} could check itself: {command}"]


def _describe_repeats(snap: Snapshot, rule: Rule, places: Sequence[Place]) -> Iterator[str]:
    """Warns where noted code meets a `require` more than once, since all matches but one can then go unnoticed."""
    for place in places:
        trial = try_rules(snap, [Rule("forbid", rule.form, rule.text)], [place])[0] if place.line else None
        if trial and len(set(trial.breaks)) > 1:
            yield (
                f"The required {quote_rule(rule)} is at {_list_places(trial)}, and any one of them meets the rule."
                " If each must stay, give the note a place for each."
            )


def _explain_no_match(snap: Snapshot, rule: Rule, places: Sequence[Place]) -> str:
    """Gives the spelling that works for a code rule that seems meant as something else, and else nothing."""
    if rule.form != "code" or "\n" in rule.text:
        return ""
    for pattern, template, advice in _MEANT:
        if found := pattern.fullmatch(rule.text):
            return f" {advice} {_spell(snap, rule.kind, found.expand(template))}."
    # `unwrap()` is as often meant to the letter, so it takes a call with arguments to doubt it.
    if rule.text.endswith("()") and try_rules(snap, [Rule("forbid", "code", rule.text[:-1])], places)[0].breaks:
        return f" It means a call without arguments. For every call, write {_spell(snap, rule.kind, rule.text[:-1])}."
    return _explain_text(snap, rule, places)


def _spell(snap: Snapshot, kind: str, text: str) -> str:
    return json.dumps(text) if snap.actor.is_restricted else f"--{kind} {shlex.quote(text)}"


def _explain_text(snap: Snapshot, rule: Rule, places: Sequence[Place]) -> str:
    """Gives the spelling that works for a code rule whose text stands, or is likely to, in strings or comments."""
    escaped = re.sub(r"[][\\.*+?^$(){}|]", r"\\\g<0>", rule.text)
    pattern = r"\b" * rule.text[0].isalnum() + escaped + r"\b" * rule.text[-1].isalnum()
    regex, literal = Rule("forbid", "regex", f"/{pattern}/"), Rule("forbid", "code", f'"{rule.text}"')
    as_text, as_literal = try_rules(snap, [regex, literal], places)
    hidden = [(path, line) for path, line in as_text.breaks[:_LINES_READ] if _is_hidden(snap, path, line, pattern)]
    fix = f"write {_spell(snap, rule.kind, regex.text)}"
    if as_literal.breaks:
        fix += f", or {_spell(snap, rule.kind, literal.text)} for that very string"
    if hidden:
        where = _list_places(Trial(rule, None, tuple(hidden)))
        return f" Its text is in a string or a comment at {where}, where code never matches. To match there, {fix}."
    is_likely = rule.kind == "forbid" and _LIKE_A_STRING.fullmatch(rule.text)
    return f" Code never matches in a string or a comment. To match there, {fix}." if is_likely else ""


def _is_hidden(snap: Snapshot, path: str, line: int | None, pattern: str) -> bool:
    """Whether a line that has the pattern has it only in strings and comments."""
    from lore_ls.rules.file_text import read_file_text
    from lore_ls.rules.masking import DASH

    source = snap.files.source(snap.roots.locate(path))
    with suppress(LoreError):
        if source and line and not is_prose(source):
            return not re.search(pattern, read_file_text(source).mask.split("\n")[line - 1].replace(DASH, "-"))
    return False


def _refuse_secret(snap: Snapshot, rule: Rule) -> None:
    if snap.actor.is_agent:
        from lore_ls.notes.rule_secrets import holds_secret  # slow to import, and an editor never needs it

        if holds_secret(rule):
            raise LoreError(
                f"a {rule.kind} rule seems to hold a secret, so nothing was written; leave the value out, or match its"
                " shape with a regex such as /password=\\S+/"
            )


def _describe_missing(trial: Trial) -> str:
    return f"the required {quote_rule(trial.rule)} is missing today from {_list_places(trial)}"


def _describe_matches(trial: Trial) -> str:
    count = len(trial.breaks)
    if not count:
        return f"The forbidden {quote_rule(trial.rule)} has 0 matches today."
    return (
        f"The forbidden {quote_rule(trial.rule)} has {count:,} match{'es' * (count > 1)} today: {_list_places(trial)}."
        f" `check` lists {'them' if count > 1 else 'it'}; `check --since` and the hooks report only new ones."
    )


def _list_places(trial: Trial) -> str:
    places = list(dict.fromkeys(f"{path}:{line}" if line else path for path, line in trial.breaks))
    return join_first(places, _PLACES_SHOWN)
