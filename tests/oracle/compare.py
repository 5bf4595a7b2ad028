#!/usr/bin/env python3
"""Applies the patch of `compare`, and sees the real agents agree:  compare.py BINARY CASES…

The team's rules are the lines of the case that start with a dash. At first some agent must lack a rule or a skill.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
import patch
import real_claude_code
import real_codex
import real_pi


def advice(binary: Path, tree: cases.Tree) -> list[dict]:
    command = [str(binary), "compare", ".", "--format", "json"]
    report = json.loads(subprocess.check_output(command, cwd=tree.cwd, env=tree.env))
    return list(report["compare"]["advice"])


def lacking(case: dict, tree: cases.Tree) -> list[str]:
    """What each real agent is not told."""
    files = {name: text for name, text in case["files"].items() if name.startswith("repo/") and isinstance(text, str)}
    rules = [line for text in files.values() for line in text.splitlines() if line.startswith("- ")]
    skills = [Path(name).parent.name for name in files if name.endswith("/SKILL.md")]
    with real_pi.ModelServer() as server:
        server.register(tree)
        prompt, _ = real_pi.first_request(tree, real_pi.install(real_pi.NEWEST), server)
    told = {"pi": (prompt, [name for name in skills if f"<name>{name}</name>" in prompt])}
    for agent, seen in (("codex", real_codex.observe(tree)), ("claude-code", real_claude_code.observe(tree))):
        told[agent] = ("\n".join(seen["texts"]), [skill["name"] for skill in seen["skills"]])
    missed = [f"{agent}: {rule}" for agent, (text, _) in told.items() for rule in rules if rule not in text]
    return missed + [f"{agent}: {name}" for agent, (_, names) in told.items() for name in skills if name not in names]


def problem(binary: Path, case: dict) -> str | None:
    with tempfile.TemporaryDirectory() as before, tempfile.TemporaryDirectory() as after:
        if not lacking(case, cases.write(case, Path(before))):
            return "the agents agree already"
        tree = cases.write(case, Path(after))
        patch.apply(binary, tree, tree.root / "repo", "compare", ".", "--unsafe-fixes")
        if left := advice(binary, tree):
            return f"there is more advice: {left}"
        return ", ".join(lacking(case, tree)) or None


def main() -> int:
    binary, paths = Path(sys.argv[1]).resolve(strict=True), [Path(name) for name in sys.argv[2:]]
    real_codex.install()
    real_claude_code.install()
    problems = {path.stem: problem(binary, cases.load(path)) for path in paths}
    for name, found in problems.items():
        print(f"{name}: {found or 'all three agree after the advice'}")
    return int(not paths or any(problems.values()))


if __name__ == "__main__":
    sys.exit(main())
