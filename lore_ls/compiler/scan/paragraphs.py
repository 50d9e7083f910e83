"""Proposes the paragraphs of instruction files and decision records that lay something down for one symbol."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from lore_ls.compiler.merger import PlacedClaim
from lore_ls.compiler.scan.own_files import Declared, OwnFiles
from lore_ls.compiler.scan.proposals import QUOTE_CHARACTERS, make_key, to_quote
from lore_ls.compiler.scan.stages import OnStage
from lore_ls.instructions.documents import Document, Paragraph, Reference, read_document
from lore_ls.instructions.files import read_instruction_files
from lore_ls.instructions.names import is_instruction_file, scope_of
from lore_ls.instructions.roles import is_sample
from lore_ls.notes.claim import Citation, Claim, Provenance, split_statement
from lore_ls.sessions.transcripts.sentences import measure_overlap
from lore_ls.syntax.outline import Symbol
from lore_ls.text.paths import ROOT, RepoPath, is_within
from lore_ls.text.place import Place

_LEAST_WORDS = 6
# A paragraph with more pieces of code is about how they relate.
_MOST_SPANS = 4
_MOST_FOR_A_SYMBOL = 2
# With this share of its words in common, a paragraph repeats another on its symbol.
_REPEATS = 0.6

_RECORD = re.compile(
    r"(?i)(?:^|/)(?:adrs?|(?:architecture[-_ ])?decision(?:s|[-_ ](?:records|log)))/|(?:^|/)adr[-_ ]?\d"
)
_NOT_A_RECORD = re.compile(r"(?i)(?:^|/)(?:readme|index|[^/]*template[^/]*)\.\w+$")
_NOT_IN_FORCE = (
    r"(?:super[sc]eded|rejected|deprecated|obsolete|withdrawn|abandoned|replaced by|retired|proposed|draft)\b"
)
_STATUS = re.compile(rf"(?im)^[\W_]*status[\W_]*(?:\w+ly )?{_NOT_IN_FORCE}|\bsuper[sc]eded[\W_]+(?:in part )?by\b")
# Long lines and tables are much of the cost of parsing. What stands in for one keeps its paragraph out.
_NEVER_PROPOSED = re.compile(rf"(?m)^(?:\|.*\n)+|^.{{{QUOTE_CHARACTERS},}}\n")
_TOO_LONG = f"{'x' * QUOTE_CHARACTERS}.\n"
_DECIDES = re.compile(r"(?i)decision|outcome|consequence|invariant|rule|constraint|guideline")
_DOES_NOT_HOLD = re.compile(
    r"(?i)context|background|problem|alternative|option|considered|rejected|pros and cons|open question|future|history"
    r"|example|before|previous|migration|rollout|follow-?up|out of scope|non-goal|todo|\bbad\b|\bwrong\b|anti-?pattern"
)
_LAYS_DOWN = re.compile(
    r"(?i)\b(?:must|never|always|do not|don['’]t|should(?:n['’]t)?|shall|avoid|prefer|instead of|rather than|because"
    r"|since|deliberately|intentionally|on purpose|cannot|can['’]t|may (?:not|only)|so that|otherwise|the only|at most"
    r"|only (?:be|through|via)|we (?:will|chose|decided|use|keep))\b|^\W*(?:only )?(?:use|call|keep)\b"
)
_TELLS_OF_CHANGE = re.compile(r"(?i)\b(?:gains|loses|becomes|is (?:renamed|removed|deleted|added|moved))\b")
_LABEL = re.compile(r"(?i)^[^\w`❌]*(?:(?:do|important|critical|note|rule|warning|remember):\s+)?")
# How to test code is no news to someone who reads that code.
_ON_TESTS = re.compile(r"(?i)\b(?:in|for) (?:\w+ )?tests\b|\bmock(?:s|ed|ing)?\b")
# These lean on the text around them.
_LEANS = re.compile(
    r"(?i)[\W_]*(?:exception|this|that|these|those|it|they|its|their|both|so|then|also|but|however|here|same|see)\b"
)
_POINTS_AWAY = re.compile(r"(?i)\b(?:above|below|the following|as follows)\b|:\W*$|\?\W*$")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_IS_DISTINCT = re.compile(r"[a-z][A-Z]|\w_\w|\w\.\w|::|^[A-Z]\w{3}")


def find_paragraphs(files: OwnFiles, advance: OnStage) -> tuple[PlacedClaim, ...]:
    found = [(one.path, part) for one, is_record in _read_documents(files, advance) for part in _choose(one, is_record)]
    declared = files.find_declarations({one.name for _, part in found for one in _list_symbols(part)})
    proposals = []
    said: dict[Place, list[str]] = defaultdict(list)
    for path, paragraph in found:
        subject = _find_subject(path, paragraph, declared)
        if subject is None:
            continue
        text, others = to_quote(_to_plain(paragraph)), said[subject.place]
        if len(others) < _MOST_FOR_A_SYMBOL and all(measure_overlap(text, one) < _REPEATS for one in others):
            others.append(text)
            claim = Claim(
                "fact" if is_instruction_file(path) else "decision",
                citations=(Citation(text, source="document", origin=path),),
                provenance=Provenance(made_from=make_key("text", text)),
            )
            proposals.append(PlacedClaim(*split_statement(text, "current"), claim, (subject.place,)))
    return tuple(proposals)


def _read_documents(files: OwnFiles, advance: OnStage) -> Iterator[tuple[Document, bool]]:
    """Yields the instruction files and then the decision records in force, each with whether it is a record."""
    snap = files.snap
    instructions = read_instruction_files(snap.roots.top, snap.files)
    yield from ((one, False) for one in instructions if not is_sample(one.path) and one.path in files.paths)
    named = snap.files.source(RepoPath(".adr-dir"))
    folder = named.text.strip().removeprefix("./").strip("/") if named else ""
    records = [
        path
        for path in files.paths
        if path.lower().endswith((".md", ".markdown")) and not (is_sample(path) or _NOT_A_RECORD.search(path))
        if _RECORD.search(path) or (folder and path.startswith(f"{folder}/"))
    ]
    for done, path in enumerate(records):
        advance("documents", done, len(records))
        source = snap.files.source(path) if files.read(path) else None
        if source and not _STATUS.search(source.text) and not re.search(f"(?i){_NOT_IN_FORCE}/", path):
            yield read_document(path, _NEVER_PROPOSED.sub(_TOO_LONG, source.text)), True


def _choose(document: Document, is_record: bool) -> Iterator[Paragraph]:
    """Yields the paragraphs that lay something down, and can be read on their own."""
    for one in document.paragraphs:
        sections = " / ".join(one.headings[1:] if is_record else one.headings[-1:])
        prose = re.sub(r"`[^`]*`", "X", _to_plain(one))
        if one.kind != "text" or len(prose.split()) < _LEAST_WORDS or len(one.text) > QUOTE_CHARACTERS:
            continue
        if is_record and (not _DECIDES.search(sections) or _DOES_NOT_HOLD.search(sections)):
            continue
        # Under "Do not:", an item reads as the opposite of what is meant.
        is_denied = re.search(
            r"(?i)\b(?:not|never|avoid|don.?ts?|bad|wrong|anti-?patterns?)\b|❌", " ".join(one.lead_ins)
        )
        is_denied = is_denied or re.match(r"(?i)\W*(?:do not|never|avoid|don.?ts?|bad|anti-?patterns?)\b", sections)
        is_whole = not (_LEANS.match(prose) or _POINTS_AWAY.search(prose) or prose.startswith(("<", "❌")))
        if (
            is_whole
            and not (is_denied or _ON_TESTS.search(prose))
            and _lays_down(prose)
            and one.text.count("`") <= 2 * _MOST_SPANS
        ):
            yield one


def _lays_down(prose: str) -> bool:
    """Whether its opening states a rule or a reason. One that tells of a change is out of date once that is made."""
    first, rest = split_statement(prose, "current")
    opening = f"{first} {split_statement(rest, 'current')[0]}"
    return bool(_LAYS_DOWN.search(opening)) and not _TELLS_OF_CHANGE.search(first)


def _to_plain(paragraph: Paragraph) -> str:
    """Returns the text without links, bold type and a label such as `Important:`. Code spans stay as they are."""
    text = re.sub(r"(`[^`]*`)|\*\*", r"\1", _LINK.sub(r"\1", paragraph.text))
    return _LABEL.sub("", text)


def _list_symbols(paragraph: Paragraph) -> list[Reference]:
    return [one for one in paragraph.references if one.kind == "symbol" and one.form == "span"]


def _find_subject(
    path: RepoPath, paragraph: Paragraph, declared: Mapping[str, Sequence[Declared] | None]
) -> Declared | None:
    """Returns the only symbol of the repository that the paragraph names, if it comes first and is beyond doubt."""
    symbols = _list_symbols(paragraph)
    names = {one.name for one in symbols if one.name in declared}
    if not symbols or names != {symbols[0].name} or not (symbols[0].is_call or _IS_DISTINCT.search(symbols[0].name)):
        return None
    if symbols[0].name not in split_statement(paragraph.text, "current")[0]:
        return None
    if re.search(r"(?i)(?:e\.g\.|such as|like|for example|including)[ ,(]*$|\([^)]*$", symbols[0].before):
        return None
    found = declared[symbols[0].name] or ()
    named = [
        one.name.removeprefix("./") for one in paragraph.references if one.kind == "path" and one.name not in names
    ]
    in_named = [one for one in found if any(f"/{one.path}".endswith(f"/{name}") for name in named)]
    scope = scope_of(path) if is_instruction_file(path) else ROOT
    found = in_named or [one for one in found if is_within(one.path, scope)]
    return found[0] if len(found) == 1 and _stands_out(found[0].symbol, symbols[0]) else None


def _stands_out(symbol: Symbol, reference: Reference) -> bool:
    """Whether the name can mean little else. A local's, member's or alias's may be a key, or a library's."""
    if symbol.parent and symbol.parent.kind == "function":
        return False
    if symbol.name.isupper() or symbol.kind == "class" or reference.name != symbol.name:
        return True
    if symbol.kind == "function":
        return reference.is_call or not symbol.parent or "namespace" in symbol.parent.node.type
    return not (symbol.parent or symbol.name.islower())
