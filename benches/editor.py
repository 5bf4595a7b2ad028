#!/usr/bin/env python3
"""Times the language server against `check`, and follows its memory. It needs Linux, and writes nothing to a tree.

    editor.py                        on a generated repository of 20 packages
    editor.py TREE [FILE]            on a folder or a case's JSON file; FILE is edited [default: AGENTS.md]

An edit and a `check FILE` take turns, so that a busy machine slows both alike; each time is a median. Every edit waits
for its diagnostics, so none is skipped. The exit code is 1 if a target is missed.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from side_by_side import PROJECT, cases, repository

MOST_TIME = 2.0
MOST_GROWTH = 1.2


class Editor:
    def __init__(self, binary: str, file: Path, tree: cases.Tree) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen([binary, "lsp"], cwd=tree.cwd, env=tree.env, stdin=pipe, stdout=pipe)
        self.uri, self.text, self.version = file.as_uri(), file.read_text(encoding="utf-8"), 0
        self.ask("initialize", {"rootUri": tree.cwd.as_uri(), "capabilities": {}})
        opened = {"uri": self.uri, "languageId": "markdown", "version": 0, "text": self.text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})

    def send(self, message: dict) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> dict:
        assert self.server.stdout
        header = self.server.stdout.readline() + self.server.stdout.readline()
        message: dict = json.loads(self.server.stdout.read(int(header.split()[1])))
        return message

    def ask(self, method: str, params: dict) -> dict:
        self.send({"id": 1, "method": method, "params": params})
        while "id" not in (message := self.receive()):
            pass
        return message

    def edit(self) -> None:
        """Adds a link to a file that does not exist, and waits for the diagnostic that names it."""
        self.version += 1
        missing = f"missing-{self.version}.md"
        changes = [{"text": f"Read [the notes]({missing}) first.\n\n{self.text}"}]
        file = {"uri": self.uri, "version": self.version}
        self.send({"method": "textDocument/didChange", "params": {"textDocument": file, "contentChanges": changes}})
        while (params := self.receive()["params"]).get("version") != self.version:
            pass
        if missing not in json.dumps(params):
            sys.exit("the edit gave no diagnostic; choose an instruction file that `check` reads")

    def hints(self) -> None:
        whole = {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}
        if not self.ask("textDocument/inlayHint", {"textDocument": {"uri": self.uri}, "range": whole}).get("result"):
            sys.exit("there were no hints")

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1000


def speed(editor: Editor, check: list[str], tree: cases.Tree, runs: int) -> bool:
    def run_check() -> None:
        if subprocess.run(check, cwd=tree.cwd, env=tree.env, capture_output=True, check=False).returncode > 1:
            sys.exit(f"{check} failed")

    steps = {"edit to diagnostics": editor.edit, "hints": editor.hints, "check FILE": run_check}
    times: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(runs + 2):
        for name, step in steps.items():
            start = time.perf_counter()
            step()
            times[name].append((time.perf_counter() - start) * 1000)
    medians = {name: statistics.median(values[2:]) for name, values in times.items()}
    for name, median in medians.items():
        print(f"  {name:<22}{median:8.1f} ms")
    ratio = medians["edit to diagnostics"] / medians["check FILE"]
    print(f"  an edit takes {ratio:.2f} times as long as check; the target is at most {MOST_TIME}")
    return ratio <= MOST_TIME


def memory(editor: Editor, edits: int) -> bool:
    sizes = []
    for _ in range(10):
        for _ in range(edits // 10):
            editor.edit()
            editor.hints()
        sizes.append(editor.megabytes())
    print(f"  MB after each {edits // 10:,} edits with their hints: {' '.join(f'{size:.1f}' for size in sizes)}")
    return sizes[-1] <= sizes[0] * MOST_GROWTH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", nargs="?", type=Path)
    parser.add_argument("file", nargs="?", default="AGENTS.md", help="from the repository's root")
    parser.add_argument("--bin", type=Path, default=PROJECT / "target/release/pi-inspect")
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--edits", type=int, default=10_000, help="how many edits the memory is followed for, or 0")
    options = parser.parse_args()
    binary = str(options.bin.resolve(strict=True))
    if not options.tree:
        case = repository(20)
    else:
        case = {"files": {}, "cwd": str(options.tree.resolve())} if options.tree.is_dir() else cases.load(options.tree)
    with tempfile.TemporaryDirectory() as scratch:
        tree = cases.write(case, Path(scratch))
        root = next((folder for folder in [tree.cwd, *tree.cwd.parents] if (folder / ".git").exists()), tree.cwd)
        print(f"{options.tree or 'A generated repository of 20 packages'}, editing {options.file}")
        editor = Editor(binary, root / options.file, tree)
        with editor.server:
            # Unlike the terminal format, this one proves no fixes, so both sides do the same work.
            is_fast = speed(
                editor, [binary, "check", str(root / options.file), "--format", "github"], tree, options.runs
            )
            is_flat = not options.edits or memory(editor, options.edits)
    sys.exit(0 if is_fast and is_flat else 1)


if __name__ == "__main__":
    main()
