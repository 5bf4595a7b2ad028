#!/usr/bin/env python3
"""Uses the npm package as a user of the real pi does, headless and in a terminal:  extension.py BINARY"""

import fcntl
import json
import os
import platform
import pty
import re
import select
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cases
import real_pi

PACKAGE = Path(__file__).resolve().parents[2] / "packaging/npm"
QUESTION = "Trust project folder?"
CONTINUE = "Continue to pi's trust question"

# No session records what this extension adds, because it returns a whole prompt.
WEATHER = """export default function (pi) {
  pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + "\\n\\nIt is raining in the valley." }));
}
"""
FILES = {
    "repo/.git": {"dir": True},
    "repo/AGENTS.md": "# Rules\n\nKeep it short.\n",
    "repo/CLAUDE.md": "# More\n\nNever ship on a Friday, whatever happens.\n",
    "repo/.pi/extensions/own.js": "export default function () {}\n",
    "home/.pi/agent/extensions/weather.js": WEATHER,
}


class User:
    """A home folder with pi and the package, and a repository whose trust is not decided."""

    def __init__(self, root: Path, server: real_pi.ModelServer, binary: Path) -> None:
        self.tree, self.server, self.bin = cases.write({"cwd": "repo", "files": FILES}, root), server, root / "bin"
        self.trust_file = root / "home/.pi/agent/trust.json"
        server.register(self.tree)
        self.bin.mkdir()
        (self.bin / "pi-inspect").symlink_to(binary)
        cache = str(real_pi.CACHE / "v8")
        self.env = self.tree.env | {"PATH": str(self.bin), "PI_OFFLINE": "1", "NODE_COMPILE_CACHE": cache}
        pi = real_pi.install(real_pi.NEWEST)
        entry = pi / json.loads((pi / "package.json").read_text())["bin"]["pi"]
        self.pi = [str(real_pi.node()), str(entry), "--model", real_pi.MODEL, "--no-session"]

    def fake_binary(self, script: str) -> None:
        (self.bin / "pi-inspect").unlink()
        write_script(self.bin / "pi-inspect", script)

    def types(self, *lines: str, with_package: bool = True) -> str:
        self.server.first_request = None
        command = [*self.pi, *(["-e", str(PACKAGE)] if with_package else []), "-p", *lines]
        done = subprocess.run(
            command, cwd=self.tree.cwd, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, check=True
        )
        return " ".join((done.stdout + done.stderr).decode().split())

    @contextmanager
    def terminal(self) -> Iterator[Callable[[str, str], str]]:
        """Yields a function that types keys, and returns the output up to a text."""
        master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 120, 0, 0))
        command, env = [*self.pi, "-e", str(PACKAGE)], self.env | {"TERM": "xterm-256color"}
        process = subprocess.Popen(command, cwd=self.tree.cwd, env=env, stdin=slave, stdout=slave, stderr=slave)

        def until(keys: str, text: str) -> str:
            os.write(master, keys.encode())
            raw, seen, deadline = b"", "", time.monotonic() + 90
            while text not in seen:
                if time.monotonic() > deadline:
                    sys.exit(f"pi never showed {text!r}:\n{seen}")
                if select.select([master], [], [], 1)[0]:
                    raw += os.read(master, 65536)
                    seen = re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", raw.decode(errors="replace"))
            return seen

        try:
            yield until
        finally:
            process.kill()
            process.wait()
            os.close(master)
            os.close(slave)


def write_script(file: Path, script: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)


def commands(user: User) -> Iterator[tuple[str, bool]]:
    text = user.types("/inspect", "/inspect why never ship on a friday", "/inspect plan 99%", "/inspect audit")
    yield "the commands send nothing", user.server.first_request is None
    yield "/inspect shows owners and findings", "pi's own text and tools" in text and "the model never sees" in text
    yield "it says that it counted the base prompt", "No request has been sent yet" in text
    yield "/inspect why finds a rule", "CLAUDE.md:3" in text
    yield "/inspect plan makes a plan", "tokens to" in text
    yield "/inspect audit names the project's extension", ".pi/extensions/own.js" in text and "Audit of" in text
    text, request = user.types("hi", "/inspect"), user.server.first_request
    yield "after a request, it counts that", "last real request" in text and "weather.js" in text
    user.types("hi", with_package=False)
    yield "the package adds nothing to the request", request is not None and request == user.server.first_request


def trust_question(user: User) -> Iterator[tuple[str, bool]]:
    with user.terminal() as until:
        verdict = until("", CONTINUE)
        yield "the verdict comes before the question", "own.js" in verdict and QUESTION not in verdict
        until("\r", QUESTION)
        yield "the package decides nothing", not user.trust_file.exists()
    user.trust_file.write_text(json.dumps({str(user.tree.cwd): False}))
    with user.terminal() as until:
        yield "a stored decision gets no verdict", CONTINUE not in until("", "probe")
    user.trust_file.unlink()


def broken_binaries(user: User) -> Iterator[tuple[str, bool]]:
    user.fake_binary("exec /bin/sleep 100")
    with user.terminal() as until:
        yield "pi goes on after a hang", "no answer in" in until("", QUESTION)
    user.fake_binary("echo 'error: broken' >&2; exit 2")
    yield "a failure is one line", user.types("/inspect") == "pi-inspect failed: error: broken."
    write_script(user.tree.cwd / "bin/pi-inspect", "echo ran")
    user.env["PATH"] = f"bin:{user.tree.cwd}/bin"
    yield "the folder's own binary is not used", "was not found outside this folder" in user.types("/inspect")


def launcher(root: Path) -> Iterator[tuple[str, bool]]:
    modules = root / "node_modules"
    shutil.copytree(PACKAGE, modules / "pi-inspect")
    processor = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    write_script(modules / f"pi-inspect-{sys.platform}-{processor}/pi-inspect", "echo ready; exec sleep 100")
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        process = subprocess.Popen([real_pi.node(), modules / "pi-inspect/launcher.js"], stdout=subprocess.PIPE)
        assert process.stdout and process.stdout.readline() == b"ready\n"
        process.send_signal(number)
        # The pipe stays open for as long as the binary runs.
        process.communicate(timeout=60)
        yield f"the launcher passes on {number.name}", process.returncode == -number


def main() -> int:
    binary, failed = Path(sys.argv[1]).resolve(strict=True), False
    with tempfile.TemporaryDirectory() as scratch, real_pi.ModelServer() as server:
        root = Path(scratch).resolve()
        user = User(root, server, binary)
        for checks in (commands(user), trust_question(user), broken_binaries(user), launcher(root / "installed")):
            for name, holds in checks:
                print("ok    " if holds else "FAILED", name, flush=True)
                failed |= not holds
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
