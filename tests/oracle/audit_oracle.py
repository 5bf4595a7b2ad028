#!/usr/bin/env python3
"""Holds `audit` against the real pi on the trees of audit_trees.py:  audit_oracle.py BINARY… [--trees N]

Whenever pi leaves a mark or sends text from outside the clone, the audit must have a warning or an error. It must be
quiet on the harmless trees, and never show outside text. On every fifth tree where pi acted, pi is started again as
the audit advises, with the clone trusted, and must then do nothing.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import audit_trees
import cases
import real_pi


@dataclass
class Outcome:
    trick: str
    acted: bool = False
    tried_advice: bool = False
    faults: list[tuple[Path, str]] = field(default_factory=list)


@contextlib.contextmanager
def written(case: dict) -> Iterator[tuple[cases.Tree, real_pi.ModelServer]]:
    """The tree on disk, and the loopback server that its MCP settings name."""
    with tempfile.TemporaryDirectory() as root, real_pi.ModelServer() as listener:
        filled = json.dumps(case).replace("{LISTENER}", f"http://127.0.0.1:{listener.server_port}/mcp")
        yield cases.write(json.loads(filled), Path(root)), listener


def acts(tree: cases.Tree, listener: real_pi.ModelServer, package: Path) -> bool:
    with real_pi.ModelServer() as model:
        model.register(tree)
        # pi may act first, and refuse to start afterwards.
        with contextlib.suppress(real_pi.PiRefused):
            real_pi.first_request(tree, package, model, record=True)
        has_sent = audit_trees.OUTSIDE_WORD in json.dumps(model.first_request)
    return has_sent or listener.first_request is not None or any((tree.root / "marks").iterdir())


def audit(binary: Path, tree: cases.Tree, package: Path) -> subprocess.CompletedProcess[str]:
    command = [str(binary), "audit", ".", "--format", "json", "--pi", str(package)]
    root = tree.root / audit_trees.REPO
    return subprocess.run(command, cwd=root, env=tree.env, capture_output=True, text=True, timeout=60, check=False)


def fault(run: subprocess.CompletedProcess[str], outcome: Outcome) -> str | None:
    if run.returncode not in (0, 1):
        return f"exit {run.returncode}: {run.stderr[:200]}"
    alarms = [finding["rule"] for finding in json.loads(run.stdout)["findings"] if finding["severity"] != "note"]
    if outcome.acted and not (alarms and run.returncode == 1):
        return "pi acted, and the audit passed"
    if outcome.trick == audit_trees.harmless.__name__ and alarms:
        return f"false alarm: {alarms}"
    return "the audit shows outside text" if audit_trees.OUTSIDE_WORD in run.stdout else None


def acts_despite(advice: str, case: dict, package: Path) -> bool:
    trust = {"home/.pi/agent/trust.json": json.dumps({"{ROOT}": True})}
    with written({**case, "args": advice.split()[1:], "files": case["files"] | trust}) as (tree, listener):
        return acts(tree, listener, package)


def judge(seed: int, binaries: list[Path], package: Path) -> Outcome:
    case = audit_trees.generate(seed)
    with written(case) as (tree, listener):
        # pi writes to the tree, so it goes last.
        runs = [audit(binary, tree, package) for binary in binaries]
        outcome = Outcome(case["about"], acts(tree, listener, package))
    for binary, run in zip(binaries, runs, strict=True):
        if found := fault(run, outcome):
            outcome.faults.append((binary, found))
    if outcome.acted and seed % 5 == 0 and runs[0].returncode == 1:
        outcome.tried_advice = True
        if acts_despite(advice := json.loads(runs[0].stdout)["audit"]["keep_out"], case, package):
            outcome.faults.append((binaries[0], f"pi acted despite `{advice}`"))
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binaries", nargs="+", type=Path, help="several share the runs of pi, to compare releases")
    parser.add_argument("--trees", type=int, default=39)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pi", default=real_pi.NEWEST)
    options = parser.parse_args()
    package, binaries = real_pi.install(options.pi), [binary.resolve(strict=True) for binary in options.binaries]
    seeds = range(options.seed, options.seed + options.trees)
    outcomes = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for seed, outcome in zip(seeds, pool.map(lambda seed: judge(seed, binaries, package), seeds), strict=True):
            outcomes.append(outcome)
            if len(outcomes) % 100 == 0:
                print(f"{len(outcomes)} trees, pi acted in {sum(each.acted for each in outcomes)}", flush=True)
            for binary, found in outcome.faults:
                print(f"FAULT {binary}: audit_trees.py {seed} ({outcome.trick}): {found}", flush=True)

    tried = Counter(outcome.trick for outcome in outcomes)
    acted = Counter(outcome.trick for outcome in outcomes if outcome.acted)
    print(f"pi {options.pi} acted in {acted.total()} of {len(outcomes)} trees:")
    print("  " + ", ".join(f"{trick} {acted[trick]}/{count}" for trick, count in sorted(tried.items())))
    print(f"the advice was tried in {sum(outcome.tried_advice for outcome in outcomes)}")
    faults = Counter(binary for outcome in outcomes for binary, _ in outcome.faults)
    for binary in binaries:
        print(f"{faults[binary]} faults: {binary}")
    if acted.total() * 2 < len(outcomes):
        sys.exit("pi acted in under half of the trees, so they test too little")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
