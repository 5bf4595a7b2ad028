"""Starts a script again in new namespaces, where loopback is the only network.

Every process in them ends when that second copy does. Needs Linux with `unshare`, `ip` and `mount`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

PATH = "/usr/local/bin:/usr/bin:/bin"


def run(script: str, job: dict) -> dict:
    """Runs `script isolated` with the job on its standard input, and returns the JSON that it prints."""
    command = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    command += ["--map-root-user"] if os.geteuid() else []
    command += [sys.executable, "-B", script, "isolated"]
    env = {"PATH": f"{PATH}:/usr/sbin:/sbin"}
    done = subprocess.run(
        command, input=json.dumps(job, default=str), env=env, text=True, capture_output=True, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(f"could not isolate the agent: {done.stderr.strip()[-400:]}")
    result: dict = json.loads(done.stdout)
    return result


def enter(keep: list[Path]) -> None:
    """Starts loopback, and hides all of /tmp but `keep`: a stray /tmp/CLAUDE.md would load, and files would pile up."""
    if os.getpid() != 1:
        raise RuntimeError("only isolation.run() may start this")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    handles = {folder: os.open(folder, os.O_PATH) for folder in keep if folder.is_relative_to("/tmp")}
    subprocess.run(["mount", "-t", "tmpfs", "none", "/tmp"], check=True)
    for folder, handle in handles.items():
        folder.mkdir(parents=True, exist_ok=True)
        command = ["mount", "--no-canonicalize", "--bind", f"/proc/self/fd/{handle}", str(folder)]
        subprocess.run(command, pass_fds=[handle], check=True)
