#!/usr/bin/env python3
"""Holds image operations to a Vulkan driver, which is lavapipe where there is no GPU.

Each case of cases.py runs there first. What it gives becomes the expected values for gcnc's code on
the simulator at -O2 and -O0, and for the IR interpreter. Exits with 77 if there is no such driver.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import Case, all_cases

LEFT_OUT = 77
NO_SUCH_FORMAT = "the device cannot bind"


def ask_driver(runner: str, paths: list[Path]) -> tuple[dict[str, str], list[str]]:
    """Returns the values of each script that ran, and the errors of the others."""
    result = subprocess.run([runner, "--device=vulkan", "--dump=out", *paths],
                            capture_output=True, text=True)
    if result.returncode < 0:
        sys.exit(f"the Vulkan driver crashed: {result.stderr}")
    return dict(re.findall(r"^DUMP (\S+): (.*)", result.stdout, re.M)), result.stderr.splitlines()


def check(runner: str, cases: list[Case], folder: Path) -> int:
    paths = [folder / f"{case.name}.amber" for case in cases]
    for case, path in zip(cases, paths):
        path.write_text(case.script())
    answers, errors = ask_driver(runner, paths)
    faults = [error for error in errors if NO_SUCH_FORMAT not in error]
    if not answers:
        print(f"left out: needs a Vulkan driver ({errors[0]})")
        return LEFT_OUT

    for case, path in zip(cases, paths):
        if str(path) not in answers:
            path.unlink()
            continue
        tolerance = f"TOLERANCE {case.tolerance:.7f} " if case.tolerance else ""
        path.write_text(f"{case.script()}EXPECT out IDX 0 {tolerance}EQ {answers[str(path)]}\n")
    print(*faults, f"{len(errors) - len(faults)} of {len(cases)} cases use a format in a way that "
          "the Vulkan driver cannot", sep="\n", flush=True)
    ours = subprocess.run([runner, "-verify-each", "--also=-O0", "--also=--device=ir",
                           *(path for path in paths if path.exists())])
    return 1 if faults or ours.returncode else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", help="the gcnc-run program")
    parser.add_argument("pattern", nargs="?", default="", help="only cases whose name matches")
    parser.add_argument("--every", type=int, default=1, help="only every Nth case")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the scripts")
    args = parser.parse_args()

    cases = [case for case in all_cases() if re.search(args.pattern, case.name)][:: args.every]
    if not cases:
        parser.error("no case matches")
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        return check(args.runner, cases, folder)


if __name__ == "__main__":
    sys.exit(main())
