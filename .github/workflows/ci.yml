name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # The API is checked against the last release.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          git config --global --add safe.directory "$PWD"
          rustup component add clippy rustfmt
          apt-get update && apt-get install -y python3-venv
      - run: .ci/run

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Test the crate and the command
        run: cargo test --locked --workspace --all-features
      - name: Build the wheel
        run: |
          pip install -r crates/python/tests/requirements.txt
          if [[ $RUNNER_OS == Linux ]]; then
            pip install ziglang
            flags=(--zig --compatibility manylinux2014)
          fi
          maturin build --locked --release -m crates/python/Cargo.toml -o dist "${flags[@]}"
      - name: Test the wheel
        # Those three files need Linux's libraries, shell and signals. The job above runs them.
        run: |
          pip install dist/*.whl
          cd crates/python
          python -m pytest -q --ignore tests/test_cuda.py --ignore tests/test_manual.py --ignore tests/test_process.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist
