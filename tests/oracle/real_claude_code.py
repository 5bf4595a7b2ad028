"""Runs the real Claude Code, cut off from the network, and returns what it tells the model.

    real_claude_code.py show CASE.json     what it sends from that case
    real_claude_code.py generate SEED      a random case

Needs Linux with `unshare`, `ip` and `mount`.
"""

import json
import platform
import re
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cases
import isolation
import real_pi
from random_claude_code import generate

__all__ = ["VERSION", "generate", "install", "observe"]

VERSION: str = "2.1.358"
PACKAGE = "@anthropic-ai/claude-code"
PROMPT = "hi"
TIMEOUT = 60
ENVIRONMENT = {
    "PATH": isolation.PATH,
    "LANG": "C.UTF-8",
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
}
BUNDLED = {
    *"dataviz update-config keybindings-help code-review simplify fewer-permission-prompts loop".split(),
    *"claude-api workflow-authoring run plugin-authoring init security-review".split(),
}
SKILL_LIST = re.compile(r"^.*Skill tool:\n\n((?:- .+\n?)(?:.+\n?)*)", re.MULTILINE)
# Claude Code's own note after a skill that it renames, which we fold.
RENAMING_NOTE = re.compile(r"(?<=\S) \(scoped to (.+?/) .*\1\)")
SKILL_ENTRY = re.compile(r"^- (.+?)(?: \([^\s()]+\))?(?:: (.*))?$", re.MULTILINE)


class Refused(Exception):
    """Claude Code sent no request."""


def install() -> Path:
    """The executable, installed on first use. No install script runs."""
    modules = real_pi.npm_install(f"claude-code-{VERSION}", f"{PACKAGE}@{VERSION}")
    machine = "arm64" if platform.machine() == "aarch64" else "x64"
    return (modules / f"{PACKAGE}-linux-{machine}" / "claude").resolve(strict=True)


def observe(tree: cases.Tree) -> dict:
    """The text blocks of the first request, and the skills listed there that are not bundled.

    A skill's name is given without its alias, its description still escaped; no path is ever listed.
    Claude Code writes to the tree, and runs the tree's hooks, helpers and MCP servers.
    """
    if extra := tree.env.keys() - {"HOME", "PATH", "LANG"}:
        raise ValueError(f"the environment is fixed; set {sorted(extra)} through `env` in a settings file")
    request = _first_request(tree)
    contents = [request.get("system", []), *(message["content"] for message in request["messages"])]
    texts = [RENAMING_NOTE.sub("", text) for content in contents for text in _texts(content)]
    return {"texts": texts, "skills": _skills(texts, tree)}


def _texts(content: str | list[dict]) -> list[str]:
    return [content] if isinstance(content, str) else [block["text"] for block in content if block["type"] == "text"]


def _skills(texts: list[str], tree: cases.Tree) -> list[dict[str, str]]:
    """Renamed skills follow the bundled ones, and the tree may have taken a bundled name."""
    lists = [found[1] for text in texts if (found := SKILL_LIST.search(text))]
    bundled = BUNDLED - {path.stem for path in tree.root.rglob("*") if path.parent.name in ("skills", "commands")}
    entries = SKILL_ENTRY.findall(lists[-1]) if lists else []
    own = [entry for entry in entries if entry[0] not in bundled]
    return [{"name": name, "description": description, "path": ""} for name, description in own]


def _first_request(tree: cases.Tree) -> dict:
    job = {"program": install(), "root": tree.root, "cwd": tree.cwd, "home": tree.env["HOME"], "args": tree.args}
    result = isolation.run(__file__, job)
    if result["request"] is None:
        raise Refused(result["output"].strip()[:400] or f"no request in {TIMEOUT} seconds")
    request: dict = result["request"]
    return request


class _ModelServer(ThreadingHTTPServer):
    """Keeps the first request that carries PROMPT, and leaves it unanswered."""

    first_request: dict | None = None

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: _ModelServer

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # A subagent's `initialPrompt` comes before the user's words.
        texts = [text for message in body.get("messages", []) for text in _texts(message["content"])]
        asked = any(text.split("\n")[-1] == PROMPT for text in texts)
        if asked and self.path.split("?")[0] == "/v1/messages":
            self.server.first_request = self.server.first_request or body
        else:
            self.send_error(404)

    def log_message(self, *_: object) -> None:
        pass


def _run_isolated(job: dict) -> dict:
    isolation.enter([Path(job["root"]), Path(job["program"]).parent])
    server = _ModelServer()
    address = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}"}
    # Given as a setting too, because a project's `env` outranks the environment.
    # A case's own --settings replaces this one.
    command = [job["program"], "-p", PROMPT, "--settings", json.dumps({"env": address}), *job["args"]]
    env = {**ENVIRONMENT, **address, "HOME": job["home"]}
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(command, cwd=job["cwd"], env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        deadline = time.monotonic() + TIMEOUT
        while server.first_request is None and child.poll() is None and time.monotonic() < deadline:
            time.sleep(0.01)
        child.kill()
        log.seek(0)
        return {"request": server.first_request, "output": log.read().decode(errors="replace")}


def _main() -> None:
    match sys.argv[1:]:
        case ["show", path]:
            with tempfile.TemporaryDirectory() as root:
                result = observe(cases.write(cases.load(Path(path)), Path(root)))
        case ["generate", seed]:
            result = generate(int(seed))
        case ["isolated"]:
            print(json.dumps(_run_isolated(json.load(sys.stdin))))
            return
        case _:
            sys.exit(__doc__)
    print(json.dumps(result, indent=1, ensure_ascii=False))


if __name__ == "__main__":
    _main()
