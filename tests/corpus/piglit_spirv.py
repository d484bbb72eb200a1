#!/usr/bin/env python3
"""Runs piglit's OpenCL tests from the SPIR-V that clang and the LLVM translator make of them.

The modules are kept in .cache/piglit-cl-spirv.
Exits with 77 if the tests or those tools are absent.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "sim"))
from piglit_cl import LEFT_OUT, ROOT, SUITE, all_tests, setting  # noqa: E402

CACHE = ROOT / ".cache/piglit-cl-spirv"
CLANG = ["clang-15", "-x", "cl", "-target", "spir64", "-emit-llvm", "-c", "-w"]
TRANSLATOR = ["llvm-spirv-15", "--spirv-max-version=1.2"]


def translated(test, level):
    """The test's module, or else a file with what clang or the translator had to say."""
    module = (CACHE / level / test.relative_to(SUITE)).with_suffix(".spv")
    refusal, bitcode = module.with_suffix(".refused"), module.with_suffix(".bc")
    if not module.exists() and not refusal.exists():
        module.parent.mkdir(parents=True, exist_ok=True)
        source = test.parent / (setting(test, "program_source_file") or test.name)
        standard = "CL2.0" if setting(test, "clc_version_min") == "20" else "CL1.2"
        options = shlex.split(setting(test, "build_options"))
        options += [f"-cl-std={standard}", f"-{level}", f"-I{test.parent}"]
        partial = module.with_suffix(".partial")
        try:
            for command in ([*CLANG, *options, source, "-o", bitcode],
                            [*TRANSLATOR, bitcode, "-o", partial]):
                subprocess.run(command, check=True, capture_output=True, text=True)
            partial.rename(module)
        except subprocess.CalledProcessError as error:
            refusal.write_text(f"{error.cmd[0]}: status {error.returncode}: {error.stderr}")
        bitcode.unlink(missing_ok=True)
        partial.unlink(missing_ok=True)
    return module if module.exists() else refusal


def failure_of(runner, test, module, flags):
    """Why a test fails, or "" if it passes."""
    if module.suffix == ".refused":
        return ": " + module.read_text().splitlines()[0]
    command = [runner, f"--program={module}", "--step-limit=20000000", *flags, test]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        return "" if "1 passed" in result.stdout else ": skipped"
    return result.stderr.strip().removeprefix(str(test)) or f": status {result.returncode}"


def known_failures(level):
    """For each test that cannot pass, a part of the message that it must fail with."""
    lines = Path(__file__).with_name("piglit_spirv_failures.txt").read_text().splitlines()
    rows = (line.split(maxsplit=2) for line in lines if line and not line.startswith("#"))
    return {name: message for levels, name, message in rows if level in levels.split(",")}


def run_level(args, flags, level):
    known, counts = known_failures(level), Counter({"passed": 0, "failed": 0})
    for test in [test for test in all_tests() if args.pattern in str(test)][:: args.every]:
        failure = failure_of(args.runner, test, translated(test, level), flags)
        verdict = "failed" if failure else "passed"
        if test.name in known:
            verdict = "failed as listed" if known[test.name] in failure else "failed"
        counts[verdict] += 1
        if verdict == "failed":
            print(f"{level} {test.name}{failure or ': passes, but is listed'}", flush=True)
    print(f"clang -{level}:", ", ".join(f"{count} {what}" for what, count in counts.items()))
    return counts["failed"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to gcnc-run.")
    parser.add_argument("runner", help="the gcnc-run program")
    parser.add_argument("pattern", nargs="?", default="", help="only tests whose path has this")
    parser.add_argument("--every", type=int, default=1, help="only every Nth test")
    parser.add_argument("--clang", choices=["O0", "O2"], help="only this level of clang's")
    args, flags = parser.parse_known_args()
    if not (SUITE.is_dir() and shutil.which(CLANG[0]) and shutil.which(TRANSLATOR[0])):
        print(f"left out: needs {SUITE}, {CLANG[0]} and {TRANSLATOR[0]}")
        return LEFT_OUT
    levels = [args.clang] if args.clang else ["O0", "O2"]
    return 1 if sum(run_level(args, flags, level) for level in levels) else 0


if __name__ == "__main__":
    sys.exit(main())
