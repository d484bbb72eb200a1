"""Vulkan's table "Precision of Individual Operations", as arithmetic on intervals.

Each method takes and gives intervals, as pairs. A formula that the table calls inherited is written
with the methods for its parts. Doubles are held to the bounds of floats, in their own ULP.
"""

import math
from fractions import Fraction
from itertools import product

from formats import F16, F64


class Undefined(Exception):
    """Vulkan allows any result."""


def point(x):
    return x, x


def require(condition):
    if not condition:
        raise Undefined


def exact_root(x):
    return Fraction(math.isqrt(int(x * 4 ** 700)), 2 ** 700)


class Precision:
    def __init__(self, format, rounding, keeps_denormals):
        """`rounding` is as Format.round takes it, or None if the shader names none."""
        self.format, self.rounding, self.keeps_denormals = format, rounding, keeps_denormals
        self.is_half = format is F16

    def corners(self, function, *operands):
        number = Fraction if self.format is F64 else float
        require(all(math.isfinite(end) for operand in operands for end in operand))
        try:
            return [function(*map(number, corner)) for corner in product(*map(set, operands))]
        except (ValueError, OverflowError, ZeroDivisionError):
            raise Undefined from None

    def hull(self, values):
        if not self.keeps_denormals:
            values = [*values, *map(self.format.flush, values)]
        return min(values), max(values)

    def rounded(self, function, *operands):
        ways = (math.floor, math.ceil)
        return self.hull([self.format.round(x, how)
                          for x in self.corners(function, *operands) for how in ways])

    def correct(self, function, *operands):
        """A single instruction that is correctly rounded, and so follows the execution mode."""
        ways = (self.rounding,) if self.rounding else (math.floor, math.ceil)
        return self.hull([self.format.round(x, how)
                          for x in self.corners(function, *operands) for how in ways])

    def within(self, values, ulps=0, absolute=0):
        """Past the greatest number, that and infinity are both allowed."""
        ends, greatest = [], self.format.greatest
        for x in values:
            error = type(x)(ulps) * type(x)(self.format.ulp(x)) + type(x)(absolute)
            low, high = x - error, x + error
            ends.append(-math.inf if low < -greatest else
                        self.format.round(min(low, greatest), math.ceil))
            ends.append(math.inf if high > greatest else
                        self.format.round(max(high, -greatest), math.floor))
        return self.hull(ends)

    def add(self, x, y):
        return self.rounded(lambda a, b: a + b, x, y)

    def sub(self, x, y):
        return self.rounded(lambda a, b: a - b, x, y)

    def mul(self, x, y):
        return self.rounded(lambda a, b: a * b, x, y)

    def div(self, x, y):
        """The table limits the divisor. gcnc drops that limit where floats keep their denormals."""
        least = self.format.least_normal
        unlimited = self.format.bits == 32 and self.keeps_denormals
        require(y[0] > 0 or y[1] < 0)
        require(unlimited or all(least <= abs(end) <= 1 / least for end in y))
        return self.within(self.corners(lambda a, b: a / b, x, y), 2.5)

    def inversesqrt(self, x):
        root = exact_root if self.format is F64 else math.sqrt
        return self.within(self.corners(lambda a: 1 / root(a), x), 2)

    def sqrt(self, x):
        return x if x == point(0) else self.div(point(1), self.inversesqrt(x))

    def exponential(self, function, x):
        ulps = (1 if self.is_half else 3) + 2 * max(map(abs, x))
        return self.within(self.corners(function, x), ulps)

    def exp(self, x):
        return self.exponential(math.exp, x)

    def exp2(self, x):
        return self.exponential(lambda a: 2 ** a, x)

    def logarithm(self, function, x):
        if x[0] <= 2 and x[1] >= 0.5:
            absolute = 2 ** (-7 if self.is_half else -21)
            return self.within(self.corners(function, x), absolute=absolute)
        return self.within(self.corners(function, x), 3)

    def log(self, x):
        return self.logarithm(math.log, x)

    def log2(self, x):
        return self.logarithm(math.log2, x)

    def pow(self, x, y):
        return self.exp2(self.mul(y, self.log2(x)))

    def circular(self, function, x):
        require(abs(x[0]) <= math.pi)
        return self.within(self.corners(function, x), absolute=2 ** (-7 if self.is_half else -11))

    def sin(self, x):
        return self.circular(math.sin, x)

    def cos(self, x):
        return self.circular(math.cos, x)

    def tan(self, x):
        return self.div(self.sin(x), self.cos(x))

    def atan2(self, y, x):
        require(y[0] > 0 or y[1] < 0 or x[0] > 0)
        return self.within(self.corners(math.atan2, y, x), 5 if self.is_half else 4096)

    def atan(self, x):
        return self.atan2(x, point(1))

    def other_side(self, x):
        return self.sqrt(self.sub(point(1), self.mul(x, x)))

    def asin(self, x):
        return self.atan2(x, self.other_side(x))

    def acos(self, x):
        return self.atan2(self.other_side(x), x)

    def sinh(self, x):
        return self.mul(self.sub(self.exp(x), self.exp((-x[1], -x[0]))), point(0.5))

    def cosh(self, x):
        return self.mul(self.add(self.exp(x), self.exp((-x[1], -x[0]))), point(0.5))

    def tanh(self, x):
        return self.div(self.sinh(x), self.cosh(x))

    def asinh(self, x):
        return self.log(self.add(x, self.sqrt(self.add(self.mul(x, x), point(1)))))

    def acosh(self, x):
        return self.log(self.add(x, self.sqrt(self.sub(self.mul(x, x), point(1)))))

    def atanh(self, x):
        ratio = self.div(self.add(point(1), x), self.sub(point(1), x))
        return self.mul(self.log(ratio), point(0.5))

    def radians(self, x):
        return self.mul(x, self.rounded(math.radians, point(1)))

    def degrees(self, x):
        return self.mul(x, self.rounded(math.degrees, point(1)))
