"""Runs an ast-grep rule. It is for the languages in which its patterns, kinds and example all make sense."""

import copy
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ast_grep_py import SgNode, SgRoot

from lore_ls.rules.ast_grep_keys import LANGUAGES, RELATIONS, Json, Structure, list_inner_rules, suggest
from lore_ls.rules.ast_grep_patterns import METAVARIABLE, is_code, list_readings, list_variants, looks_like, surround
from lore_ls.rules.file_text import FileText
from lore_ls.rules.masking import BLANK, list_outside_code, require_size, require_tree
from lore_ls.rules.model import OtherLanguageError, RuleError, Span
from lore_ls.rules.rust_macros import open_macros
from lore_ls.syntax.languages import languages
from lore_ls.syntax.roles import named_types
from lore_ls.syntax.source import Source

# ast-grep has grammars for these, and lore-ls has none.
_BY_SUFFIX = {"dart": "dart", "sol": "solidity", "nix": "nix", "html": "html", "htm": "html"}
# A rule that names one of these is also for the other: a `.h` file is read as C++.
_KINDRED = {"typescript": "tsx", "tsx": "typescript", "c": "cpp"}
# What may follow a name that is called: its bracket, but also a comment, `?.` or `!`.
_MAY_BE_CALL = r"""\s*+[^\w,;:=)"'`.]"""


class _Misfit(NamedTuple):
    """Why a rule is not for a language."""

    reason: str
    progress: int
    """How many checks the rule passed first. The language that it got furthest in is most likely the one meant."""
    kind: str = ""
    """The kind that the language lacks, if that is the reason."""


class _Trees(NamedTuple):
    text: str
    root: SgNode
    macros: list[tuple[SgNode, list[Span]]]


_trees: WeakKeyDictionary[Source, _Trees] = WeakKeyDictionary()


class StructureRule:
    def __init__(self, structure: Structure) -> None:
        self._config, self._language, self._example = structure
        self._fitted: dict[str, Json | _Misfit] = {}

    def check(self) -> None:
        misfits = []
        for language in [self._language] if self._language else LANGUAGES:
            if not isinstance(fitted := self._fit(language), _Misfit):
                return
            misfits.append(fitted)
        best = max(misfits, key=lambda misfit: misfit.progress)
        if self._language:
            raise RuleError(f"as {self._language}, {_explain(best, [self._language])}")
        raise RuleError(f"in every language, {_explain(best, LANGUAGES)}")

    def find(self, file: FileText) -> Iterator[Span]:
        source = file.source
        config, language = self._fit_to_file(source)
        # PHP's keywords match in any case.
        is_lowered = language == "php"
        if not _may_match(self._config["rule"], file.lowered if is_lowered else file.text, is_lowered):
            return
        if file.unread_cells and _may_match(self._config["rule"], file.unread_cells, False):
            raise file.make_notebook_error()
        trees = _parse(source, language)
        spans = set(_search(trees.root, config))
        if language == "rust":
            if not trees.macros:
                trees.macros.extend(open_macros(trees.root, trees.text))
            for root, bodies in trees.macros:
                spans.update(span for span in _search(root, config) if _is_within(span, bodies))
        # A node may end with its line's break.
        yield from ((start, end - trees.text.endswith("\n", start + 1, end)) for start, end in sorted(spans))

    def _fit_to_file(self, source: Source) -> tuple[Json, str]:
        language = source.language.name if source.language else _BY_SUFFIX.get(source.path.rpartition(".")[2].lower())
        if language is None or language not in LANGUAGES:
            self.check()
            raise OtherLanguageError(f"ast-grep cannot read {source.path}; use a code rule or a /regex/")
        if self._language and language not in (self._language, _KINDRED.get(self._language)):
            self.check()
            raise OtherLanguageError(f"the rule is for {self._language}, but {source.path} is {language}; correct one")
        if isinstance(fitted := self._fit(language), _Misfit):
            self.check()
            raise OtherLanguageError(f"{source.path} is {language}, where {_explain(fitted, (language,))}")
        return fitted, language

    def _fit(self, language: str) -> Json | _Misfit:
        if language not in self._fitted:
            self._fitted[language] = self._adapt(language)
        return self._fitted[language]

    def _adapt(self, language: str) -> Json | _Misfit:
        config = copy.deepcopy(self._config)
        rules = [config["rule"], *config["constraints"].values(), *config["utils"].values()]
        for rule in rules:
            rules += list_inner_rules(rule)
        if language == "markdown" and not self._language and not any("kind" in rule for rule in rules):
            return _Misfit("a rule runs only if it has `language: markdown`", -1)
        for progress, rule in enumerate(one for one in rules if "pattern" in one):
            if reason := self._adapt_pattern(rule, language):
                return _Misfit(reason, progress)
        try:
            _search(SgRoot("", language).root(), config)
        except RuleError as error:
            kind = re.search(r"Kind `(.*)` is invalid", str(error))
            return _Misfit(str(error), len(rules) + (not kind), kind[1] if kind else "")
        if self._example and not any(
            span[0] >= start
            for text, start in surround(self._example, language)
            for span in _search(SgRoot(text, language).root(), config)
        ):
            return _Misfit("the ast-grep rule does not match its `example`; correct one of them", len(rules) + 2)
        return config

    def _adapt_pattern(self, rule: Json, language: str) -> str | None:
        """Replaces the rule's pattern by its readings in the language. Returns the reason if it has none."""
        given = rule["pattern"] if isinstance(rule["pattern"], dict) else {"context": rule["pattern"]}
        code = given["context"].strip()
        if not self._language and not looks_like(code, language):
            return f"the pattern `{code}` is not code; correct it, or name its `language`"
        if "selector" in given:
            readings = [given] if is_code(code, language) else []
        else:
            variants = list_variants(code) if list_readings(code, language) else []
            found = [reading for variant in variants for reading in list_readings(variant, language)]
            readings = [given | ({"context": one} if isinstance(one, str) else one) for one in found]
        if readings:
            del rule["pattern"]
            rule["all"] = [{"any": [{"pattern": one} for one in readings]}, *rule.get("all", ())]
        elif not (self._example and self._language):
            return (
                f"the pattern `{code}` is not one whole piece of code; complete it, or use a code rule for a fragment"
            )
        return None


def _explain(misfit: _Misfit, names: Sequence[str]) -> str:
    if not misfit.kind:
        return misfit.reason
    return f"there is no kind `{misfit.kind}`; {_suggest_kind(misfit.kind, tuple(names))}"


@lru_cache(maxsize=256)
def _suggest_kind(kind: str, names: tuple[str, ...]) -> str:
    known = {one for language in languages() if language.name in names for one in named_types(language)} - {kind}
    return suggest(kind, known) if known else "see the grammar's node types"


def _search(root: SgNode, config: Any) -> list[Span]:
    try:
        ranges = [node.range() for node in root.find_all(config)]
    except Exception as error:  # The library raises the base class for a value of the wrong shape.
        causes = re.sub(r"(?m)^ *\d+: ", "", str(error).partition("\n\nStack backtrace")[0]).split("\n")
        cause = " ".join(" ".join(causes[4:] or causes).split()).rstrip(".")
        raise RuleError(f"ast-grep refuses the rule ({cause}); correct it") from None
    return [(one.start.index, one.end.index) for one in ranges]


def _may_match(rule: Json, text: str, is_lowered: bool) -> bool:
    """Whether the text has the words of the patterns that a match needs."""
    if isinstance(pattern := rule.get("pattern"), str):
        for word, whole in _list_words(pattern, is_lowered):
            if (first := text.find(word)) < 0 or not whole.search(text, first):
                return False
    needed = [*rule.get("all", ()), *(rule[key] for key in RELATIONS if key in rule)]
    return all(_may_match(one, text, is_lowered) for one in needed) and (
        "any" not in rule or any(_may_match(one, text, is_lowered) for one in rule["any"])
    )


@lru_cache(maxsize=4096)
def _list_words(pattern: str, is_lowered: bool) -> list[tuple[str, re.Pattern[str]]]:
    """Returns the pattern's words, the longest first, each with a search for it as a whole word."""
    # A word that touches a metavariable is only part of a word in the file.
    code = re.sub(rf"\w*(?:{METAVARIABLE.pattern})\w*", "$", pattern)
    words = re.findall(r"(\w+)(\(?)", code.lower() if is_lowered else code)
    return [
        (word, re.compile(rf"{word}\b(?<!\w{word}){_MAY_BE_CALL if bracket else ''}"))
        for word, bracket in sorted(words, key=lambda pair: -len(pair[0]))
    ]


def _parse(source: Source, language: str) -> _Trees:
    if source not in _trees:
        # ast-grep's own parse has no limits, so ours goes first.
        if source.language and source.language.grammar:
            require_tree(source)
        require_size(source)
        data = bytearray(source.data)
        for start, end in list_outside_code(source):
            data[start:end] = data[start:end].translate(BLANK)
        text = data.decode(errors="ignore")
        _trees[source] = _Trees(text, SgRoot(text, language).root(), [])
    return _trees[source]


def _is_within(span: Span, bodies: list[Span]) -> bool:
    before = bisect_right(bodies, span[0], key=lambda body: body[0])
    return before > 0 and span[1] <= bodies[before - 1][1]
