name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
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
      - run: make test
        env:
          # The runner's `chromium`, which the tests would find first, is an untested snapshot.
          CHROME: /usr/bin/google-chrome

  # This job has not been run yet, so its first failures may be faults of its own.
  # The rest of `make test` needs apt, a POSIX shell or a pseudo-terminal.
  systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows-2025, programs: Scripts }
          - { system: macos-15, programs: bin }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - name: Make a virtual environment
        run: |
          python -m venv .venv
          echo "$GITHUB_WORKSPACE/.venv/${{ matrix.programs }}" >> "$GITHUB_PATH"
      - run: python -m pip install ".[dev]"
      - name: Build a template
        working-directory: ${{ runner.temp }}
        run: |
          pywidget init "my café" --template files
          pywidget build "my café"
      - run: python -m playwright install chromium
      - run: >-
          python -m pytest tests/systems tests/unit
          tests/browser/test_demo.py tests/browser/test_demo_tabs.py
