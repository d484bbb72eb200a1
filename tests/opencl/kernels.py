#!/usr/bin/env python3
"""Runs the kernels of this folder from clang's -O0 and -O2 SPIR-V, each in several ways.

Then it compiles mutants of those modules, and of the library.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from toolchain import BIN, LEFT_OUT, can_translate, run, standard_of, translate

WAYS = ["-O2", "-O0", "--keep-calls=all", "-max-sgprs=32 -max-vgprs=24 --seed=1", "--device=ir",
        "-mcpu=gfx803"]


def check(test, module, library):
    expected = [*re.findall(r"// PRINTS: (.*)", test.read_text()), "1 passed, 0 failed, 0 skipped"]
    for way in WAYS:
        output = run(BIN / "gcnc-run", "-verify-each", f"--program={module}",
                     f"--library={library}", *way.split(), test)
        if sorted(output.splitlines()) != sorted(expected):
            sys.exit(f"with {way}, {test.name} prints:\n{output}")


def mutate(count, *arguments):
    print(run(BIN / "gcnc-mutate", "-verify-each", f"--count={count}", *arguments), end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=2000, help="how many to compile")
    args = parser.parse_args()
    if not can_translate():
        return LEFT_OUT
    for level, flags in ("-O0", ["--keep-calls"]), ("-O2", []):
        with tempfile.TemporaryDirectory() as name:
            folder, here = Path(name), Path(__file__).parent
            library = translate(here / "library/shapes.cl", level, folder / "library.spv")
            modules = {test: translate(test, level, folder / f"{test.stem}.spv", standard_of(test))
                       for test in sorted(here.glob("*.cl"))}
            for test, module in modules.items():
                check(test, module, library)
            print(f"clang {level}: {len(modules)} passed")
            mutate(args.mutants * 4 // 10, f"--library={library}", *flags, *modules.values())
            mutate(args.mutants // 10, f"--importer={folder / 'imports.spv'}", library)
    return 0


if __name__ == "__main__":
    sys.exit(main())
