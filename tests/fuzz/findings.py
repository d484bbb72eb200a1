#!/usr/bin/env python3
"""Replays what the fuzzers once found, and compares each outcome with findings/outcomes.txt."""

import argparse
import difflib
import os
import subprocess
import sys
from pathlib import Path

FINDINGS = Path(__file__).resolve().parent / "findings"
BIN = Path(os.environ.get("GCNC_BIN", FINDINGS.parents[2] / "build/bin")).resolve()


def replay(reader):
    files = sorted(path.relative_to(FINDINGS) for path in reader.iterdir())
    done = subprocess.run([BIN / "gcnc-fuzz-replay", reader.name, *files], cwd=FINDINGS, text=True,
                          errors="backslashreplace", stdout=subprocess.PIPE, timeout=120)
    if done.returncode:
        sys.exit(f"{done.stdout}\ngcnc-fuzz-replay: status {done.returncode}")
    return done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="write the outcomes instead")
    outcomes = "".join(replay(path) for path in sorted(FINDINGS.iterdir()) if path.is_dir())
    expected = FINDINGS / "outcomes.txt"
    if parser.parse_args().update:
        expected.write_text(outcomes)
    differences = "".join(difflib.unified_diff(expected.read_text().splitlines(keepends=True),
                                               outcomes.splitlines(keepends=True)))
    sys.exit(differences or 0)


if __name__ == "__main__":
    main()
