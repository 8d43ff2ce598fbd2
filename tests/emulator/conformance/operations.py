"""What the vector instructions compute from their operands, after AMD's manuals."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from tests.emulator.conformance import numbers
from tests.emulator.conformance.numbers import (
    ANY,
    F32,
    FLUSHING,
    I16,
    KINDS,
    TO_ZERO,
    U16,
    U32,
    USUAL,
    Loose,
    Mode,
    Near,
    add,
    field,
    fused,
    insert,
    larger,
    multiply,
    ones,
    signed,
    smaller,
)


@dataclass(frozen=True)
class Operation:
    name: str
    result: object
    operands: tuple
    function: Callable
    always_flushes: bool = False
    mode: Mode = USUAL  # The one in which compilers use it.

    def compute(self, operands, mode=USUAL, clamp=False):
        mode = FLUSHING if self.always_flushes else mode
        pairs = zip(self.operands, operands, strict=False)
        value = self.function(*[kind.decode(bits, mode) for kind, bits in pairs])
        return self.result.encode(self.result.clamp(value) if clamp else value, mode)


OPERATIONS = {}


def define(names, kinds, function, **details):
    """``kinds`` are the result's and then the operands'."""
    result, *operands = (KINDS[kind] for kind in kinds.split())
    for name in names.split():
        OPERATIONS[name] = Operation(name, result, tuple(operands), function, **details)


def like(kind, operands):
    return " ".join([kind] * (operands + 1))


def median(*values):
    return sorted(values)[1]


def reversed_bits(number, width):
    return int(f"{number:0{width}b}"[::-1], 2)


def lowest_one(number):
    return (number & -number).bit_length() - 1


def leading_zeros(number, width):
    return width - number.bit_length() if number else -1


def leading_signs(number, width):
    return leading_zeros(~number if number < 0 else number, width)


def parts(number, width, is_signed=False):
    fields = [field(number, start, width) for start in range(0, 32, width)]
    return [signed(part, width) for part in fields] if is_signed else fields


def joined(values, width):
    whole = 0
    for index, value in enumerate(values):
        whole = insert(whole, value, index * width, width)
    return whole


def _permuted_byte(source, selector):
    if selector < 8:
        return field(source, 8 * selector, 8)
    if selector < 12:
        return 0xFF * field(source, 16 * (selector - 8) + 15, 1)
    return 0 if selector == 12 else 0xFF


def _signed_field(number, start, width):
    return signed(field(number, start & 31, width & 31), width & 31) if width & 31 else 0


def _differences(a, b, width):
    return sum(abs(x - y) for x, y in zip(parts(a, width), parts(b, width), strict=True))


def _masked_differences(a, b):
    return sum(abs(x - y) for x, y in zip(parts(a, 8), parts(b, 8), strict=True) if y)


def _dot(width, is_signed):
    def dot(a, b, c):
        return sum(map(operator.mul, parts(a, width, is_signed), parts(b, width, is_signed))) + c

    return dot


def _define_bit_operations():
    unary, binary, ternary = (like("b32", count) for count in (1, 2, 3))
    define("v_mov_b32", unary, lambda a: a)
    define("v_not_b32", unary, operator.invert)
    define("v_bfrev_b32", unary, lambda a: reversed_bits(a, 32))
    define("v_ffbl_b32", unary, lowest_one)
    define("v_ffbh_u32", unary, lambda a: leading_zeros(a, 32))
    define("v_ffbh_i32", "b32 i32", lambda a: leading_signs(a, 32))
    define("v_and_b32", binary, operator.and_)
    define("v_or_b32", binary, operator.or_)
    define("v_xor_b32", binary, operator.xor)
    define("v_xnor_b32", binary, lambda a, b: ~(a ^ b))
    define("v_bcnt_u32_b32", binary, lambda a, b: a.bit_count() + b)
    define("v_bfm_b32", binary, lambda a, b: ones(a & 31) << (b & 31))
    define("v_or3_b32", ternary, lambda a, b, c: a | b | c)
    define("v_xor3_b32", ternary, lambda a, b, c: a ^ b ^ c)
    define("v_and_or_b32", ternary, lambda a, b, c: a & b | c)
    define("v_xad_u32", ternary, lambda a, b, c: (a ^ b) + c)
    define("v_lshl_or_b32", ternary, lambda a, b, c: a << (b & 31) | c)
    define("v_lshl_add_u32", ternary, lambda a, b, c: (a << (b & 31)) + c)
    define("v_add_lshl_u32", ternary, lambda a, b, c: a + b << (c & 31))
    define("v_bfi_b32", ternary, lambda a, b, c: a & b | ~a & c)
    define("v_bfe_u32", ternary, lambda a, b, c: field(a, b & 31, c & 31))
    define("v_bfe_i32", "i32 i32 u32 u32", _signed_field)
    define("v_alignbit_b32", ternary, lambda a, b, c: (a << 32 | b) >> (c & 31))
    # The manuals differ on whether the bits of c above the lowest two count.
    define(
        "v_alignbyte_b32",
        ternary,
        lambda a, b, c: ANY if c & 28 else (a << 32 | b) >> 8 * (c & 3),
    )
    define(
        "v_perm_b32",
        ternary,
        lambda a, b, c: joined(
            [_permuted_byte(a << 32 | b, selector) for selector in parts(c, 8)], 8
        ),
    )
    for bits in (16, 32, 64):
        count = "u16" if bits == 16 else "u32"
        unsigned, with_sign = f"b{bits} {count} b{bits}", f"i{bits} {count} i{bits}"
        define(f"v_lshlrev_b{bits}", unsigned, lambda a, b, bits=bits: b << a % bits)
        define(f"v_lshrrev_b{bits}", unsigned, lambda a, b, bits=bits: b >> a % bits)
        define(f"v_ashrrev_i{bits}", with_sign, lambda a, b, bits=bits: b >> a % bits)


def _define_integer_arithmetic():
    for kind in ("u16", "i16", "u32", "i32"):
        binary, ternary = like(kind, 2), like(kind, 3)
        define(f"v_add_{kind} v_add_nc_{kind}", binary, operator.add)
        define(f"v_sub_{kind} v_sub_nc_{kind}", binary, operator.sub)
        define(f"v_min_{kind}", binary, min)
        define(f"v_max_{kind}", binary, max)
        define(f"v_min3_{kind}", ternary, min)
        define(f"v_max3_{kind}", ternary, max)
        define(f"v_med3_{kind}", ternary, median)
    define("v_subrev_u16", like("u16", 2), lambda a, b: b - a)
    define("v_subrev_u32 v_subrev_nc_u32", like("u32", 2), lambda a, b: b - a)
    define("v_add3_u32", like("u32", 3), lambda a, b, c: a + b + c)
    define("v_mul_lo_u16", like("u16", 2), operator.mul)
    for letter, low24 in (("u", lambda x: x & ones(24)), ("i", lambda x: signed(x, 24))):
        word, half, narrow = f"{letter}32", f"{letter}16", f"{letter}32_{letter}24"

        def product(a, b, c=0, low24=low24):
            return low24(a) * low24(b) + c

        define(f"v_mul_lo_{word}", like(word, 2), operator.mul)
        define(f"v_mul_hi_{word}", like(word, 2), lambda a, b: a * b >> 32)
        define(f"v_mul_{narrow}", like(word, 2), product)
        define(f"v_mul_hi_{narrow}", like(word, 2), lambda a, b, f=product: f(a, b) >> 32)
        define(f"v_mad_{narrow}", like(word, 3), product)
        define(f"v_mad_{half} v_mad_legacy_{half}", like(half, 3), lambda a, b, c: a * b + c)
        define(f"v_mad_{word}_{half}", f"{word} {half} {half} {word}", lambda a, b, c: a * b + c)
        for count in (2, 4, 8):
            name = f"v_dot{count}_{word}_{letter}{32 // count}"
            define(name, f"{word} b32 b32 {word}", _dot(32 // count, letter == "i"))
    ternary = like("u32", 3)
    define("v_sad_u8", ternary, lambda a, b, c: _differences(a, b, 8) + c)
    define("v_sad_hi_u8", ternary, lambda a, b, c: (_differences(a, b, 8) << 16) + c)
    define("v_sad_u16", ternary, lambda a, b, c: _differences(a, b, 16) + c)
    define("v_sad_u32", ternary, lambda a, b, c: abs(a - b) + c)
    define("v_msad_u8", ternary, lambda a, b, c: _masked_differences(a, b) + c)
    define(
        "v_lerp_u8",
        ternary,
        lambda *words: joined(
            [a + b + (c & 1) >> 1 for a, b, c in zip(*(parts(w, 8) for w in words), strict=True)], 8
        ),
    )


def _integral(rounding):
    return lambda a: math.copysign(rounding(a), a) if math.isfinite(a) else a


def _to_integer(kind, rounding=math.trunc):
    return lambda a: 0 if math.isnan(a) else kind.clamp(a if math.isinf(a) else rounding(a))


def _scaled(a, exponent):
    if a == 0 or not math.isfinite(a):
        return a
    return Fraction(a) * Fraction(2) ** max(-3000, min(3000, exponent))


def _float_median(*values):
    if any(math.isnan(value) for value in values):
        return reduce(smaller, values)
    return ANY if values.count(0) > 1 else median(*values)


def _root(a):
    return math.nan if a < 0 else math.sqrt(a)


def _power(a):
    return math.inf if a > 999 else 2.0**a


def _logarithm(a):
    return -math.inf if a == 0 else math.nan if a < 0 else math.log2(a)


def _reciprocal(a):
    return math.copysign(math.inf, a) if a == 0 else 1 / a


def _wave(function, distance):
    """The operand counts whole turns, and older cards take no more than 256."""

    def wave(a):
        if not math.isfinite(a):
            return math.nan
        return ANY if abs(a) > 256 else Near(function(math.tau * math.fmod(a, 1)), 1, distance)

    return wave


def _legacy(function):
    """Zero times anything is +0."""
    return lambda a, b, *c: function(0.0, 0.0, *c) if a == 0 or b == 0 else function(a, b, *c)


def _define_float_arithmetic(name):
    kind = KINDS[name]
    unary, binary, ternary = (like(name, count) for count in (1, 2, 3))
    exponent = "i16" if name == "f16" else "i32"
    below_one = kind.decode(kind.encode(1) - 1)
    define(f"v_add_{name}", binary, add)
    define(f"v_mul_{name}", binary, multiply)
    define(f"v_fma_{name}", ternary, fused)
    define(f"v_min_{name}", binary, smaller)
    define(f"v_max_{name}", binary, larger)
    define(f"v_floor_{name}", unary, _integral(math.floor))
    define(f"v_ceil_{name}", unary, _integral(math.ceil))
    define(f"v_trunc_{name}", unary, _integral(math.trunc))
    define(f"v_rndne_{name}", unary, _integral(round))
    define(
        f"v_fract_{name}",
        unary,
        lambda a: (
            min(Fraction(a) - math.floor(a), Fraction(below_one)) if math.isfinite(a) else math.nan
        ),
    )
    define(f"v_ldexp_{name}", f"{name} {name} {exponent}", _scaled)
    define(f"v_frexp_mant_{name}", unary, lambda a: math.frexp(a)[0])
    define(f"v_frexp_exp_{exponent}_{name}", f"{exponent} {name}", lambda a: math.frexp(a)[1])

    ulps = 1 << 29 if name == "f64" else 1
    rough = {"always_flushes": name == "f32"}
    define(f"v_rcp_{name}", unary, lambda a: Near(_reciprocal(a), ulps), **rough)
    define(f"v_sqrt_{name}", unary, lambda a: Near(_root(a), ulps), **rough)
    define(f"v_rsq_{name}", unary, lambda a: Near(_reciprocal(_root(a)), ulps), **rough)
    if name == "f64":
        return
    define(f"v_exp_{name} v_exp_legacy_{name}", unary, lambda a: Near(_power(a)), **rough)
    define(f"v_log_{name} v_log_legacy_{name}", unary, lambda a: Near(_logarithm(a)), **rough)
    define(f"v_sin_{name}", unary, _wave(math.sin, 2.0**-kind.fraction_bits))
    define(f"v_cos_{name}", unary, _wave(math.cos, 2.0**-kind.fraction_bits))
    define(f"v_sub_{name}", binary, lambda a, b: add(a, -b))
    define(f"v_subrev_{name}", binary, lambda a, b: add(b, -a))
    define(f"v_min3_{name}", ternary, lambda *values: reduce(smaller, values))
    define(f"v_max3_{name}", ternary, lambda *values: reduce(larger, values))
    define(f"v_med3_{name}", ternary, _float_median)

    def unfused(a, b, c):
        return add(kind.rounded(multiply(a, b), FLUSHING), c)

    if name == "f16":
        define("v_mad_f16 v_mad_legacy_f16", ternary, unfused, mode=FLUSHING)
        define("v_fma_legacy_f16", ternary, fused)
    else:
        define("v_mad_f32", ternary, unfused, always_flushes=True)
        define("v_mad_legacy_f32", ternary, _legacy(unfused), always_flushes=True)
        define("v_fma_legacy_f32", ternary, _legacy(fused))
        define("v_mul_legacy_f32", binary, _legacy(multiply))
        define("v_rcp_iflag_f32", unary, lambda a: Near(_reciprocal(a)), **rough)


def _normalised(kind):
    def convert(a):
        scaled = 0 if math.isnan(a) else max(-kind.is_signed, min(1, a)) * kind.highest
        return Loose(kind.encode(round(scaled)), lambda got: abs(kind.decode(got) - scaled) < 0.51)

    return convert


def _pair(convert):
    return lambda a, b: joined([convert(a), convert(b)], 16)


def _define_conversions():
    for result, operand in [("f32", "f16"), ("f16", "f32"), ("f32", "f64"), ("f64", "f32")]:
        define(f"v_cvt_{result}_{operand}", f"{result} {operand}", lambda a: a)
    for real, size in (("f16", 16), ("f32", 32), ("f64", 32)):
        for whole in (f"i{size}", f"u{size}"):
            define(f"v_cvt_{real}_{whole}", f"{real} {whole}", lambda a: a)
            define(f"v_cvt_{whole}_{real}", f"{whole} {real}", _to_integer(KINDS[whole]))
    for index in range(4):
        define(f"v_cvt_f32_ubyte{index}", "f32 b32", lambda a, at=index: parts(a, 8)[at])
    floor = _to_integer(numbers.I32, math.floor)
    define("v_cvt_flr_i32_f32", "i32 f32", lambda a: floor(a) if a == a else ANY)
    # The manuals do not say whether the sum is rounded.
    define(
        "v_cvt_rpi_i32_f32",
        "i32 f32",
        lambda a: floor(a + 0.5) if F32.rounded(a + 0.5) == a + 0.5 else ANY,
    )
    define("v_cvt_off_f32_i4", "f32 b32", lambda a: signed(a, 4) / 16)
    half = KINDS["f16"]
    to_zero = Mode(rounding=TO_ZERO)
    define("v_cvt_pkrtz_f16_f32", "b32 f32 f32", _pair(lambda a: half.encode(a, to_zero)))
    define("v_pack_b32_f16", "b32 f16 f16", _pair(half.encode))
    define("v_cvt_pk_u16_u32", "b32 u32 u32", _pair(U16.clamp))
    define("v_cvt_pk_i16_i32", "b32 i32 i32", _pair(lambda a: I16.encode(I16.clamp(a))))
    for name in ("i16", "u16"):
        define(f"v_cvt_norm_{name}_f16", f"{name} f16", _normalised(KINDS[name]))
        for real in ("f16", "f32"):
            convert = _pair(_normalised(KINDS[name]))
            define(f"v_cvt_pknorm_{name}_{real}", f"b32 {real} {real}", convert)

    def put_byte(a, place, word):
        if math.isfinite(a) and 0 < a < 255 and a % 1:
            return insert(word, ANY, 8 * (place & 3), 8)
        return insert(word, min(_to_integer(U32)(a), 255), 8 * (place & 3), 8)

    define("v_cvt_pk_u8_f32", "b32 f32 u32 b32", put_byte)
    define(
        "v_sat_pk_u8_i16",
        "b16 b32",
        lambda a: joined([max(0, min(255, half)) for half in parts(a, 16, True)], 8),
    )


def _two_over_pi(bits):
    """Its first binary digits, by Machin's formula."""
    unit = 1 << bits + 64

    def arctangent_of_inverse(x):
        terms = (unit // x ** (2 * n + 1) // (2 * n + 1) * (-1) ** n for n in range(bits // 4 + 32))
        return sum(terms)

    return (2 * unit << bits) // (16 * arctangent_of_inverse(5) - 4 * arctangent_of_inverse(239))


_TABLE_BITS = 1200
_TWO_OVER_PI = _two_over_pi(_TABLE_BITS)


def _digits_of_two_over_pi(a, segment):
    if segment & 31 > 2 or not math.isfinite(a):
        return ANY
    exponent = math.frexp(a)[1] + 1022
    shift = 53 * (segment & 31) + max(exponent - 1077, 0)
    digits = field(_TWO_OVER_PI, _TABLE_BITS - shift - 53, 53)
    return Fraction(digits, 2 ** (53 + shift - 128 * (exponent >= 1968)))


_define_bit_operations()
_define_integer_arithmetic()
_define_conversions()
for _name in ("f16", "f32", "f64"):
    _define_float_arithmetic(_name)
define("v_trig_preop_f64", "f64 f64 u32", _digits_of_two_over_pi)
