#!/usr/bin/env python3
"""Times whole processes side by side: pi-inspect, a headless pi turn against a loopback model, and agnix.

    side_by_side.py                  on a generated repository, then on 50 and 500 packages
    side_by_side.py DIR              the first part on any folder; pi may write to it, so give it a copy

It needs the release build, GNU time, and agnix on PATH (pip install agnix==0.59.3). Commands take turns, so that a
busy machine slows them all alike; each figure is a median.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT / "tests" / "oracle"))

import cases  # noqa: E402
import real_pi  # noqa: E402

VERBS = ["Keep", "Document", "Review", "Validate", "Cache", "Log", "Name", "Split", "Measure", "Describe"]
NOUNS = ["handler", "migration", "fixture", "schema", "queue", "report", "adapter", "session", "invoice", "route"]
ENDS = ["before you merge", "beside its tests", "in the changelog", "when the input changes", "并写明原因"]

Command = list[str]


def instructions(rng: random.Random, lines: int) -> str:
    def rule(number: int) -> str:
        heading = f"\n## The {rng.choice(NOUNS)} layer\n\n" if number % 12 == 0 else ""
        words = f"{rng.choice(VERBS)} each {rng.choice(NOUNS)} of `{rng.choice(NOUNS)}_{rng.randrange(10**6)}`"
        return f"{heading}- {words} {rng.choice(ENDS)}.\n"

    return "# Rules\n" + "".join(map(rule, range(lines)))


def repository(packages: int) -> dict:
    """A root file of 13 KB and ten skills; each package has 3 KB of rules, a skill and ten source files."""
    rng = random.Random(1)
    files: dict[str, object] = {"repo/.git/HEAD": "ref: refs/heads/main\n", "repo/AGENTS.md": instructions(rng, 200)}
    folders = [f"repo/packages/p{number}" for number in range(packages)]
    for number, folder in enumerate(["repo"] * 10 + folders):
        header = f"---\nname: s{number}\ndescription: Use it for any {rng.choice(NOUNS)} of part {number}.\n---\n"
        files[f"{folder}/.agents/skills/s{number}/SKILL.md"] = header + instructions(rng, 40)
    for folder in folders:
        files[f"{folder}/AGENTS.md"] = instructions(rng, 45)
        files |= {f"{folder}/src/m{number}.ts": "" for number in range(10)}
    return {"files": files, "cwd": folders[0]}


def measure(commands: dict[str, Command], tree: cases.Tree, runs: int) -> dict[str, float]:
    """Prints each command's time and peak memory, and gives the times."""

    def run(command: Command) -> float:
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        done = subprocess.run(command, cwd=tree.cwd, env=tree.env, stdin=quiet, stdout=quiet, stderr=quiet, check=False)
        if done.returncode not in (0, 1):
            sys.exit(f"exit {done.returncode}: {command}")
        return (time.perf_counter() - start) * 1000

    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(runs + 2)][2:]
    medians = {name: statistics.median(times[name] for times in rounds) for name in commands}
    for name, command in commands.items():
        # A child of this script would start with the script's own peak, so a smaller parent measures it.
        run(["/usr/bin/time", "-q", "-f", "%M", "-o", str(tree.root / "peak"), *command])
        print(f"  {name:<12}{medians[name]:8.1f} ms{int((tree.root / 'peak').read_text()) / 1000:8.1f} MB")
    return medians


def against_others(binary: str, tree: cases.Tree, runs: int) -> None:
    package, agnix = real_pi.install(real_pi.NEWEST), shutil.which("agnix") or sys.exit("agnix is not on PATH")
    root = next((folder for folder in [tree.cwd, *tree.cwd.parents] if (folder / ".git").exists()), tree.cwd)
    flags = ["--approve", "--model", real_pi.MODEL, "--offline", "--no-session"]
    entry = package / json.loads((package / "package.json").read_text())["bin"]["pi"]
    tree.env.update(PI_OFFLINE="1", PI_TELEMETRY="0", NODE_COMPILE_CACHE=str(real_pi.CACHE / "v8"))
    with real_pi.ModelServer() as server:
        server.register(tree)
        commands = {
            "prompt": [binary, "prompt", ".", "--pi", str(package), *flags],
            "pi turn": [str(real_pi.node()), str(entry), *flags, "-p", "hi"],
            "check": [binary, "check", str(root)],
            "check all": [binary, "check", str(root), "--harness", "all"],
            "agnix": [agnix, str(root)],
        }
        times = measure(commands, tree, runs)
        if server.first_request is None:
            sys.exit("pi sent no request")
    print(f"  a pi turn takes {times['pi turn'] / times['prompt']:.1f} times as long as prompt")
    print(f"  check takes {times['check'] / times['agnix']:.2f} of agnix's time")
    print(f"  with all agents it takes {times['check all'] / times['check']:.1f} times as long")


def growth(binary: str, scratch: Path, runs: int) -> None:
    trees = {size: cases.write(repository(size), scratch / str(size)) for size in (50, 500)}
    pairs = [(name, size) for name in ("check", "audit") for size in trees]
    commands = {f"{name} {size}": [binary, name, str(trees[size].root / "repo")] for name, size in pairs}
    times = measure(commands, trees[50], runs)
    for name in ("check", "audit"):
        print(f"  {name} takes {times[f'{name} 500'] / times[f'{name} 50']:.1f} times as long on 500 as on 50")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--bin", type=Path, default=PROJECT / "target/release/pi-inspect")
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    binary = str(options.bin.resolve(strict=True))
    with tempfile.TemporaryDirectory() as scratch:
        case = {"files": {}, "cwd": os.path.abspath(options.folder)} if options.folder else repository(20)
        print(options.folder or "A generated repository of 20 packages")
        against_others(binary, cases.write(case, Path(scratch) / "one"), options.runs)
        if not options.folder:
            print("Generated repositories of 50 and 500 packages")
            growth(binary, Path(scratch), options.runs)


if __name__ == "__main__":
    main()
