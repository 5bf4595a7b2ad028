#!/usr/bin/env python3
"""Validates what pi-inspect prints for every case against our JSON Schemas and against SARIF's.

schemas.py BINARY SARIF_SCHEMA
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import jsonschema

import cases

PROJECT = Path(__file__).resolve().parents[2]
WITH_SARIF = ["audit", "check --max-file-lines 1", "conflicts", "conflicts --all"]
REPORTS = ["prompt", "files", "budget", "budget --all", "diff --dir ..", "compare", *WITH_SARIF]
KINDS = ["loading", "audit", "compare", "showcase"]


def validator(path: Path) -> jsonschema.protocols.Validator:
    schema = json.loads(path.read_text(encoding="utf-8"))
    return jsonschema.validators.validator_for(schema)(schema)


def main() -> int:
    binary, sarif = Path(sys.argv[1]).resolve(strict=True), validator(Path(sys.argv[2]))
    report, config = (validator(PROJECT / f"docs/schemas/{name}.json") for name in ("report", "config"))
    config.validate(tomllib.loads(subprocess.check_output([binary, "init"], text=True)))
    runs = [(f"{line} --format json", report) for line in REPORTS] + [
        (f"{line} --format sarif", sarif) for line in WITH_SARIF
    ]
    paths = [path for kind in KINDS for path in (PROJECT / "testdata" / kind).glob("*.json")]
    for path in paths:
        with tempfile.TemporaryDirectory() as root:
            tree = cases.write(cases.load(path), Path(root))
            for line, schema in runs:
                done = subprocess.run(
                    [binary, *line.split()], cwd=tree.cwd, env=tree.env, capture_output=True, check=False
                )
                schema.validate(json.loads(done.stdout))
    print(f"{len(paths) * len(runs)} reports fit their schemas")
    return int(not paths)


if __name__ == "__main__":
    sys.exit(main())
