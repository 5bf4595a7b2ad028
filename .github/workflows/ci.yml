name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Allow the user namespace that keeps Codex and Claude Code off the network
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  advisories:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: cargo install cargo-audit --locked
      - name: Check Cargo.lock against the RustSec advisories
        run: cargo audit

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: cargo test --locked

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Make a disk on which letter case counts, as the test trees expect
        run: |
          hdiutil create -size 2g -type SPARSE -fs "Case-sensitive APFS" -volname trees "$RUNNER_TEMP/trees"
          hdiutil attach "$RUNNER_TEMP/trees.sparseimage"
      - run: cargo test --locked
        env:
          TMPDIR: /Volumes/trees
