#include "isa/decoder.h"

#include <cstring>

#include "isa/counter.h"
#include "isa/machine.h"

namespace gpu {
namespace {

void decode_mtbuf(Decoder& decoder, Microcode code) {
    decoder.look_up(Format::mtbuf, code[is_gfx10(decoder.target) ? mtbuf::OP_GFX10 : mtbuf::OP]);
}

// A format is known by its ENCODING, the highest bits of its first word. The first row that fits
// counts.
struct Prefix {
    unsigned length;
    uint32_t before_gfx10;
    uint32_t on_gfx10;
    void (*decode)(Decoder&, Microcode);
};

constexpr std::array<Prefix, 10> prefixes = {{
    {1, 0b0, 0b0, decode_vop1_vop2_vopc},
    {2, 0b10, 0b10, decode_scalar},
    {9, 0b110100111, 0b110011000, decode_vop3p},
    {6, 0b110100, 0b110101, decode_vop3},
    {6, 0b110000, 0b111101, decode_smem},
    {6, 0b110110, 0b110110, decode_ds},
    {6, 0b110111, 0b110111, decode_flat},
    {6, 0b111000, 0b111000, decode_mubuf},
    {6, 0b111010, 0b111010, decode_mtbuf},
    {6, 0b111100, 0b111100, decode_mimg},
}};

}  // namespace

bool Decoder::decode_next() {
    address_ = next_address();
    first_step_ = steps_.size();
    words_ = 0;
    has_literal_ = false;
    first_word_ = fetch();
    decode(first_word_);
    const bool ends = operation_->has(ends_block);
    if (ends && indexed_operands != 0) refuse("VGPR indexing on");
    return !ends;
}

void Decoder::decode(uint32_t word) {
    for (const Prefix& prefix : prefixes) {
        if (word >> (32 - prefix.length) ==
            (is_gfx10(target) ? prefix.on_gfx10 : prefix.before_gfx10)) {
            return prefix.decode(*this, {{word}});
        }
    }
    throw Unknown("the instruction " + hex(word));
}

uint32_t Decoder::fetch() {
    const uint64_t place = next_address();
    const Mapping mapping = find_mapping(place);
    if (place + 4 > mapping.end || place % 4 != 0) throw Unmapped();
    if (!mapping.executable && rules_.has(Rule::executable_memory)) {
        throw Forbidden(Rule::executable_memory, "it ran memory that is not executable");
    }
    uint32_t word = 0;
    std::memcpy(&word, mapping.host + (place - mapping.begin), sizeof word);
    ++words_;
    return word;
}

uint32_t Decoder::literal() {
    if (!has_literal_) literal_ = fetch();
    has_literal_ = true;
    return literal_;
}

const Operation& Decoder::look_up(Format format, unsigned opcode) {
    name_ = mnemonic(target, format, opcode);
    operation_ = operations().find(target, name_);
    if (operation_ == nullptr) {
        throw Unknown("the instruction " + (name_.empty() ? hex(first_word_) : std::string(name_)));
    }
    if (is_counting()) {
        const bool is_vector = name_.starts_with("v_") && operation_->run != nullptr;
        counts_->push_back({name_});
        emit(is_vector ? count_vector_instruction : count_instruction, 0, 0, &counts_->back());
    }
    return *operation_;
}

void Decoder::refuse(const std::string& feature) const {
    throw Unknown("the instruction " + std::string(name_) + " with " + feature);
}

void Decoder::forbid(Rule rule, const std::string& does) const {
    if (rules_.has(rule)) throw Forbidden(rule, std::string(name_) + " " + does);
}

void Decoder::use_vgprs(unsigned first, unsigned count) const {
    if (count == 0 || first + count <= registers_.vgprs) return;
    forbid(Rule::register_count, "uses v" + std::to_string(first + count - 1) +
                                     ", and the kernel has " + std::to_string(registers_.vgprs) +
                                     " VGPRs");
}

void Decoder::use_sgprs(unsigned first, unsigned count) const {
    constexpr unsigned first_special = 102;
    if (first >= first_special || first + count <= registers_.sgprs) return;
    forbid(Rule::register_count, "uses s" + std::to_string(first + count - 1) +
                                     ", and the kernel has " + std::to_string(registers_.sgprs) +
                                     " SGPRs");
}

Step& Decoder::emit(Handler run, unsigned target_index, unsigned source_row,
                    const Operands& operands) {
    Step& step = steps_.emplace_back();
    step.run = run;
    step.target = target_index;
    step.rows[0] = source_row;
    step.operands = operands;
    return step;
}

void Decoder::emit_extract(unsigned target_row, unsigned source_row, unsigned offset,
                           unsigned width, bool with_sign) {
    emit(with_sign ? modifiers.extract_signed : modifiers.extract, target_row, source_row,
         Shifts{32 - offset - width, 32 - width});
}

void Decoder::emit_insert(unsigned target_row, unsigned source_row, unsigned old_row,
                          unsigned offset, unsigned width) {
    const uint32_t replaced = ~0U >> (32 - width) << offset;
    emit(modifiers.insert, target_row, source_row, Insertion{offset, ~replaced}).rows[1] = old_row;
}

void Decoder::emit_broadcast(unsigned target_row, Scalar value) {
    emit(modifiers.broadcast, target_row, 0, value);
}

}  // namespace gpu
