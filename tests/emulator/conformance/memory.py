"""Loads, stores and atomics. A row's c is put in memory before each, and read back after it."""

import itertools
from dataclasses import replace
from typing import NamedTuple

from tests.emulator.conformance.case import (
    EVERY_TARGET,
    GFX8,
    GFX9,
    GFX10,
    ROW_BYTES,
    Case,
    Outcome,
    Row,
    Rows,
    each_lane,
    rows_for,
)
from tests.emulator.conformance.numbers import (
    ANY,
    KINDS,
    U32,
    add,
    field,
    insert,
    ones,
    signed,
)
from tests.emulator.conformance.worker import CONSTANTS

_WORDS = ["C", "C.1", "C.2", "C.3"]
# There a load of one half clears the other.
_WITH_ECC = {"gfx906"}
_ANY_ROWS = rows_for(U32)


def _each_word(text):
    return "".join(f"{text.format(word, 4 * index)};" for index, word in enumerate(_WORDS))


FROM_ROW = "s_waitcnt 0; buffer_load_dwordx4 C4, v1, s[12:15], 0 offen offset:32"
# v22 holds the place of a lane's cell in LDS, and v23 that in its scratch memory.
_TO_LDS = "s_mov_b32 m0, -1; v_lshlrev_b32 v22, 5, v0; v_or_b32 v22, 0x2000, v22;"
_TO_LDS += _each_word("ds_write_b32 v22, {} offset:{}")
_FROM_LDS = "s_mov_b32 m0, -1;" + _each_word("ds_read_b32 {}, v22 offset:{}")
_TO_SCRATCH = "s_add_u32 s0, s0, s9; s_addc_u32 s1, s1, 0; v_mov_b32 v23, 32;"
_TO_SCRATCH += _each_word("buffer_store_dword {}, v23, s[0:3], 0 offen offset:{}")
_FROM_SCRATCH = _each_word("buffer_load_dword {}, v23, s[0:3], 0 offen offset:{}")
_FLAT_SCRATCH = {
    GFX8: "s_add_u32 s6, s6, s9; s_lshr_b32 flat_scratch_hi, s6, 8; s_mov_b32 flat_scratch_lo, s7",
    GFX9: "s_add_u32 flat_scratch_lo, s6, s9; s_addc_u32 flat_scratch_hi, s7, 0",
    GFX10: """s_add_u32 s6, s6, s9; s_addc_u32 s7, s7, 0;
        s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s6; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s7""",
}


def _plus(register, number):
    """v2 = register + number, with an instruction that has one name on all targets."""
    return f"s_movk_i32 s16, {number}; v_mad_i32_i24 v2, {register}, 1, s16;"


def _row_address(number):
    return f"s_add_i32 s16, s12, {number}; v_mad_u32_u24 v2, v1, 1, s16; v_mov_b32 v3, s13;"


class Route(NamedTuple):
    """A way to address the byte ``at`` of a lane's cell."""

    prefix: str
    address: str
    tail: str
    before: object
    after: str
    targets: tuple = EVERY_TARGET
    has_atomics: bool = True

    def case(self, name, at, outcome, result="", data="", suffix=""):
        operands = [result, self.address, data]
        if self.prefix == "buffer":
            operands = [data or result, self.address]
        text = f"{self.prefix}_{name} {', '.join(filter(None, operands))}{self.tail}{suffix}"
        return Case(text, outcome, self.targets, self.before(at), self.after)


def _routes():
    yield Route("flat", "v[2:3]", "", lambda at: _row_address(32 + at), FROM_ROW)
    yield Route("flat", "v[2:3]", " offset:24", lambda at: _row_address(8 + at), FROM_ROW)
    yield Route("global", "v[2:3]", ", off offset:-8", lambda at: _row_address(40 + at), FROM_ROW)
    yield Route("global", "v2", ", s[12:13] offset:16", lambda at: _plus("v1", 16 + at), FROM_ROW)
    yield Route(
        "buffer", "v2", ", s[12:15], 8 offen offset:20", lambda at: _plus("v1", 4 + at), FROM_ROW
    )
    yield Route(
        "flat",
        "v[2:3]",
        "",
        lambda at: f"{_TO_LDS} {_plus('v22', at)} v_mov_b32 v3, 0x10000",
        _FROM_LDS,
    )
    private = {"after": _FROM_SCRATCH, "has_atomics": False}
    tail = ", s[0:3], 0 offen offset:12"
    yield Route("buffer", "v2", tail, lambda at: _TO_SCRATCH + _plus("v23", at - 12), **private)
    for targets, setup in _FLAT_SCRATCH.items():

        def before(at, setup=setup):
            return f"{setup}; {_TO_SCRATCH} {_plus('v23', at)} v_mov_b32 v3, 0x20000"

        yield Route("flat", "v[2:3]", "", before, targets=targets, **private)
        if targets != GFX8:
            yield Route("scratch", "v2", ", off", before, targets=targets, **private)
            yield Route("scratch", "off", ", s16 offset:32", before, targets=targets, **private)


def _registers(letter, bits):
    return letter + (str(bits // 32) if bits > 32 else "")


def _load(bits, at, is_signed=False, half=None, clears=False):
    def change(row):
        value = field(row.c, 8 * at, bits)
        value = signed(value, bits) if is_signed else value
        if half is None:
            return row.with_result(value, max(bits, 32))
        return (row.with_result(0) if clears else row).with_result(value, 16, 16 * half)

    return each_lane(_ANY_ROWS, change)


def _store(bits, at, shift=0):
    return each_lane(
        _ANY_ROWS, lambda row: row._replace(c=insert(row.c, row.a >> shift, 8 * at, bits))
    )


def _lds_case(text, at, outcome):
    return Case(
        f"{text} offset:24", outcome, before=_TO_LDS + _plus("v22", at - 24), after=_FROM_LDS
    )


def _transfer_cases(routes):
    whole = [(32, 4, "dword"), (64, 8, "dwordx2"), (96, 0, "dwordx3"), (128, 0, "dwordx4")]
    loads = [(name, f"b{bits}", bits, at, _load(bits, at)) for bits, at, name in whole]
    stores = [(name, f"b{bits}", bits, at, _store(bits, at)) for bits, at, name in whole]
    only = {}
    halves = {"": None, "_d16": 0, "_d16_hi": 1}
    for (bits, at, size), (suffix, half) in itertools.product(
        [(8, 7, "byte"), (16, 6, "short")], halves.items()
    ):
        for sign, lds_sign in ("uu", "si"):
            name = f"{sign}{size}{suffix}"
            if bits == 16 and suffix:
                if sign == "s":
                    continue
                name = name[1:]
            for clears in (False, True) if suffix else (False,):
                outcome = _load(bits, at, sign == "s", half, clears)
                loads.append((name, f"{lds_sign}{bits}{suffix}", bits, at, outcome))
                if suffix:
                    only[outcome] = _WITH_ECC if clears else set(EVERY_TARGET) - _WITH_ECC
        if half != 0:
            outcome = _store(bits, at, 16 * bool(half))
            stores.append((size + suffix, f"b{bits}{suffix}", bits, at, outcome))
    for name, lds_name, bits, at, outcome in loads:
        result = _registers("D", bits)
        cases = [route.case(f"load_{name}", at, outcome, result=result) for route in routes]
        for case in (*cases, _lds_case(f"ds_read_{lds_name} {result}, v2", at, outcome)):
            targets = [name for name in case.targets if name in only.get(outcome, EVERY_TARGET)]
            yield replace(case, targets=tuple(targets))
    for name, lds_name, bits, at, outcome in stores:
        data = _registers("A", bits)
        yield from (route.case(f"store_{name}", at, outcome, data=data) for route in routes)
        yield _lds_case(f"ds_write_{lds_name} v2, {data}", at, outcome)
    # Global memory needs no alignment.
    for route in routes[:5]:
        yield route.case("load_dwordx2", 3, _load(64, 3), result="D2")
        yield route.case("store_dword", 1, _store(32, 1), data="A")


def _real(function):
    """The manuals differ on zeros and NaNs."""

    def apply(old, value, other):
        return function(old, value, other) if all(x == x and x for x in (old, value)) else ANY

    return apply


# What each makes of the value in memory, its operand and a second operand; and its name in LDS.
_ATOMICS = {
    "swap": ("b", "wrxchg", lambda old, value, other: value),
    "cmpswap": ("b", "cmpst", lambda old, value, other: value if old == other else old),
    "add": ("u", "add", lambda old, value, other: old + value),
    "sub": ("u", "sub", lambda old, value, other: old - value),
    "smin": ("i", "min", lambda old, value, other: min(old, value)),
    "umin": ("u", "min", lambda old, value, other: min(old, value)),
    "smax": ("i", "max", lambda old, value, other: max(old, value)),
    "umax": ("u", "max", lambda old, value, other: max(old, value)),
    "and": ("b", "and", lambda old, value, other: old & value),
    "or": ("b", "or", lambda old, value, other: old | value),
    "xor": ("b", "xor", lambda old, value, other: old ^ value),
    "inc": ("u", "inc", lambda old, value, other: 0 if old >= value else old + 1),
    "dec": ("u", "dec", lambda old, value, other: value if old == 0 or old > value else old - 1),
    "fmin": ("f", "min", _real(lambda old, value, other: min(old, value))),
    "fmax": ("f", "max", _real(lambda old, value, other: max(old, value))),
    "fcmpswap": ("f", "cmpst", _real(lambda old, value, other: value if old == other else old)),
    "csub": ("u", None, lambda old, value, other: max(old - value, 0)),
    "add_f32": ("f", "add", lambda old, value, other: add(old, value)),
    "rsub": ("u", "rsub", lambda old, value, other: value - old),
    "wrap": ("b", "wrap", lambda old, value, other: old - value if old >= value else old + other),
    "mskor": ("b", "mskor", lambda old, value, other: old & ~value | other),
}


def _atomic_cases(routes, name, bits):
    letter, lds_name, function = _ATOMICS[name]
    kind = KINDS[f"{letter}{bits}"]
    # The second operand is both b and the next part of a, and often equals what is in memory.
    rows = Rows()
    for row in rows_for(kind, kind, fields="ac"):
        other = field(row.c if row.flag else row.b, 0, bits)
        rows.append(row._replace(a=insert(row.a, other, bits, bits), b=other))

    def change(row):
        new = kind.encode(function(*map(kind.decode, (row.c, row.a, row.b))))
        return row._replace(c=insert(row.c, new, 0, bits))

    silent = each_lane(rows, change)
    returning = each_lane(rows, lambda row: change(row).with_result(row.c, bits))
    in_place = each_lane(rows, lambda row: change(row)._replace(a=insert(row.a, row.c, 0, bits)))
    a, b, d = (_registers(letter, bits) for letter in "ABD")
    data = _registers("A", 2 * bits) if "cmpswap" in name else a
    whole_name = f"atomic_{name}" + "_x2" * (bits == 64)
    for route in routes:
        if route.has_atomics:
            yield route.case(whole_name, 0, silent, data=data)
            outcome = in_place if route.prefix == "buffer" else returning
            yield route.case(whole_name, 0, outcome, d, data, " glc")
    if lds_name:
        data = {"cmpst": f"{b}, {a}", "mskor": f"{a}, {b}", "wrap": f"{a}, {b}"}.get(lds_name, a)
        yield _lds_case(f"ds_{lds_name}_{letter}{bits} v2, {data}", 0, silent)
        yield _lds_case(f"ds_{lds_name}_rtn_{letter}{bits} {d}, v2, {data}", 0, returning)


def _paired_lds_cases():
    for bits, stride in itertools.product((32, 64), (1, 64)):
        a, b, d = _registers("A", bits), _registers("B", bits), _registers("D", 2 * bits)
        suffix = ("2st64" if stride == 64 else "2", f"b{bits}")
        step = bits // 8 * stride
        # The first element lies in the lane's cell. The second lies a step lower, and is c's top.
        offsets = "offset0:5 offset1:4"
        lane_cell = "s_mov_b32 m0, -1; v_lshlrev_b32 v22, 3, v0; v_or_b32 v22, 0x2000, v22;"
        if stride == 1:
            lane_cell = lane_cell.replace("v22, 3", "v22, 5")
        elif bits == 32:
            lane_cell = lane_cell.replace("v22, 3", "v22, 2")
        places = [step + 4 * n for n in range(bits // 32)] + [4 * n for n in range(bits // 32)]
        words = list(zip(_WORDS, places, strict=False))
        before = lane_cell + "".join(f"ds_write_b32 v22, {w} offset:{at};" for w, at in words)
        before += _plus("v22", -4 * step)
        after = "".join(f"ds_read_b32 {word}, v22 offset:{at};" for word, at in words)

        def read(row, bits=bits):
            return row.with_result(row.c, 2 * bits)

        def write(row, bits=bits):
            return row._replace(c=insert(insert(row.c, row.a, 0, bits), row.b, bits, bits))

        for text, change in (
            ("ds_read{}_{} {d}, v2", read),
            ("ds_write{}_{} v2, {a}, {b}", write),
            ("ds_wrxchg{}_rtn_{} {d}, v2, {a}, {b}", lambda r, f=write, g=read: f(g(r))),
        ):
            text = f"{text.format(*suffix, a=a, b=b, d=d)} {offsets}"
            yield Case(text, each_lane(_ANY_ROWS, change), before=before, after=after)


def _lane_addressed_cases():
    base = "v_lshlrev_b32 v22, 2, v0; s_mov_b32 m0, 0x100"
    yield Case(
        "ds_read_addtid_b32 D offset:0x40",
        _load(32, 0),
        before=f"{base}; ds_write_b32 v22, C offset:0x140",
    )
    yield Case(
        "ds_write_addtid_b32 A offset:0x40",
        _store(32, 0),
        before=base,
        after="ds_read_b32 C, v22 offset:0x140",
    )
    one_wave = Rows(_ANY_ROWS[:64])
    constants = Outcome(one_wave, lambda rows: list(map(Row.with_result, rows, CONSTANTS)))
    yield Case("global_load_dword_addtid D, s[4:5] offset:16", constants, wave=64)
    yield Case(
        "global_store_dword_addtid A, s[4:5] offset:16",
        each_lane(one_wave, lambda row: row.with_result(row.a)),
        after=f"{base}; global_load_dword D, v22, s[4:5] offset:16",
        wave=64,
    )


def _scalar_store_cases():
    descriptor = "s_mov_b64 s[32:33], s[4:5]; s_movk_i32 s34, 0x200; s_mov_b32 s35, s15"
    for (name, base), count in itertools.product(
        [("s_store", "s[4:5]"), ("s_buffer_store", "s[32:35]")], (1, 2, 4)
    ):
        words = [*range(1, count + 1), *CONSTANTS[4 + count : 8]]
        value = sum(word << 32 * index for index, word in enumerate(words))
        data = f"x{count} s[48:{47 + count}]" if count > 1 else " s48"
        yield Case(
            f"{name}_dword{data}, {base}, 0x20",
            each_lane(_ANY_ROWS, lambda row, value=value: row.with_result(value, 128)),
            before=descriptor + "".join(f"; s_mov_b32 s{48 + n}, {n + 1}" for n in range(4)),
            after="s_waitcnt 0; s_load_dwordx4 s[52:55], s[4:5], 0x20; s_waitcnt 0;"
            "v_mov_b32 D, s52; v_mov_b32 D.1, s53; v_mov_b32 D.2, s54; v_mov_b32 D.3, s55",
        )


def _shared_cases():
    """Several lanes, or several waves, meet in one place."""
    rows = Rows(rows_for(U32, U32, masked=False)[:512])

    def total(group):
        return [row.with_result(sum(field(r.a, 0, 32) for r in group)) for row in group]

    def mirrored(group):
        return [row.with_result(other.a) for row, other in zip(group, group[::-1], strict=True)]

    sync = "s_waitcnt 0; s_barrier"
    start = f"s_mov_b32 m0, -1; v_mov_b32 v2, 0; ds_write_b32 v2, v2; {sync}"
    text = f"ds_add_u32 v2, A; {sync}; ds_read_b32 D, v2"
    yield Case(text, Outcome(rows, total, 256), before=start, workgroup=256)
    text = f"ds_write_b32 v2, A; {sync}; v_xor_b32 v2, 0x3fc, v2; ds_read_b32 D, v2"
    start = "s_mov_b32 m0, -1; v_lshlrev_b32 v2, 2, v0"
    yield Case(text, Outcome(rows, mirrored, 256), before=start, workgroup=256)


def _bounds_cases():
    """Beyond a buffer's end, loads give 0 and stores do nothing, dword by dword."""
    shortened = "s_mov_b64 s[32:33], s[12:13]; s_mov_b32 s35, s15;"
    shortened += f"s_movk_i32 s34, {10 * ROW_BYTES + 40}"

    def by_place(change):
        def whole(rows):
            reach = [max(0, min(128, 128 * (10 - index) + 64)) for index in range(len(rows))]
            return [change(row, bits) for row, bits in zip(rows, reach, strict=True)]

        return Outcome(Rows(_ANY_ROWS[:64]), whole)

    address = "v1, s[32:35], 0 offen offset:32"
    loaded = by_place(lambda row, bits: row.with_result(row.c & ones(bits), 128))
    yield Case(f"buffer_load_dwordx4 D4, {address}", loaded, before=shortened)
    stored = by_place(lambda row, bits: row._replace(c=insert(row.c, row.a, 0, bits)))
    yield Case(f"buffer_store_dwordx4 A4, {address}", stored, before=shortened, after=FROM_ROW)
    far = each_lane(_ANY_ROWS, lambda row: row.with_result(0))
    yield Case("buffer_load_dword D, v2, s[12:15], 0 offen", far, before="v_bfrev_b32 v2, 1")
    yield Case("ds_read_b32 D, v22", far, GFX8, before=f"{_TO_LDS} s_movk_i32 m0, 0x2000")
    strided = f"""s_mov_b32 s32, s12; s_or_b32 s33, s13, {ROW_BYTES << 16:#x};
        s_mov_b64 s[34:35], s[14:15]; v_or_b32 v2, s10, v0"""
    yield Case("buffer_load_dword D, v2, s[32:35], 0 idxen offset:36", _load(32, 4), before=strided)


def _scalar_load_cases():
    descriptor = "s_mov_b64 s[32:33], s[4:5]; s_movk_i32 s34, 0x200; s_mov_b32 s35, s15"
    offsets = {"0x1c": 3, "s16": 8, "s16 offset:0x8": 10}
    for (name, base), count, (offset, first) in itertools.product(
        [("s_load", "s[4:5]"), ("s_buffer_load", "s[32:35]")], (1, 2, 4, 8, 16), offsets.items()
    ):
        last = 48 + count - 1
        value = CONSTANTS[first] | CONSTANTS[first + count - 1] << 32 | 7 << 64
        result = f"x{count} s[48:{last}]" if count > 1 else " s48"
        yield Case(
            f"{name}_dword{result}, {base}, {offset}",
            each_lane(_ANY_ROWS, lambda row, value=value: row.with_result(value, 96)),
            before=f"{descriptor}; s_mov_b32 s16, 48; s_mov_b32 s{last + 1}, 7",
            after=f"""s_waitcnt 0; v_mov_b32 D, s48; v_mov_b32 D.1, s{last};
                v_mov_b32 D.2, s{last + 1}""",
        )


def cases():
    routes = list(_routes())
    yield from _transfer_cases(routes)
    for name, bits in itertools.product(_ATOMICS, (32, 64)):
        yield from _atomic_cases(routes, name, bits)
    yield from _paired_lds_cases()
    yield from _lane_addressed_cases()
    yield from _shared_cases()
    yield from _scalar_store_cases()
    yield from _bounds_cases()
    yield from _scalar_load_cases()
