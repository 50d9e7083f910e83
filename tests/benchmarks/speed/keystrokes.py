"""Typing in large files, against one tree-sitter parse of each."""

import random
import re
import statistics
import time

import tree_sitter

from lore_ls.syntax.source import Source
from tests.benchmarks.speed import report
from tests.benchmarks.speed.processes import LanguageServer, timed
from tests.benchmarks.speed.repositories import LONG_FILE, with_long_file
from tests.scratch import LORE_LS

SERVE = [LORE_LS, "serve"]
_PLACES, _PARSES = 12, 7
# Long enough for the server to begin its exact work, which the next keystroke then meets.
_PAUSE_SECONDS = 0.5
_MANY_EDITS, _EDITS_BETWEEN_PAUSES = 600, 60


def measure(repositories):
    """Each keystroke is undone by the next. A pull has no debounce."""
    for path, repository in [*repositories.of_large_files(), (LONG_FILE, with_long_file())]:
        measure_file(repository, path)


def measure_file(repository, path):
    repository.index()
    source = Source(path, (repository.root / path).read_text())
    parser = tree_sitter.Parser(source.language.grammar)
    parse = statistics.median(timed(parser.parse, source.data)[0] for _ in range(_PARSES))
    print(f"{path}: {len(source.lines):,} lines, {repository.label}")

    def rows(title, typist, keys, pause=0):
        for name, ask, target in (("a hover", typist.hover, 0.1), ("diagnostics", typist.pull, 0.2)):
            times = list(typist.type(keys, ask, pause))
            report.within(f"  {name} after {title}", statistics.median(times), "one parse", parse, target)

    with LanguageServer(SERVE, repository.root, repository.home, pulls=True) as server:
        typist = _Typist(server, source, repository.notes)
        kinds = _list_keystrokes(source, typist.lines)
        for title, keys in kinds.items():
            rows(title, typist, keys)
        mixed = [keys[index] for index in range(3) for keys in kinds.values() if keys[index:]]
        rows("a pause", typist, mixed[:4], _PAUSE_SECONDS)
        gone = typist.empty_a_noted_line({line for _, line, _, _ in mixed})
        rows(f"any key, line {gone} gone", typist, mixed)
        for _ in range(_MANY_EDITS // _EDITS_BETWEEN_PAUSES):
            list(typist.type(typist.chance.choices(mixed, k=_EDITS_BETWEEN_PAUSES // 2), typist.hover))
            server.wait_until_idle()
        report.under(f"  memory after {typist.version:,} edits", server.megabytes(), 150, report.megabytes)
    with LanguageServer(SERVE, repository.root, repository.home) as server:
        typist = _Typist(server, source, repository.notes)
        pushed = statistics.median(typist.type(kinds["a new line above"], typist.wait_for_push))
        report.within("  pushed diagnostics after a new line, with the debounce", pushed, "one parse", parse)


def _list_keystrokes(source, noted):
    """By kind: the noted line to ask about, and the line, column and text to type. Lines count from 1."""

    def find_word_end(line):
        return (found := list(re.finditer(r"[A-Za-z_]\w{2,}", source.line(line)))) and found[-1].end()

    chosen = random.Random(4).sample(noted, len(noted))
    on_lines = [(line, line, find_word_end(line), "x") for line in chosen if find_word_end(line)]
    inside = []
    for line in chosen:
        symbol = source.outline.symbol_at(line)
        body = range(symbol.line + 1, symbol.end) if symbol and symbol.kind == "function" else ()
        inside += [(line, one, find_word_end(one), "x") for one in body if one not in noted and find_word_end(one)][:1]
    return {
        "a new line above": [(line, 1, 0, "\n") for line in chosen[:_PLACES]],
        "a letter in a noted function": inside[:_PLACES],
        "a letter on a noted line": on_lines[:_PLACES],
        "an open brace or quote": [(*key[:3], '{"'[index % 2]) for index, key in enumerate(inside[:_PLACES])],
    }


class _Typist:
    def __init__(self, server, source, notes):
        self.server, self.source, self.version, self.chance = server, source, 0, random.Random(5)
        self.words = {note["line"]: max(re.findall("[A-Za-z]+", note["title"]), key=len) for note in notes}
        self.lines = sorted(self.words)
        server.open(source.path)
        self.hover(self.lines[0], 0)
        server.wait_until_idle()

    def type(self, keys, ask, pause=0):
        """Yields the seconds from each keystroke to its answer."""
        for noted, line, column, text in keys:
            start, is_break = (line - 1, column), text == "\n"
            end = (line, 0) if is_break else (line - 1, column + 1)
            for edit, shift in (((start, start, text), int(is_break)), ((start, end, ""), 0)):
                time.sleep(pause)
                begun = time.perf_counter()
                self._replace(*edit)
                ask(noted, shift)
                if edit[2]:
                    yield time.perf_counter() - begun

    def empty_a_noted_line(self, but):
        line = next(line for line in self.lines[len(self.lines) // 2 :] if line not in but)
        self._replace((line - 1, 0), (line - 1, len(self.source.line(line))), "")
        self.lines.remove(line)
        self.server.wait_until_idle()
        return line

    def hover(self, line, shift):
        text = self.server.hover(self.source.path, line + shift).output
        report.require(self.words[line] in text, f"no note on line {line}")

    def pull(self, _, shift):
        self._check(
            self.server.request("textDocument/diagnostic", self.server.document(self.source.path))["items"], shift
        )

    def wait_for_push(self, _, shift):
        message = self.server.wait_for(lambda one: one.get("params", {}).get("version") == self.version)
        self._check(message["params"]["diagnostics"], shift)

    def _check(self, found, shift):
        shown = {one["range"]["start"]["line"] + 1 - shift for one in found}
        # Some types of note have no diagnostic.
        report.require(len(shown & set(self.lines)) >= len(self.lines) * 0.9, f"diagnostics on {sorted(shown)}")

    def _replace(self, start, end, text):
        self.version += 1
        self.server.replace(self.source.path, self.version, start, end, text)
