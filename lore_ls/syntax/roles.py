"""The part that each of a grammar's node types plays in tokens and statements.

The defaults go by the names that grammars commonly use. A language's optional `tokens.toml` has a key for each field
of `Roles` that it changes. Its patterns add to the inherited ones, and one that starts with `!` takes types away.
Stored fingerprints depend on these roles: when a grammar renames a type, give the new name the role of the old.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import filter as matching
from functools import cache, cached_property
from typing import Any

from lore_ls.syntax.languages import Language

Types = frozenset[str]


@dataclass(frozen=True, eq=False)
class Roles:
    """The node types that have each role. A contextual role takes exact names or `parent > type`, and no patterns."""

    comments: Types
    strings: Types
    interpolations: Types
    """Code inside a string."""
    concatenations: Types
    """Adjacent strings that make one."""
    numbers: Types
    reflowed: Types
    """Text in which only the words count."""
    verbatim: Types
    """Text in which every space counts."""
    retokenized: Types
    """Code that the grammar leaves as one token."""
    any_case: Types
    parenthesized: Types
    """Parentheses that only group."""
    operators: Types
    """Expressions that parentheses can regroup. Marks around these stand in for the parentheses."""
    tuples: Types
    """Sequences that their commas make, with or without parentheses."""
    delimited: Types
    """Nodes that only indentation or spacing delimits."""
    keyed: Types
    """Nodes whose key or name means the same in quotes."""
    keep_semicolons: Types
    keep_lone_comma: Types
    """Nodes in which a comma after a single item makes a tuple."""
    optional_commas: Types
    optional_leaders: Types
    """Operators that may also stand before their first operand."""
    token_trees: Types
    """Bracketed code that the grammar does not parse further."""
    optional_quotes: Types
    """Contextual: strings that mean the same unquoted."""
    optional_parentheses: Types
    """Contextual: nodes that mean the same without their parentheses."""
    optional_braces: Types
    """Contextual: nodes that mean the same without their braces."""
    docstrings: Types
    """Contextual: nodes that are a docstring when they hold nothing but a string."""

    blocks: Types
    """Nodes whose children are statements."""
    statements: Types
    """Nodes that are statements wherever they stand."""
    collections: Types
    """Literals whose children are entries."""
    signatures: Types
    """Parts of a declaration that hold no statements or entries of their own."""
    decorators: Types
    """Nodes that belong to the statement after them."""
    trailers: Types
    """Nodes that belong to the statement before them."""
    scopes: Types
    """Functions and classes, with or without a name."""

    raw_quotes: tuple[str, ...] = ()
    """The quotes inside which a backslash is only a backslash."""
    one_number_type: bool = False
    """Whether `1.0` is `1`."""
    prose: bool = False
    """See `is_prose_language`."""

    @cached_property
    def special(self) -> Types:
        """The types whose tokens are not simply those of their children."""
        listed = (getattr(self, role) for role in (*_TOKEN_DEFAULTS, *_CONTEXTUAL_ROLES))
        return frozenset(entry.rpartition(" > ")[2] for entries in listed for entry in entries)


_CONTEXTUAL_ROLES = ("optional_quotes", "optional_parentheses", "optional_braces", "docstrings")
_TOKEN_DEFAULTS = {
    "comments": "comment comments line_comment block_comment multiline_comment documentation_comment html_comment",
    "strings": "string string_literal *_string_literal template_string encapsed_string",
    "interpolations": "interpolation template_substitution string_interpolation",
    "concatenations": "concatenated_string",
    "numbers": "number integer float number_literal *integer_literal int_literal float_literal real_literal"
    " *floating_point_literal hex_literal imaginary_literal",
    "reflowed": "heredoc_content",
    "verbatim": "char_literal character_literal rune_literal regex regex_literal",
    "retokenized": "",
    "any_case": "",
    "parenthesized": "parenthesized_expression parenthesized_type",
    "operators": "binary binary_* unary unary_* *_operator conditional conditional_expression ternary_expression"
    " assignment_expression augmented_assignment_expression update_expression sequence_expression comma_expression"
    " cast_expression type_cast_expression as_expression is_expression is_pattern_expression instanceof_expression"
    " await_expression yield_expression throw_expression range range_expression pointer_expression sizeof_expression"
    " reference_expression infix_expression prefix_expression postfix_expression prefix_unary_expression"
    " lambda lambda_expression closure_expression arrow_function if_expression try_expression"
    " union_type intersection_type function_type pointer_type",
    "tuples": "",
    "delimited": "",
    "keyed": "",
    "keep_semicolons": "for_statement for_clause",
    "keep_lone_comma": "",
    "optional_commas": "",
    "optional_leaders": "",
    "token_trees": "",
}
_DEFAULTS = {
    **_TOKEN_DEFAULTS,
    "blocks": "block *_block body *_body statements statement_list compound_statement body_statement"
    " *declaration_list enumerator_list enum_variant_list accessor_list !catch_block !finally_block"
    " !function_body !heredoc_body !nowdoc_body",
    "statements": "*_statement else_clause elif_clause else_if_clause except_clause catch_clause finally_clause"
    " catch_block finally_block !compound_statement !body_statement",
    "collections": "array list set tuple dictionary object hash array_literal dictionary_literal array_expression"
    " initializer_list initializer_expression array_initializer collection_expression",
    "signatures": "parameters *_parameters parameter_list *_parameter_list decorator annotation attribute_list",
    "decorators": "decorator",
    "trailers": "",
    "scopes": "*function* *method* *lambda* *closure* *class* func_literal constructor_declaration"
    " !*call* !*invocation* !*argument*",
}


@cache
def roles_of(language: Language) -> Roles:
    patterns = {role: _DEFAULTS.get(role, "").split() for role in (*_DEFAULTS, *_CONTEXTUAL_ROLES)}
    settings: dict[str, Any] = {}
    for key, value in _read_entries(language):
        if key in patterns:
            patterns[key] += value
        else:
            settings[key] = tuple(value) if isinstance(value, list) else value
    types = named_types(language)
    for role, listed in patterns.items():
        settings[role] = frozenset(listed) if role in _CONTEXTUAL_ROLES else _select(types, listed)
    return Roles(**settings)


@cache
def is_prose_language(language: Language) -> bool:
    """Unlike `roles_of`, it does not load the grammar. A search for a lost note asks about every changed file."""
    return bool(dict(_read_entries(language)).get("prose"))


def _read_entries(language: Language) -> Iterator[tuple[str, Any]]:
    for file in (ancestor.folder / "tokens.toml" for ancestor in language.lineage):
        yield from tomllib.loads(file.read_text(encoding="utf-8")).items() if file.is_file() else ()


def named_types(language: Language) -> set[str]:
    if (grammar := language.grammar) is None:
        return set()
    named = (kind for kind in range(grammar.node_kind_count) if grammar.node_kind_is_named(kind))
    return {grammar.node_kind_for_id(kind) or "" for kind in named if grammar.node_kind_is_visible(kind)}


def _select(types: set[str], patterns: list[str]) -> Types:
    chosen: set[str] = set()
    for pattern in patterns:
        name = pattern.removeprefix("!")
        found = matching(types, name) if "*" in name else types & {name}
        chosen = chosen.union(found) if name == pattern else chosen.difference(found)
    return frozenset(chosen)
