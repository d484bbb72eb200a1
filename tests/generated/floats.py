#!/usr/bin/env python3
"""Hold float operations to Vulkan's precision, in each width and under each float control."""

import math
import random
from fractions import Fraction

import harness
from formats import F16, F32, F64
from precision import Precision, Undefined, point

LANES = 64
CASES = 128  # of each operation, in one round

# An execution mode and its capability, by their numbers in SPV_KHR_float_controls.
CONTROLS = {"default": None, "preserve": (4459, 4464), "flush": (4460, 4465),
            "nearest": (4462, 4467), "truncate": (4463, 4468)}
ROUNDINGS = {"nearest": round, "truncate": math.trunc}

SHADER = """
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
{mode}
#define T {type}
layout(local_size_x = {lanes}) in;
layout(binding = 0) readonly buffer Operands {{ u64vec2 operands[]; }};
layout(binding = 1) buffer Ranks {{ int64_t ranks[]; }};

float16_t f16(uint64_t bits) {{ return uint16BitsToFloat16(uint16_t(bits)); }}
float f32(uint64_t bits) {{ return uintBitsToFloat(uint(bits)); }}
double f64(uint64_t bits) {{ return uint64BitsToDouble(bits); }}
int64_t bits_of(float16_t x) {{ return float16BitsToInt16(x); }}
int64_t bits_of(float x) {{ return floatBitsToInt(x); }}
int64_t bits_of(double x) {{ return doubleBitsToInt64(x); }}
int64_t rank(T x) {{ return bits_of(x) < 0 ? -(bits_of(x) & {magnitude}l) : bits_of(x); }}

#define CASE(row, value) {{ uint at = row * {cases} + gl_GlobalInvocationID.x; \\
  uint64_t raw = operands[at].x; T x = f{bits}(raw), y = f{bits}(operands[at].y); \\
  ranks[at] = rank(value); }}

void main() {{
{rows}
}}
"""


def edges(format):
    ulp = 2.0 ** -format.fraction_bits
    least = format.least_normal
    return [0.0, least * ulp, least * (1 - ulp), least, least * (1 + ulp), 0.5, 1 - ulp / 2, 1.0,
            1 + ulp, 1.5, 2.0, 2.5, 1 / least, format.greatest, format.round(math.pi, math.trunc),
            format.round(math.pi / 2), format.max_exponent + 0.5, format.max_exponent + 3.0]


def some_float(format):
    kind = random.randrange(6)
    if kind == 0:
        size = random.choice(edges(format))
    elif kind == 1:
        size = format.decode(random.randrange(format.encode(math.inf)))
    elif kind == 2:
        size = format.decode(random.getrandbits(format.fraction_bits + 2))
    else:
        size = format.round(random.uniform(0, (1, 4, format.max_exponent + 24)[kind - 3]))
    return random.choice((size, -size))


def just_below_2(format):
    """Here a reciprocal's ULP is at its largest, and a quotient's often at its smallest."""
    return format.round(random.uniform(1.9, 2))


def near_a_tie(source, format):
    """Of the narrower `format`: on the middle of a gap, or just beside it."""
    x = some_float(format)
    tie = source.encode(abs(x) + format.ulp(x) / 2)
    return math.copysign(source.decode(tie + random.choice((-1, 0, 0, 1))), x)


def some_integer(bits, is_signed):
    """Often with a long run of zeros, which makes ties and near ties."""
    x = random.getrandbits(random.randint(1, bits - is_signed))
    if random.randrange(2):
        gap = random.choice((12, 25, 54))
        x = x >> max(x.bit_length() - gap, 0) << max(x.bit_length() - gap, 0) | random.randrange(2)
    return -x if is_signed and random.randrange(2) else x


# A sampler gives the bits of two operands, and the interval that the result must lie in.

def of_floats(precision, bounds, arity, operand=some_float):
    def sample():
        format = precision.format
        x = [operand(format) for _ in range(2)]
        ends = bounds(*map(point, x[:arity]))
        if not precision.keeps_denormals:
            ends += bounds(*(point(format.flush(each)) for each in x[:arity]))
        return [format.encode(each) for each in x], (min(ends), max(ends))
    return sample


def from_float(precision, source):
    def sample():
        narrows = source.bits > precision.format.bits
        x = near_a_tie(source, precision.format) if narrows and random.randrange(2) else \
            some_float(source)
        ends = precision.correct(Fraction, point(x))
        # The control is for the result's width, and 16 and 64 bits share one.
        if source is F32 or (precision.format is not F32 and not precision.keeps_denormals):
            ends += precision.correct(Fraction, point(source.flush(x)))
        return [source.encode(x), 0], (min(ends), max(ends))
    return sample


def from_integer(precision, bits, is_signed):
    def sample():
        x = some_integer(bits, is_signed)
        return [x % 2 ** bits, 0], precision.correct(lambda: Fraction(x))
    return sample


def operations(precision):
    """Yields a GLSL expression and its sampler."""
    format = precision.format
    correctly_rounded = {
        "x + y": lambda x, y: Fraction(x) + Fraction(y),
        "x - y": lambda x, y: Fraction(x) - Fraction(y),
        "x * y": lambda x, y: x * y,
        "min(x, y)": min,
        "max(x, y)": max,
        "x * T(1)": lambda x: x,
        "x + T(0)": lambda x: x,
        "-x": lambda x: -x,
        "abs(x)": abs,
        "sign(x)": lambda x: (x > 0) - (x < 0),
        "floor(x)": math.floor,
        "ceil(x)": math.ceil,
        "trunc(x)": math.trunc,
        "roundEven(x)": round,
    }
    for text, function in correctly_rounded.items():
        yield text, of_floats(precision, lambda *x, f=function: precision.correct(f, *x),
                              1 + ("y" in text))
    yield "x / y", of_floats(precision, precision.div, 2)
    yield "x / y", of_floats(precision, precision.div, 2, just_below_2)
    yield "T(1) / x", of_floats(precision, lambda x: precision.div(point(1), x), 1)

    functions = ["sqrt", "inversesqrt"]
    if format is not F64:  # which GLSL.std.450 has none of these for
        functions += """exp exp2 log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh
                        atanh radians degrees""".split()
        yield "pow(x, y)", of_floats(precision, precision.pow, 2)
        yield "atan(x, y)", of_floats(precision, precision.atan2, 2)
    for name in functions:
        yield f"{name}(x)", of_floats(precision, getattr(precision, name), 1)

    for source in (F16, F32, F64):
        if source is not format:
            yield f"T(f{source.bits}(raw))", from_float(precision, source)
    for bits in (16, 32, 64):
        yield f"T(int{bits}_t(raw))", from_integer(precision, bits, True)
        yield f"T(uint{bits}_t(raw))", from_integer(precision, bits, False)


def defined_case(sample):
    while True:
        try:
            return sample()
        except Undefined:
            pass


def make_script(format, control, cases):
    # gcnc keeps denormals of 16 and 64 bits unless told otherwise.
    keeps_denormals = control == "preserve" or (format is not F32 and control != "flush")
    precision = Precision(format, ROUNDINGS.get(control), keeps_denormals)
    rows, operands, checks = [], [], []

    for row, (text, sample) in enumerate(operations(precision)):
        rows.append(f"  CASE({row}, {text})")
        chosen = [defined_case(sample) for _ in range(cases)]
        operands += [bits for pair, _ in chosen for bits in pair]
        for end, comparison in enumerate(("GE", "LE")):
            limits = (format.flush(ends[end]) if control == "flush" else ends[end]
                      for _, ends in chosen)
            checks.append(f"EXPECT ranks IDX {8 * row * cases} {comparison} "
                          f"{harness.listing(map(format.rank, limits))} # {text}")

    mode = "" if not CONTROLS[control] else (
        'spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], '
        "capabilities = [{1}], {0}, {2});".format(*CONTROLS[control], format.bits))
    shader = SHADER.format(mode=mode, type=format.glsl, bits=format.bits, lanes=LANES, cases=cases,
                           magnitude=2 ** (format.bits - 1) - 1, rows="\n".join(rows))
    buffers = {"operands": f"uint64 DATA {harness.listing(operands)} END",
               "ranks": f"int64 SIZE {len(rows) * cases} FILL 77"}
    return harness.script(shader, buffers, cases // LANES, checks)


def scripts(rounds):
    for format in (F16, F32, F64):
        for control in CONTROLS:
            yield f"f{format.bits}-{control}", make_script(format, control, CASES * rounds)


if __name__ == "__main__":
    harness.main(__doc__, scripts)
