#!/usr/bin/env python3
"""Applies the patch of `budget --target`, and sees the real pi's request shrink by what the plan said.

plan.py BINARY
"""

import itertools
import json
import subprocess
import sys
import tempfile
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import cases
import patch
import real_pi

AGENT = "home/.pi/agent"
PACKAGE = f"{AGENT}/npm/node_modules/kit"
SHARED = "".join(f"- Rule {number} holds for every change in this code.\n" for number in range(8))
SERVER = """import json, sys
SCHEMA = {"type": "object", "properties": {}}
TOOLS = [{"name": f"note{n}", "description": "Keeps a note of a kind. " * 9, "inputSchema": SCHEMA} for n in range(6)]
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        about = {"name": "notes", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
        result = {"initialize": hello, "tools/list": {"tools": TOOLS}}.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def skill(name: str, more: str = "") -> str:
    return f"---\nname: {name}\ndescription: Handles {name}, from start to end.\n{more}---\n\nSteps.\n"


def extension(*tools: str, rules: str = "[]") -> str:
    register = """  pi.registerTool({name: "NAME", label: "NAME", description: "NAME does the work that its name says.",
    promptSnippet: "Runs NAME", promptGuidelines: RULES,
    parameters: {type: "object", properties: {}}, execute: async () => ({content: [{type: "text", text: "done"}]})});
"""
    register = register.replace("RULES", rules)
    return "export default function (pi) {\n" + "".join(register.replace("NAME", tool) for tool in tools) + "}\n"


MANIFEST = {"name": "kit", "version": "1.0.0", "pi": {"skills": ["skills"], "extensions": ["main.js"]}}
NOTES = {"command": sys.executable, "args": ["{ROOT}/server.py"], "exposure": "direct"}
LAYOUT = "".join(f"Part {number} of the till is drawn in [a map](map.md).\n" for number in range(12))
HABITS = "".join(f"- 第 {number} 个柜台的金额必须用整数。\n" for number in range(12))
COMMANDS = "## Commands\n\n" + "".join(f"- `make test-{number}` tests one part of the till.\n" for number in range(9))
TEAM = f"# Team\n\n## Style\n{SHARED}\n## Architecture\n\n{LAYOUT}\n## 金额\n{HABITS}\n{COMMANDS}"
CASE = {
    "cwd": "repo",
    "args": ["--approve"],
    "files": {
        "repo/.git": {"dir": True},
        "repo/AGENTS.md": TEAM,
        "repo/map.md": "",
        "home/.agents/.skill-lock.json": json.dumps({"skills": {"fetched": {"source": "someone/skills"}}}),
        "home/.agents/skills/fetched/SKILL.md": skill("fetched"),
        f"{AGENT}/skills/alias": {"symlink": "../../../.agents/skills/fetched"},
        "repo/.agents/skills/used/SKILL.md": skill("used"),
        "repo/.agents/skills/idle/SKILL.md": skill("idle", "disable-model-invocation: false\n"),
        "repo/.agents/skills/linked": {"symlink": "../../node_modules/linked"},
        "repo/node_modules/linked/SKILL.md": skill("linked"),
        "server.py": SERVER,
        f"{AGENT}/AGENTS.md": f"Answer briefly.\n{SHARED}",
        f"{AGENT}/settings.json": json.dumps({"packages": ["npm:kit"]}),
        f"{AGENT}/mcp.json": json.dumps({"mcpServers": {"my-notes": NOTES}}),
        f"{AGENT}/extensions/pair.js": extension("called", "uncalled"),
        f"{PACKAGE}/package.json": json.dumps(MANIFEST),
        f"{PACKAGE}/main.js": extension("kit_tool", rules='["Prefer the kit for such work."]'),
        f"{PACKAGE}/skills/one/SKILL.md": skill("one"),
        f"{PACKAGE}/skills/two/SKILL.md": skill("two"),
    },
}
CALLS = [("read", {"path": ".agents/skills/used/SKILL.md"}), ("called", {})]
PROVIDER_TOKENS = 4321


class CallsTools(BaseHTTPRequestHandler):
    """A model that makes CALLS in its first answer."""

    server: real_pi.ModelServer

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply: dict = {"choices": [{"index": 0, "delta": {"content": "ok"}, "finish_reason": "stop"}]}
        if self.server.first_request is None:
            self.server.first_request = body
            functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in CALLS]
            calls = [{"index": index, "id": f"c{index}", "function": call} for index, call in enumerate(functions)]
            choice = {"index": 0, "delta": {"tool_calls": calls}, "finish_reason": "tool_calls"}
            reply = {"choices": [choice], "usage": {"prompt_tokens": PROVIDER_TOKENS, "completion_tokens": 1}}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


def main() -> int:
    binary, package = Path(sys.argv[1]).resolve(strict=True), real_pi.install(real_pi.NEWEST)
    with tempfile.TemporaryDirectory() as root, real_pi.ModelServer() as server:
        tree = cases.write(CASE, Path(root))
        server.register(tree)
        server.RequestHandlerClass = CallsTools

        def send() -> int:
            """The characters of the request."""
            server.first_request = None
            prompt, tools = real_pi.first_request(tree, package, server, record=True)
            return len(prompt) + sum(len(json.dumps(tool, separators=(",", ":"), ensure_ascii=False)) for tool in tools)

        def report(*args: str) -> dict:
            argv = [str(binary), *args, "--pi", str(package), "--format", "json"]
            parsed: dict = json.loads(subprocess.check_output(argv, cwd=tree.cwd, env=tree.env))
            return parsed

        def follow(target: int, before: int) -> tuple[dict, int, int]:
            """The budget with its plan, the characters afterwards, and how many more were saved than promised."""
            args = ["budget", "--last-session", "--target", str(target)]
            budget = report(*args)["budget"]
            patch.apply(binary, tree, tree.root, *args, "--pi", str(package))
            tree.args.extend(next((step["flags"] for step in reversed(budget["plan"]) if step["flags"]), []))
            after = send()
            return budget, after, before - after - sum(step["chars"] for step in budget["plan"])

        start = send()
        first_request = report("prompt")["last_session"]
        budget = report("budget", "--last-session", "--target", "0")["budget"]
        gentle = itertools.takewhile(lambda step: not step["estimate"], budget["plan"])
        saved = sum(step["tokens"] for step in gentle if step["harm"] in ("duplicate", "unused"))
        first, middle, gentle_error = follow(budget["every_request"]["tokens"] - saved, start)
        rest, _, rest_error = follow(0, middle)
        end = report("budget", "--last-session")["budget"]["every_request"]["tokens"]
        sent = json.dumps(server.first_request, ensure_ascii=False)
        moved = (tree.cwd / "agent-docs/architecture.md").read_text()
        fetched = (tree.root / "home/.agents/skills/fetched/SKILL.md").read_text()

    steps = first["plan"] + rest["plan"]
    edits = [edit for step in steps for edit in step.get("patch", {}).get("edits", [])]
    owners = {owner["name"]: owner["skills"] + owner["tools"] for owner in budget["owners"]}
    harms = ["duplicate", "unused", "reference", "listing", "tools", "rules"]
    checks = {
        "the budget is that of the request": budget["every_request"]["chars"] == start,
        "prompt has the same total": first_request["tokens"] == budget["every_request"]["tokens"],
        "prompt has the provider's count": first_request["provider_tokens"] == PROVIDER_TOKENS,
        "a package owns its skills and tools": owners["npm:kit"] == ["one", "two", "kit_tool"],
        "a server owns its tools": len(owners["my-notes"]) == 6,
        "use is counted": (budget["usage"]["skills"]["used"], budget["usage"]["tools"]["called"]) == (1, 1),
        "steps of every harm come in order": list(dict.fromkeys(step["harm"] for step in budget["plan"])) == harms,
        "every kind of edit is tried": {Path(edit["path"]).suffix for edit in edits} == {".md", ".json"},
        "moved text is not sent, but its pointers are": "柜台" not in sent and "(agent-docs/金额.md)" in sent,
        "moved text is kept, with working links": LAYOUT.replace("(map", "(../map") in moved and "Part 1" not in sent,
        "the commands are still sent": "make test-8" in sent,
        "an installed skill is disabled without an edit": fetched == skill("fetched") and "fetched" not in sent,
        "a flag is tried": any(step["flags"] for step in steps),
        "no edit is one that an update undoes": all("node_modules" not in edit["path"] for edit in edits),
        f"exact steps save to the character (off by {gentle_error})": gentle_error == 0,
        f"the rest save within 20 characters (off by {rest_error})": abs(rest_error) <= 20,
        f"{end} tokens are left, where the first plan said {budget['target']['remaining']}": (
            abs(end - budget["target"]["remaining"]) <= 15
        ),
    }
    for name, holds in checks.items():
        print("ok    " if holds else "FAILED", name)
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
