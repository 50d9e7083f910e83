"""What a shell command does to files."""

import os

import pytest

from lore_ls.hooks.commands import classify_command, files_in_command
from tests.hooks.test_process import existing, imported
from tests.scratch import Repo

FILES = {
    "cat a.py": "a.py",
    "head -n 20 a.py; tail -5 src/b.py": "a.py,src/b.py",
    "sed -n '1,200p' a.py 2>/dev/null": "a.py",
    "cat 2>/dev/null a.py": "a.py",
    "LC_ALL=C /bin/cat 'with space.py' missing.py": "with space.py",
    'cat "with space.py" && cat with\\ space.py': "with space.py,with space.py",
    "# it's the first\ncat a.py\ncat \\\n src/*.py": "a.py,src/b.py",
    "cat a.py\r\ncat src/b.py\r\n": "a.py,src/b.py",
    "cat {a,src/b}.py": "a.py,src/b.py",
    "Get-Content -Path a.py": "a.py",
    # Folders
    "(cd src && cat b.py) 2>&1 | wc -l": "src/b.py",
    "(cd src && ls); cat src/b.py": "src/b.py",
    "{ cd src; ls; }; cat b.py": "src/b.py",
    "cd src | true; cd src & cat a.py": "a.py",
    'echo "$(cd src; pwd)"; bash -c "cd src"; cat a.py': "a.py",
    "cd src || exit; cat b.py; cd - && cat a.py": "src/b.py,a.py",
    "pushd src >/dev/null; cat b.py; popd; cat a.py": "src/b.py,a.py",
    "cd src && echo x > new.py": "src/new.py",
    "(cd src && ls) > new.txt": "new.txt",
    "cd $ELSEWHERE; cat a.py": "",
    # Compound commands
    "if true; then cat a.py; else head src/b.py; fi": "a.py,src/b.py",
    "case x in x) cat a.py;; esac; ! cat src/b.py": "a.py,src/b.py",
    'for f in a.py src/*.py; do echo "$f"; cat "$f"; done': "a.py,src/b.py",
    "d=src; cat ${d}/b.py $PWD/a.py": "src/b.py,a.py",
    'while read -r line; do echo "$line"; done < a.py': "a.py",
    # Wrappers and shells
    "timeout 5 cat a.py": "a.py",
    "sudo -u root timeout -s KILL 2.5s nice -n 5 env A=1 cat a.py": "a.py",
    "time env -C src cat b.py": "src/b.py",
    "command -v cat a.py; timeout 5 python a.py | tail": "",
    "bash -lc 'cat a.py'": "a.py",
    'sh -c "cd src\ncat \\"b.py\\"" name': "src/b.py",
    "bash <<'END'\ncat a.py\nEND": "a.py",
    "eval 'cd src'; cat b.py": "src/b.py",
    # Substitutions, redirections and here-documents
    'echo "$(cat a.py)" `head src/b.py`': "a.py,src/b.py",
    "diff <(sed 1d a.py) - <<< $(<src/b.py)": "a.py,src/b.py",
    "echo x>>a.py": "a.py",
    "make &> log.txt; make 2>&1 >&2 | tee -a new.txt > $OUT": "log.txt,new.txt",
    "cat > new.py <<'END'\ncat a.py isn't run\n$(cat a.py)\nEND\nhead src/b.py": "new.py,src/b.py",
    "cat <<END > new.py && cat a.py\nx\nEND": "new.py,a.py",
    "python - <<END\ncat a.py > b\nEND": "",
    "cat > new.py <<END\n" + "cat a.py\n" * 20_000 + "END": "new.py",
    "apply_patch <<'END'\n*** Update File: a.py\n*** Move to: c.py\n*** Add File: d.py\nEND": "a.py,c.py,d.py",
    # Not reads, and not shell
    "git commit -m 'cat a.py > b'; python a.py; cat src; cat $FILE; cat 'a\0' \ud800": "",
    "cat a.py; echo 'unclosed": "a.py",
    "cat a.py; " + "( " * 900 + "ls" + " )" * 900: "a.py",
    "x='eval $x'; eval $x; y=yy; " + "y=$y$y; " * 60 + "cat a.py": "a.py",
    "": "",
}


def test_the_files_of_a_command(tmp_path):
    for name in ("a.py", "with space.py", "src/b.py"):
        Repo(tmp_path).write(name, "")

    def find(command):
        found = (os.path.relpath(file, tmp_path) for file in files_in_command(command, str(tmp_path)))
        return ",".join(found).replace(os.sep, "/")

    assert {command[:90]: find(command) for command in FILES} == {one[:90]: files for one, files in FILES.items()}


@pytest.mark.parametrize(
    ("command", "effect"),
    [
        ("if true; then timeout 5 cat a.py 2>/dev/null; fi | wc -l", "reads"),
        ("bash -lc 'git -C src status && sed -n 1p a.py'", "reads"),
        ("(cd src && git -c a=b switch main)", "checks-out"),
        ("git apply fix.patch", "writes"),
        ("git show HEAD:a.py > $OUT", "writes"),
        ('echo "$(python fix.py)"', "writes"),
        ("bash fix.sh", "writes"),
    ],
)
def test_the_effect_of_a_command(command, effect):
    assert classify_command(command) == effect


@pytest.mark.usefixtures("no_failures")
def test_only_a_command_that_may_name_a_file_loads_the_grammar_and_nothing_more(session):
    def load(command):
        return imported(session.payload("PreToolUse", tool_name="Bash", tool_input={"command": command}))

    assert not load("pytest -q 2>&1") & existing("tree_sitter")
    unneeded = existing("lore_ls.syntax.languages", "importlib.resources", "dataclasses")
    assert load("cat a.py") & (unneeded | {"tree_sitter"}) == {"tree_sitter"}
