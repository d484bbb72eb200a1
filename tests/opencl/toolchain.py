"""What the OpenCL tests share: finding and running the programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("GCNC_BIN", ROOT / "build/bin"))
LIBCLC = Path("/usr/lib/clc/spirv64-mesa3d-.spv")
LEFT_OUT = 77


def have(*programs):
    missing = [name for name in programs if not shutil.which(name) and not Path(name).exists()]
    if missing:
        print("left out: needs", ", ".join(map(str, missing)))
    return not missing


def can_translate():
    return have("clang-15", "llvm-spirv-15", LIBCLC)


def run(*command):
    """Returns the output of a command, which must succeed and have no warning."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode or done.stderr:
        sys.exit(f"{' '.join(map(str, command))}: status {done.returncode}\n"
                 f"{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def translate(source, level, module, *options):
    """Makes SPIR-V at just this level, where gcnc would fall back on -O0."""
    bitcode = module.with_suffix(".bc")
    run("clang-15", "-target", "spir64", "-emit-llvm", "-c", level, "-fno-vectorize",
        "-fno-slp-vectorize", *options, source, "-o", bitcode)
    run("llvm-spirv-15", bitcode, "-o", module)
    return module


def standard_of(test):
    return "-cl-std=CL2.0" if "clc_version_min: 20" in test.read_text() else "-cl-std=CL1.2"
