#!/usr/bin/env python3
"""Makes the npm packages from the wheels, so that both hold the very same binaries:  npm.py OUT WHEEL…

OUT gets a tarball for each platform, and pi-inspect-VERSION.tgz, which depends on them. None has an install script.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
CRATE = tomllib.loads((PROJECT / "Cargo.toml").read_text(encoding="utf-8"))["package"]

# Node's names, by a part of the wheel's platform tag.
SYSTEMS = {"manylinux": "linux", "macosx": "darwin", "win_": "win32"}
PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}


def node_name(wheel: Path, names: dict[str, str]) -> str:
    tag = wheel.stem.rsplit("-", 1)[-1]
    return next((name for part, name in names.items() if part in tag), None) or sys.exit(f"{wheel}: unknown platform")


def pack(out: Path, manifest: dict[str, object], files: dict[str, bytes]) -> None:
    shared = {key: CRATE[key] for key in ("version", "description", "license", "repository") if key in CRATE}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "package.json").write_text(json.dumps(manifest | shared, indent=2), encoding="utf-8")
        shutil.copy(PROJECT / "LICENSE", folder)
        for name, content in files.items():
            (folder / name).write_bytes(content)
            (folder / name).chmod(0o755 if name.startswith(("pi-inspect", "launcher")) else 0o644)
        npm = shutil.which("npm") or sys.exit("npm is not on PATH")
        subprocess.run([npm, "pack", "--silent", "--pack-destination", str(out)], cwd=folder, check=True)


def pack_platform(out: Path, wheel: Path) -> str:
    system, processor = node_name(wheel, SYSTEMS), node_name(wheel, PROCESSORS)
    with zipfile.ZipFile(wheel) as archive:
        (binary,) = (name for name in archive.namelist() if ".data/scripts/" in name)
        files = {Path(binary).name: archive.read(binary)}
    name = f"pi-inspect-{system}-{processor}"
    libc = {"libc": ["glibc"]} if system == "linux" else {}
    pack(out, {"name": name, "os": [system], "cpu": [processor], "preferUnplugged": True, **libc}, files)
    return name


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    out, *wheels = (Path(argument).resolve() for argument in sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    platforms = {pack_platform(out, wheel): CRATE["version"] for wheel in wheels}
    manifest = json.loads((PROJECT / "packaging/npm/package.json").read_text(encoding="utf-8"))
    manifest |= {"keywords": manifest["keywords"] + CRATE["keywords"], "optionalDependencies": platforms}
    files = (*(PROJECT / "packaging/npm").glob("*.js"), PROJECT / "README.md")
    pack(out, manifest, {file.name: file.read_bytes() for file in files})


if __name__ == "__main__":
    main()
