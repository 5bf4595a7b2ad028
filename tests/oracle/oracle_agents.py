#!/usr/bin/env python3
"""Holds pi-inspect against the real Codex or Claude Code:  oracle_agents.py BINARY HARNESS [CASES…] [--random N]

Their own wording is not ours to reproduce, so only the user's is compared: every line of the request that comes from
the case must stand in our `prompt`, whole and in order, and no other such line; and `skills` must be the listed ones.
"""

import argparse
import difflib
import importlib
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import cases

AGENTS = {"codex": "real_codex", "claude-code": "real_claude_code"}  # each has VERSION, install, observe, generate
MARK = re.compile(r"(Mark|Wren)\d{4}")  # the word that a generated file has to itself


def users_lines(text: str, case: dict) -> str:
    files = [content for content in case["files"].values() if isinstance(content, str)]
    written = {line.strip() for content in files for line in content.split("\n") if re.search(r"\w.* .*\w|@", line)}
    return "\n".join(
        line for line in text.split("\n") if MARK.search(line) or line.strip().removeprefix("> ") in written
    )


def listing(skills: list[dict]) -> str:
    return "\n".join(f"{skill['name']}: {skill['description']}" for skill in skills)


def diff(theirs: str, ours: str) -> str | None:
    lines = difflib.unified_diff(theirs.split("\n"), ours.split("\n"), "real", "pi-inspect", n=1, lineterm="")
    return "\n".join(line[:200] for line in list(lines)[:30]) or None


def mismatch(case: dict, binary: Path, harness: str, agent: ModuleType) -> str | None:
    """How pi-inspect differs from the real agent on this case, or None."""
    with tempfile.TemporaryDirectory() as root:
        tree = cases.write(case, Path(root))
        before = tree.snapshot()
        command = [str(binary), "prompt", ".", "--format", "json", "--harness", harness, *tree.args]
        ours = subprocess.run(command, cwd=tree.cwd, env=tree.env, capture_output=True, timeout=60, check=False)
        if tree.snapshot() != before:
            return "pi-inspect wrote to the tree"
        if ours.returncode != 0:
            return f"exit {ours.returncode}: {ours.stderr.decode(errors='replace')[:400]}"
        real = agent.observe(tree)
    report = json.loads(ours.stdout)
    theirs = users_lines("\n".join(real["texts"]), case)
    text_differs = diff(theirs, users_lines(report["prompt"], case))
    return text_differs or diff(listing(real["skills"]), listing(report["skills"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("harness", choices=AGENTS)
    parser.add_argument("cases", nargs="*", type=Path)
    parser.add_argument("--random", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--release", help="the version of the agent to run [default: the one that we match]")
    options = parser.parse_intermixed_args()
    agent, binary = importlib.import_module(AGENTS[options.harness]), options.binary.resolve(strict=True)
    if options.release:
        vars(agent)["VERSION"] = options.release
    paths = [file for path in options.cases for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])]
    written = [(path.stem, cases.load(path)) for path in paths]
    # An audit case's hooks and servers would really be started.
    named = [(name, case) for name, case in written if case.get("expect", {}).get("command") != "audit"]
    named += [(f"seed {seed}", agent.generate(seed)) for seed in range(options.seed, options.seed + options.random)]
    if not named:
        sys.exit("no cases given")
    agent.install()
    with ThreadPoolExecutor(2) as pool:
        problems = list(pool.map(lambda pair: mismatch(pair[1], binary, options.harness, agent), named))
    for (name, _), problem in zip(named, problems, strict=True):
        if problem:
            print(f"DIFFERS {name}\n{problem}\n")
    print(f"{problems.count(None)}/{len(named)} identical to {options.harness} {agent.VERSION}")
    return int(any(problems))


if __name__ == "__main__":
    sys.exit(main())
