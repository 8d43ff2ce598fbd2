// The rules that a kernel must keep, and who need not. docs/emulator.md describes each.
#pragma once

#include <array>
#include <string_view>

#include "isa/rules.h"

namespace gpu {

template <typename... Targets>
constexpr unsigned on(Targets... targets) {
    return (... | (1U << static_cast<unsigned>(targets)));
}
constexpr unsigned everywhere = ~0U;

struct RuleRow {
    Rule rule;
    std::string_view name;
    unsigned targets;
};

constexpr auto rule_table = std::to_array<RuleRow>({
    // Measured on an RX 590: github.com/spy1134/rocm-gfx803, docs/FINDINGS.md and its patches.
    {Rule::stale_cache, "stale-cache", on(Target::gfx803)},
    {Rule::lds_alignment, "lds-alignment", on(Target::gfx803)},
    {Rule::flat_lds_m0, "flat-lds-m0", on(Target::gfx803)},
    {Rule::host_atomic, "host-atomic", on(Target::gfx803)},
    // LLVM's features lds-misaligned-bug, vop3-literal and aperture-regs.
    {Rule::wide_lds_alignment, "wide-lds-alignment", on(Target::gfx1010)},
    {Rule::vop3_literal, "vop3-literal", on(Target::gfx803, Target::gfx900, Target::gfx906)},
    {Rule::aperture_operand, "aperture-operand", on(Target::gfx803)},

    {Rule::register_file, "register-file", everywhere},
    {Rule::register_count, "register-count", everywhere},
    {Rule::scratch_size, "scratch-size", everywhere},
    {Rule::executable_memory, "executable-memory", everywhere},
    {Rule::lds_race, "lds-race", everywhere},
    {Rule::global_race, "global-race", everywhere},
    {Rule::bounds, "bounds", everywhere},
});

// It applies where all that it states is true.
struct Exemption {
    Rule rule;
    std::string_view kernel{};  // A part of the kernel's name.
    Release before_rocm{};
    bool only_loads = false;  // Its stores and atomics must still not race with each other.
    std::string_view reason;
};

constexpr std::string_view repeated_index =
    "Where an index comes twice, CuPy and PyTorch leave open which value is stored.";

constexpr auto exemptions = std::to_array<Exemption>({
    {.rule = Rule::stale_cache,
     .before_rocm = {3, 7},
     .reason = "Its rocBLAS has such descriptors, and owners' wrong products begin with ROCm 3.7. "
               "What keeps the earlier releases right is not known."},

    // Races that are meant.
    {.rule = Rule::lds_race,
     .kernel = "::block_sort_kernel<",
     .only_loads = true,
     .reason = "In rocPRIM's merge sort, each wave reads one key beyond its own, and drops it."},
    {.rule = Rule::lds_race,
     .kernel = "merge_sort_block_sort_config",
     .only_loads = true,
     .reason = "The same kernel, known by its configuration if it has another name."},
    {.rule = Rule::lds_race,
     .kernel = "::NMSReduce(",
     .reason = "In TensorFlow, it clears only bits of boxes that are read after the barrier."},
    {.rule = Rule::global_race,
     .kernel = "rocblas_trsv_device<",
     .reason = "Its work-groups wait for each other by plain loads of a counter, between fences."},
    {.rule = Rule::global_race,
     .kernel = "_KLA_",
     .only_loads = true,
     .reason = "Tensile's assembly loads whole tiles, and drops what lies outside its operands. In "
               "a factorisation, the result lies there."},
    {.rule = Rule::global_race,
     .kernel = "lower2upper<",
     .only_loads = true,
     .reason = "In rocSOLVER's SVD, each matrix reads one value of the next, and drops it."},
    {.rule = Rule::global_race,
     .kernel = "cupyx_scipy_ndimage_label_",
     .reason =
         "It follows chains of labels while they are shortened. Each leads to the same root."},
    {.rule = Rule::global_race, .kernel = "cupy_scatter_update", .reason = repeated_index},
    {.rule = Rule::global_race, .kernel = "cupy_put_", .reason = repeated_index},
    {.rule = Rule::global_race, .kernel = "index_put_kernel_impl<", .reason = repeated_index},
    {.rule = Rule::global_race, .kernel = "at::native::TensorAssign", .reason = repeated_index},
});

}  // namespace gpu
