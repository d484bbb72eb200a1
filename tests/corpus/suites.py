"""The conformance suites' scripts of one kind pass at -O2 and -O0, and none is skipped.

usage: suites.py FOLDER compute|graphics|maximal [GCNC_RUN_FLAG...]

FOLDER/*/compute and FOLDER/*/graphics hold scripts from VK-GL-CTS and from Amber. The graphics
scripts about maximal reconvergence are a kind of their own, since they need a recent glslang.
$GCNC_SUITES, if it is set, replaces FOLDER.
"""

import os
import subprocess
import sys
from pathlib import Path

from corpus import GCNC

SKIP_STATUS = 77


def knows_maximal_reconvergence():
    source = "#version 450\n#extension GL_EXT_maximal_reconvergence : require\nvoid main() {}\n"
    return not subprocess.run([GCNC, "-x", "glsl", "-filetype=spv", "-o", "-", "-"],
                              input=source.encode(), capture_output=True).returncode


def kind_of(script, folder):
    parts = script.relative_to(folder).parts
    return "maximal" if parts[1] == "graphics" and "maximal" in parts else parts[1]


def main(folder, kind, *flags):
    folder = os.environ.get("GCNC_SUITES", folder)
    scripts = sorted(script for script in Path(folder).glob("*/*/**/*.amber")
                     if kind_of(script, folder) == kind)
    if not scripts:
        print(f"left out: the conformance suites, which are not in {folder}")
        sys.exit(SKIP_STATUS)
    if kind == "maximal" and not knows_maximal_reconvergence():
        print(f"left out: {len(scripts)} conformance scripts, which need a recent glslang in PATH")
        sys.exit(SKIP_STATUS)
    done = subprocess.run([GCNC.with_name("gcnc-run"), "-verify-each", "-O2", "--also=-O0",
                           *flags, *scripts], stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="")
    sys.exit(not done.stdout.endswith(f"{len(scripts)} passed, 0 failed, 0 skipped\n"))


if __name__ == "__main__":
    main(*sys.argv[1:])
