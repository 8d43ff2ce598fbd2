"""The ways to bend an operand or a result: constants, signs, clamps, SDWA, halves and modes."""

import itertools
from dataclasses import replace

from tests.emulator.conformance.case import GFX9, GFX10, Case, Rows, each_lane, rows_for
from tests.emulator.conformance.numbers import (
    ANY,
    DOWN,
    F16,
    F32,
    FLUSHING,
    TO_ZERO,
    U32,
    UP,
    USUAL,
    Float,
    Integer,
    Mode,
    Near,
    field,
    fused,
    insert,
    multiply,
    ones,
    signed,
)
from tests.emulator.conformance.operations import OPERATIONS, joined, parts
from tests.emulator.conformance.vector import cases_of, operand_names, register

_CLAMPED = """v_add_f32 v_mul_f32 v_fma_f32 v_mad_f32 v_add_f64 v_fma_f64 v_add_f16 v_fma_f16
    v_cvt_f32_i32 v_add_u32 v_sub_u32 v_subrev_u32 v_add_i32 v_sub_i32 v_add_nc_i32 v_sub_nc_i32
    v_add_u16 v_sub_u16 v_add_nc_u16 v_sub_nc_u16 v_add_i16 v_sub_i16 v_add_nc_i16 v_sub_nc_i16
    v_dot4_i32_i8 v_dot4_u32_u8 v_dot2_i32_i16 v_dot2_u32_u16"""
_SELECTIONS = {f"BYTE_{index}": (8 * index, 8) for index in range(4)}
_SELECTIONS |= {"WORD_0": (0, 16), "WORD_1": (16, 16), "DWORD": (0, 32)}


def _text(operation, operands, suffix=""):
    return f"{operation.name} {', '.join([register('D', operation.result), *operands])} {suffix}"


def _constant_cases():
    reals = {str(value): value for value in (0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, -100.25)}
    for name in ("v_add_f16", "v_add_f32", "v_add_f64", "v_max_i16", "v_xor_b32"):
        operation = OPERATIONS[name]
        kind = operation.result
        # An integer is taken as the bits of a real number.
        constants = {str(value): value & ones(kind.bits) for value in (0, 1, 64, -1, -16)}
        if name != "v_max_i16":
            real = kind if isinstance(kind, Float) else F32
            constants |= {text: real.encode(value) for text, value in reals.items()}
            inverse_turn = {16: 0x3118, 32: 0x3E22F983, 64: 0x3FC45F306DC9C882}[kind.bits]
            constants[f"{inverse_turn:#x}"] = inverse_turn
        if kind.bits < 64:
            constants["0x1234"] = 0x1234
        for text, bits in constants.items():
            yield from cases_of(
                operation,
                [_text(operation, [text, register("A", kind)])],
                lambda row, bits=bits: (bits, row.a),
                rows_for(kind),
            )
    shift = OPERATIONS["v_lshrrev_b64"]
    for text, bits in (("-2", 2**64 - 2), ("1.0", 0x3FF << 52), ("s[16:17]", 0x9_8765_4321)):
        yield from cases_of(
            shift,
            [f"v_lshrrev_b64 D2, A, {text}"],
            lambda row, bits=bits: (row.a, bits),
            rows_for(U32),
            before="s_mov_b32 s16, 0x87654321; s_mov_b32 s17, 9",
        )
    fma = OPERATIONS["v_fma_f32"]
    for text, operands in (
        ("-s16, A, B", lambda row: (0xC0490FDB, row.a, row.b)),
        ("A, B, |m0|", lambda row: (row.a, row.b, 0x40490FDB)),
        ("A, 0x40490fdb, B", lambda row: (row.a, 0x40490FDB, row.b)),
    ):
        before = "s_mov_b32 s16, 0x40490fdb; s_mov_b32 m0, 0xc0490fdb"
        yield from cases_of(
            fma, [f"v_fma_f32 D, {text}"], operands, rows_for(F32, F32), before=before
        )


def _sign_cases():
    forms = [
        ("-{}", lambda bits, sign: bits ^ sign),
        ("-|{}|", lambda bits, sign: bits | sign),
        ("|{}|", lambda bits, sign: bits & ~sign),
    ]
    for operation in OPERATIONS.values():
        if not isinstance(operation.operands[0], Float):
            continue
        signs = [getattr(kind, "sign", 0) for kind in operation.operands]
        names = [
            form.format(name) if sign else name
            for (form, _), name, sign in zip(forms, operand_names(operation), signs, strict=False)
        ]

        def operands(row, signs=signs):
            return [f(bits, sign) for (_, f), bits, sign in zip(forms, row, signs, strict=False)]

        yield from cases_of(operation, [_text(operation, names)], operands)
    less = each_lane(
        rows_for(F32, F32),
        lambda row: row.with_flag(-F32.decode(row.a) < abs(F32.decode(row.b))),
        writes_flag=True,
    )
    yield Case("v_cmp_lt_f32_e64 VCC, -A, |B|", less)


def _result_cases():
    for name in _CLAMPED.split():
        operation = OPERATIONS[name]
        rows = rows_for(*operation.operands)
        if isinstance(operation.result, Float):
            rows = Rows(_without_negative_zeros(operation, rows))
        text = _text(operation, operand_names(operation), "clamp")
        yield from cases_of(operation, [text], rows=rows, clamp=True)
    # A result is scaled only outside IEEE mode, and where denormals are flushed.
    for suffix, factor in (("mul:2", 2.0), ("mul:4", 4.0), ("div:2", 0.5)):

        def scaled(a, b, factor=factor):
            product = F32.rounded(multiply(a, b))
            return multiply(product, factor) if 1e-30 < abs(product) < 1e30 else ANY

        operation = replace(OPERATIONS["v_mul_f32"], function=scaled)
        mode = FLUSHING._replace(ieee=False)
        yield from cases_of(operation, [f"v_mul_f32 D, A, B {suffix}"], mode=mode)


def _without_negative_zeros(operation, rows):
    """Whether a clamp keeps -0 is not said, so such lanes are switched off."""
    for row in rows:
        is_negative_zero = operation.compute(row) == operation.result.sign
        yield row._replace(active=0) if is_negative_zero else row


def _mode_cases():
    for name in ("v_mul_f32", "v_mul_f64", "v_cvt_f32_i32", "v_cvt_f32_f64", "v_cvt_f16_f32"):
        operation = OPERATIONS[name]
        text = _text(operation, operand_names(operation))
        for rounding in (UP, DOWN, TO_ZERO):
            yield from cases_of(operation, [text], mode=Mode(rounding=rounding), may_refuse=True)
    product = OPERATIONS["v_mul_f32"]
    flush32 = Mode(flush32=True)
    for start, end, text in (
        (flush32, USUAL, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3"),
        (USUAL, flush32, "s_mov_b32 s16, 4; s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s16"),
        (flush32, USUAL, "s_denorm_mode 15"),
        (USUAL, flush32, "s_denorm_mode 12"),
        (USUAL, USUAL, "s_round_mode 0"),
        (USUAL, Mode(rounding=UP), "s_round_mode 1"),
    ):
        for case in cases_of(product, [f"{text}; v_mul_f32 D, A, B"], mode=end):
            yield replace(case, mode=start, may_refuse=end.rounding == UP)


def _sdwa_case(operation, sources, extends, destination, unused):
    def operand(bits, selection):
        start, width = _SELECTIONS[selection]
        return signed(bits >> start, width) if extends else field(bits, start, width)

    def change(row):
        start, width = _SELECTIONS[destination]
        value = operation.compute(list(map(operand, row, sources)), operation.mode)
        if unused == "SEXT":
            return row.with_result(signed(value, width) << start)
        old = row.d & ones(32) if unused == "PRESERVE" else 0
        return row.with_result(insert(old, value, start, width))

    names = [f"sext({name})" if extends else name for name in operand_names(operation)]
    suffix = f"dst_sel:{destination} dst_unused:UNUSED_{unused} "
    suffix += " ".join(f"src{index}_sel:{select}" for index, select in enumerate(sources))
    rows = rows_for(*(F16 if kind is F16 else U32 for kind in operation.operands))
    if sources[0] == "DWORD":
        rows = rows_for(*operation.operands)
    return Case(_text(operation, names, suffix), each_lane(rows, change))


def _sdwa_cases():
    for operation in OPERATIONS.values():
        kinds = [operation.result, *operation.operands]
        if len(kinds) > 3 or any(kind.bits == 64 for kind in kinds):
            continue
        sources = ["DWORD" if kind is F32 else "WORD_1" for kind in operation.operands]
        destination = "WORD_1" if operation.result.bits == 16 else "DWORD"
        yield _sdwa_case(operation, sources, False, destination, "PRESERVE")
    names = list(_SELECTIONS)
    for index, unused in itertools.product(range(7), ("PAD", "SEXT", "PRESERVE")):
        sources = [names[index - 2], names[index - 3]]
        yield _sdwa_case(OPERATIONS["v_xor_b32"], sources, unused == "PAD", names[index], unused)
    words = rows_for(U32, U32)
    equal = each_lane(
        words, lambda row: row.with_flag(signed(row.a >> 8, 8) < field(row.b, 0, 8)), True
    )
    selections = "sext(A), B src0_sel:BYTE_1 src1_sel:BYTE_0"
    yield Case(f"v_cmp_lt_i32_sdwa VCC, {selections}", equal)
    yield Case(f"v_cmp_lt_i32_sdwa MASK, {selections}", equal, after="s_mov_mask VCC, MASK")
    whole = "dst_sel:DWORD dst_unused:UNUSED_PAD"
    masked = each_lane(words, lambda row: row.with_result(0x56 & field(row.a, 16, 16)))
    yield Case(
        f"v_and_b32_sdwa D, s16, A {whole} src0_sel:BYTE_1 src1_sel:WORD_1",
        masked,
        before="s_mov_b32 s16, 0x12345678",
    )
    negated = each_lane(
        words, lambda row: row.with_result(F32.encode(-abs(F16.decode(row.a >> 16))))
    )
    yield Case(f"v_cvt_f32_f16_sdwa D, -|A| {whole} src0_sel:WORD_1", negated)
    chosen = each_lane(words, lambda row: row.with_result(field(row[row.flag], 16, 16)))
    yield Case(f"v_cndmask_b32_sdwa D, A, B, VCC {whole} src0_sel:WORD_1 src1_sel:WORD_1", chosen)

    def add_byte(row):
        total = field(row.a, 0, 32) + field(row.b, 0, 8)
        return row.with_result(total).with_flag(total >> 32)

    for name in ("v_add_u32", "v_add_co_u32"):
        text = f"{name}_sdwa D, vcc, A, B {whole} src0_sel:DWORD src1_sel:BYTE_0"
        yield Case(text, each_lane(words, add_byte, writes_flag=True))


def _listed(name, flags):
    return f"{name}:[{','.join(map(str, flags))}]"


def _half_selection_cases():
    for name in ("v_fma_f16", "v_mad_u16", "v_add_i16", "v_max3_i16", "v_mad_u32_u16"):
        _, *halves = kinds = (OPERATIONS[name].result, *OPERATIONS[name].operands)
        for flags in ((1, 0, 1, 1), (0, 1, 0, 0)):
            picks = [flag * (kind.bits == 16) for flag, kind in zip(flags, halves, strict=False)]
            high = flags[-1] * (kinds[0].bits == 16)

            def change(row, operation=OPERATIONS[name], picks=picks, high=high):
                halves = zip(row, picks, strict=False)
                value = operation.compute([bits >> 16 * pick for bits, pick in halves])
                return row.with_result(value, operation.result.bits, 16 * high)

            operation = OPERATIONS[name]
            text = _text(operation, operand_names(operation), _listed("op_sel", [*picks, high]))
            yield Case(text, each_lane(rows_for(*halves), change), GFX9 + GFX10)
    pack = each_lane(
        rows_for(F16, F16),
        lambda row: row.with_result(OPERATIONS["v_pack_b32_f16"].compute((row.a >> 16, row.b))),
    )
    yield Case("v_pack_b32_f16 D, A, B op_sel:[1,0,0]", pack)


def _packed_case(operation, low, high, negated=False, clamp=False):
    count = len(operation.operands)
    negate_low, negate_high = ((1, 0, 1), (0, 1, 1)) if negated else ((0, 0, 0),) * 2

    def half(row, picks, signs):
        operands = [bits >> 16 * n ^ s << 15 for bits, n, s in zip(row, picks, signs, strict=False)]
        if clamp and operation.compute(operands) == 0x8000 and operation.result is F16:
            return ANY
        return operation.compute(operands, clamp=clamp)

    def change(row):
        halves = [half(row, low, negate_low), half(row, high, negate_high)]
        return row.with_result(joined(halves, 16))

    settings = [_listed("op_sel", low[:count]), _listed("op_sel_hi", high[:count])]
    if negated:
        settings += [_listed("neg_lo", negate_low[:count]), _listed("neg_hi", negate_high[:count])]
    text = _text(operation, operand_names(operation), " ".join(settings + ["clamp"] * clamp))
    return Case(text.replace("v_", "v_pk_", 1), each_lane(rows_for(*operation.operands), change))


def _packed_cases():
    names = """add_f16 mul_f16 fma_f16 min_f16 max_f16 add_i16 add_u16 sub_i16 sub_u16 mad_i16
        mad_u16 min_i16 min_u16 max_i16 max_u16 mul_lo_u16 lshlrev_b16 lshrrev_b16 ashrrev_i16"""
    for name in names.split():
        operation = OPERATIONS[f"v_{name}"]
        is_float = not isinstance(operation.result, Integer)
        yield _packed_case(operation, (0, 0, 0), (1, 1, 1))
        yield _packed_case(operation, (1, 0, 1), (0, 0, 1), negated=is_float)
        if name.startswith(("add", "sub", "fma")):
            yield _packed_case(operation, (0, 0, 0), (1, 1, 1), clamp=True)

    def both_halves(name, operands):
        return lambda row: row.with_result(
            joined([OPERATIONS[name].compute(operands(row, shift)) for shift in (0, 16)], 16)
        )

    plus_one = both_halves("v_add_f16", lambda row, shift: (row.a >> shift, 0x3C00))
    yield Case("v_pk_add_f16 D, A, 1.0 op_sel_hi:[1,0]", each_lane(rows_for(F16), plus_one))
    minus_one = both_halves("v_add_u16", lambda row, shift: (row.a >> shift, -1))
    yield Case("v_pk_add_u16 D, A, -1 op_sel_hi:[1,0]", each_lane(rows_for(U32), minus_one))
    accumulate = both_halves("v_fma_f16", lambda row, n: (row.a >> n, row.b >> n, row.d >> n))
    rows = rows_for(F16, F16, F16, fields="abd")
    yield Case("v_pk_fmac_f16 D, A, B", each_lane(rows, accumulate))

    def dot(row, addend):
        (a0, a1), (b0, b1) = (map(F16.decode, parts(bits, 16)) for bits in row[:2])
        terms = [a0 * b0, a1 * b1, F32.decode(addend)]
        # The manuals leave open where the sum is rounded.
        distance = sum(map(abs, terms)) * 2**-22 + 1e-37
        return row.with_result(F32.encode(Near(sum(terms), 1, distance)))

    rows = rows_for(F16, F16, F32)
    yield Case("v_dot2_f32_f16 D, A, B, C", each_lane(rows, lambda row: dot(row, row.c)))
    rows = rows_for(F16, F16, F32, fields="abd")
    yield Case("v_dot2c_f32_f16 D, A, B", each_lane(rows, lambda row: dot(row, row.d)))


def _mixed_precision_cases():
    forms = [((F16, F16, F32), (0, 1, 0)), ((F32, F16, F16), (0, 0, 1))]
    results = [("mix_f32", F32, 0), ("mixlo_f16", F16, 0), ("mixhi_f16", F16, 16)]
    for stem, (kinds, picks), (name, result, start) in itertools.product(
        ("fma", "mad"), forms, results
    ):
        mode = Mode(flush32=stem == "mad")

        def change(row, kinds=kinds, picks=picks, result=result, start=start, mode=mode):
            operands = zip(kinds, row, picks, strict=False)
            a, b, c = (kind.decode(bits >> 16 * pick, mode) for kind, bits, pick in operands)
            function = OPERATIONS["v_mad_f32"].function if mode.flush32 else fused
            exact = function(-a, abs(b), c)
            value = result.encode(F32.rounded(exact, mode))
            # Whether a half is rounded once or twice is not said.
            return row.with_result(
                value if result is F32 or value == F16.encode(exact) else ANY, result.bits, start
            )

        is_half = [int(kind is F16) for kind in kinds]
        settings = f"{_listed('op_sel', picks)} {_listed('op_sel_hi', is_half)}"
        outcome = each_lane(rows_for(*kinds), change)
        yield Case(f"v_{stem}_{name} D, -A, |B|, C {settings}", outcome, mode=mode)


def cases():
    yield from _constant_cases()
    yield from _sign_cases()
    yield from _result_cases()
    yield from _mode_cases()
    yield from _sdwa_cases()
    yield from _half_selection_cases()
    yield from _packed_cases()
    yield from _mixed_precision_cases()
