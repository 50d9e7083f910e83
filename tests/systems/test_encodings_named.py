"""The source names an encoding wherever Python would take the system's."""

import ast
import re
from pathlib import Path

import lore_ls


def takes_the_code_page(call):
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    keywords = {one.arg for one in call.keywords}
    if "encoding" in keywords:
        return False
    if isinstance(call.func, ast.Name) and name == "open":
        return not any(isinstance(one, ast.Constant) and "b" in str(one.value) for one in call.args[1:2])
    if name in ("run", "Popen", "check_output"):
        return bool(keywords & {"text", "errors"})
    return len(call.args) < {"read_text": 1, "write_text": 2}.get(name, 0)


def test_no_file_and_no_child_is_read_in_the_code_page():
    sources = {file: file.read_text("utf-8") for file in Path(lore_ls.__file__).parent.rglob("*.py")}
    calls = [
        (file.name, node)
        for file, source in sources.items()
        if re.search(r"(?<![.\w])open\(|\.(read|write)_text\(|subprocess\.", source)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
    ]
    assert calls and [f"{name}:{call.lineno}" for name, call in calls if takes_the_code_page(call)] == []
