// The steps of a vector instruction.
#include "isa/vector_instruction.h"

#include "isa/cross_lane.h"

namespace gpu {
namespace {

// The v_movrel family takes all of M0, and s_set_gpr_idx_on its lowest byte.
constexpr M0Bits whole_m0 = {~0U};
constexpr M0Bits gpr_index = {0xff};

bool is_float(Type type) {
    return type == Type::f16 || type == Type::f16_bits || type == Type::f32 || type == Type::f64;
}

void copy_to_exec(Wave& wave, const Step& step) {
    wave.set_mask(sgpr::exec, wave.mask(step.mask_target));
}

class Emitter {
  public:
    Emitter(Decoder& decoder, const VectorInstruction& instruction)
        : decoder_(decoder),
          modifiers_(decoder.modifiers),
          instruction_(instruction),
          operation_(instruction.operation) {}

    void across_lanes() {
        if (instruction_.has_dpp() || decoder_.indexed_operands != 0) {
            decoder_.refuse("DPP or indexing");
        }
        LaneSelect select = {.scalars = {}, .op_sel = static_cast<uint8_t>(instruction_.op_sel)};
        unsigned scalars = 0;
        uint16_t source_row = 0;
        for (const VectorSource& source : instruction_.sources) {
            if (source.type == Type::row) {
                source_row = fetch(source, 0);
            } else if (source.type != Type::none) {
                select.scalars[scalars++] = decoder_.scalar_source(source.code, source.type);
            }
        }
        const unsigned target = operation_.has(scalar_result)
                                    ? decoder_.scalar_target(instruction_.target)
                                    : instruction_.target;
        decoder_.emit(operation_.run, target, source_row, select);
    }

    void comparison() {
        const bool to_exec = decoder_.name().starts_with("v_cmpx");
        if (to_exec && instruction_.has_dpp()) decoder_.refuse("DPP");
        Step& step = operate(prepare_all(instruction_.sources), 0);
        if (to_exec && is_gfx10(decoder_.target)) {
            step.mask_target = sgpr::exec;
        } else {
            const uint16_t mask = step.mask_target =
                decoder_.scalar_target(instruction_.mask_target);
            if (to_exec) decoder_.emit(copy_to_exec).mask_target = mask;
        }
    }

    void both_halves(const std::array<VectorSource, 4>& high_sources) {
        compute(prepare_all(instruction_.sources), row::low_result);
        compute(prepare_all(high_sources), row::result);
        decoder_.emit_insert(instruction_.target, row::result, row::low_result, 16, 16);
    }

    // A dot product takes both halves of its first two sources at once.
    void dot_product(const std::array<VectorSource, 4>& high_sources) {
        Rows rows{};
        for (unsigned n = 0; n < 2; ++n) {
            const VectorSource& low = instruction_.sources[n];
            const VectorSource& high = high_sources[n];
            rows[n] = fetch(low, n);
            if (low.part.offset != 0 || high.part.offset != 16) {
                decoder_.emit_extract(row::result, rows[n], high.part.offset, 16, false);
                decoder_.emit_extract(row::source(n), rows[n], low.part.offset, 16, false);
                decoder_.emit_insert(row::source(n), row::result, row::source(n), 16, 16);
                rows[n] = row::source(n);
            }
            if (low.negated || high.negated) {
                if (low.type != Type::f16_pair) decoder_.refuse("a negated integer");
                decoder_.emit(
                    modifiers_.change_sign, row::source(n), rows[n],
                    SignChange{0, (low.negated ? 1U << 15 : 0) | (high.negated ? 1U << 31 : 0)});
                rows[n] = row::source(n);
            }
        }
        rows[2] = prepare(instruction_.sources[2], 2);
        compute(rows, instruction_.target);
    }

    void single() {
        const Rows rows = prepare_all(instruction_.sources);
        const Part part = instruction_.target_part;
        if (operation_.has(relative_target) || bit(decoder_.indexed_operands, 3)) {
            if (is_wide(operation_.result) || part.width < 32) decoder_.refuse("an indexed result");
            compute(rows, row::result);
            decoder_.emit(write_relative, instruction_.target, row::result,
                          operation_.has(relative_target) ? whole_m0 : gpr_index);
        } else if (part.width == 32) {
            compute(rows, instruction_.target);
        } else if (instruction_.keeps_other_bits) {
            compute(rows, row::result);
            decoder_.emit_insert(instruction_.target, row::result, instruction_.target, part.offset,
                                 part.width);
        } else {
            compute(rows, row::result);
            decoder_.emit(part.with_sign ? modifiers_.extract_signed : modifiers_.extract,
                          instruction_.target, row::result,
                          Shifts{32 - part.width, 32 - part.width - part.offset});
        }
    }

  private:
    using Rows = std::array<uint16_t, 4>;

    // The row that holds the operand as its register does.
    uint16_t fetch(const VectorSource& source, unsigned n) {
        const uint16_t temporary = row::source(n);
        if (source.code < operand::first_vgpr || source.type == Type::mask) {
            const Handler spread = source.type == Type::mask ? modifiers_.expand_mask
                                   : is_wide(source.type)    ? modifiers_.broadcast_wide
                                                             : modifiers_.broadcast;
            const Scalar scalar = decoder_.scalar_source(source.code, source.type);
            decoder_.emit(spread, temporary, 0, scalar);
            return temporary;
        }
        const uint16_t vgpr = source.code - operand::first_vgpr;
        decoder_.use_vgprs(vgpr, is_wide(source.type) ? 2 : 1);
        if (operation_.has(relative_source) || bit(decoder_.indexed_operands & 7, n)) {
            if (is_wide(source.type)) decoder_.refuse("an indexed 64-bit source");
            decoder_.emit(read_relative, temporary, vgpr,
                          operation_.has(relative_source) ? whole_m0 : gpr_index);
            return temporary;
        }
        if (n != 0 || !instruction_.has_dpp()) return vgpr;
        if (is_wide(source.type)) decoder_.refuse("DPP on 64 bits");
        if (instruction_.dpp8) {
            decoder_.emit(permute_dpp8, temporary, vgpr, *instruction_.dpp8);
        } else if (is_known_dpp(decoder_.target, instruction_.dpp->dpp_ctrl)) {
            decoder_.emit(permute_dpp, temporary, vgpr, *instruction_.dpp);
        } else {
            decoder_.refuse("the DPP control " + hex(instruction_.dpp->dpp_ctrl));
        }
        return temporary;
    }

    // The row that holds the operand as the operation takes it.
    uint16_t prepare(const VectorSource& source, unsigned n) {
        const uint16_t temporary = row::source(n);
        uint16_t current = fetch(source, n);
        if (source.type == Type::mask) return current;
        if (source.part.width < 32) {
            decoder_.emit_extract(temporary, current, source.part.offset, source.part.width,
                                  source.part.with_sign);
            current = temporary;
        }
        if (source.absolute || source.negated) {
            const uint32_t sign = is_narrow(source.type) ? 1U << 15 : 1U << 31;
            decoder_.emit(
                is_wide(source.type) ? modifiers_.change_sign_wide : modifiers_.change_sign,
                temporary, current,
                SignChange{source.absolute ? sign : 0, source.negated ? sign : 0});
            current = temporary;
        }
        if (source.type != Type::f16) return current;
        decoder_.emit(modifiers_.widen_half, temporary, current);
        return temporary;
    }

    Rows prepare_all(const std::array<VectorSource, 4>& sources) {
        Rows rows{};
        for (unsigned n = 0; n < sources.size() && sources[n].type != Type::none; ++n) {
            rows[n] = prepare(sources[n], n);
        }
        return rows;
    }

    Step& operate(const Rows& rows, uint16_t target) {
        const bool saturates = instruction_.clamp && !is_float(operation_.result);
        if (saturates && operation_.saturating == nullptr) decoder_.refuse("clamp");
        Step& step = decoder_.emit(saturates ? operation_.saturating : operation_.run, target);
        step.rows = rows;
        if (operation_.has(carries))
            step.mask_target = decoder_.scalar_target(instruction_.mask_target);
        return step;
    }

    // The operation, and what a floating-point result goes through on its way to `target`.
    void compute(const Rows& rows, uint16_t target) {
        const Type type = operation_.result;
        const unsigned scale = is_float(type) ? instruction_.output_modifier : 0;
        const bool clamp = is_float(type) && instruction_.clamp;
        if (type != Type::f16 && scale == 0 && !clamp) {
            operate(rows, target);
            return;
        }
        const bool half = is_narrow(type);
        const uint16_t work = half && target < row::first_temporary ? row::result : target;
        operate(rows, work);
        if (type == Type::f16_bits) decoder_.emit(modifiers_.widen_half, work, work);
        if (scale != 0) {
            decoder_.emit(is_wide(type) ? modifiers_.scale_wide : modifiers_.scale, work, work,
                          OutputModifier{scale, type != Type::f32});
        }
        if (clamp)
            decoder_.emit(is_wide(type) ? modifiers_.clamp_wide : modifiers_.clamp, work, work);
        if (half) decoder_.emit(modifiers_.narrow_to_half, work, work);
        if (work != target) decoder_.emit(modifiers_.copy, target, work);
    }

    Decoder& decoder_;
    const Modifiers& modifiers_;
    const VectorInstruction& instruction_;
    const Operation& operation_;
};

}  // namespace

void emit_steps(Decoder& decoder, const VectorInstruction& instruction) {
    const Operation& operation = instruction.operation;
    if (operation.run == nullptr) return;
    if (operation.has(scalar_result)) {
        decoder.use_sgprs(instruction.target, 1);
    } else if (operation.result != Type::mask) {
        decoder.change_vgprs(instruction.target, is_wide(operation.result) ? 2 : 1);
    }
    if (operation.result == Type::mask || operation.has(carries)) {
        decoder.use_sgprs(instruction.mask_target, decoder.wave_size / 32);
    }
    Emitter emitter(decoder, instruction);
    if (operation.has(across_lanes)) {
        emitter.across_lanes();
    } else if (operation.result == Type::mask) {
        emitter.comparison();
    } else if (!instruction.high_sources) {
        emitter.single();
    } else if (is_narrow(operation.result)) {
        emitter.both_halves(*instruction.high_sources);
    } else {
        emitter.dot_product(*instruction.high_sources);
    }
    if (instruction.dpp) decoder.emit(restore_exec);
}

}  // namespace gpu
