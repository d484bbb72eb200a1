#!/usr/bin/env python3
"""Runs random kernels with goto, irreducible loops and real calls, and compares with the host.

The expected values come from the same source, compiled by $CC (default cc) and run here. Without
other flags, each program runs with --keep-calls at -O2, at -O0 and with few registers, and inlined.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from print_c import HOST_HEADER, print_c
from print_spirv import print_spirv
from program import LANES, WORDS, generate

LEFT_OUT = 77
BATCH = 50
RUNNER = Path(os.environ.get("GCNC_BIN", Path(__file__).parents[2] / "build/bin"), "gcnc-run")
DEFAULT_FLAGS = [
    "--keep-calls",
    "-verify-each",
    "--step-limit=2000000",
    "-O2",
    "--also=-O0",
    "--also=--keep-calls=large",
    "--also=-max-sgprs=24 -max-vgprs=12 --seed=1",
]
TEST = """/*!
[config]
build_options: {options}
[test]
kernel_name: k{seed}
global_size: {lanes} 0 0
local_size: {lanes} 0 0
arg_in: 0 buffer uint[{words}] repeat 0
arg_in: 1 uint {seed}
arg_out: 0 buffer uint[{words}] {expected}
!*/
"""
HOST_CALL = """    {{
        static uint all[{words}];
        for (lane = 0; lane < {lanes}; lane++)
            k{seed}(all, {seed});
        for (int i = 0; i < {words}; i++)
            printf("%u ", all[i]);
        puts("");
    }}
"""


def run_on_host(sources, work):
    """Each program's output, as a line of numbers."""
    calls = "".join(
        HOST_CALL.format(seed=seed, lanes=LANES, words=LANES * WORDS) for seed in sources
    )
    text = HOST_HEADER + "".join(sources.values()) + f"int main(void)\n{{\n{calls}}}\n"
    command = [os.environ.get("CC", "cc"), "-std=c11", "-w", "-x", "c", "-", "-o", work / "host"]
    subprocess.run(command, input=text, text=True, check=True)
    return subprocess.check_output([work / "host"], text=True).splitlines()


def run_batch(seeds, args, flags, work):
    """Returns how many fail."""
    programs = {seed: generate(seed) for seed in seeds}
    sources = {seed: print_c(program) for seed, program in programs.items()}
    failed = 0
    for seed, expected in zip(seeds, run_on_host(sources, work), strict=True):
        test, module = work / f"{seed}.cl", work / f"{seed}.spv"
        options = "-cl-opt-disable" if args.clang == "O0" else ""
        test.write_text(
            TEST.format(
                seed=seed, lanes=LANES, words=LANES * WORDS, expected=expected, options=options
            )
            + sources[seed]
        )
        module.write_bytes(print_spirv(programs[seed], random.Random(seed)))
        program = [] if args.clang else [f"--program={module}"]
        result = subprocess.run([RUNNER, *program, *flags, test], capture_output=True, text=True)
        passed = result.stdout.startswith("1 passed")
        if not passed:
            print(f"seed {seed}: {result.stderr.strip() or result.returncode}", flush=True)
        for path in (test, module):
            if args.keep or not passed:
                (args.keep or Path("goto-failures")).mkdir(exist_ok=True)
                shutil.copy(path, args.keep or "goto-failures")
            path.unlink()
        failed += not passed
    return failed


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other flags go to gcnc-run.", allow_abbrev=False
    )
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int)
    parser.add_argument(
        "--clang", choices=["O0", "O2"], help="take the SPIR-V from clang, at this level"
    )
    parser.add_argument(
        "--keep",
        type=Path,
        help="keep all programs here, not only those that fail in goto-failures",
    )
    args, flags = parser.parse_known_args()
    if args.clang and not any(
        shutil.which(f"llvm-spirv{suffix}") for suffix in ["", *(f"-{v}" for v in range(11, 31))]
    ):
        print("left out: needs clang and llvm-spirv")
        return LEFT_OUT
    seeds = range(args.first, args.last + 1)
    with tempfile.TemporaryDirectory() as work:
        failed = sum(
            run_batch(seeds[at:at + BATCH], args, flags or DEFAULT_FLAGS, Path(work))
            for at in range(0, len(seeds), BATCH)
        )
    print(f"{len(seeds) - failed} passed, {failed} failed")
    return 1 if failed or not seeds else 0


if __name__ == "__main__":
    sys.exit(main())
