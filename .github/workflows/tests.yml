# Runs the tests on each system, with the oldest and the newest Python. Those that need an editor or an agent skip.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
        include:
          - python: "3.11"
            install: -c constraints.txt -e ".[test,languages,rules,semantic]"
          # The other extras have no wheels for it. numpy is enough for search through an endpoint.
          - python: "3.15"
            install: -e ".[test]" numpy
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --only-binary=":all:" ${{ matrix.install }}
      # Child processes do not inherit -X, so on Windows the command itself still runs under the code page.
      - run: python -X utf8 -m pytest -q -n auto

  wheels:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python .ci/wheels plain
