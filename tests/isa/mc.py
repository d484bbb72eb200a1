"""What the tests in this folder share: running gcnc-mc and LLVM's tools."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
BIN = Path(os.environ["GCNC_BIN"])
GCNC_MC = [str(BIN / "gcnc-mc")]
LLVM_MC_ANY = ["llvm-mc-22", "-triple=amdgcn-mesa-mesa3d"]
LLVM_MC = [*LLVM_MC_ANY, "-mcpu=gfx900"]
SKIPPED = 77


def require_llvm():
    if not shutil.which(LLVM_MC[0]):
        print(f"left out: needs {LLVM_MC[0]}")
        sys.exit(SKIPPED)


def attempt(command, data=b""):
    data = data.encode() if isinstance(data, str) else data
    return subprocess.run([str(word) for word in command], input=data, capture_output=True)


def run(command, data=b""):
    """The output of a command that must succeed, with nothing on standard error."""
    result = attempt(command, data)
    if result.returncode or result.stderr:
        complaint = result.stderr.decode(errors="replace")[:4000]
        raise AssertionError(f"{command[0]} exits with {result.returncode}:\n{complaint}")
    return result.stdout
