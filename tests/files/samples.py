"""A component, a notebook and a file with Japanese text. The notes in `notes-0.1.0` were written on exactly these."""

import json

from lore_ls import Lore
from tests.scratch import dedent

COMPONENT = dedent("""
    <template>
      <!-- <script>function quoted() {}</script> -->
      <button title="支払う" @click="charge(total)">Pay // now</button>
    </template>

    <script>
    export default { inheritAttrs: false }
    function label() { return "Pay" }
    </script>

    <script setup lang="ts" generic="T extends Array<string>">
    // The bank allows three tries.
    async function charge(amount: number): Promise<boolean> {
      for (let attempt = 0; attempt < 3; attempt++) {
        const receipt = await gateway.send(amount)
        if (receipt.ok) return true
      }
      return false
    }
    ;[label, charge].forEach(register)
    </script>

    <style>
    /* The brand's colour. */
    button { color: red; }
    </style>
    """)

LOOP = '    for attempt in range(3):\n        receipt = gateway.send(amount, "税\\n")\n'
CHARGE = f"def charge(amount):\n    # The bank allows three tries.\n{LOOP}    return receipt"
CELLS = ("!pip install gateway\n%load_ext autoreload\nimport gateway", CHARGE, "%%time\nfiles = !ls\ncharge(5)")


def notebook(*code, run=1, language="python", indent=1, ensure_ascii=False):
    """A notebook as Jupyter saves it, with a Markdown cell first. Each run has its own ids, counts and outputs."""
    cells = [{"cell_type": "markdown", "id": f"m{run}", "metadata": {}, "source": ["def prose():\n", "Pay once."]}]
    for index, text in enumerate(code or CELLS):
        printed = [f"run {run}\n"] * run + ["def printed():\n"]
        cells.append(
            {
                "cell_type": "code",
                "execution_count": 10 * run + index,
                "id": f"c{run}-{index}",
                "metadata": {"scrolled": True} if run > 1 else {},
                "outputs": [{"name": "stdout", "output_type": "stream", "text": printed}],
                "source": text.splitlines(keepends=True),
            }
        )
    whole = {"cells": cells, "metadata": {"language_info": {"name": language}}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=indent, ensure_ascii=ensure_ascii) + "\n"


def receipt(words="税抜きの表"):
    return f'def title(total):\n    # {words}, {words}\n    return "{words}" + str(total)\n'


def note(repo, path, text=None, line=None, **place):
    with Lore(repo.root) as lore:
        line = repo.line_of(path, text) if text else line
        return lore.write(path, text or "Keep it", "Because.", line=line, type="warning", scope="team", **place)


def states(repo):
    """Each note's placement and freshness, in the order of their lines."""
    with Lore(repo.root) as lore:
        return [(one.placement, one.freshness) for one in sorted(lore.records(), key=lambda one: one.line or 0)]


FRESH, CHANGED = ("line", "fresh"), ("line", "changed")
