"""Stopping after a pass, printing, parsing and going on gives the bytes of a straight compile.

usage: restarts.py [--all] [--every=N] FOLDER     where N takes a sample

With --all, every module stops after every pass. Otherwise each stops after a few, chosen so that
all the passes get their share. Every other module keeps its source lines.
"""

import functools
import sys

from corpus import GCNC, Failure, check_all, modules_in, run

PASSES_FOR_EACH_MODULE = 3


def list_passes():
    """Return each run of each pass, as -stop-after names it."""
    names = [line.split()[0] for line in run(GCNC, "--list-passes").decode().splitlines()]
    names = names[:names.index("emit")]  # the rest run only on request
    return [f"{name}:{names[:i + 1].count(name)}" for i, name in enumerate(names)]


@functools.cache
def straight(module):
    return run(GCNC, "--no-validate", module, "-o", "-")


def check(module, stop, *flags):
    dump = run(GCNC, "--no-validate", *flags, f"-stop-after={stop}", module, "-o", "-")
    if run(GCNC, f"-start-after={stop}", "-", "-o", "-", stdin=dump) != straight(module):
        raise Failure("the objects differ")


def main(args):
    passes = list_passes()
    each = len(passes) if "--all" in args else PASSES_FOR_EACH_MODULE
    step = next((int(arg.split("=")[1]) for arg in args if arg.startswith("--every=")), 1)
    check_all([(module, passes[(i * each + j) % len(passes)], *["-g"] * (i % 2))
               for i, module in enumerate(modules_in(args[-1])[::step]) for j in range(each)],
              check)


if __name__ == "__main__":
    main(sys.argv[1:])
