"""List small kernels that ROCm's compilers are known to get wrong, each with its meaning on the
CPU."""

import struct
from typing import Any, Callable, NamedTuple, Optional, Sequence, Tuple

# Each type's name in C++, and its code for the struct module.
TYPES = {
    "i8": ("signed char", "b"),
    "i16": ("short", "h"),
    "u16": ("unsigned short", "H"),
    "i32": ("int", "i"),
    "u32": ("unsigned", "I"),
    "i64": ("long", "q"),
    "u64": ("unsigned long", "Q"),
    "f32": ("float", "f"),
}
_U32, _U64 = 2**32, 2**64


class Kernel(NamedTuple):
    """A kernel whose lane ``i`` runs ``body`` with the i-th pair of ``inputs`` as ``a`` and ``b``,
    which come from the arrays ``as`` and ``bs``. ``out[i]`` starts as 1, and must end as
    ``meaning(a, b)``."""

    what: str
    types: str  # of a, b and out
    body: str
    inputs: Sequence[Tuple[Any, Any]]
    meaning: Callable[[Any, Any], Any]


class Case(NamedTuple):
    name: str
    kernels: Sequence[Kernel]
    library: str = "LLVM"
    definitions: str = ""
    on_host: bool = False
    # It crashes a faulty compiler, so it must not share a compile with the others.
    alone: bool = False
    # For a fault that no run shows reliably: what is wrong, and its machine code.
    wrong_code: Sequence[Tuple[str, bytes]] = ()
    # Where this kernel is wrong too, the machine is at fault and the case proves nothing.
    control: Optional[Kernel] = None


def _formula(
    text: str, types: str, inputs: Sequence[Tuple[Any, Any]], meaning: Callable[[Any, Any], Any]
) -> Kernel:
    return Kernel(text, types, f"out[i] = {text};", inputs, meaning)


def _less_8_in_the_low_half(pair: int, _: int) -> int:
    low, high = struct.unpack("<hh", struct.pack("<I", pair))
    return int.from_bytes(struct.pack("<hh", max(low - 8, -32768), high), "little")


_AROUND_THE_ENDS = [(a, 0) for a in (0, 5, 127, 128, 200, _U32 - 129, _U32 - 128, _U32 - 1)]
_SHORTS = [(a, b) for a in (-32768, -12345, -1, 0, 77, 32767) for b in (1, 3, 7, 255, 0x1234)]
_WORDS = [(1000 + 77 * lane, 3 + lane) for lane in range(64)]
_HALVES = [(1.5, -2.0), (0.25, 3.0), (-8.0, 0.5), (4.0, 16.0)]

CLAMP = Case(
    "lost-clamp",
    [
        _formula(
            "a < 128u ? 0u : a - 128u",
            "u32 u32 u32",
            _AROUND_THE_ENDS,
            lambda a, _: max(a - 128, 0),
        ),
        _formula(
            "a + 128u < a ? ~0u : a + 128u",
            "u32 u32 u32",
            _AROUND_THE_ENDS,
            lambda a, _: min(a + 128, _U32 - 1),
        ),
    ],
)
# A case of LLVM is named as its fix. Those that the software GPU may stop at come last.
CASES = (
    CLAMP,
    Case(
        "wide-product",
        [_formula("(u64)(u32)a * 6", "i16 u32 u64", _SHORTS, lambda a, _: a % _U32 * 6)],
    ),
    Case(
        "24-bit-product",
        [
            _formula(
                "(b & 255) * ((a + 1) & 0xffffff)",
                "u32 u32 u32",
                [(0xFFFFFF, 3), (_U32 - 1, 255), (0xFFFFFE, 255), (41, 0x102)],
                lambda a, b: (b & 255) * ((a + 1) & 0xFFFFFF),
            )
        ],
    ),
    Case(
        "unsigned-quotient",
        [
            _formula(
                "(u32)a / (b & 255)", "i16 u32 u32", _SHORTS, lambda a, b: a % _U32 // (b & 255)
            ),
            _formula(
                "(u32)a % (b & 255)", "i16 u32 u32", _SHORTS, lambda a, b: a % _U32 % (b & 255)
            ),
            _formula(
                "(u64)a / (b & 255)", "i16 u32 u64", _SHORTS, lambda a, b: a % _U64 // (b & 255)
            ),
            _formula(
                "(u64)a % (b & 255)", "i16 u32 u64", _SHORTS, lambda a, b: a % _U64 % (b & 255)
            ),
        ],
    ),
    Case(
        "least-quotient",
        [
            _formula(
                "(i32)a / (i32)b",
                "i16 i8 i32",
                [(-32768, -1), (-32768, 1), (32767, -1), (-1000, 7), (-32768, -128)],
                lambda a, b: int(a / b),
            )
        ],
    ),
    Case(
        "float-quotient",
        [
            _formula(
                "(a >> 32) / (b >> 32)",
                "i64 i64 i64",
                [
                    (a << 32, b << 32)
                    for a in (0x7FFFFFF1, 0x12345679, 0x1000001)
                    for b in (1, 3, 77)
                ],
                lambda a, b: (a >> 32) // (b >> 32),
            )
        ],
    ),
    Case(
        "array-store",
        [
            Kernel(
                "a local array of u64 after t[n > 47] = a",
                "u64 i32 u64",
                """u64 t[8];
                   for (u32 k = 0; k < 8; k++) t[k] = ~a + k * 77;
                   t[bs[0] > 47] = a;
                   out[i] = t[b & 7];""",
                [(0x1122334455667788 + lane, 48 + lane) for lane in range(8)],
                lambda a, b: a if b & 7 == 1 else (~a + (b & 7) * 77) % _U64,
            )
        ],
    ),
    Case(
        "pair-constant",
        [
            Kernel(
                "a saturating subtraction of the 16-bit pair (8, 0)",
                "u32 u32 u32",
                """typedef i16 pair __attribute__((ext_vector_type(2)));
                   pair p = __builtin_bit_cast(pair, a);
                   p = __builtin_elementwise_sub_sat(p, pair{8, 0});
                   out[i] = __builtin_bit_cast(u32, p);""",
                [(a, 0) for a in (0, 0x00640064, 0x7FFF8003, 0x8000FFFF)],
                _less_8_in_the_low_half,
            ),
            Kernel(
                "an addition of the 16-bit pair (-1, 0)",
                "u32 u32 u32",
                """typedef u16 pair __attribute__((ext_vector_type(2)));
                   pair p = __builtin_bit_cast(pair, a) + pair{0xffff, 0};
                   out[i] = __builtin_bit_cast(u32, p);""",
                [(a, 0) for a in (0, 0x00640064, 0x7FFF8003, 0x8000FFFF)],
                lambda a, _: a & 0xFFFF0000 | (a - 1) & 0xFFFF,
            ),
        ],
    ),
    Case(
        "zero-sign",
        [
            _formula(
                "(0.0f - a) * b",
                "f32 f32 f32",
                [(0.0, 2.0), (0.0, -2.0), (-0.0, 2.0), (1.5, 2.0)],
                lambda a, b: (0.0 - a) * b,
            )
        ],
    ),
    Case(
        "select-zero",
        [
            _formula(
                "a < 0.0f ? a : 0.0f",
                "f32 f32 f32",
                [(a, 0.0) for a in (-0.0, 0.0, -1.5, 1.5)],
                lambda a, _: a if a < 0 else 0.0,
            )
        ],
    ),
    Case(
        "half-product",
        [
            _formula(
                "__builtin_bit_cast(u16, (_Float16)(a * b))",
                "f32 f32 u16",
                [(0.0, -2.0), (-0.0, 2.0), (0.0, 2.0), (1.5, -2.0)],
                lambda a, b: int.from_bytes(struct.pack("<e", a * b), "little"),
            )
        ],
    ),
    Case(
        "high-byte",
        [
            _formula(
                "(u64)(i8)a | 1 | (u16)(a >> 8) | 1ul << 48",
                "i16 u32 u64",
                _SHORTS,
                lambda a, _: ((a + 128) % 256 - 128 | 1 | (a >> 8) & 0xFFFF | 1 << 48) % _U64,
            )
        ],
    ),
    Case(
        "or-ones",
        [
            _formula(
                "a | ~(b >> 63)",
                "u64 u64 u64",
                [(0, 0), (5, _U64 - 1), (_U32, 2**63), (_U64 - 1, 1)],
                lambda a, b: (a | ~(b >> 63)) % _U64,
            )
        ],
    ),
    Case(
        "cache-order",
        [
            Kernel(
                "a + b after an acquire",
                "u32 u32 u32",
                '__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent"); out[i] = as[i] + b;',
                _WORDS[:4],
                lambda a, b: a + b,
            )
        ],
        # buffer_gl0_inv and then buffer_gl1_inv, as gfx10 and gfx11 encode them.
        wrong_code=[
            ("an acquire empties the inner cache first", struct.pack("<QQ", inner, outer))
            for inner, outer in ((0xE1C40000, 0xE1C80000), (0xE0AC0000, 0xE0B00000))
        ],
    ),
    Case(
        "half2-members",
        [
            Kernel(
                "x - y of the __half2 (a, b)",
                "f32 f32 f32",
                "__half2 h = __floats2half2_rn(a, b); out[i] = (f32)h.x - (f32)h.y;",
                _HALVES,
                lambda a, b: a - b,
            ),
            Kernel(
                "the high half of h2rcp of (a, b)",
                "f32 f32 f32",
                "out[i] = __high2float(h2rcp(__floats2half2_rn(a, b)));",
                [(a, b) for a, b in _HALVES if b != 3],
                lambda _, b: 1 / b,
            ),
        ],
        library="HIP's headers",
    ),
    Case(
        "dynamic-lds",
        [
            Kernel(
                "a + b, kept in a static u16 and in the dynamic LDS behind it",
                "u32 u32 u32",
                """__shared__ u16 first;
                   if (i == 0) first = as[0];
                   __syncthreads();
                   words()[i ^ 1] = bs[i ^ 1];
                   __syncthreads();
                   out[i] = first + 77 * i + words()[i];""",
                _WORDS,
                lambda a, b: a + b,
            )
        ],
        # Through a function, as libraries do. Where clang sees the bytes, it accesses them singly.
        definitions="__device__ u32* words() { extern __shared__ char rest[]; return (u32*)rest; }",
    ),
    Case(
        "flat-lds",
        [
            Kernel(
                "a + b, kept in LDS through a generic pointer",
                "u32 u32 u32",
                """__shared__ u32 cells[64];
                   volatile u32* cell = b ? cells + i : out + i;
                   *cell = a;
                   out[i] = *cell + b;""",
                _WORDS,
                lambda a, b: a + b,
            ),
            Kernel(
                "a + b, kept in LDS by a function that is not inlined",
                "u32 u32 u32",
                "__shared__ u32 cells[64]; u32 kept = keep(cells + i, a); keep(out + i, kept + b);",
                _WORDS,
                lambda a, b: a + b,
            ),
        ],
        definitions="""__device__ __attribute__((noinline)) u32 keep(volatile u32* cell, u32 a) {
                         *cell = a;
                         return *cell;
                       }""",
    ),
    # Nothing waits for the sum, as printf does, so a wrong one cannot hang the card.
    Case(
        "host-atomics",
        [
            Kernel(
                f"1 + a in host memory, after an {function} whose result is unused",
                "u32 u32 u32",
                f"{function}(out + i, a);",
                _WORDS[:4],
                lambda a, _: 1 + a,
            )
            for function in ("atomicAdd", "atomicAdd_system")
        ],
        on_host=True,
        control=Kernel(
            "even an atomicAdd whose result is used, which needs PCIe atomics,",
            "u32 u32 u32",
            "bs[i] = atomicAdd(out + i, a);",
            _WORDS[:4],
            lambda a, _: 1 + a,
        ),
    ),
    Case(
        "indexed-byte",
        [
            Kernel(
                "t[n] << 24 of a local array",
                "u32 u32 u32",
                """u32 t[16];
                   for (u32 k = 0; k < 16; k++) t[k] = a + k * b;
                   out[i] = t[bs[0] & 15] << 24;""",
                _WORDS[:8],
                lambda a, b: (a + _WORDS[0][1] * b << 24) % _U32,
            )
        ],
        alone=True,
    ),
)
