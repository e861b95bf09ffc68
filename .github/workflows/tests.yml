name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
      - name: Lint, check the types and test
        run: bash .ci/run

  learners:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, windows-2025]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install
        run: python -m pip install --constraint constraints.txt .
      - name: Run what a learner runs
        working-directory: ${{ runner.temp }}
        run: |
          mlgrader demo
          mlgrader study week1 --copy-only
          mlgrader check my-work/week1-probabilities/week1-probabilities.ipynb
      - name: Grade in the Seatbelt sandbox, without --trust
        if: runner.os == 'macOS'
        working-directory: ${{ runner.temp }}
        run: |
          mlgrader init course
          mlgrader solutions week1 -o inbox/right/work.ipynb --course course
          mlgrader grade week1 inbox --course course
