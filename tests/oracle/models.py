#!/usr/bin/env python3
"""Compares the model that pi-inspect names with the one that the real pi chooses:  models.py BINARY [--pi VERSION]

The set-ups are in testdata/models.jsonl. pi runs offline and is only asked for its state, so it sends no request.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cases
import real_pi

SETUPS = Path(__file__).resolve().parents[2] / "testdata/models.jsonl"
KEYS = ("provider", "id", "name")


def chosen_by_pi(tree: cases.Tree, package: Path) -> dict | None:
    """The model, or None if pi refuses to start."""
    entry = package / json.loads((package / "package.json").read_text())["bin"]["pi"]
    command = [str(real_pi.node()), str(entry), *tree.args, "--offline", "--no-session", "--mode", "rpc"]
    env = {**tree.env, "PI_TELEMETRY": "0", "NODE_COMPILE_CACHE": str(real_pi.CACHE / "v8")}
    question = b'{"type": "get_state"}\n'
    done = subprocess.run(command, cwd=tree.cwd, env=env, input=question, capture_output=True, timeout=120, check=False)
    for reply in map(json.loads, done.stdout.splitlines()):
        if reply.get("command") == "get_state":
            return {key: reply["data"]["model"][key] for key in KEYS}
    if done.returncode == 0:
        raise RuntimeError(f"pi gave no state: {done.stderr.decode(errors='replace')[:400]}")
    return None


def mismatch(case: dict, binary: Path, package: Path) -> str | None:
    with tempfile.TemporaryDirectory() as root:
        tree = cases.write(case, Path(root))
        command = [str(binary), "prompt", ".", "--format", "json", "--pi", str(package), *tree.args]
        done = subprocess.run(command, cwd=tree.cwd, env=tree.env, capture_output=True, timeout=60, check=False)
        theirs = chosen_by_pi(tree, package)
    if done.returncode not in (0, 2):
        return f"exit {done.returncode}: {done.stderr.decode(errors='replace')[:400]}"
    ours = None if done.returncode else {key: json.loads(done.stdout)["model"][key] for key in KEYS}
    return None if ours == theirs else f"pi: {theirs}\npi-inspect: {ours}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--pi", default=real_pi.NEWEST)
    options = parser.parse_args()
    binary, package = options.binary.resolve(strict=True), real_pi.install(options.pi)
    setups = [json.loads(line) for line in SETUPS.read_text(encoding="utf-8").splitlines()]
    with ThreadPoolExecutor(2) as pool:
        problems = list(pool.map(lambda case: mismatch(case, binary, package), setups))
    for case, problem in zip(setups, problems, strict=True):
        if problem:
            print(f"DIFFERS {case['about']}\n{problem}\n")
    print(f"{problems.count(None)}/{len(setups)} models are the same as in pi {options.pi}")
    return int(any(problems))


if __name__ == "__main__":
    sys.exit(main())
