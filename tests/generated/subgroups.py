#!/usr/bin/env python3
"""Compare each subgroup operation, for each type, with a model, under many exec masks.

A workgroup is a whole wave and a partial one. Each operation runs in an `if` of its own, and the
lanes outside it must keep the value that they had. One round takes a sample of the vector cases.
With --lanes=32 as the first flag, the waves are of that size.
"""

import functools
import math
import operator
import random
import sys
from dataclasses import dataclass

import harness
from formats import F16, F32, F64

WAVE = int(sys.argv.pop(1).split("=")[1]) if "".join(sys.argv[1:2]).startswith("--lanes=") else 64
CLUSTERS = [size for size in (1, 2, 4, 8, 16, 32, 64) if size <= WAVE]
WAVE_LANES = (WAVE, WAVE // 2 + 5)  # of the waves of a workgroup
GROUPS = 3  # in one round
UNDEFINED = None
UNWRITTEN = 77

SHADER = """
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
{extensions}
#define T {type}
layout(local_size_x = {lanes}) in;
layout(binding = 0) readonly buffer Operands {{ uint64_t operands[]; }};
struct Wave {{ uint64_t mask, pick, sources[{wave}], defined[{count}]; }};
layout(binding = 1) readonly buffer Waves {{ Wave waves[]; }};
layout(binding = 2) buffer Results {{ uint64_t results[]; }};

#define ROTATE spirv_instruction(extensions = ["SPV_KHR_subgroup_rotate"], \\
                                 capabilities = [6026], id = 4431) T
ROTATE rotate(uint scope, T x, uint delta);
ROTATE rotate(uint scope, T x, uint delta, uint cluster);

T load(uint at) {{ at *= {length}; return T({load}); }}
void store(uint at, T x) {{ at *= {length}; {store} }}

#define CASE(row, column, value) {{ \\
  T x = load(column * {total} + id), u = load(column * {total} + id - lane), result = x; \\
  if (chosen) result = T(value); \\
  if ((waves[wave].defined[row] >> lane & 1) != 0) store(row * {total} + id, result); }}

void main() {{
  uint id = gl_GlobalInvocationID.x, lane = gl_SubgroupInvocationID;
  uint wave = gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID;
  uint pick = uint(waves[wave].pick), source = uint(waves[wave].sources[lane]);
  bool chosen = (waves[wave].mask >> lane & 1) != 0;
{rows}
}}
"""

EXTENSIONS = [f"GL_KHR_shader_subgroup_{name}" for name in
              "vote ballot arithmetic clustered shuffle shuffle_relative quad".split()] + [
    f"GL_EXT_shader_subgroup_extended_types_{name}" for name in "int8 int16 int64 float16".split()]


# ---- Types. Each lists how it combines, as (function, identity), and makes operands for that. ----

class Integer:
    def __init__(self, bits, is_signed):
        self.bits, self.least = bits, -2 ** (bits - 1) if is_signed else 0
        self.name = f"{'' if is_signed else 'u'}int{bits}_t"
        self.vector = f"{'i' if is_signed else 'u'}{bits}vec"
        self.from_bits, self.to_bits = self.name + "({})", f"uint{bits}_t({{}})"
        self.combines = {
            "Add": (operator.add, 0), "Mul": (lambda a, b: self.wrap(a * b), 1),
            "Min": (min, self.least + 2 ** bits - 1), "Max": (max, self.least),
            "And": (operator.and_, -1), "Or": (operator.or_, 0), "Xor": (operator.xor, 0)}

    def wrap(self, x):
        return (x - self.least) % 2 ** self.bits + self.least

    def encode(self, x):
        return x % 2 ** self.bits

    def operands(self, combine):
        """Such that a result still depends on many lanes."""
        def one():
            x, bit = random.getrandbits(self.bits), 1 << random.randrange(WAVE)
            return self.wrap({"Mul": x | 1, "And": ~bit, "Or": bit}.get(combine, x))
        return [one() for _ in range(WAVE)]


class Float:
    combines = {"Add": (operator.add, 0.0), "Mul": (operator.mul, 1.0),
                "Min": (min, math.inf), "Max": (max, -math.inf)}

    def __init__(self, format, from_bits, to_bits):
        self.name, self.vector, self.encode = format.glsl, f"f{format.bits}vec", format.encode
        self.from_bits = f"{from_bits}(uint{format.bits}_t({{}}))"
        self.to_bits = to_bits + "({})"

    def operands(self, combine):
        """Such that no order of evaluation rounds."""
        sizes = [2.0, 0.5] * 6 + [3.0] + [1.0] * (WAVE - 13) if combine == "Mul" else \
            [random.randint(1, 30) / 4 for _ in range(WAVE)]
        return [random.choice((size, -size)) for size in random.sample(sizes, WAVE)]


class Boolean:
    name, vector, from_bits, to_bits, encode = "bool", "bvec", "{} != 0", "uint({})", int
    combines = {"And": (operator.and_, 1), "Or": (operator.or_, 0), "Xor": (operator.xor, 0)}

    def operands(self, combine):
        return [int(random.random() < {"And": 0.95, "Or": 0.05}.get(combine, 0.5))
                for _ in range(WAVE)]


TYPES = [*(Integer(bits, is_signed) for bits in (8, 16, 32, 64) for is_signed in (False, True)),
         Float(F16, "uint16BitsToFloat16", "float16BitsToUint16"),
         Float(F32, "uintBitsToFloat", "floatBitsToUint"),
         Float(F64, "uint64BitsToDouble", "doubleBitsToUint64"), Boolean()]


# ---- Waves ----

@dataclass
class Wave:
    lanes: int
    active: list
    pick: int  # a uniform operand
    sources: list  # a divergent one


def make_wave(index):
    """The first workgroup has all its lanes active, the second a pattern, the third noise."""
    lanes, group = WAVE_LANES[index % len(WAVE_LANES)], index // len(WAVE_LANES)
    n, density = random.randrange(WAVE), random.choice((0.1, 0.5, 0.9))
    pattern = random.choice([
        lambda i: i == n, lambda i: i != n, lambda i: i <= n, lambda i: i >= n,
        lambda i: i >= WAVE // 2,
        lambda i: i % 2 == n % 2, lambda i: i // 16 != n // 16, lambda i: i % 16 != 15,
        lambda i: i % 16 == 0, lambda i: i == lanes - 1])
    active = [i for i in range(lanes)
              if not group or (pattern(i) if group % 2 else random.random() < density)]
    return Wave(lanes, active, random.choice(active or [0]),
                [random.randrange(WAVE) for _ in range(WAVE)])


# ---- Models. Each takes a wave and its operands, and gives a result for each active lane. ----

def reduction(function, cluster):
    def model(wave, x):
        totals = {}
        for i in wave.active:
            key = i // cluster
            totals[key] = function(totals[key], x[i]) if key in totals else x[i]
        return [totals[i // cluster] for i in wave.active]
    return model


def scan(function, identity, inclusive):
    def model(wave, x):
        totals = [identity]
        for i in wave.active:
            totals.append(function(totals[-1], x[i]))
        return totals[1:] if inclusive else totals[:-1]
    return model


def reading(source_of):
    def model(wave, x):
        readable = {i: x[i] for i in wave.active}
        return [readable.get(source_of(wave, i), UNDEFINED) for i in wave.active]
    return model


def of_uniform(model):
    return lambda wave, x: model(wave, [x[0]] * WAVE)


def arithmetic(type):
    for name, (function, identity) in type.combines.items():
        for kind, model in (("", reduction(function, WAVE)),
                            ("Inclusive", scan(function, identity, True)),
                            ("Exclusive", scan(function, identity, False))):
            yield f"subgroup{kind}{name}(x)", name, model
            if name != "Mul" or not isinstance(type, Float):  # whose powers would round
                yield f"subgroup{kind}{name}(u)", name, of_uniform(model)
        for cluster in CLUSTERS:
            yield f"subgroupClustered{name}(x, {cluster})", name, reduction(function, cluster)


def rotation(delta_of, cluster):
    return lambda wave, i: i - i % cluster + (i + delta_of(wave)) % cluster


def lane_sources():
    yield "subgroupBroadcastFirst(x)", lambda wave, i: wave.active[0]
    yield "subgroupShuffle(x, source)", lambda wave, i: wave.sources[i]
    yield "subgroupShuffleXor(x, source)", lambda wave, i: i ^ wave.sources[i]
    for flip, name in enumerate(("Horizontal", "Vertical", "Diagonal"), 1):
        yield f"subgroupQuadSwap{name}(x)", lambda wave, i, flip=flip: i ^ flip
    yield "subgroupQuadBroadcast(x, pick % 4)", lambda wave, i: i - i % 4 + wave.pick % 4
    for n in range(4):
        yield f"subgroupQuadBroadcast(x, {n})", lambda wave, i, n=n: i - i % 4 + n

    # Constants often have instructions of their own.
    for n in ("pick", 1, random.choice(CLUSTERS[1:-1]), random.randrange(WAVE)):
        def of(wave, n=n):
            return wave.pick if n == "pick" else n
        yield f"subgroupBroadcast(x, {n})", lambda wave, i, of=of: of(wave)
        yield f"subgroupShuffle(x, {n})", lambda wave, i, of=of: of(wave)
        yield f"subgroupShuffleXor(x, {n})", lambda wave, i, of=of: i ^ of(wave)
        yield f"subgroupShuffleUp(x, {n})", lambda wave, i, of=of: i - of(wave)
        yield f"subgroupShuffleDown(x, {n})", lambda wave, i, of=of: i + of(wave)
        yield f"rotate(3u, x, uint({n}))", rotation(of, WAVE)
        for cluster in CLUSTERS:
            yield f"rotate(3u, x, uint({n}), {cluster}u)", rotation(of, cluster)


def equality():
    """The operand is x in one lane and u in the others, or u in all."""
    def model(wave, x):
        return [int(len({x[i if i == wave.pick else 0] for i in wave.active}) == 1)] * \
            len(wave.active)
    yield "subgroupAllEqual(lane == pick ? x : u)", "Add", model
    yield "subgroupAllEqual(lane < 64 + pick ? u : x)", "Add", of_uniform(model)


def ballots():
    """Of the condition `x % 4 == 0`, as uint64_t."""
    ballot, ones = "subgroupBallot(x % 4 == 0)", 2 ** WAVE - 1
    cases = {
        f"pack64({ballot}.xy) + pack64({ballot}.zw)": lambda w, i, b: b,
        "pack64(subgroupBallot(true).xy)": lambda w, i, b: sum(1 << k for k in w.active),
        "subgroupElect()": lambda w, i, b: i == w.active[0],
        "subgroupAny(x % 4 == 0)": lambda w, i, b: b != 0,
        "subgroupAll(x % 4 != 0)": lambda w, i, b: b == 0,
        "subgroupAny(lane == pick)": lambda w, i, b: 1,
        "subgroupAll(lane >= pick)": lambda w, i, b: w.active[0] == w.pick,
        "subgroupAll(chosen)": lambda w, i, b: 1,
        f"subgroupInverseBallot({ballot})": lambda w, i, b: b >> i & 1,
        f"subgroupBallotBitExtract({ballot}, source)": lambda w, i, b: b >> w.sources[i] & 1,
        f"subgroupBallotBitCount({ballot})": lambda w, i, b: b.bit_count(),
        f"subgroupBallotInclusiveBitCount({ballot})": lambda w, i, b: (b % (2 << i)).bit_count(),
        f"subgroupBallotExclusiveBitCount({ballot})": lambda w, i, b: (b % (1 << i)).bit_count(),
        f"subgroupBallotFindLSB({ballot})":
            lambda w, i, b: (b & -b).bit_length() - 1 if b else UNDEFINED,
        f"subgroupBallotFindMSB({ballot})": lambda w, i, b: b.bit_length() - 1 if b else UNDEFINED,
        "pack64(gl_SubgroupEqMask.xy)": lambda w, i, b: 1 << i,
        "pack64(gl_SubgroupLtMask.xy)": lambda w, i, b: (1 << i) - 1,
        "pack64(gl_SubgroupLeMask.xy)": lambda w, i, b: (2 << i) - 1,
        "pack64(gl_SubgroupGtMask.xy)": lambda w, i, b: ones & -(2 << i),
        "pack64(gl_SubgroupGeMask.xy)": lambda w, i, b: ones & -(1 << i),
    }

    def model(function, wave, x):
        bits = sum(1 << i for i in wave.active if x[i] % 4 == 0)
        return [function(wave, i, bits) for i in wave.active]
    for text, function in cases.items():
        yield text, "Add", functools.partial(model, function)


# ---- Scripts ----

def make_shader(type, length, cases, columns, total):
    def component(k):
        return f"x[{k}]" if length > 1 else "x"
    return SHADER.format(
        extensions="\n".join(f"#extension {name} : require" for name in EXTENSIONS),
        type=f"{type.vector}{length}" if length > 1 else type.name, length=length,
        lanes=sum(WAVE_LANES), wave=WAVE, count=len(cases), total=total,
        load=", ".join(type.from_bits.format(f"operands[at + {k}]") for k in range(length)),
        store=" ".join(f"results[at + {k}] = {type.to_bits.format(component(k))};"
                       for k in range(length)),
        rows="\n".join(f"  CASE({row}, {columns.index(column)}, {text})"
                       for row, (text, column, _) in enumerate(cases)))


def lane_results(case, wave, components):
    """A tuple of components for each lane."""
    text, _, model = case
    active = list(zip(*(model(wave, x) for x in components)))
    if "AllEqual" in text:
        active = [(min(each),) * len(each) for each in active]
    results = list(zip(*components))[:wave.lanes]
    for i, result in zip(wave.active, active):
        results[i] = result
    return results


def make_script(type, length, cases, groups):
    waves = [make_wave(index) for index in range(groups * len(WAVE_LANES))]
    total = groups * sum(WAVE_LANES)
    inputs = {column: [[type.operands(column) for _ in range(length)] for _ in waves]
              for column in sorted({column for _, column, _ in cases})}
    described = [[sum(1 << i for i in wave.active), wave.pick, *wave.sources] for wave in waves]
    checks = []

    for row, case in enumerate(cases):
        expected = []
        for wave, components, description in zip(waves, inputs[case[1]], described):
            results = lane_results(case, wave, components)
            description.append(sum(1 << i for i, x in enumerate(results) if x[0] is not UNDEFINED))
            expected += [UNWRITTEN if x is UNDEFINED else type.encode(x)
                         for result in results for x in result]
        checks.append(f"EXPECT results IDX {8 * row * total * length} EQ "
                      f"{harness.listing(expected)} # {case[0]}")

    operands = [type.encode(x[i]) for column in inputs.values()
                for wave, components in zip(waves, column)
                for i in range(wave.lanes) for x in components]
    buffers = {"operands": f"uint64 DATA {harness.listing(operands)} END",
               "waves": f"uint64 DATA {' '.join(map(harness.listing, described))} END",
               "results": f"uint64 SIZE {len(cases) * total * length} FILL {UNWRITTEN}"}
    return harness.script(make_shader(type, length, cases, list(inputs), total), buffers, groups,
                          checks)


def scripts(rounds):
    yield "ballots", make_script(Integer(64, False), 1, list(ballots()), 4 * GROUPS * rounds)
    for index, type in enumerate(TYPES):
        for length in (1, 2, 3, 4) if rounds > 1 else (1, 2 + index % 3):
            cases = [*arithmetic(type), *equality(),
                     *((text, "Add", reading(source)) for text, source in lane_sources())]
            if rounds == 1 and length > 1:
                cases = random.sample(cases, 12)
            yield f"{type.name}-x{length}", make_script(type, length, cases, GROUPS * rounds)


if __name__ == "__main__":
    harness.main(__doc__, scripts)
