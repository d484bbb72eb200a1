#!/usr/bin/env python3
"""Holds OpenCL's float functions and conversions to the specification's bounds, in three widths.

Exact results come from fractions, and the others from the C library's long double functions.
"""

import argparse
import ctypes
import ctypes.util
import math
import random
import re
import sys
import tempfile
from dataclasses import dataclass
from fractions import Fraction
from typing import Callable

from toolchain import BIN, LEFT_OUT, ROOT, can_translate, run

sys.path.insert(0, str(ROOT / "tests/generated"))
from formats import F16, F32, F64  # noqa: E402

FLOATS = {"half": F16, "float": F32, "double": F64}
BITS_OF = {"half": "ushort", "float": "uint", "double": "ulong"}
INTEGERS = {"char": 8, "short": 16, "int": 32, "long": 64}
ROUNDINGS = {"rte": round, "rtz": math.trunc, "rtp": math.ceil, "rtn": math.floor}
PI = Fraction("3.14159265358979323846264338327950288")
INF, NAN = math.inf, math.nan

# ---- References. A finite result that is not a float's is a Fraction. ----

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))


class Long(ctypes.c_longdouble):
    """ctypes leaves a subclass as it is, and does not round it to a double."""


def call(name, *operands):
    function = getattr(LIBM, name + "l")
    function.restype = Long
    return function(*operands)


def to_long(x):
    if isinstance(x, Fraction):
        return call("fma", Long(float(x)), Long(1), Long(float(x - Fraction(float(x)))))
    return x if isinstance(x, Long) else Long(x)


def libm(name):
    def function(*operands):
        result = call(name, *map(to_long, operands))
        if not math.isfinite(result.value) or not result.value:
            return result.value
        rest = call("fma", Long(-1), Long(result.value), result).value
        return Fraction(result.value) + Fraction(rest)
    return function


def over_pi(name):
    return lambda *x: result / PI if isinstance(result := libm(name)(*x), Fraction) else result


def sinpi(x):
    if not math.isfinite(x):
        return NAN
    whole = round(x)
    if x == whole:
        return math.copysign(0, x)
    return libm("sin")((Fraction(x) - whole) * PI) * (-1 if whole % 2 else 1)


def cospi(x):
    return (sinpi(Fraction(x) + Fraction(1, 2)) or 0.0) if math.isfinite(x) else NAN


def tanpi(x):
    sine, cosine = sinpi(x), cospi(x)
    return sine / cosine if cosine else sine * INF


def powr(x, y):
    if x < 0 or x != x or y != y or (y == 0 and x in (0, INF)) or (x == 1 and math.isinf(y)):
        return NAN
    return libm("pow")(abs(x), y)


def rootn(x, n):
    if n == 0 or (x < 0 and n % 2 == 0):
        return NAN
    return libm("pow")(abs(x), Fraction(1, n)) * (int(math.copysign(1, x)) if n % 2 else 1)


def finite(*x):
    return all(map(math.isfinite, x))


def divide(x, y):
    if finite(x, y) and x and y:
        return Fraction(x) / Fraction(y)
    return x / y if y else x * math.copysign(INF, y)


def sqrt(x):
    """With so many bits that rounding it is as good as rounding the root."""
    if not 0 < x < INF:
        return NAN if x < 0 else x
    return Fraction(math.isqrt(int(Fraction(x) * 4 ** 1200)), 2 ** 1200)


def fma(x, y, z):
    if finite(x, y, z) and x and y:
        return Fraction(x) * Fraction(y) + Fraction(z) or 0.0
    return z if finite(x, y) and x and y else x * y + z


def quotient_bits(x, y):
    if not finite(x, y) or not y:
        return None
    quotient = round(Fraction(x) / Fraction(y))
    return abs(quotient) % 128 * (-1 if quotient < 0 else 1)


def length(*x):
    return sqrt(sum(Fraction(part) ** 2 for part in x)) or 0.0


@dataclass
class Case:
    """`ulps` is the bound, or 0 for a correctly rounded result. A reference of None allows all."""
    expression: str
    reference: Callable
    ulps: float = 0
    operand: str = ""  # the type of x, y and z; n is an int
    result: str = ""


# The bound for floats and doubles, and that for halves.
IN_LIBM = {
    "acos": (4, 2), "acosh": (4, 2), "asin": (4, 2), "asinh": (4, 2), "atan": (5, 2),
    "atanh": (5, 2), "cbrt": (2, 2), "cos": (4, 2), "cosh": (4, 2), "erf": (16, 4), "erfc": (16, 4),
    "exp": (3, 2), "exp2": (3, 2), "exp10": (3, 2), "expm1": (3, 2), "log": (3, 2), "log2": (3, 2),
    "log10": (3, 2), "log1p": (2, 2), "sin": (4, 2), "sinh": (4, 2), "tan": (5, 2), "tanh": (5, 2),
    "tgamma": (16, 4), "atan2(x, y)": (6, 2), "hypot(x, y)": (4, 2), "pow(x, y)": (16, 4),
    **dict.fromkeys(["ceil", "floor", "rint", "round", "trunc", "fabs", "logb", "fdim(x, y)",
                     "fmod(x, y)", "remainder(x, y)", "copysign(x, y)"], (0, 0)),
}


def functions(name):
    form, half = FLOATS[name], name == "half"

    def bound(usual, for_halves):
        return for_halves if half else usual

    def step(x, y):
        if x != x or y != y or x == y:
            return y if x == y else NAN
        if not x:
            return math.copysign(form.decode(1), y)
        return form.decode(form.encode(x) + (1 if (x < y) == (x > 0) else -1))

    def fract(x):
        if not finite(x) or not x:
            return x if x != x else math.copysign(0, x)
        return min(form.round(Fraction(x) - math.floor(x)), step(1.0, 0.0))

    def by_size(pick):
        return lambda x, y: None if x != x or y != y or x == y == 0 else pick(
            x, y, key=lambda v: (abs(v), v))

    for text, bounds in IN_LIBM.items():
        yield Case(text if "(" in text else text + "(x)", libm(text.split("(")[0]), bound(*bounds))
    for inverse in "acos", "asin", "atan":
        yield Case(f"{inverse}pi(x)", over_pi(inverse), bound(5, 2))
    yield from [
        Case("atan2pi(x, y)", over_pi("atan2"), bound(6, 2)),
        Case("sinpi(x)", sinpi, bound(4, 2)),
        Case("cospi(x)", cospi, bound(4, 2)),
        Case("tanpi(x)", tanpi, bound(6, 2)),
        Case("powr(x, y)", powr, bound(16, 4)),
        Case("pown(x, n)", libm("pow"), bound(16, 4)),
        Case("rootn(x, n)", rootn, bound(16, 4)),
        Case("sincos(x, &real)", libm("sin"), bound(4, 2)),
        Case("(sincos(x, &real), real)", libm("cos"), bound(4, 2)),
        Case("x / y", divide, 2.5 if name == "float" else 0),
        Case("sqrt(x)", sqrt, 3 if name == "float" else 0),
        Case("rsqrt(x)", lambda x: divide(1.0, sqrt(x)), bound(2, 1)),
        Case("fma(x, y, z)", fma),
        Case("ldexp(x, n)",
             lambda x, n: x and (Fraction(x) * Fraction(2) ** n if finite(x) else x)),
        Case("nextafter(x, y)", step),
        Case("maxmag(x, y)", by_size(max)),
        Case("minmag(x, y)", by_size(min)),
        Case("fract(x, &real)", fract),
        Case("modf(x, &real)", lambda x: math.modf(x)[0]),
        Case("frexp(x, &whole)", lambda x: math.frexp(x)[0]),
        Case("(frexp(x, &whole), whole)", lambda x: math.frexp(x)[1], result="int"),
        Case("ilogb(x)", lambda x: math.frexp(x)[1] - 1 if x and finite(x) else None, result="int"),
        Case("remquo(x, y, &whole)", libm("remainder")),
        Case("(remquo(x, y, &whole), whole % 128)", quotient_bits, result="int"),
        # It has no bound. This one only shows that it is the right function.
        Case("lgamma(x)", lambda x: libm("lgamma")(x) if 3 < x < 1e30 else None, 64),
        Case(f"length(({name}3)(x, y, z))", lambda *x: length(*x) if finite(*x) else None, 4),
        Case(f"normalize(({name}3)(x, y, z)).x",
             lambda *x: Fraction(x[0]) / Fraction(length(*x)) if finite(*x) and x[0] else None, 5),
    ]
    if name == "float":
        for function in "cos", "sin", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "sqrt":
            yield Case(f"half_{function}(x)", lambda x, f=function: libm(f)(x)
                       if abs(x) <= 2 ** 16 else None, 8192)


def integer_range(name):
    bits = INTEGERS[name.removeprefix("u")]
    return (0, 2 ** bits - 1) if name[0] == "u" else (-2 ** (bits - 1), 2 ** (bits - 1) - 1)


def conversions(name):
    form = FLOATS[name]

    def saturated(to, how):
        least, most = integer_range(to)
        return lambda x: 0 if x != x else how(x) if least < x < most else most if x > 0 else least

    for suffix, how in ROUNDINGS.items():
        def rounded(x, how=how):
            return x and form.round(x if isinstance(x, float) else Fraction(x), how)

        for other in "char", "ushort", "int", "uint", "long", "ulong":
            yield Case(f"convert_{other}_sat_{suffix}(x)", saturated(other, how), result=other)
            yield Case(f"convert_{name}_{suffix}(x)", rounded, operand=other)
        for wider in [wider for wider in FLOATS if FLOATS[wider].bits > form.bits]:
            yield Case(f"convert_{name}_{suffix}(x)", rounded, operand=wider)
            if name == "half":
                yield Case(f"(vstore_half_{suffix}(x, 0, &real), real)", rounded, operand=wider)


# ---- Operands ----

def some_number(name):
    if name not in FLOATS:
        least, most = integer_range(name)
        return random.choice([least, most, *(random.randint(least, most) >> shift
                                             for shift in (0, 0, 0, 3, random.randrange(64)))])
    form = FLOATS[name]
    edges = [0.0, 1.0, 0.5, 2.0, 3.0, 2.5, INF, NAN, form.greatest, form.least_normal]
    any_bits = form.decode(random.getrandbits(form.bits))
    size = random.choice([
        random.choice(edges), form.decode(random.getrandbits(form.fraction_bits)),
        any_bits if any_bits == any_bits else 1.0, random.random(), 1 + random.gauss(0, 0.01),
        random.uniform(0, 10), random.uniform(0, 200), 2 ** random.uniform(-30, 70)])
    return form.round(size) * random.choice([1, 1, -1]) if size else random.choice([0.0, -0.0])


def some_operands(case):
    letters = [letter for letter in "xyzn" if re.search(rf"(?<![.\w]){letter}\b", case.expression)]
    return {letter: random.randint(-9, 9) * random.choice([1, 1, 1, 37]) if letter == "n"
            else some_number(case.operand) for letter in letters}


def encode(name, x):
    return FLOATS[name].encode(x) if name in FLOATS else x % 2 ** 64


# ---- Running ----

def kernel(number, case, name):
    operand, result = case.operand, case.result
    loads = [f"{operand} {letter} = as_{operand}(({BITS_OF.get(operand, operand)})"
             f"{letter}s[get_global_id(0)]);" for letter in "xyz"]
    return (f"kernel void k{number}(global ulong *out, global ulong *xs, global ulong *ys,"
            " global ulong *zs, global ulong *ns) {\n"
            f"{' '.join(loads)} int n = ns[get_global_id(0)], whole; {name} real;\n"
            f"out[get_global_id(0)] = as_{BITS_OF.get(result, result)}(({result})"
            f"({case.expression})); }}\n")


def section(number, case, operands):
    lines = ["[test]", f"kernel_name: k{number}", f"global_size: {len(operands)}",
             f"arg_in: 0 buffer ulong[{len(operands)}] repeat 0"]
    for index, letter in enumerate("xyzn", 1):
        name = "int" if letter == "n" else case.operand
        values = " ".join(str(encode(name, given.get(letter, 0))) for given in operands)
        lines.append(f"arg_in: {index} buffer ulong[{len(operands)}] {values}")
    return "\n".join(lines) + "\n"


def error_of(case, bits, exact):
    """In ULP, or infinite where nothing but one result will do."""
    if case.result not in FLOATS:
        return 0 if (bits - int(exact)) % 2 ** 64 == 0 else INF
    form = FLOATS[case.result]
    actual = form.decode(bits)
    if exact != exact or actual != actual:
        return 0 if exact != exact and actual != actual else INF
    if not exact:
        return 0 if actual == 0 and math.copysign(1, actual) == math.copysign(1, exact) else INF
    if actual == form.round(exact):
        return 0
    if not case.ulps or abs(exact) == INF:
        return INF
    if math.isinf(actual):
        actual = 2 ** (form.max_exponent + 1) * (1 if actual > 0 else -1)
    return float(min(abs(Fraction(actual) - Fraction(exact)) / Fraction(form.ulp(exact)), 10 ** 30))


def check(name, cases, args, flags, options=""):
    """Returns how many cases fail."""
    cases = [case for case in cases if re.search(args.pattern, f"{name} {case.expression}")]
    for case in cases:
        case.operand, case.result = case.operand or name, case.result or name
    cases = cases[::args.every]
    if not cases:
        return 0
    operands = [[some_operands(case) for _ in range(args.count)] for case in cases]
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
        file.write(f"/*!\n[config]\nbuild_options: {options}\n")
        file.writelines(section(i, case, operands[i]) for i, case in enumerate(cases))
        file.write("!*/\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n")
        file.writelines(kernel(i, case, name) for i, case in enumerate(cases))
        file.flush()
        output = run(BIN / "gcnc-run", "--dump=0", *flags, file.name)

    failures = 0
    dumps = re.findall(r"^DUMP .*?: (.*)", output, re.MULTILINE)
    for case, given, dump in zip(cases, operands, dumps, strict=True):
        results = [(error_of(case, int(bits), exact), values, int(bits), exact)
                   for values, bits in zip(given, dump.split(), strict=True)
                   if (exact := case.reference(*values.values())) is not None]
        error, values, bits, exact = max(results, key=lambda result: result[0])
        failures += error > case.ulps
        if error > case.ulps or args.verbose:
            actual = FLOATS[case.result].decode(bits) if case.result in FLOATS else bits
            print(f"{'FAIL' if error > case.ulps else 'ok'} {case.operand} {case.expression}: "
                  f"{error:.3g} ULP at {values}: {actual}, for {F64.round(exact)}; "
                  f"{sum(result[0] > case.ulps for result in results)} over {case.ulps}")
    print(f"{name}: {len(cases) - failures} of {len(cases)} within bounds {options}".strip())
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to gcnc-run.")
    parser.add_argument("pattern", nargs="?", default="", help="a regex, on such as 'half sin(x)'")
    parser.add_argument("--count", type=int, default=128, help="operands for each function")
    parser.add_argument("--every", type=int, default=1, help="only every Nth function")
    parser.add_argument("--verbose", action="store_true", help="print each worst error")
    args, flags = parser.parse_known_args()
    if not can_translate():
        return LEFT_OUT
    random.seed(args.count)
    failures = sum(check(name, [*functions(name), *conversions(name)], args, flags)
                   for name in FLOATS)
    failures += check("float", [Case("x / y", divide), Case("sqrt(x)", sqrt)], args, flags,
                      "-cl-fp32-correctly-rounded-divide-sqrt")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
