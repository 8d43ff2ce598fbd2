"""The kinds of number that instructions take, with exact arithmetic and their edge values."""

import math
import struct
from fractions import Fraction
from typing import NamedTuple

NEAREST, UP, DOWN, TO_ZERO = range(4)


class Loose(int):
    """An expected value for which others serve too."""

    def __new__(cls, value, accepts):
        self = super().__new__(cls, value)
        self.accepts = accepts
        return self


ANY = Loose(0, lambda got: True)


def agrees(expected, got):
    return got == expected or (isinstance(expected, Loose) and expected.accepts(got))


def ones(count):
    return (1 << count) - 1


def field(number, start, width):
    return number >> start & ones(width)


def signed(number, width):
    return field(number, 0, width) - (field(number, width - 1, 1) << width)


def insert(old, value, start, width):
    """``old`` with a field replaced. Either may be loose."""
    mask = ones(width) << start
    whole = old & ~mask | value << start & mask
    if not isinstance(value, Loose) and not isinstance(old, Loose):
        return whole
    return Loose(
        whole,
        lambda got: (
            agrees(value, field(got, start, width)) and agrees(old, got & ~mask | old & mask)
        ),
    )


class Mode(NamedTuple):
    """The wave's settings for floating point."""

    flush32: bool = False
    flush16_64: bool = False
    rounding: int = NEAREST
    ieee: bool = True

    @property
    def register(self):
        denormals = (0 if self.flush32 else 3) | (0 if self.flush16_64 else 3) << 2
        return self.rounding * 5 | denormals << 4


USUAL = Mode()
FLUSHING = Mode(flush32=True, flush16_64=True)


class Integer:
    def __init__(self, bits, is_signed):
        self.bits, self.is_signed = bits, is_signed
        self.lowest = -(1 << bits - 1) if is_signed else 0
        self.highest = self.lowest + ones(bits)
        top = 1 << bits - 1
        counts = [2, 5, 15, 16, 31, 32, 33, 63, 64]
        patterns = [0x800000, 0xFFFFFF, 0x1000001, 0x80000000, 0xFFFFFFFF, 0x8000, 0x80, -2]
        edges = [0, 1, -1, top, top - 1, *counts, *patterns]
        self.edges = list(dict.fromkeys(edge & ones(bits) for edge in edges))

    def random(self, generator):
        return generator.getrandbits(generator.choice([self.bits, self.bits, self.bits // 2, 5]))

    def decode(self, bits, mode=USUAL):
        return signed(bits, self.bits) if self.is_signed else bits & ones(self.bits)

    def encode(self, value, mode=USUAL):
        return value if isinstance(value, Loose) else value & ones(self.bits)

    def clamp(self, value):
        return max(self.lowest, min(self.highest, value))


class Near(NamedTuple):
    """The result of an instruction that only approximates."""

    value: float
    ulps: int = 1
    distance: float = 0


SIGNALLING_NAN = float("nan")


class Float:
    def __init__(self, bits, fraction_bits, letter):
        self.bits, self.fraction_bits, self.letter = bits, fraction_bits, letter
        self.sign = 1 << bits - 1
        self.smallest_normal = 1 << fraction_bits
        self.infinity = self.sign - self.smallest_normal
        self.quiet = self.smallest_normal >> 1
        self.bias = ones(bits - fraction_bits - 2)
        self.nan = Loose(self.infinity | self.quiet, self.is_nan)
        unit, sign = self.encode(1), self.sign
        self.edges = [
            *(0, sign, unit, self.infinity, int(self.nan), 1, sign | self.infinity - 1),
            *(sign | self.infinity, self.infinity | 1, sign | self.smallest_normal - 1),
            *(self.smallest_normal, self.infinity - 1, unit + 1, unit - 1, sign | unit),
            *map(self.encode, (0.5, -1.5, 2.5, 3, Fraction(1, 2 << fraction_bits))),
        ]

    def random(self, generator):
        """Mostly of like size, so that sums and products round."""
        if generator.random() < 0.25:
            return generator.getrandbits(self.bits)
        if generator.random() < 0.1:
            limit = 1 << generator.choice([8, 15, 16, 23, 31, 32])
            return self.encode(generator.choice([limit, -limit])) + generator.choice([-1, 0, 1])
        return self.encode(generator.gauss(0, 1) * 2.0 ** generator.randint(-4, 6))

    def is_nan(self, bits):
        return bits & self.sign - 1 > self.infinity

    def flushes(self, mode):
        return mode.flush32 if self.bits == 32 else mode.flush16_64

    def decode(self, bits, mode=USUAL):
        bits &= ones(self.bits)
        if self.is_nan(bits):
            return math.nan if bits & self.quiet else SIGNALLING_NAN
        if not bits & self.infinity and self.flushes(mode):
            bits &= self.sign
        return struct.unpack("<" + self.letter, bits.to_bytes(self.bits // 8, "little"))[0]

    def encode(self, value, mode=USUAL):
        if isinstance(value, Loose):
            return value
        if isinstance(value, Near):
            return self._near(value, mode)
        if isinstance(value, float):
            if math.isnan(value):
                return self.nan
            if value == 0 or math.isinf(value):
                return self.sign * (math.copysign(1, value) < 0) | self.infinity * (value != 0)
        numerator, denominator = value.as_integer_ratio()
        sign = self.sign * (numerator < 0)
        truncated, magnitude = self._round(abs(numerator), denominator, bool(sign), mode.rounding)
        if truncated < self.smallest_normal and self.flushes(mode):
            # The manuals do not say whether a result is flushed before or after it is rounded.
            if magnitude == self.smallest_normal:
                return Loose(sign, lambda got: got == sign | magnitude)
            return sign
        return sign | magnitude

    def _round(self, numerator, denominator, negative, rounding):
        if numerator == 0:
            return 0, 0
        exponent = numerator.bit_length() - denominator.bit_length()
        exponent -= numerator << max(-exponent, 0) < denominator << max(exponent, 0)
        exponent = max(exponent, 1 - self.bias)
        shift = self.fraction_bits - exponent
        denominator <<= max(-shift, 0)
        digits, rest = divmod(numerator << max(shift, 0), denominator)
        truncated = (exponent + self.bias - 1 << self.fraction_bits) + digits
        if rounding == NEAREST:
            return truncated, min(truncated + (2 * rest + digits % 2 > denominator), self.infinity)
        if rounding == (DOWN if negative else UP):
            return truncated, min(truncated + (rest > 0), self.infinity)
        return truncated, min(truncated, self.infinity - 1)

    def _near(self, near, mode):
        best = self.encode(near.value, mode)
        if not math.isfinite(near.value) or (near.value == 0 and not near.distance):
            return best
        return Loose(
            best,
            lambda got: (
                abs(got - best) <= near.ulps or abs(self.decode(got) - near.value) < near.distance
            ),
        )

    def rounded(self, value, mode=USUAL):
        return self.decode(self.encode(value, mode))

    def clamp(self, value):
        return 0.0 if value != value or value < 0 else min(value, 1)


U16, U32, U64 = (Integer(bits, False) for bits in (16, 32, 64))
I16, I32, I64 = (Integer(bits, True) for bits in (16, 32, 64))
F16, F32, F64 = Float(16, 10, "e"), Float(32, 23, "f"), Float(64, 52, "d")
KINDS = {"u16": U16, "u32": U32, "u64": U64, "i16": I16, "i32": I32, "i64": I64}
KINDS |= {"b16": U16, "b32": U32, "b64": U64, "f16": F16, "f32": F32, "f64": F64}


def fused(a, b, c):
    """a * b + c without rounding."""
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    return Fraction(a) * Fraction(b) + Fraction(c) or a * b + c


def add(a, b):
    return fused(a, 1.0, b)


def multiply(a, b):
    return fused(a, b, -0.0)


def divide(a, b):
    if math.isnan(a) or math.isnan(b) or (a == b == 0) or (math.isinf(a) and math.isinf(b)):
        return math.nan
    if b == 0:
        return math.copysign(math.inf, a) * math.copysign(1, b)
    return Fraction(a) / Fraction(b) if a and math.isfinite(a) and math.isfinite(b) else a / b


def smaller(a, b):
    """As in IEEE 754-2008: a quiet NaN is passed over, and -0 lies below +0."""
    if a is SIGNALLING_NAN or b is SIGNALLING_NAN:
        return math.nan
    numbers = [x for x in (a, b) if x == x]
    return min(numbers, key=lambda x: (x, math.copysign(1, x)), default=math.nan)


def larger(a, b):
    if a is SIGNALLING_NAN or b is SIGNALLING_NAN:
        return math.nan
    return -smaller(-a, -b)
