#!/usr/bin/env python3
"""Calibrates the simulator on code that LLVM compiled from piglit's OpenCL tests.

Needs clang-15, ld.lld-19 and rocm-device-libs. LLVM's output is kept in .cache/piglit-cl.
Exits with 77 if the tests or those tools are absent.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SUITE = Path(os.environ.get("GCNC_INPUTS", ROOT / ".cache/inputs")) / "piglit-cl"
CACHE = ROOT / ".cache/piglit-cl"
CLANG = ["clang-15", "-target", "amdgcn-amd-amdhsa", "-mcode-object-version=4"]
LINKER = "ld.lld-19"
LEFT_OUT = 77


def clang(configuration: str) -> list[str]:
    """A configuration is a processor, or that and -wave64."""
    processor, _, wave = configuration.partition("-")
    return [*CLANG, f"-mcpu={processor}", *(["-mwavefrontsize64"] if wave else [])]


def device_libraries() -> list[Path]:
    return sorted(Path("/usr/lib").glob("*/amdgcn/bitcode"))


def all_tests() -> list[Path]:
    return sorted(p for p in SUITE.rglob("*") if p.suffix in (".cl", ".program_test"))


def setting(test: Path, key: str) -> str:
    found = re.search(rf"^\s*{key}\s*:([^#\n]*)", test.read_text(), re.MULTILINE)
    return found.group(1).strip() if found else ""


def compiled(test: Path, configuration: str = "gfx900") -> Path:
    """Compiles a test to assembly, unless that was done before."""
    output = (CACHE / configuration / test.relative_to(SUITE)).with_suffix(".s")
    if output.exists():
        return output
    output.parent.mkdir(parents=True, exist_ok=True)
    source = test.parent / (setting(test, "program_source_file") or test.name)
    standard = "CL2.0" if setting(test, "clc_version_min") == "20" else "CL1.2"
    options = shlex.split(setting(test, "build_options"))
    options += [f"-I{test.parent}", f"--rocm-device-lib-path={device_libraries()[0]}"]
    language = ["-x", "cl", f"-cl-std={standard}", "-O2", "-w"]
    command = [*clang(configuration), *language, *options, "-S", source, "-o", output]
    subprocess.run(command, check=True)
    return output


def code_object(assembly: Path, configuration: str = "gfx900") -> Path:
    relocatable, linked = assembly.with_suffix(".o"), assembly.with_suffix(".hsaco")
    if linked.exists() and linked.stat().st_mtime_ns > assembly.stat().st_mtime_ns:
        return linked
    subprocess.run([*clang(configuration), "-c", assembly, "-o", relocatable], check=True)
    subprocess.run([LINKER, "-shared", "--no-undefined", relocatable, "-o", linked], check=True)
    return linked


def run(runner: str, test: Path, program: Path, seeds: int = 1, processor: str = "gfx900") -> str:
    """Returns why a test fails, "" if it passes, or "skipped"."""
    others = [f"--also=--seed={seed}" for seed in range(1, seeds)]
    result = subprocess.run(
        [runner, f"-mcpu={processor}", f"--program={program}", "--step-limit=20000000"]
        + [*others, test],
        capture_output=True,
        text=True,
    )
    if result.returncode:
        return result.stderr.strip().removeprefix(str(test)) or f"status {result.returncode}"
    return "skipped" if "1 skipped" in result.stdout else ""


def known_failures() -> dict[str, str]:
    """For each test that cannot pass, a part of the message that it must fail with."""
    lines = Path(__file__).with_name("piglit_cl_failures.txt").read_text().splitlines()
    rows = (line.split(maxsplit=1) for line in lines if line and not line.startswith("#"))
    return {name: message for name, message in rows}


def is_available() -> bool:
    if SUITE.is_dir() and shutil.which(CLANG[0]) and shutil.which(LINKER) and device_libraries():
        return True
    print(f"left out: needs {SUITE}, {CLANG[0]}, {LINKER} and rocm-device-libs")
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", help="the gcnc-run program")
    parser.add_argument("pattern", nargs="?", default="", help="only tests whose path has this")
    parser.add_argument("--for", dest="configuration", default="gfx900", help="as gfx1030-wave64")
    parser.add_argument("--every", type=int, default=1, help="only every Nth test")
    parser.add_argument("--first", type=int, default=0, help="the number of the first of those")
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds to run each with")
    args = parser.parse_args()
    if not is_available():
        return LEFT_OUT

    known = known_failures()
    counts = {"passed": 0, "failed": 0, "skipped": 0, "failed as listed": 0}
    tests = [test for test in all_tests() if args.pattern in str(test)]
    for test in tests[args.first::args.every]:
        program = code_object(compiled(test, args.configuration), args.configuration)
        failure = run(args.runner, test, program, args.seeds, args.configuration.split("-")[0])
        if test.name in known:
            verdict = "failed as listed" if known[test.name] in failure else "failed"
        else:
            verdict = {"": "passed", "skipped": "skipped"}.get(failure, "failed")
        counts[verdict] += 1
        if verdict == "failed":
            print(f"{test.relative_to(SUITE)}{failure or ': passes, but is listed as failing'}")
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
