// Turns machine code into steps, one instruction at a time.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "isa/counts.h"
#include "isa/fields.h"
#include "isa/opcodes.h"
#include "isa/operations.h"
#include "isa/spin_finder.h"

namespace gpu {

// Something that the software GPU does not know. It counts only once a wave gets there.
struct Unknown : std::runtime_error {
    using runtime_error::runtime_error;
};

// An instruction that breaks a rule. It too counts only once a wave gets there.
struct Forbidden : std::runtime_error {
    Forbidden(Rule rule, const std::string& what) : runtime_error(what), rule(rule) {}
    Rule rule;
};

// The code goes on where nothing is mapped.
struct Unmapped : std::exception {};

// The numbers by which an instruction names its operands.
namespace operand {
constexpr unsigned zero = 128;  // The SGPRs come before it, and the integers 1 to 64 after it.
constexpr unsigned last_positive = 192;  // Then come -1 to -16.
constexpr unsigned last_negative = 208;
constexpr unsigned dpp8 = 233;
constexpr unsigned dpp8_with_inactive = 234;
constexpr unsigned shared_base = 235;
constexpr unsigned shared_limit = 236;
constexpr unsigned private_base = 237;
constexpr unsigned private_limit = 238;
constexpr unsigned first_float = 240;
constexpr unsigned sdwa = 249;
constexpr unsigned dpp = 250;
constexpr unsigned vccz = 251;
constexpr unsigned execz = 252;
constexpr unsigned scc = 253;
constexpr unsigned literal = 255;
constexpr unsigned first_vgpr = 256;
}  // namespace operand

class Decoder {
  public:
    // Decodes from the wave's program counter on.
    Decoder(const Wave& wave, std::vector<Step>& steps, CodeCounts& counts)
        : target(wave.launch->target),
          wave_size(wave.size),
          rules_(wave.rules),
          registers_(wave.registers),
          address_(wave.pc),
          steps_(steps),
          counts_(wave.counter == nullptr ? nullptr : &counts),
          spins_(wave.pc) {}

    // Adds the next instruction's steps. Returns whether the block goes on after it.
    bool decode_next();
    // Takes back the steps of an instruction that could not be decoded to its end.
    void drop_last() { steps_.resize(first_step_); }
    uint64_t address() const { return address_; }
    uint64_t next_address() const { return address_ + uint64_t{4} * words_; }

    // The rest serves the decoding of each format.
    const Target target;
    const unsigned wave_size;
    const Modifiers& modifiers = operations().modifiers;
    // Which operands s_set_gpr_idx_on has made relative: three sources, then the destination.
    unsigned indexed_operands = 0;

    bool is_counting() const { return counts_ != nullptr; }
    // The instruction's next word.
    uint32_t fetch();
    uint32_t literal();
    const Operation& look_up(Format format, unsigned opcode);
    std::string_view name() const { return name_; }
    [[noreturn]] void refuse(const std::string& feature) const;
    // Throws, if the rule holds, that the instruction `does` something.
    void forbid(Rule rule, const std::string& does) const;
    // Each checks that the wave has `count` registers from `first` on.
    void use_vgprs(unsigned first, unsigned count) const;
    void use_sgprs(unsigned first, unsigned count) const;
    void change_vgprs(unsigned first, unsigned count) {
        use_vgprs(first, count);
        spins_.note_change(address_, first, count);
    }
    // The last step reads the LDS.
    void note_lds_read() { spins_.note_read(address_, steps_.size() - 1); }
    void note_branch(uint64_t destination) { spins_.mark(destination, steps_); }

    Step& emit(Handler run, unsigned target_index = 0, unsigned source_row = 0,
               const Operands& operands = {});
    // `width` bits from `offset` on.
    void emit_extract(unsigned target_row, unsigned source_row, unsigned offset, unsigned width,
                      bool with_sign);
    void emit_insert(unsigned target_row, unsigned source_row, unsigned old_row, unsigned offset,
                     unsigned width);
    void emit_broadcast(unsigned target_row, Scalar value);

    Scalar scalar_source(unsigned code, Type type);
    uint16_t scalar_target(unsigned code) const;

  private:
    void decode(uint32_t word);

    Rules rules_;
    RegisterCounts registers_;
    uint64_t address_;
    std::vector<Step>& steps_;
    CodeCounts* counts_;
    SpinFinder spins_;
    size_t first_step_ = 0;
    unsigned words_ = 0;
    bool has_literal_ = false;
    uint32_t literal_ = 0;
    uint32_t first_word_ = 0;
    std::string_view name_;
    const Operation* operation_ = nullptr;
};

constexpr bool is_wide(Type type) {
    return type == Type::u64 || type == Type::i64 || type == Type::f64;
}

constexpr bool is_narrow(Type type) {
    return type == Type::b16 || type == Type::f16 || type == Type::f16_bits;
}

// Each takes the instruction's first word, and fetches the others.
void decode_scalar(Decoder& decoder, Microcode code);
void decode_smem(Decoder& decoder, Microcode code);
void decode_vop1_vop2_vopc(Decoder& decoder, Microcode code);
void decode_vop3(Decoder& decoder, Microcode code);
void decode_vop3p(Decoder& decoder, Microcode code);
void decode_ds(Decoder& decoder, Microcode code);
void decode_flat(Decoder& decoder, Microcode code);
void decode_mubuf(Decoder& decoder, Microcode code);
void decode_mimg(Decoder& decoder, Microcode code);

}  // namespace gpu
