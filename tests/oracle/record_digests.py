#!/usr/bin/env python3
"""Records a digest of each pi function that our rules mirror, in src/harness/pi/install/digests.json.

    record_digests.py                       records the digests of the newest known release
    record_digests.py --check [--pi 1.2.3]  names the functions that differ in that release, and fails if any do

To watch another function, add its name to the file with an empty digest, and record again. install/code.rs computes
the same digests for the user's copy, and tests/cli/releases.rs fails if the two disagree.
"""

import argparse
import hashlib
import json
import re
import sys
from itertools import takewhile
from pathlib import Path

import real_pi

RECORD = Path(__file__).resolve().parents[2] / "src/harness/pi/install/digests.json"
DECLARATION = re.compile(r"((?:(?:export|static|async|function|const|let|class) )*)([^ (]*)([ (].*)")


def declared_name(text: str) -> str | None:
    found = DECLARATION.fullmatch(text)
    if not found:
        return None
    modifiers, name, rest = found.groups()
    return name if modifiers or (rest.startswith("(") and rest.endswith(") {")) else None


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def body(first: str, following: list[str]) -> list[str]:
    def is_inside(line: str) -> bool:
        return indent(line) > indent(first) or (indent(line) == indent(first) and line.lstrip()[0] in "}])")

    return list(takewhile(is_inside, following))


def digest(file: Path, name: str) -> str | None:
    """The digest of every declaration of that name, without comment lines and indentation. None if there is none."""
    code = file.read_text(encoding="utf-8") if file.exists() else ""
    lines = [line for line in code.split("\n") if line.strip() and not line.lstrip().startswith(("//", "/*", "*"))]
    kept = []
    for index, line in enumerate(lines):
        if declared_name(line.strip()) == name:
            kept += [line, *body(line, lines[index + 1 :])]
    return hashlib.sha256("\n".join(map(str.strip, kept)).encode()).hexdigest()[:12] if kept else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pi", default=real_pi.NEWEST)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    package, topics = real_pi.install(options.pi), json.loads(RECORD.read_text())
    changed = 0
    for topic, files in topics.items():
        for file, digests in files.items():
            for name, recorded in digests.items():
                digests[name] = digest(package / file, name)
                if digests[name] is None and not options.check:
                    sys.exit(f"{file} does not declare {name}; rename or remove it in {RECORD.name}")
                if digests[name] != recorded:
                    changed += 1
                    print(f"{topic}: {name} in {file} {'has changed' if digests[name] else 'is gone'}")
    print(f"{changed} mirrored functions differ in pi {options.pi}")
    if options.check:
        return int(changed > 0)
    RECORD.write_text(json.dumps(topics, indent=1) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
