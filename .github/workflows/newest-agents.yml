name: Newest agents

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  compare:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { harness: pi, package: "@earendil-works/pi-coding-agent" }
          - { harness: codex, package: "@openai/codex" }
          - { harness: claude-code, package: "@anthropic-ai/claude-code" }
    runs-on: ubuntu-latest
    env:
      HARNESS: ${{ matrix.harness }}
      PACKAGE: ${{ matrix.package }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: cargo build --release --locked
      - name: Compare prompts and tools with the newest pi
        if: matrix.harness == 'pi'
        run: |
          tests/oracle/oracle.py compare --pi "$(npm view "$PACKAGE" version)" --random 300 --random-packages 300 \
            testdata/{loading,packages,audit,showcase}
      - name: Compare the choice of model with the newest pi
        if: ${{ !cancelled() && matrix.harness == 'pi' }}
        run: tests/oracle/models.py target/release/pi-inspect --pi "$(npm view "$PACKAGE" version)"
      - name: List the mirrored functions that the newest pi has changed
        if: ${{ !cancelled() && matrix.harness == 'pi' }}
        run: tests/oracle/record_digests.py --check --pi "$(npm view "$PACKAGE" version)"
      - name: Compare the user's text with the newest release
        if: matrix.harness != 'pi'
        run: |
          # The agents are kept off the network by a user namespace, which Ubuntu restricts.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          tests/oracle/oracle_agents.py target/release/pi-inspect "$HARNESS" "testdata/$HARNESS" --random 300 \
            --release "$(npm view "$PACKAGE" version)"
