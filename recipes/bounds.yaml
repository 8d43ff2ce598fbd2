# The figures that turn the software GPU's counts into the least time on a card. Where a cost is
# uncertain the lower one stands here, so that the result stays a bound.
format: 1

# From AMD's specifications of each reference card, at its boost clock. `cache_mib` is the L2 cache,
# with the Infinity Cache where there is one. The first card of a target is its default.
cards:
  - {name: RX 580, target: gfx803, compute_units: 36, clock_mhz: 1340, memory_gb_s: 256, cache_mib: 2}
  - {name: R9 Nano, target: gfx803, compute_units: 64, clock_mhz: 1000, memory_gb_s: 512, cache_mib: 2}
  - {name: RX Vega 64, target: gfx900, compute_units: 64, clock_mhz: 1546, memory_gb_s: 484, cache_mib: 4}
  - {name: MI50, target: gfx906, compute_units: 60, clock_mhz: 1725, memory_gb_s: 1024, cache_mib: 4}
  - {name: RX 5700 XT, target: gfx1010, compute_units: 40, clock_mhz: 1905, memory_gb_s: 448, cache_mib: 4}
  - {name: RX 6900 XT, target: gfx1030, compute_units: 80, clock_mhz: 2250, memory_gb_s: 512, cache_mib: 132}

# One compute unit of each target. `slow` maps a pattern of mnemonics to how many times as long
# they take as v_add_f32. The costs are those of `get_perf_info` in Mesa's
# src/amd/compiler/aco_statistics.cpp, but for gfx906, whose double precision AMD states as half rate.
x-slow:
  - &gcn
    v_(mul_(lo|hi)_[iu]32|mad_[iu]64_[iu]32): 4
    v_(rcp|rsq|sqrt|exp|log|sin|cos)_f32: 4
    v_(lshl|lshr|ashr)rev_[bi]64: 2
  - &sixteenth_rate_double
    v_(fma|mul|rcp|rsq|sqrt)_f64: 16
    v_add_f64: 8
targets:
  gfx803: &gcn_unit
    simds: 4
    waves_per_simd: 10
    vgpr_kib_per_simd: 64
    sgprs_per_simd: 800
    lds_kib: 64
    issue_cycles: 4
    slow: {<<: [*gcn, *sixteenth_rate_double], v_fma_f32: 4}
  gfx900:
    <<: *gcn_unit
    slow: {<<: [*gcn, *sixteenth_rate_double]}
  gfx906:
    <<: *gcn_unit
    slow: {<<: *gcn, v_(fma|mul|add)_f64: 2}
  gfx1010: &rdna_unit
    simds: 2
    waves_per_simd: 20
    vgpr_kib_per_simd: 128
    lds_kib: 64
    issue_cycles: 1
    slow:
      <<: *sixteenth_rate_double
      v_(mul_(lo|hi)_[iu]32|mad_[iu]64_[iu]32): 4
      v_(lshl|lshr|ashr)rev_[bi]64: 2
  gfx1030:
    <<: *rdna_unit
    waves_per_simd: 16

# These use neither ALU, and are taken to cost nothing.
free: s_(waitcnt.*|nop|barrier|endpgm|sleep|setprio|clause|inst_prefetch|c?branch.*)|v_nop

# Floating-point operations in each lane.
flops:
  v_(mac|mad|fma|fmac|madak|madmk|fmaak|fmamk)(_legacy|_mix|_mixlo|_mixhi)?_f(16|32|64): 2
  v_(add|sub|subrev|mul)(_legacy)?_f(16|32|64): 1
  v_pk_(add|mul)_f16: 2
  v_(pk_fmac?|dot2c?_f32)_f16: 4
