#!/usr/bin/env python3
"""Runs the shapes of bench/scaling, and compares each lane's output with a model's."""

import random
import struct
import sys
from pathlib import Path

import harness

sys.path.append(str(Path(__file__).parents[2] / "bench"))
from shapes.program import INPUT_WORDS, LANES, Lane, Loop  # noqa: E402
from shapes.shapes import SHAPES, nest, sized  # noqa: E402
from shapes.spirv import Module  # noqa: E402

# Past the lengths at which lists of live values are cut, and nests of loops are not swept again.
LARGE = {
    "cut-lists": SHAPES["many-values"](1200),
    "tall-loops": SHAPES["nested-loops"](14),
    "deep-ifs": SHAPES["nested-ifs"](150),
    "deep-loops": nest(150, lambda k, inside: Loop(
        f"i{k}", ("add", ("and", f"kept{k}", int(k % 50 == 1)), 1), inside)),
}


def script(program):
    inputs = [random.getrandbits(32) for _ in range(INPUT_WORDS)]
    outputs = [Lane(program, lane, inputs).output() for lane in range(LANES)]
    words = Module(program).words()
    return harness.script(
        harness.listing(map(hex, struct.pack(f"<{len(words)}I", *words))),
        {"inputs": f"uint32 DATA {harness.listing(inputs)} END",
         "outputs": f"uint32 SIZE {LANES} FILL 0"},
        1, [f"EXPECT outputs IDX 0 EQ {harness.listing(outputs)}"], language="SPIRV-HEX")


def scripts(rounds):
    programs = {name: sized(shape, 1000) for name, shape in SHAPES.items()} | LARGE
    for index in range(rounds):
        for name, program in programs.items():
            yield f"{name}-{index}", script(program)


if __name__ == "__main__":
    harness.main(__doc__, scripts)
