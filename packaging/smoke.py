#!/usr/bin/env python3
"""Installs a wheel and its npm packages outside the checkout, with no Rust on PATH, and uses them:  smoke.py WHEEL

Each must give pi's real prompt, and the real pre-commit must block an oversized AGENTS.md with the wheel's hook.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HOOK = """repos:
  - repo: local
    hooks:
      - id: pi-inspect
        name: pi-inspect check
        entry: pi-inspect check --staged
        language: python
        additional_dependencies: [%s]
        always_run: true
        pass_filenames: false
"""


def run(*command: str | Path, code: int = 0) -> str:
    program = shutil.which(command[0]) or sys.exit(f"{command[0]} was not found")
    done = subprocess.run([program, *command[1:]], capture_output=True, encoding="utf-8", check=False)
    if done.returncode != code:
        sys.exit(f"{command} gave exit {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def main_job(*launcher: str | Path) -> None:
    report = json.loads(run(*launcher, "prompt", ".", "--pi", "1.11.0", "--format", "json"))
    if report["harness"]["builder"] != "real" or "Amounts are in cents" not in report["prompt"]:
        sys.exit(f"{launcher} did not give pi's real prompt")
    run(*launcher, "check", "--max-file-tokens", "1", code=1)


def main() -> None:
    wheel, here = Path(sys.argv[1]).resolve(strict=True), Path(__file__).resolve().parent
    folders = [folder for folder in os.get_exec_path() if not shutil.which("cargo", path=folder)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve()
        scripts = root / "python" / ("Scripts" if os.name == "nt" else "bin")
        os.environ.update(PATH=os.pathsep.join(folders), XDG_CACHE_HOME=str(root / "cache"))
        os.environ.update(PRE_COMMIT_HOME=str(root / "hooks"))
        (root / "repo").mkdir()
        os.chdir(root / "repo")
        run("git", "init")
        Path("AGENTS.md").write_text("- Amounts are in cents.\n")

        run(sys.executable, "-m", "venv", root / "python")
        run(scripts / "python", "-m", "pip", "install", wheel, "pre-commit")
        main_job(scripts / "pi-inspect")

        run(sys.executable, here / "npm.py", root / "tarballs", wheel)
        run("npm", "install", "--global", "--prefix", root / "npm", *(root / "tarballs").glob("*.tgz"))
        main_job(root / "npm" / ("pi-inspect.cmd" if os.name == "nt" else "bin/pi-inspect"))

        Path(".pre-commit-config.yaml").write_text(HOOK % json.dumps(str(wheel)))
        run("git", "add", "-A")
        run(scripts / "pre-commit", "run")
        Path("AGENTS.md").write_text("- Amounts are in cents.\n" * 2000)
        run("git", "add", "-A")
        if "file-too-large" not in run(scripts / "pre-commit", "run", code=1):
            sys.exit("the hook failed for another reason")
        os.chdir(here)
    print("the wheel, the npm packages and the hook work without Rust")


if __name__ == "__main__":
    main()
