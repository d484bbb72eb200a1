#!/usr/bin/env python3
"""Check that the executed tests of spills and long branches still have what they test."""

import json
import os
import subprocess
import sys
from pathlib import Path

GCNC = Path(os.environ.get("GCNC_BIN", "build/bin"), "gcnc")
BRANCH_REACH_BYTES = 128 * 1024


def output(shader, *flags):
    command = [GCNC, *flags, Path(__file__).with_name(shader)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def statistics(shader, level):
    return json.loads(output(shader, level, "--stats=json", "-filetype=null"))


def claims(level):
    spills = statistics("spills.comp", level)
    yield "spills.comp spills SGPRs", spills["spilled_sgprs"] > 0
    yield "spills.comp spills VGPRs", spills["spilled_vgprs"] > 0 and spills["scratch_bytes"] > 0

    code_bytes = statistics("long_branch.comp", level)["code_bytes"]
    assembly = output("long_branch.comp", level, "-S", "-o", "-")
    yield "long_branch.comp is beyond a branch's reach", code_bytes > BRANCH_REACH_BYTES
    yield "long_branch.comp has long jumps", "s_setpc_b64" in assembly


def main():
    failed = False
    for level in "-O0", "-O2":
        for claim, holds in claims(level):
            print("PASS" if holds else "FAIL", claim, "at", level)
            failed |= not holds
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
