name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.96"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default --no-self-update
      - name: Every test and linter
        if: runner.os == 'Linux'
        run: |
          # The tests of Ray make a network namespace, and the browsers have sandboxes.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          .ci/run
      - if: runner.os == 'macOS'
        run: brew install mono
      - name: The Rust tests, with the command, the server and the C library
        if: runner.os != 'Linux'
        run: cargo test --release --locked --workspace --exclude ludo-rl --exclude ludo-wasm --exclude ludo-words --no-fail-fast

  # The files become artifacts of this run. Publishing them is left to a person.
  release:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - if: runner.os == 'macOS'
        run: brew install binaryen
      - run: scripts/release
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ runner.os }}
          path: dist
          if-no-files-found: error
