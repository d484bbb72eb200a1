#!/usr/bin/env python3
"""Integer atomics of many lanes on one address, under partial masks.

The order of the lanes is open, so each keeps the old value that it saw, and the shader then checks
that these form one chain, from the first value of the cell to its last.
"""

import itertools
import operator
import random
from functools import reduce

import harness

LANES = 64
OPERATIONS = {
    "Add": (operator.add, "a + b"), "Min": (min, "min(a, b)"), "Max": (max, "max(a, b)"),
    "And": (operator.and_, "a & b"), "Or": (operator.or_, "a | b"), "Xor": (operator.xor, "a ^ b"),
}
TYPES = {"uint": "uint32", "int": "int32", "uint64_t": "uint64", "int64_t": "int64"}

SHADER = """
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#define T {type}
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Data {{ T data[]; }};
layout(binding = 1) readonly buffer Active {{ uint is_active[]; }};
layout(binding = 2) coherent buffer Cells {{ T cells[]; }};
layout(binding = 3) buffer Faults {{ uint faults[]; }};
shared T own[2], before[64], after[64];
T combine(T a, T b) {{ return {combine}; }}

void main() {{
  uint group = gl_WorkGroupID.x, lane = gl_LocalInvocationID.x;
  T first = cells[2 * group], value = data[64 * group + {which}];
  bool on = is_active[64 * group + lane] != 0;
  own[0] = own[1] = first;
  barrier();
  if (on) {{
    before[lane] = atomic{name}({cell}0], value);
    after[lane] = combine(before[lane], value);
    atomic{name}({cell}1], value);
  }}
  memoryBarrierBuffer();
  barrier();
  T last = {cell}0];
  cells[2 * group] = last;
  cells[2 * group + 1] = {cell}1];

  // A value is left as often as it is reached, and some lane starts from the first.
  int surplus = on ? int(before[lane] == first) - int(before[lane] == last) : 0;
  bool starts = !on;
  for (uint other = 0; on && other < 64; other++) {{
    if (is_active[64 * group + other] != 0) {{
      surplus += int(after[other] == before[lane]) - int(before[other] == before[lane]);
      starts = starts || before[other] == first;
    }}
  }}
  if (surplus != 0 || !starts)
    faults[group] = 1;
}}
"""


def script(name, type_, uniform, shared):
    bits = 64 if "64" in type_ else 32
    least = 0 if type_[0] == "u" else -2**(bits - 1)

    def wrapped(number):
        return (number - least) % 2**bits + least

    def operand():
        """For And and Or, few bits change at a time, so that the cell is not soon saturated."""
        bit = 1 << random.randrange(bits)
        return wrapped({"And": ~bit, "Or": bit}.get(name, random.getrandbits(bits)))

    masks = [0, 1, 1 << 63, 2**64 - 1, 2**64 - 2, 0xffff << 24, 7 << 31, random.getrandbits(64)]
    data = [[operand() for _ in range(LANES)] for _ in masks]
    first = [wrapped(random.getrandbits(bits)) for _ in masks]
    operands = [[values[0 if uniform else lane] for lane in range(LANES) if mask >> lane & 1]
                for mask, values in zip(masks, data)]
    last = [wrapped(reduce(OPERATIONS[name][0], *pair)) for pair in zip(operands, first)]

    def twice(values):
        return harness.listing(value for value in values for _ in range(2))

    shader = SHADER.format(type=type_, name=name, combine=OPERATIONS[name][1],
                           which="0" if uniform else "lane",
                           cell="own[" if shared else "cells[2 * group + ")
    active = (mask >> lane & 1 for mask in masks for lane in range(LANES))
    return harness.script(shader, {
        "data": f"{TYPES[type_]} DATA {harness.listing(sum(data, []))} END",
        "active": f"uint32 DATA {harness.listing(active)} END",
        "cells": f"{TYPES[type_]} DATA {twice(first)} END",
        "faults": f"uint32 SIZE {len(masks)} FILL 0",
    }, len(masks), [f"EXPECT cells IDX 0 EQ {twice(last)}",
                    f"EXPECT faults IDX 0 EQ {harness.listing([0] * len(masks))}"])


def scripts(rounds):
    for index, name, type_, uniform in itertools.product(range(rounds), OPERATIONS, TYPES, (0, 1)):
        if type_[0] == "u" or name in ("Min", "Max"):
            yield (f"{name}-{type_}-{uniform}-{index}",
                   script(name, type_, uniform, shared=random.random() < 0.5))


if __name__ == "__main__":
    harness.main(__doc__, scripts)
