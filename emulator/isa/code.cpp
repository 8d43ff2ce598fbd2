#include "isa/code.h"

#include "isa/decoder.h"

namespace gpu {
namespace {

Block decode_block(const Wave& wave, CodeCounts& counts) {
    Block block;
    block.address = wave.pc;
    Decoder decoder(wave, block.steps, counts);
    try {
        for (bool goes_on = true; goes_on; ++block.instructions) {
            goes_on = decoder.decode_next();
            block.step_addresses.resize(block.steps.size(), decoder.address());
        }
        block.end = decoder.next_address();
        return block;
    } catch (const Unknown& unknown) {
        block.obstacle = Block::Obstacle::unknown;
        block.reason = unknown.what();
    } catch (const Forbidden& forbidden) {
        block.obstacle = Block::Obstacle::forbidden;
        block.broken = forbidden.rule;
        block.reason = forbidden.what();
    } catch (const Unmapped&) {
        block.obstacle = Block::Obstacle::unmapped;
    }
    decoder.drop_last();
    block.end = decoder.address();
    return block;
}

[[noreturn]] void fail_at_end(const Wave& wave, const Block& block) {
    if (block.obstacle == Block::Obstacle::forbidden) {
        wave.broke(block.broken, "at " + hex(block.end) + ", " + block.reason);
    }
    if (block.obstacle == Block::Obstacle::unmapped) {
        wave.fail("made a wild access: it ran code at " + hex(block.end) + ", which is not mapped");
    }
    wave.unsupported("reached " + block.reason + " at " + hex(block.end));
}

[[gnu::always_inline]] inline void run_block(Wave& wave, const Block& block) {
    const Step* step = block.steps.data();
    const Step* const end = step + block.steps.size();
    try {
        for (; step != end; ++step) step->run(wave, *step);
        if (block.obstacle != Block::Obstacle::none) fail_at_end(wave, block);
    } catch (const Fault& fault) {
        stop_at(wave, step == end ? block.end : block.step_addresses[step - block.steps.data()],
                fault);
    }
}

}  // namespace

Block& Code::block_at(const Wave& wave) {
    auto found = blocks_.find(wave.pc);
    if (found == blocks_.end()) found = blocks_.emplace(wave.pc, decode_block(wave, counts)).first;
    return found->second;
}

uint64_t Code::run(Wave& wave, uint64_t budget) {
    wave.mxcsr = _mm_getcsr() & ~_MM_EXCEPT_MASK;
    uint64_t done = 0;
    for (Block* block = &block_at(wave);;) {
        wave.pc = block->end;
        run_block(wave, *block);
        done += block->instructions;
        if (wave.state != State::running || done >= budget) return done;
        Block*& next = block->successors[wave.pc == block->end ? 0 : 1];
        if (next == nullptr || next->address != wave.pc) next = &block_at(wave);
        block = next;
    }
}

}  // namespace gpu
