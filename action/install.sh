#!/usr/bin/env bash
# Installs the action's own copy of lore-ls, apart from the job's Python packages.
set -euo pipefail
# In the checkout, Python would import the change's own `venv.py`.
cd "$RUNNER_TEMP"

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "::error title=lore-ls::lore-ls needs python3 to be 3.11 or later. Run actions/setup-python before this step."
    exit 1
fi
python3 -m venv lore-ls-venv
PATH=$PWD/lore-ls-venv/bin:$PWD/lore-ls-venv/Scripts:$PATH
python -m pip install --quiet --disable-pip-version-check --no-compile \
    "$GITHUB_ACTION_PATH${INPUT_EXTRAS:+[$INPUT_EXTRAS]}"
