#!/usr/bin/env python3
"""Holds `files --for` against the real Claude Code, whose model reads the file that a case names under `read`.

on_read.py BINARY CASES… [--record]

Each file of a case has a mark of its own. The marks in the request after the read must be those of our loaded files:
in the same order for instructions, and in any order for skills. `--record` stores what loads under `loaded`.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cases
import live_agents
import real_claude_code

MARK = re.compile(r"(?:Rule|Skill) Mark\d{4}")


def marks(text: str) -> list[str]:
    found = MARK.findall(text)
    return [mark for mark in found if mark.startswith("Rule")] + sorted(m for m in found if m.startswith("Skill"))


def differs(path: Path, binary: Path, record: bool) -> bool:
    case = cases.load(path)
    with tempfile.TemporaryDirectory() as root:
        tree = cases.write(case, Path(root))
        command = [str(binary), "files", "--for", case["read"], "--harness", "claude-code", "--format", "json"]
        done = subprocess.run([*command, *tree.args], cwd=tree.cwd, env=tree.env, capture_output=True, check=True)
        loaded = [Path(file["path"]) for file in json.loads(done.stdout)["files"] if file["status"] == "loaded"]
        ours = marks("".join(file.read_text(encoding="utf-8") for file in loaded))
        read: live_agents.Call = ("Read", {"file_path": str(tree.cwd / case["read"])})
        outcome = live_agents.run("claude-code", tree, ["-p", "hi", "--allowedTools", "Read", *tree.args], [read])
    requests = [request for request in outcome.requests if request.get("tools")]
    if len(requests) != 2:
        sys.exit(f"{path.stem}: the model did not get to read the file: {outcome.output[:400]}")
    theirs = marks(json.dumps(requests[-1]))
    if ours != theirs:
        print(f"DIFFERS {path.stem}\n  real: {theirs}\n  ours: {ours}")
    elif record:
        case["loaded"] = sorted(str(file.relative_to(tree.root)) for file in loaded)
        path.write_text(json.dumps(case, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    return ours != theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--record", action="store_true")
    options = parser.parse_args()
    binary = options.binary.resolve(strict=True)
    real_claude_code.install()
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda path: differs(path, binary, options.record), options.cases))
    print(f"{results.count(False)}/{len(results)} identical to claude-code {real_claude_code.VERSION}")
    return int(any(results))


if __name__ == "__main__":
    sys.exit(main())
