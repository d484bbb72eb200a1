"""What the tests on a folder of modules share. $GCNC_BIN is the folder that holds gcnc."""

import os
import subprocess
import sys
from pathlib import Path

GCNC = Path(os.environ.get("GCNC_BIN", "build/bin"), "gcnc").resolve()
OTHER_STAGES = (".geom", ".tesc", ".tese", ".task", ".mesh", ".rgen", ".rmiss", ".rchit", ".rahit",
                ".rint", ".rcall")


class Failure(Exception):
    pass


def run(*command, cwd=None, stdin=None):
    """Return a command's output. Whatever it prints to standard error counts as failure."""
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True)
    if done.returncode or done.stderr:
        words = " ".join(map(str, command[:6]))
        raise Failure(f"{words}: status {done.returncode}\n{done.stderr.decode()[:2000]}")
    return done.stdout


def modules_in(folder):
    """Return the modules in and below a folder, less those named as of an unsupported stage."""
    modules = sorted(path for path in Path(folder).resolve().rglob("*.spv")
                     if not f".{path.stem}".endswith(OTHER_STAGES))
    if not modules:
        sys.exit(f"{folder} holds no modules")
    return modules


def check_all(cases, check):
    """Call check(*case) for each case, and exit with the verdict."""
    failed = 0
    for case in cases:
        try:
            check(*case)
        except Failure as failure:
            print("FAIL", *case, failure)
            failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    sys.exit(1 if failed or not cases else 0)
