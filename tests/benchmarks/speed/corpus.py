"""Real source files, and real sentences to write notes with."""

import random
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from tests.benchmarks.releases import release
from tests.benchmarks.speed.processes import git

_PACKAGES = ("homeassistant", "django", "react-native", "httpx", "click", "fastify", "query-core", "tokenizers")
_SUFFIXES = (".py", ".js", ".ts", ".java", ".kt", ".cpp", ".h", ".rs", ".md", ".yaml")
_CODE_SUFFIXES = (".py", ".js", ".ts", ".java", ".kt", ".cs", ".c", ".cpp", ".go", ".rs", ".rb", ".php", ".swift")
_LEAST_BYTES, _MOST_BYTES = 600, 150_000
_LONGEST_LINE = 400
# Large folders are drawn in parts, so that a small repository is a fair sample of a large one.
_FILES_DRAWN_TOGETHER = 8
_SENTENCE = re.compile(r"[A-Z][a-z]+ [\w ,'()-]{25,160}\.(?=\s|\")")


@cache
def _everything():
    return {f"{name}/{path}": data for name in _PACKAGES for path, data in release(name, "new").items()}


def source_files(count):
    """Texts by path. Neighbours are drawn together, so that files import each other."""
    folders = defaultdict(list)
    for path, data in sorted(_everything().items()):
        is_plain = _LEAST_BYTES < len(data) < _MOST_BYTES and data.isascii() and b"\r" not in data
        if path.endswith(_SUFFIXES) and is_plain and max(map(len, data.split(b"\n"))) < _LONGEST_LINE:
            folders[path.rpartition("/")[0]].append(path)
    step = _FILES_DRAWN_TOGETHER
    parts = [paths[start : start + step] for paths in folders.values() for start in range(0, len(paths), step)]
    random.Random(0).shuffle(parts)
    return {path: _everything()[path].decode() for path in [path for part in parts for path in part][:count]}


def main_language(root):
    """The tracked files of a checkout that have its commonest ending for code."""
    paths = [Path(path) for path in git(root, "ls-files", "-z").split("\0") if (root / path).is_file()]
    [(suffix, _)] = Counter(path.suffix for path in paths if path.suffix in _CODE_SUFFIXES).most_common(1)
    return [path.as_posix() for path in paths if path.suffix == suffix]


def long_python_file(lines):
    """Whole modules of Django's database layer, one after another."""
    text = ""
    for path, data in sorted(_everything().items()):
        if path.startswith("django/django/db/models/") and path.endswith(".py") and text.count("\n") < lines:
            text += data.decode()
    starts = [found.start() for found in re.finditer(r"\n\n\n(?=class |def )", text)]
    return text[: next((start for start in starts if text.count("\n", 0, start) >= lines), len(text))] + "\n"


@cache
def sentences():
    """From the packages' comments and manuals."""
    texts = (data for path, data in _everything().items() if path.endswith((*_SUFFIXES, ".txt", ".rst")))
    joined = (re.sub(r"\s*\n\s*(?:#|//|\*)?\s*", " ", data.decode(errors="replace")) for data in texts)
    return sorted({sentence for text in joined for sentence in _SENTENCE.findall(text)})
