#include "isa/counts.h"

namespace gpu {

void Counts::add_loads(const Load& sum, const Load& smallest) {
    for (const auto part : {&Load::vector_instructions, &Load::lds_cycles, &Load::cache_cycles}) {
        total.*part += sum.*part;
        least.*part = std::min(least.*part, smallest.*part);
    }
}

void Counts::take(CodeCounts& code) {
    for (InstructionCounts& instruction : code) {
        if (instruction.runs == 0) continue;
        Opcode& opcode = opcodes[instruction.mnemonic];
        opcode.runs += instruction.runs;
        opcode.active_lanes += instruction.active_lanes;
        if (!instruction.read.is_empty()) read_ranges.push_back(instruction.read);
        if (!instruction.written.is_empty()) written_ranges.push_back(instruction.written);
        instruction = {instruction.mnemonic};
    }
}

void Counts::merge(const Counts& other) {
    for (const auto& [name, opcode] : other.opcodes) {
        opcodes[name].runs += opcode.runs;
        opcodes[name].active_lanes += opcode.active_lanes;
    }
    add_loads(other.total, other.least);
    lds_conflict_cycles += other.lds_conflict_cycles;
    scratch_bytes += other.scratch_bytes;
    footprint.merge(other.footprint);
    read_ranges.insert(read_ranges.end(), other.read_ranges.begin(), other.read_ranges.end());
    written_ranges.insert(written_ranges.end(), other.written_ranges.begin(),
                          other.written_ranges.end());
}

}  // namespace gpu
