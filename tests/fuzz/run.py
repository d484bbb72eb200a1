#!/usr/bin/env python3
"""Builds the fuzzers with clang, makes their seeds, and runs one. Other flags go to libFuzzer.

The corpus grows from run to run in FOLDER/corpus, and a finding is written to FOLDER/found.
"""

import argparse
import os
import shutil
import subprocess
from pathlib import Path

from seeds import MOST_BYTES, ROOT, Seeds


def build(folder, *targets):
    if not (folder / "build.ninja").exists():
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DGCNC_BUILD_TESTS=ON",
                        "-DCMAKE_C_COMPILER=clang", "-DCMAKE_CXX_COMPILER=clang++",
                        "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-O1 -gline-tables-only",
                        "-DGCNC_SANITIZE=fuzzer-no-link,address,undefined"], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", *targets], check=True)


def make_seeds(folder):
    """Programs without sanitizers, from $GCNC_BIN, make them much sooner."""
    programs = os.environ.get("GCNC_BIN")
    build(folder, "gcnc-fuzz-store", *([] if programs else ["gcnc-tool", "isa-sample"]))
    unfinished = folder / "seeds.new"
    shutil.rmtree(unfinished, ignore_errors=True)
    Seeds(Path(programs or folder / "bin"), folder / "bin", unfinished).make()
    unfinished.rename(folder / "seeds")


def fuzz(folder, reader, minutes, flags):
    corpus, found, seeds = folder / "corpus" / reader, folder / "found" / reader, folder / "seeds"
    corpus.mkdir(parents=True, exist_ok=True)
    found.mkdir(parents=True, exist_ok=True)
    program = folder / "bin/gcnc-fuzz"
    # Short stacks for each allocation, and a small quarantine, make it several times as fast.
    os.environ.setdefault("ASAN_OPTIONS", "malloc_context_size=2:quarantine_size_mb=16")
    os.environ.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
    os.execv(program, [program, f"--reader={reader}", f"--cpu-seconds={round(minutes * 60)}",
                       f"-dict={seeds / reader}.dictionary", f"-artifact_prefix={found}/",
                       f"-max_len={MOST_BYTES[reader]}", "-timeout=30", "-malloc_limit_mb=512",
                       "-entropic_scale_per_exec_time=1", "-mutate_depth=3", "-print_final_stats=1",
                       "-print_funcs=0", *flags, corpus, seeds / reader])


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("reader", choices=MOST_BYTES)
    parser.add_argument("--minutes", type=float, default=15, help="of processor time (default 15)")
    parser.add_argument("--folder", type=Path, default=ROOT / "build-fuzz", help="where to build")
    args, flags = parser.parse_known_args()
    build(args.folder, "gcnc-fuzz")
    if not (args.folder / "seeds").exists():
        make_seeds(args.folder)
    fuzz(args.folder, args.reader, args.minutes, flags)


if __name__ == "__main__":
    main()
