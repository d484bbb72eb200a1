"""IEEE 754's binary formats. Numbers are floats, or Fractions where those lack precision."""

import math
import struct
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Format:
    bits: int
    fraction_bits: int
    code: str  # for struct
    glsl: str

    @property
    def max_exponent(self):
        return (1 << self.bits - self.fraction_bits - 2) - 1

    @property
    def least_normal(self):
        return 2.0 ** (1 - self.max_exponent)

    @property
    def greatest(self):
        return (2 - 2.0 ** -self.fraction_bits) * 2.0 ** self.max_exponent

    def encode(self, x):
        return int.from_bytes(struct.pack("<" + self.code, x), "little")

    def decode(self, bits):
        return struct.unpack("<" + self.code, bits.to_bytes(self.bits // 8, "little"))[0]

    def rank(self, x):
        """An integer that counts floats from zero, in either direction."""
        return self.encode(abs(x)) * (-1 if x < 0 else 1)

    def ulp(self, x):
        size = float(min(max(abs(x), self.least_normal), self.greatest))
        exponent = math.frexp(size)[1] - 1
        if size > max(abs(x), self.least_normal) and size == 2.0 ** exponent:
            exponent -= 1  # a Fraction that float() took up to a power of two
        return 2.0 ** (exponent - self.fraction_bits)

    def round(self, x, how=round):
        """`how` takes a number to an integer: round, math.trunc, math.floor or math.ceil."""
        if isinstance(x, float) and not math.isfinite(x):
            return x
        if abs(x) < 2 ** (self.max_exponent + 1):
            ulp = self.ulp(x)
            size = abs(how(x / ulp if isinstance(x, float) else x / Fraction(ulp))) * ulp
        else:
            size = self.greatest if how(0.75 if x > 0 else -0.75) == 0 else math.inf
        return (size if size <= self.greatest else math.inf) * (-1 if x < 0 else 1)

    def flush(self, x):
        return x if abs(x) >= self.least_normal else 0.0


F16 = Format(16, 10, "e", "float16_t")
F32 = Format(32, 23, "f", "float")
F64 = Format(64, 52, "d", "double")
