"""Runs the real Codex CLI with no network and reports what its model would be told.

    python3 real_codex.py SEED         prints a generated case
    python3 real_codex.py CASE.json    prints what Codex makes of a case

Linux only: Codex runs under `unshare`, in a network namespace that has nothing but loopback.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import cases
import real_pi
from random_codex import generate

__all__ = ["VERSION", "generate", "install", "observe"]

VERSION: str = "0.177.3"

_INSTALLING = threading.Lock()
_TIMEOUT_SECONDS = 120
_ROOT_LINE = re.compile(r"^- `(r\d+)` = `(.+)`$", re.MULTILINE)
_SKILL_LINE = re.compile(r"^- (.+?): (?:(.*) )?\(file: (.+)\)$", re.MULTILINE)


def install() -> Path:
    """The native executable of that Codex version, installed on first use."""
    with _INSTALLING:
        modules = real_pi.npm_install(f"codex-{VERSION}", f"@openai/codex@{VERSION}")
    return next(modules.glob("@openai/codex-*/vendor/*/bin/codex"))


def observe(tree: cases.Tree) -> dict:
    """The text blocks that precede the user's first message, and the listed skills that are not bundled.

    A skill's path is absolute, its alias expanded; its description is empty when the list has none.
    Tool definitions are not text blocks, and with gpt-5.5 or an unknown model the base prompt is missing.
    Codex writes to the tree and may start the case's MCP servers. RuntimeError means that it would not start.
    """
    blocks = [(item["role"], part["text"]) for item in _prompt_input(tree) for part in item.get("content", [])]
    lists = [text for role, text in blocks if role == "developer" and text.startswith("<skills_instructions>")]
    return {"texts": [text for _, text in blocks], "skills": _listed_skills(lists[-1]) if lists else []}


def _prompt_input(tree: cases.Tree) -> list[dict]:
    """Codex idles for five seconds after its answer, so it is ended there, and its children with it."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    isolate = ["unshare", *as_root, "--net", "--pid", "--kill-child"]
    command = [*isolate, str(install()), *tree.args, "debug", "prompt-input"]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command, cwd=tree.cwd, env=tree.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as codex,
    ):
        assert codex.stdout is not None
        deadline = threading.Timer(_TIMEOUT_SECONDS, codex.kill)
        deadline.start()
        lines = []
        for line in codex.stdout:
            lines.append(line)
            if line == b"]\n":
                codex.kill()
        deadline.cancel()
        if b"]\n" not in lines:
            errors.seek(0)
            raise RuntimeError(f"Codex gave no prompt: {errors.read().decode(errors='replace').strip()[-600:]}")
    items: list[dict] = json.loads(b"".join(lines))
    return items


def _listed_skills(block: str) -> list[dict[str, str]]:
    roots = dict(_ROOT_LINE.findall(block))
    skills = []
    for name, description, listed in _SKILL_LINE.findall(block):
        alias, _, rest = listed.partition("/")
        path = f"{roots.get(alias, alias)}/{rest}"
        if "/skills/.system/" not in path:
            skills.append({"name": name, "description": description, "path": path})
    return skills


def _main(argument: str) -> dict:
    if argument.isdigit():
        return generate(int(argument))
    with tempfile.TemporaryDirectory() as root:
        return observe(cases.write(cases.load(Path(argument)), Path(root)))


if __name__ == "__main__":
    print(json.dumps(_main(sys.argv[1]), indent=1, ensure_ascii=False))
