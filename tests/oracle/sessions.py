#!/usr/bin/env python3
"""Holds `--last-session` and the default total against what the real pi sends, with extensions and MCP servers.

sessions.py BINARY
"""

import dataclasses
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
import real_pi

EXTENSION = """export default function (pi) {
  pi.on("before_agent_start", (event) => { event.systemPromptOptions.sections.weather = "It is raining."; });
}
"""
SERVER = """import json, sys
TOOL = {"name": "note", "description": "Keeps a note.", "inputSchema": {"type": "object", "properties": {}}}
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        about = {"name": "notes", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
        result = {"initialize": hello, "tools/list": {"tools": [TOOL]}}.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""
CASE = {
    "cwd": "repo",
    "files": {
        "repo/AGENTS.md": "# Rules\n\nKeep it short.\n",
        "server.py": SERVER,
        "home/.pi/agent/extensions/weather.js": EXTENSION,
        "home/.pi/agent/mcp.json": json.dumps(
            {"mcpServers": {"notes": {"command": sys.executable, "args": ["{ROOT}/server.py"]}}}
        ),
    },
}


def leaves_hidden_tools_out(binary: Path, package: Path) -> bool:
    """In its `only` mode codemode hides tools, which pi records all the same."""
    settings = {"defaultTools": ["+codemode"], "codemode": {"mode": "only"}}
    case = {"cwd": "repo", "files": {"home/.pi/agent/settings.json": json.dumps(settings)}}
    with tempfile.TemporaryDirectory() as root, real_pi.ModelServer() as server:
        tree = cases.write(case, Path(root))
        server.register(tree)
        prompt, tools = real_pi.first_request(tree, package, server, record=True)
        argv = [str(binary), "budget", "--last-session", "--pi", str(package), "--format", "json"]
        budget = json.loads(subprocess.check_output(argv, cwd=tree.cwd, env=tree.env))
    counted, sent = ([tool["name"] for tool in each] for each in (budget["tools"], tools))
    return counted == sent == ["codemode"] and budget["total"]["chars"] == len(prompt)


def tool_extension(name: str, more: str = "") -> str:
    tool = {"name": name, "label": name, "description": f"Looks {name} up in the archive. " * 9, "parameters": {}}
    tool |= {"promptSnippet": f"Looks {name} up", "promptGuidelines": [f"Prefer {name} to any guess of your own."]}
    return f"export default function (pi) {{ pi.registerTool({{ ...{json.dumps(tool)}, execute() {{}} }}); {more} }}"


def default_totals(binary: Path, package: Path) -> dict[str, bool]:
    """After one session, the total must follow each later change with no further session."""
    adds_skills = 'pi.on("resources_discover", () => ({ skillPaths: ["{ROOT}/maps/skills"] }));'
    servers = {"notes": {"command": sys.executable, "args": ["{ROOT}/server.py"], "exposure": "direct"}}
    files = {
        "repo/AGENTS.md": "Keep it short.\n",
        "repo/.pi/extensions/own.js": tool_extension("invoices"),
        "other/AGENTS.md": "Explain every step at length.\n" * 20,
        "server.py": SERVER,
        "maps/package.json": json.dumps({"name": "maps", "pi": {"extensions": ["index.js"], "skills": ["gone"]}}),
        "maps/index.js": tool_extension("places", adds_skills),
        "maps/skills/route/SKILL.md": "---\nname: route\ndescription: Plans a route.\n---\n",
        "home/.pi/agent/settings.json": json.dumps({"packages": ["{ROOT}/maps"]}),
        "home/.pi/agent/extensions/weather.js": EXTENSION,
        "home/.pi/agent/extensions/books.js": tool_extension("books"),
        "home/.pi/agent/mcp.json": json.dumps({"mcpServers": servers}),
    }
    with tempfile.TemporaryDirectory() as root, real_pi.ModelServer() as server:
        tree = cases.write({"cwd": "repo", "files": files, "args": ["--approve"]}, Path(root))
        server.register(tree)

        def agrees(folder: str, *flags: str) -> bool:
            moved = dataclasses.replace(tree, cwd=tree.cwd.parent / folder, args=list(flags))
            argv = [str(binary), "budget", *flags, "--pi", str(package), "--model", real_pi.MODEL, "--format", "json"]
            ours = json.loads(subprocess.check_output(argv, cwd=moved.cwd, env=moved.env))
            server.first_request = None
            prompt, tools = real_pi.first_request(moved, package, server)
            same_tools = sorted(tool["name"] for tool in ours["tools"]) == sorted(tool["name"] for tool in tools)
            return same_tools and ours["total"]["complete"] and abs(ours["total"]["chars"] - len(prompt)) <= 4

        real_pi.first_request(tree, package, server, record=True)
        checks = {
            "the default total is what pi sends": agrees("repo", "--approve"),
            "without trust, it lacks the project's extension": agrees("repo", "--no-approve"),
            "another folder gets only the global parts": agrees("other"),
        }
        (tree.cwd.parent / "home/.pi/agent/extensions/books.js").unlink()
        (tree.cwd.parent / "home/.pi/agent/mcp.json").write_text("{}")
        return checks | {"what was removed is left out": agrees("repo", "--approve")}


def main() -> int:
    binary, package = Path(sys.argv[1]).resolve(strict=True), real_pi.install(real_pi.NEWEST)
    with tempfile.TemporaryDirectory() as root, real_pi.ModelServer() as server:
        tree = cases.write(CASE, Path(root))
        server.register(tree)
        prompt, tools = real_pi.first_request(tree, package, server, record=True)

        def report(command: str) -> dict:
            argv = [str(binary), command, "--last-session", "--pi", str(package), "--format", "json"]
            done = subprocess.run(argv, cwd=tree.cwd, env=tree.env, stdout=subprocess.PIPE, check=False)
            parsed: dict = json.loads(done.stdout)
            return parsed

        budget, diff = report("budget"), report("diff")["diff"]
    recorded_tools = [{key: tool[key] for key in ("name", "description", "parameters")} for tool in budget["tools"]]
    added = {change["label"] for change in diff["sections"] if change["before"] == 0}
    checks = {
        "the budget counts the prompt that was sent": budget["total"]["chars"] == len(prompt),
        "the budget has the tools that were sent": recorded_tools == tools,
        "the budget still knows the context file": any("path" in section for section in budget["sections"]),
        "the diff shows the extension's section": "section <weather>" in added and "+It is raining." in diff["text"],
        "the diff shows the server's tool": "tool codemode" in added,
        "the diff leaves the context file out": "Keep it short" not in diff["text"],
        "the extension owns its section": any(owner["kind"] == "extension" for owner in budget["budget"]["owners"]),
        "a fresh record has no caveat": budget["caveats"] == [],
        "tools that codemode hides are not counted": leaves_hidden_tools_out(binary, package),
    }
    checks |= default_totals(binary, package)
    for name, holds in checks.items():
        print("ok    " if holds else "FAILED", name)
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
