#!/usr/bin/env python3
"""Applies the patch of `check`, and sees that the real agents get what its findings said they missed.

patch.py BINARY
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import cases
import real_claude_code
import real_codex
import real_pi

AGENTS = ["pi", "codex", "claude-code"]
FILES = {
    "repo/.git/HEAD": "ref: refs/heads/main\n",
    "repo/AGENTS.md": "- Quince is the till.\n",
    "repo/CLAUDE.md": "- Medlar is the store.\n- Sloe is the van.\n",
    "repo/pkg/AGENTS.md": "- Rowan is the shed.\n",
    "repo/pkg/.claude/CLAUDE.md": "@../the notes/库存.md\n",
    "repo/pkg/the notes/库存.md": "- Bullace is the ladder.\n",
    "repo/.agents/skills/till/SKILL.md": '---\r\nname: till\r\ndescription: Use when: 结账 "Damson"\r\n---\r\n',
    "repo/.agents/skills/van/skill.md": "---\nname: van\ndescription: Drives the Mulberry.\n---\n",
    "repo/.agents/skills/shed/SKILL.md": "---\nname: shed\ndescription: Closes issue #12, Greengage.\n---\n",
    "home/.pi/agent/settings.json": '{"defaultProjectTrust": "always"}',
}
# The words that each agent misses at first, by the flag of the patch that brings them.
PROMISED = {
    "": {
        "pi": ["Damson", "Greengage"],
        "codex": ["van/SKILL.md"],
        "claude-code": ["Quince", "Rowan", "Bullace"],
    },
    "--unsafe-fixes": {"pi": ["Medlar", "Sloe"], "codex": ["Medlar", "Sloe"], "claude-code": ["Quince", "Rowan"]},
}


def apply(binary: Path, tree: cases.Tree, root: Path, *args: str) -> bytes:
    """Pipes the command's patch into `git apply`, and returns it."""
    command = [str(binary), *args, "--format", "patch", "--patch-root", str(root)]
    patch = subprocess.run(command, cwd=tree.cwd, env=tree.env, capture_output=True, check=True).stdout
    if patch:
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=root, check=True)
    return patch


def told(tree: cases.Tree) -> dict[str, str]:
    """All the text that each real agent sends."""
    with real_pi.ModelServer() as server:
        server.register(tree)
        prompt, _ = real_pi.first_request(tree, real_pi.install(real_pi.NEWEST), server)
    seen = [real_codex.observe(tree), real_claude_code.observe(tree)]
    return dict(zip(AGENTS, [prompt, *("\n".join(agent["texts"]) for agent in seen)], strict=True))


def main() -> int:
    binary, case = Path(sys.argv[1]).resolve(strict=True), {"cwd": "repo/pkg", "files": FILES}
    real_codex.install()
    real_claude_code.install()
    with tempfile.TemporaryDirectory() as root:
        before = told(cases.write(case, Path(root)))
    checks = {}
    for flag, promised in PROMISED.items():
        name, args = f"check {flag}".strip(), ["check", "--harness", "all", *flag.split()]
        with tempfile.TemporaryDirectory() as root:
            tree = cases.write(case, Path(root))
            apply(binary, tree, tree.root / "repo", *args)
            checks[f"{name}: a second patch is empty"] = not apply(binary, tree, tree.root / "repo", *args)
            after = told(tree)
        for agent, words in promised.items():
            gained = all(word in after[agent] and word not in before[agent] for word in words)
            kept = all(word in after[agent] for word in ("Quince", "Medlar", "Rowan") if word in before[agent])
            checks[f"{name}: {agent} gains {', '.join(words)}, and loses no rule"] = gained and kept
    for name, holds in checks.items():
        print("ok    " if holds else "FAILED", name)
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
