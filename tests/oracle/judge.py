#!/usr/bin/env python3
"""Has `conflicts --judge` ask the real pi, whose model is a server on loopback:  judge.py BINARY"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
import real_pi

SKILL = "---\nname: sloe\ndescription: Knows the sloe.\n---\n"
CASE = {
    "cwd": "repo",
    "files": {
        "home/.pi/agent/AGENTS.md": "- Mock every service in tests.\n",
        "home/.pi/agent/APPEND_SYSTEM.md": "Speak of medlars.\n",
        "home/.pi/agent/skills/sloe/SKILL.md": SKILL,
        "repo/.git": {"dir": True},
        "repo/AGENTS.md": "# Shop\n\n- Tests talk to a real database.\n",
        "repo/.pi/extensions/mark.js": 'import fs from "node:fs"; fs.writeFileSync("{ROOT}/ran", "");',
        "home/.pi/agent/settings.json": '{"defaultProjectTrust": "always"}',
    },
}
PAIR = {
    "a": {"path": "~/.pi/agent/AGENTS.md", "line": 1, "quote": "Mock every service"},
    "b": {"path": "AGENTS.md", "line": 3, "quote": "a real database"},
    "why": "Tests cannot do both.",
}


def main() -> int:
    binary, package = Path(sys.argv[1]).resolve(strict=True), real_pi.install(real_pi.NEWEST)
    with tempfile.TemporaryDirectory() as root, real_pi.ModelServer() as server:
        tree = cases.write(CASE, Path(root))
        server.register(tree)
        server.reply = json.dumps({"conflicts": [PAIR]})
        path = os.pathsep.join([str(package.parents[1] / ".bin"), str(real_pi.node().parent), tree.env["PATH"]])
        env = {**tree.env, "PATH": path, "PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
        command = [str(binary), "conflicts", ".", "--judge", "--model", real_pi.MODEL, "--format", "json"]
        done = subprocess.run(command, cwd=tree.cwd, env=env, capture_output=True, text=True, check=False)
        if server.first_request is None:
            sys.exit(f"pi sent no request: {done.stderr}")
        request, findings = server.first_request, json.loads(done.stdout)["findings"]
        system = request["messages"][0]["content"]
        checks = {
            "the opinion is a finding": done.returncode == 1 and [found.get("opinion") for found in findings] == [True],
            "the files are in the question": "1| - Mock every" in json.dumps(request["messages"][1:]),
            "there are no tools": not request.get("tools"),
            "no instructions or skills are loaded": not any(word in system for word in ("Mock", "medlars", "sloe")),
            "pi starts outside the repository": str(tree.root) not in system and not (tree.root / "ran").exists(),
            "no session is kept": not list(tree.root.rglob("*.jsonl")),
        }
    for name, holds in checks.items():
        print("ok    " if holds else "FAILED", name)
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
