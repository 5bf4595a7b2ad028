#!/usr/bin/env python3
"""Asks the real Claude Code and Codex what they make of each file in testdata/settings.jsonl.

    dropped_oracle.py            fails if an agent no longer does what a row says
    dropped_oracle.py --record   writes down what the agents do

A row's `effect` is `void` (the whole file is ignored), `fatal` (the agent does not start), `skipped` (one entry or role
is ignored) or `taken`. `cargo test` holds pi-inspect to the same rows.
"""

import json
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cases
import live_agents

ROWS = Path(__file__).resolve().parents[2] / "testdata/settings.jsonl"
ARGUMENTS = {"claude-code": ["-p", "hi"], "codex": ["exec", "--skip-git-repo-check", "hi"]}
VOID = re.compile(r"did not load|failed to parse hooks")
SKIPPED = re.compile(r"were skipped|is ignor|Ignored unsupported|Ignoring malformed|skipping .*hook|invalid matcher")


def effect(row: dict[str, str]) -> str:
    files = {
        "repo/.git/HEAD": "ref: refs/heads/main\n",
        f"repo/{row['file']}": row["text"],
        "home/.codex/config.toml": '[projects."{ROOT}/repo"]\ntrust_level = "trusted"\n',
    }
    with tempfile.TemporaryDirectory() as folder:
        tree = cases.write({"files": files, "cwd": "repo"}, Path(folder))
        outcome = live_agents.run(row["harness"], tree, ARGUMENTS[row["harness"]], [])
    if not outcome.requests:
        return "fatal"
    if VOID.search(outcome.output):
        return "void"
    return "skipped" if SKIPPED.search(outcome.output) else "taken"


def main() -> None:
    rows = [json.loads(line) for line in ROWS.read_text(encoding="utf-8").splitlines()]
    with ThreadPoolExecutor(2) as pool:
        seen = [{**row, "effect": found} for row, found in zip(rows, pool.map(effect, rows), strict=True)]
    if sys.argv[1:] == ["--record"]:
        ROWS.write_text("".join(json.dumps(row) + "\n" for row in seen), encoding="utf-8")
    elif changed := [json.dumps(now) for now, before in zip(seen, rows, strict=True) if now != before]:
        sys.exit("The agents now do this:\n" + "\n".join(changed))
    print(f"{len(rows)} files tried")


if __name__ == "__main__":
    main()
