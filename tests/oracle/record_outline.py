#!/usr/bin/env python3
"""Measures the agents' own text with their real builders, for the outline that stands in when none is installed.

    record_outline.py --bin target/release/pi-inspect                   rewrites the sizes of pi
    record_outline.py --bin … --tiny-agent DIR                          and those of a built tiny-ts
    record_outline.py --bin … --check                                   fails if the sizes of pi are out of date

A size is characters, o200k_base tokens and cl100k_base tokens.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cases

HARNESSES = Path(__file__).resolve().parents[2] / "src" / "harness"
# The first compared release with each wording, and the newest. The others take the nearest one before them.
RELEASES = ["0.84.4", "0.86.1", "0.99.1", "1.5.0", "1.9.1", "1.10.0", "1.11.0"]
TOOL_SETS = ["", "read", "bash", "powershell", "edit", "write", "grep", "find", "ls", "read,bash,edit,write"]
INSTALL = "/usr/local/lib/node_modules/@earendil-works/pi-coding-agent"
SKILL = "---\ndescription: A probe.\n---\n"
PROBE = {
    "cwd": "repo",
    "env": {"PI_PACKAGE_DIR": INSTALL},
    "files": {
        "repo/AGENTS.md": "Probe.\n",
        "repo/.pi/skills/a/SKILL.md": SKILL,
        "repo/.tiny-agent/skills/a/SKILL.md": SKILL,
    },
}

Size = list[int]
Reports = tuple[dict, dict]


def reports(binary: Path, tree: cases.Tree, *flags: str) -> Reports:
    def run(tokenizer: str) -> dict:
        command = [str(binary), "prompt", ".", "--format", "json", "--tokenizer", tokenizer, *flags]
        # The user's own cache and npm set-up fetch the releases; the probe's home holds nothing else.
        env = {**os.environ, **tree.env, "HOME": str(Path.home()), "PI_CODING_AGENT_DIR": tree.env["HOME"]}
        report: dict = json.loads(subprocess.check_output(command, cwd=tree.cwd, env=env))
        if report["harness"]["builder"] != "real":
            sys.exit(f"no real builder: {report['caveats']}")
        return report

    return run("o200k_base"), run("cl100k_base")


def size(one: dict, other: dict) -> Size:
    return [one["chars"], one["tokens"], other["tokens"]]


def sections(both: Reports, *kinds: str) -> dict[str, Size]:
    """The first section of each kind, which for a frame is the one that opens it."""
    sizes: dict[str, Size] = {}
    for one, other in zip(both[0]["sections"], both[1]["sections"], strict=True):
        if one["kind"] in kinds:
            sizes.setdefault(one["kind"], size(one, other))
    return sizes


def definitions(both: Reports) -> dict[str, Size]:
    pairs = zip(both[0]["tools"], both[1]["tools"], strict=True)
    return {f"definition:{one['name']}": size(one, other) for one, other in pairs}


def pi_sizes(binary: Path, tree: cases.Tree, release: str) -> dict[str, Size]:
    flags = ["--pi", release, "--approve", "--model", "provider/model-name-1"]
    sizes = sections(reports(binary, tree, *flags), "preamble", "docs", "context_frame", "skills_frame", "model")
    for tools in TOOL_SETS:
        both = reports(binary, tree, *flags, "--tools", tools)
        sizes |= {f"{kind}:{tools}": found for kind, found in sections(both, "tools", "rules").items()}
        sizes |= definitions(both)
    return sizes


def tiny_agent_sizes(binary: Path, tree: cases.Tree, folder: Path) -> dict[str, Size]:
    flags = ["--harness", "tiny-agent", "--tiny-agent", str(folder.resolve())]
    both = reports(binary, tree, *flags)
    # The preamble names the working directory, which the outline shows itself: measure it from `/`.
    at_root = reports(binary, cases.Tree(tree.root, Path("/"), [], tree.env), *flags)
    chars, o200k, cl100k = sections(at_root, "preamble")["preamble"]
    return {
        "preamble": [chars - len("/\n\n"), o200k - 1, cl100k - 1],
        **sections(both, "context_frame"),
        **definitions(both),
    }


def text(sizes: object) -> str:
    return re.sub(r"\[[^]]*\]", lambda found: json.dumps(json.loads(found[0])), json.dumps(sizes, indent=1)) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("target/release/pi-inspect"))
    parser.add_argument("--tiny-agent", type=Path)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    binary, recorded = options.bin.resolve(strict=True), HARNESSES / "pi" / "render" / "sizes.json"
    with tempfile.TemporaryDirectory() as root:
        tree = cases.write(PROBE, Path(root))
        measured = text({release: pi_sizes(binary, tree, release) for release in RELEASES})
        if options.check:
            print(f"{recorded.name} is {'current' if measured == recorded.read_text() else 'out of date'}")
            return int(measured != recorded.read_text())
        recorded.write_text(measured)
        if options.tiny_agent:
            (HARNESSES / "tiny_agent" / "sizes.json").write_text(
                text(tiny_agent_sizes(binary, tree, options.tiny_agent))
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
