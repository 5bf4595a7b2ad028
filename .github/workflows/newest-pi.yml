name: Newest pi

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: cargo build --release --locked
      - name: Compare prompts and tools with the newest release
        run: |
          release=$(npm view @earendil-works/pi-coding-agent version)
          tests/oracle/oracle.py compare --pi "$release" --random 300 --random-packages 300 \
            testdata/{loading,packages,audit,showcase}
