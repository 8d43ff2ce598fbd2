"""Scalar instructions. A loop hands them one lane's row at a time, and SCC is its flag."""

import operator

from tests.emulator.conformance.case import Case, each_lane, rows_for
from tests.emulator.conformance.numbers import (
    ANY,
    I32,
    KINDS,
    U32,
    U64,
    field,
    insert,
    ones,
    signed,
)
from tests.emulator.conformance.operations import (
    leading_signs,
    leading_zeros,
    lowest_one,
    reversed_bits,
)
from tests.emulator.conformance.vector import INTEGER_TESTS

_NAMES = {"a": 16, "b": 18, "c": 20, "d": 22}
_PAIRS = [
    (f"s{first + index}", f"{letter.upper()}" + ".1" * index)
    for letter, first in _NAMES.items()
    for index in (0, 1)
]
_LOOP = "s_mov_b32 s28, 0; s_getpc_b64 s[30:31];"
_LOOP += "".join(f"v_readlane_b32 {scalar}, {vector}, s28;" for scalar, vector in _PAIRS)
_LOOP += "v_readlane_b32 s29, v20, s28; s_cmp_lg_u32 s29, 0"
_NEXT = "s_cselect_b32 s29, 1, 0; s_mov_mask EXEC, -1; s_mov_b32 m0, s28;"
_NEXT += "".join(f"v_writelane_b32 {vector}, {scalar}, m0;" for scalar, vector in _PAIRS)
_NEXT += """v_writelane_b32 v20, s29, m0; s_add_u32 s28, s28, 1; s_cmp_eq_u32 s28, WAVE;
    s_cbranch_scc1 1; s_setpc_b64 s[30:31]; v_cmp_ne_u32 VCC, 0, v20"""

_LOGIC = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "andn2": lambda a, b: a & ~b,
    "orn2": lambda a, b: a | ~b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
}


def _register(letter, kind):
    first = _NAMES[letter]
    return f"s[{first}:{first + 1}]" if kind.bits == 64 else f"s{first}"


def _case(text, kinds, change, fields="abc", before="", after="", **details):
    outcome = each_lane(rows_for(*kinds, fields=fields, masked=False), change)
    return Case(text, outcome, before=f"{_LOOP}; {before}", after=f"{after}; {_NEXT}", **details)


def _not_zero(value, exact, *operands):
    return value != 0


def _operation(name, kinds, function, scc=None, takes_scc=False):
    """``scc`` is given the result, the result before it wrapped, and the operands."""
    result, *kinds = (KINDS[kind] for kind in kinds.split())

    def change(row):
        operands = [kind.decode(bits) for kind, bits in zip(kinds, row, strict=False)]
        exact = function(*operands, *[row.flag] * takes_scc)
        row = row.with_result(result.encode(exact), result.bits)
        return row.with_flag(scc(result.decode(exact), exact, *operands)) if scc else row

    registers = [_register("d", result), *map(_register, "ab", kinds)]
    return _case(f"{name} {', '.join(registers)}", kinds, change)


def _arithmetic_cases():
    def wrapped(value, exact, *operands):
        return value != exact

    for kind in ("u32", "i32"):
        three = f"{kind} {kind} {kind}"
        yield _operation(f"s_add_{kind}", three, operator.add, wrapped)
        yield _operation(f"s_sub_{kind}", three, operator.sub, wrapped)
        yield _operation(f"s_min_{kind}", three, min, lambda value, exact, a, b: a < b)
        yield _operation(f"s_max_{kind}", three, max, lambda value, exact, a, b: a > b)
        yield _operation(f"s_mul_hi_{kind}", three, lambda a, b: a * b >> 32)
    three = "u32 u32 u32"
    yield _operation("s_addc_u32", three, lambda a, b, carry: a + b + carry, wrapped, True)
    yield _operation("s_subb_u32", three, lambda a, b, carry: a - b - carry, wrapped, True)
    yield _operation("s_mul_i32", three, operator.mul)
    for count in range(1, 5):
        yield _operation(
            f"s_lshl{count}_add_u32", three, lambda a, b, n=count: (a << n) + b, wrapped
        )
    yield _operation("s_abs_i32", "i32 i32", abs, _not_zero)
    yield _operation("s_absdiff_i32", "i32 i32 i32", lambda a, b: abs(signed(a - b, 32)), _not_zero)
    yield _operation("s_sext_i32_i8", "i32 i32", lambda a: signed(a, 8))
    yield _operation("s_sext_i32_i16", "i32 i32", lambda a: signed(a, 16))
    for name, (low, high) in {"ll": (0, 0), "lh": (0, 16), "hh": (16, 16)}.items():
        yield _operation(
            f"s_pack_{name}_b32_b16",
            three,
            lambda a, b, low=low, high=high: field(a, low, 16) | b >> high << 16,
        )
    yield _operation(
        "s_bitreplicate_b64_b32",
        "b64 b32",
        lambda a: sum(3 * field(a, n, 1) << 2 * n for n in range(32)),
    )


def _bit_cases(bits):
    plain, with_sign = f"b{bits}", f"i{bits}"
    kind = KINDS[plain]
    unary, binary, shift = f"{plain} {plain}", f"{plain} {plain} {plain}", f"{plain} {plain} u32"
    quads = range(0, bits, 4)
    for name, function in _LOGIC.items():
        yield _operation(f"s_{name}_{plain}", binary, function, _not_zero)
    yield _operation(
        f"s_cselect_{plain}", binary, lambda a, b, scc: a if scc else b, takes_scc=True
    )
    yield _operation(f"s_mov_{plain}", unary, lambda a: a)
    yield _operation(f"s_not_{plain}", unary, operator.invert, _not_zero)
    yield _operation(f"s_brev_{plain}", unary, lambda a: reversed_bits(a, bits))
    yield _operation(
        f"s_wqm_{plain}", unary, lambda a: sum(15 << n for n in quads if field(a, n, 4)), _not_zero
    )
    yield _operation(
        f"s_quadmask_{plain}",
        unary,
        lambda a: sum(1 << n // 4 for n in quads if field(a, n, 4)),
        _not_zero,
    )
    yield _operation(f"s_lshl_{plain}", shift, lambda a, b: a << b % bits, _not_zero)
    yield _operation(f"s_lshr_{plain}", shift, lambda a, b: a >> b % bits, _not_zero)
    yield _operation(
        f"s_ashr_{with_sign}", f"{plain} {with_sign} u32", lambda a, b: a >> b % bits, _not_zero
    )
    yield _operation(f"s_bfm_{plain}", f"{plain} u32 u32", lambda a, b: ones(a % bits) << b % bits)
    count = f"i32 {plain}"
    yield _operation(f"s_bcnt1_i32_{plain}", count, int.bit_count, _not_zero)
    yield _operation(f"s_bcnt0_i32_{plain}", count, lambda a: bits - a.bit_count(), _not_zero)
    yield _operation(f"s_ff1_i32_{plain}", count, lowest_one)
    yield _operation(f"s_ff0_i32_{plain}", count, lambda a: lowest_one(a ^ ones(bits)))
    yield _operation(f"s_flbit_i32_{plain}", count, lambda a: leading_zeros(a, bits))
    name = "s_flbit_i32" if bits == 32 else "s_flbit_i32_i64"
    yield _operation(name, f"i32 {with_sign}", lambda a: leading_signs(a, bits))

    a, d = _register("a", kind), _register("d", kind)
    yield _case(
        f"s_cmov_{plain} {d}, {a}", [kind], lambda r: r.with_result(r.a, bits) if r.flag else r
    )
    for value in (0, 1):
        yield _case(
            f"s_bitset{value}_{plain} {d}, s16",
            [U32],
            lambda row, value=value: row.with_result(value, 1, row.a % bits),
        )
        yield _case(
            f"s_bitcmp{value}_{plain} {a}, s18",
            [kind, U32],
            lambda row, value=value: row.with_flag(field(row.a, row.b % bits, 1) == value),
        )
    for name in (f"u{bits}", with_sign):
        for start, width in ((0, 0), (0, 1), (4, 12), (16, 16), (bits - 8, 8), (0, bits), (20, 60)):

            def extract(row, source=KINDS[name], start=start, width=width):
                value = field(source.decode(row.a), start, width)
                value = signed(value, width) if source.is_signed and width else value
                return row.with_result(value & ones(bits), bits).with_flag(value != 0)

            yield _case(f"s_bfe_{name} {d}, {a}, {width << 16 | start:#x}", [kind], extract)


def _exec_cases(bits):
    """EXEC comes from b, and goes to c."""
    kind = KINDS[f"b{bits}"]
    mask = "exec" if bits == 64 else "exec_lo"
    a, b, c, d = (_register(letter, kind) for letter in "abcd")
    around = {"before": f"s_mov_b{bits} {mask}, {b}", "after": f"s_mov_b{bits} {c}, {mask}"}
    functions = _LOGIC | {"andn1": lambda a, b: ~a & b, "orn1": lambda a, b: ~a | b}
    for name, function in functions.items():
        for suffix in ["saveexec", "wrexec"] if name.startswith("andn") else ["saveexec"]:

            def change(row, function=function, saves=suffix == "saveexec"):
                new = kind.encode(function(row.a, row.b))
                row = row._replace(c=insert(row.c, new, 0, bits))
                return row.with_result(row.b if saves else new, bits).with_flag(new != 0)

            text = f"s_{name}_{suffix}_b{bits} {d}, {a}"
            yield _case(text, [kind, kind], change, wave=bits, **around)


def _comparison_cases():
    tests = {name: INTEGER_TESTS[name] for name in ("eq", "gt", "ge", "lt", "le")}
    for relation, test in (tests | {"lg": operator.ne}).items():
        for name in ["u32", "i32"] + ["u64"] * (relation in ("eq", "lg")):
            kind = KINDS[name]

            def change(row, kind=kind, test=test):
                return row.with_flag(test(kind.decode(row.a), kind.decode(row.b)))

            registers = f"{_register('a', kind)}, {_register('b', kind)}"
            yield _case(f"s_cmp_{relation}_{name} {registers}", [kind, kind], change)
            for constant in (5, 0x8000, 0xFFFF) if kind.bits == 32 else ():
                other = signed(constant, 16) if kind.is_signed else constant
                yield _case(
                    f"s_cmpk_{relation}_{name} s16, {constant:#x}",
                    [kind],
                    lambda row, k=kind, test=test, b=other: row.with_flag(test(k.decode(row.a), b)),
                )


def _constant_cases():
    for constant in (3, -0x8000, -1):
        text = f"s22, {constant & 0xFFFF:#x}"

        def add(row, constant=constant):
            total = I32.decode(row.d) + constant
            return row.with_result(total).with_flag(total != I32.decode(total))

        yield _case(f"s_addk_i32 {text}", [I32], add, "d")
        yield _case(f"s_mulk_i32 {text}", [I32], lambda r, k=constant: r.with_result(r.d * k), "d")
        yield _case(f"s_movk_i32 {text}", [I32], lambda r, k=constant: r.with_result(k))
        yield _case(
            f"s_cmovk_i32 {text}", [I32], lambda r, k=constant: r.with_result(k) if r.flag else r
        )
    for text, value in (("-1", ones(64)), ("2.0", 1 << 62), ("0x7fffffff", ones(31))):
        yield _case(f"s_mov_b64 s[22:23], {text}", [U32], lambda r, v=value: r.with_result(v, 64))
    yield _case("s_mov_b32 s22, src_scc", [U32], lambda row: row.with_result(row.flag))
    for name, window in (("shared", 1), ("private", 2)):
        yield _case(
            f"s_mov_b64 s[22:23], src_{name}_base",
            [U32],
            lambda row, window=window: row.with_result(window << 48, 64),
        )
        yield _case(
            f"s_getreg_b32 s22, hwreg(HW_REG_SH_MEM_BASES, {32 - 16 * window}, 16)",
            [U32],
            lambda row, window=window: row.with_result(window),
        )
    yield _case("s_getreg_b32 s22, hwreg(HW_REG_MODE, 2, 6)", [U32], lambda r: r.with_result(0x3C))
    for bits, a, d in ((32, "s16", "s22"), (64, "s[16:17]", "s[22:23]")):
        before_d = "s20" if bits == 32 else "s[20:21]"
        for text, source in (
            (f"s_movrels_b{bits} {d}, {a}", 1),
            (f"s_movreld_b{bits} {before_d}, {a}", 0),
        ):
            yield _case(
                text,
                [U64],
                lambda row, source=source, bits=bits: row.with_result(row[source], bits),
                before="s_mov_b32 m0, 2",
            )


def _branch_cases():
    def skipping(text, is_taken, **details):
        return _case(
            f"{text}; s_mov_b32 s22, 7",
            [U64],
            lambda row: row if is_taken(row) else row.with_result(7),
            **details,
        )

    yield skipping("s_branch 1", lambda row: True)
    yield skipping("s_branch 1; s_branch 1; s_branch -2", lambda row: False)
    yield skipping("s_cbranch_scc0 1", lambda row: not row.flag)
    yield skipping("s_cbranch_scc1 1", lambda row: row.flag)
    for name in ("sys", "user", "sys_or_user", "sys_and_user"):
        yield skipping(f"s_cbranch_cdbg{name} 1", lambda row: False)
    for wave in (32, 64):
        for mask in ("vcc", "exec"):
            move = f"s_mov_mask {mask.upper()}, {'s16' if wave == 32 else 's[16:17]'}"
            for suffix, if_zero in (("z", True), ("nz", False)):
                yield skipping(
                    f"s_cbranch_{mask}{suffix} 1",
                    lambda row, wave=wave, if_zero=if_zero: (row.a % 2**wave == 0) == if_zero,
                    before=move,
                    wave=wave,
                )

    # Each jumps over an instruction, and then measures the distance between two saved addresses.
    def distance(value):
        return lambda row: row.with_result(value).with_flag(0)

    target = "s_getpc_b64 s[32:33]; s_add_u32 s34, s32, 16; s_addc_u32 s35, s33, 0"
    measure = "s_endpgm; s_sub_u32 s22, s36, s32"
    yield _case(f"{target}; s_swappc_b64 s[36:37], s[34:35]; {measure}", [U32], distance(12))
    yield _case(
        f"{target}; s_setpc_b64 s[34:35]; s_endpgm; s_getpc_b64 s[36:37]; s_sub_u32 s22, s36, s32",
        [U32],
        distance(20),
    )
    yield _case(f"s_getpc_b64 s[32:33]; s_call_b64 s[36:37], 1; {measure}", [U32], distance(4))


def _idle_cases():
    texts = """s_nop 3; s_sleep 1; s_setprio 1; s_waitcnt 0; s_barrier; s_icache_inv; s_dcache_inv;
        s_dcache_inv_vol; s_dcache_wb; s_dcache_wb_vol; s_gl1_inv; buffer_wbinvl1; s_wakeup;
        buffer_wbinvl1_vol; buffer_gl0_inv; buffer_gl1_inv; s_clause 1; s_inst_prefetch 1; v_nop;
        s_waitcnt_depctr 0xffe3; s_waitcnt_vscnt null, 0; s_waitcnt_vmcnt null, 0; s_wait_idle;
        s_waitcnt_lgkmcnt null, 0; s_waitcnt_expcnt null, 0; s_incperflevel 1; s_decperflevel 1;
        s_ttracedata; s_ttracedata_imm 1; s_version 0; v_pipeflush; v_clrexcp; ds_nop;
        s_atc_probe 0, s[4:5], 0; s_atc_probe_buffer 0, s[12:15], 0"""
    unchanged = each_lane(rows_for(U32), lambda row: row)
    for text in texts.split(";"):
        yield Case(text.strip(), unchanged)
    for name in ("s_memtime", "s_memrealtime"):
        text = f"""{name} s[32:33]; s_waitcnt 0; {name} s[34:35]; s_waitcnt 0;
            s_sub_u32 s22, s34, s32; s_subb_u32 s23, s35, s33"""
        yield _case(text, [U32], lambda r: r.with_result(insert(0, ANY, 0, 32), 64).with_flag(0))


def cases():
    yield from _arithmetic_cases()
    for bits in (32, 64):
        yield from _bit_cases(bits)
        yield from _exec_cases(bits)
    yield from _comparison_cases()
    yield from _constant_cases()
    yield from _branch_cases()
    yield from _idle_cases()
