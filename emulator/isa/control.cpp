// Branches, waits, messages, clocks and the hardware's own registers.
#include <atomic>
#include <chrono>

#include "isa/fields.h"
#include "isa/machine.h"
#include "isa/scalar_operation.h"
#include "isa/stale_lines.h"

namespace gpu {
namespace {

template <typename Condition>
Operation branch_if(Condition /*condition*/) {
    return once([](Wave& wave, uint64_t address) {
               if (Condition{}(wave)) wave.pc = address;
           })
        .with(branches | ends_block);
}

void add_branches(Operations& table) {
    table.add("s_branch", branch_if([](Wave&) { return true; }));
    table.add("s_cbranch_scc0", branch_if([](Wave& wave) { return !wave.scc(); }));
    table.add("s_cbranch_scc1", branch_if([](Wave& wave) { return wave.scc(); }));
    table.add("s_cbranch_vccz", branch_if([](Wave& wave) { return wave.mask(sgpr::vcc) == 0; }));
    table.add("s_cbranch_vccnz", branch_if([](Wave& wave) { return wave.mask(sgpr::vcc) != 0; }));
    table.add("s_cbranch_execz", branch_if([](Wave& wave) { return wave.exec() == 0; }));
    table.add("s_cbranch_execnz", branch_if([](Wave& wave) { return wave.exec() != 0; }));
    // No debugger is ever attached.
    table.add("s_cbranch_cdbg", "sys user sys_or_user sys_and_user", "", {});

    const Operation call = once([](Wave& wave, uint64_t address) {
                               return std::exchange(wave.pc, address);
                           }).with(ends_block);
    table.add("s_swappc_b64", call);
    table.add("s_call_b64", call.with(branches));
    table.add("s_setpc_b64",
              once([](Wave& wave, uint64_t address) { wave.pc = address; }).with(ends_block));
    table.add("s_getpc_b64", once([](Wave& wave) { return wave.pc; }).with(ends_block));
}

template <State state>
Operation enter() {
    return once([](Wave& wave) { wave.state = state; }).with(ends_block);
}

template <Cache cache>
Operation invalidating() {
    return once([](Wave& wave) {
        invalidate(wave, cache);
        std::atomic_thread_fence(std::memory_order_seq_cst);
    });
}

void add_scheduling(Operations& table) {
    table.add("s_endpgm", enter<State::ended>());
    table.add("s_barrier", enter<State::at_barrier>());
    table.add("s_sleep", enter<State::sleeping>());

    // Every instruction has finished when the next one starts.
    table.add("s_waitcnt", "_vmcnt _vscnt _expcnt _lgkmcnt _depctr", "", {});
    table.add(
        "s_waitcnt s_wait_idle s_nop v_nop ds_nop s_clause s_inst_prefetch s_setprio s_wakeup "
        "s_version s_incperflevel s_decperflevel s_ttracedata s_ttracedata_imm s_icache_inv "
        "s_atc_probe s_atc_probe_buffer v_pipeflush v_clrexcp",
        {});
    // Compilers end a fence with one of these, and the host needs a fence there too.
    table.add(
        "buffer_wbinvl1_vol buffer_gl0_inv buffer_gl1_inv s_gl1_inv s_dcache_inv_vol s_dcache_wb "
        "s_dcache_wb_vol",
        once([](Wave&) { std::atomic_thread_fence(std::memory_order_seq_cst); }));
    // Only these two also drop the lines that outlive a kernel.
    table.add("buffer_wbinvl1", invalidating<Cache::vector>());
    table.add("s_dcache_inv", invalidating<Cache::scalar>());
}

void add_messages(Operations& table) {
    table.add("s_sendmsg", once([](Wave& wave, uint32_t message) {
                  constexpr uint32_t interrupt = 1;
                  if (message != interrupt) wave.unsupported("sends message " + hex(message));
                  raise_interrupt(wave.sgprs[sgpr::m0]);
              }));
    table.add("s_trap", once([](Wave& wave, uint32_t id) {
                  constexpr uint32_t breakpoint = 3;  // Does nothing without a debugger.
                  if (id == breakpoint) return;
                  wave.fail("trapped (s_trap " + std::to_string(id) +
                            "), as a failed assertion or abort() does");
              }));
}

uint64_t nanoseconds() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The bits of a hardware register that s_getreg or s_setreg names.
struct RegisterField {
    enum Id : uint8_t {
        mode = 1,
        hardware_id = 4,
        memory_bases = 15,
        flat_scratch_low = 20,
        flat_scratch_high = 21,
        hardware_id_1 = 23,
        hardware_id_2 = 24,
        shader_cycles = 29,
    };

    explicit RegisterField(Fields<1> simm16)
        : id(simm16[hwreg::ID]),
          offset(simm16[hwreg::OFFSET]),
          mask(~0U >> (31 - simm16[hwreg::SIZE]) << offset) {}

    uint32_t id;
    uint32_t offset;
    uint32_t mask;
};

uint32_t hardware_register(const Wave& wave, uint32_t id) {
    switch (id) {
        case RegisterField::mode:
            return wave.mode.bits;
        case RegisterField::hardware_id:
        case RegisterField::hardware_id_1:
        case RegisterField::hardware_id_2:
            return 0;  // The first slot of the first compute unit.
        case RegisterField::memory_bases:
            return scratch_aperture >> 48 | lds_aperture >> 48 << 16;
        case RegisterField::shader_cycles:
            return nanoseconds() & 0xfffff;
        default:
            wave.unsupported("reads hardware register " + std::to_string(id));
    }
}

void change_mode(Wave& wave, uint32_t mask, uint32_t bits) {
    constexpr uint32_t known = 0x3ff;
    if ((bits & mask & ~known) != 0) wave.unsupported("sets MODE to " + hex(bits & mask));
    wave.set_mode((wave.mode.bits & ~mask) | (bits & mask));
}

void add_registers(Operations& table) {
    table.add("s_getreg_b32", once([](Wave& wave, uint32_t immediate) {
                  const RegisterField part(Fields<1>{{immediate}});
                  return (hardware_register(wave, part.id) & part.mask) >> part.offset;
              }));
    const Operation set = once([](Wave& wave, uint32_t immediate, uint32_t value) {
        const RegisterField part(Fields<1>{{immediate}});
        if (part.id == RegisterField::mode) {
            change_mode(wave, part.mask, value << part.offset);
        } else if (part.id != RegisterField::flat_scratch_low &&
                   part.id != RegisterField::flat_scratch_high) {
            // A wave knows where its scratch memory is, so only those two may be ignored.
            wave.unsupported("writes hardware register " + std::to_string(part.id));
        }
    });
    table.add("s_setreg_b32", set.with(reads_target));
    table.add("s_setreg_imm32_b32", set.with(literal_last));
    table.add("s_round_mode",
              once([](Wave& wave, uint32_t bits) { change_mode(wave, 0xf, bits); }));
    table.add("s_denorm_mode",
              once([](Wave& wave, uint32_t bits) { change_mode(wave, 0xf0, bits << 4); }));

    // A shader clock of 1 GHz, and the constant one of 100 MHz.
    table.add("s_memtime", once([](Wave&) { return nanoseconds(); }));
    table.add("s_memrealtime", once([](Wave&) { return nanoseconds() / 10; }));
}

void change_m0(Wave& wave, uint32_t mask, uint32_t bits) {
    wave.sgprs[sgpr::m0] = (wave.sgprs[sgpr::m0] & ~mask) | (bits & mask);
}

void add_vgpr_indexing(Operations& table) {
    table.add("s_set_gpr_idx_on", once([](Wave& wave, uint32_t index, uint32_t operands) {
                                      change_m0(wave, 0xf0ff, (index & 0xff) | operands << 12);
                                  }).with(index_mode));
    table.add("s_set_gpr_idx_idx",
              once([](Wave& wave, uint32_t index) { change_m0(wave, 0xff, index); }));
    table.add("s_set_gpr_idx_off", Operation{}.with(index_mode));
}

}  // namespace

void add_control(Operations& table) {
    add_branches(table);
    add_scheduling(table);
    add_messages(table);
    add_registers(table);
    add_vgpr_indexing(table);
}

}  // namespace gpu
