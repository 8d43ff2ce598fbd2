"""Turns counts into the least time that a card could take. docs/emulator.md states the model."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal, NamedTuple, get_args

import msgspec

from rocmbuild.emulator._cards import LANES_PER_UNIT, ReferenceCard, compute_unit, instruction_cost
from rocmbuild.emulator._counts import Launch

Limit = Literal["vector ALU", "scalar ALU", "LDS", "L1 cache", "memory", "too few waves"]
LIMITS: tuple[Limit, ...] = get_args(Limit)


class Bound(msgspec.Struct, frozen=True, kw_only=True):
    """What a card could do at best with launches that follow each other. It is not a speed."""

    least_seconds: float
    share: float
    """The highest share of the card's single-precision peak."""
    limited_by: Limit
    """What sets the largest part of ``least_seconds``."""
    seconds_by_limit: dict[Limit, float]
    flops: float
    bandwidth_share: float
    """The distinct bytes in ``least_seconds``, as a share of what the memory can move."""
    launches: int
    sampled: bool
    """Whether counts were scaled from some of a launch's work-groups."""
    waves_per_simd: float
    """Of the longest launch, as are ``vgprs``, ``scratch_size`` and ``lds_conflicts``."""
    vgprs: int
    scratch_size: int
    lds_conflicts: float
    """The share of the LDS's cycles that bank conflicts take."""


class _Cost(NamedTuple):
    """What is kept of a launch, since a program may make millions."""

    seconds: dict[Limit, float]
    flops: float
    moved_bytes: int
    sampled: bool
    waves_per_simd: float
    vgprs: int
    scratch_size: int
    lds_conflicts: float

    @property
    def limit(self) -> Limit:
        return max(LIMITS, key=self.seconds.__getitem__)

    @property
    def least_seconds(self) -> float:
        return max(self.seconds.values())


def bound(launches: Iterable[Launch], card: ReferenceCard, flops: float | None = None) -> Bound:
    """Return the bound of at least one launch.

    ``flops`` is the useful work. Without it, every floating-point operation that ran counts.
    """
    return _sum([_cost(launch, card) for launch in launches], card, flops)


def bounds_by_kernel(
    launches: Iterable[Launch], card: ReferenceCard
) -> tuple[dict[str, Bound], Bound | None]:
    """Return each kernel's bound over all its launches, the longest first, and the bound of all."""
    costs = defaultdict(list)
    for launch in launches:
        costs[launch.kernel].append(_cost(launch, card))
    bounds = {kernel: _sum(kernel_costs, card, None) for kernel, kernel_costs in costs.items()}
    total = _sum(list(chain(*costs.values())), card, None) if costs else None
    return dict(sorted(bounds.items(), key=lambda item: -item[1].least_seconds)), total


def _sum(costs: Sequence[_Cost], card: ReferenceCard, flops: float | None) -> Bound:
    if not costs:
        raise ValueError("A bound needs at least one launch.")
    limiting = dict.fromkeys(LIMITS, 0.0)
    for cost in costs:
        limiting[cost.limit] += cost.least_seconds
    seconds = sum(limiting.values())
    flops = sum(cost.flops for cost in costs) if flops is None else flops
    moved_bytes = sum(cost.moved_bytes for cost in costs)
    longest = max(costs, key=lambda cost: cost.least_seconds)
    return Bound(
        least_seconds=seconds,
        share=flops / card.peak_flops / seconds,
        limited_by=max(LIMITS, key=limiting.__getitem__),
        seconds_by_limit={limit: sum(cost.seconds[limit] for cost in costs) for limit in LIMITS},
        flops=flops,
        bandwidth_share=moved_bytes / (card.memory_gb_s * 1e9) / seconds,
        launches=len(costs),
        sampled=any(cost.sampled for cost in costs),
        waves_per_simd=longest.waves_per_simd,
        vgprs=longest.vgprs,
        scratch_size=longest.scratch_size,
        lds_conflicts=longest.lds_conflicts,
    )


def _cost(launch: Launch, card: ReferenceCard) -> _Cost:
    unit = compute_unit(card.target)
    scale = launch.workgroups / launch.workgroups_run
    issued = vector = scalar = flops = 0
    for mnemonic, runs in launch.opcodes.items():
        cost = instruction_cost(card.target, mnemonic)
        issued += cost.issued * runs
        vector += cost.vector * runs
        scalar += cost.scalar * runs
        flops += cost.flops * launch.active_lanes.get(mnemonic, 0)

    # A work-group stays on one unit, or one pair of them, so some unit gets this many.
    most_groups = math.ceil(launch.workgroups * launch.units_per_workgroup / card.compute_units)

    def busiest_unit(total: int, least: int) -> float:
        even_share = total * scale / card.compute_units
        return max(even_share, most_groups * least / launch.units_per_workgroup)

    waves = _resident_waves(launch, card)
    cycles: dict[Limit, float] = {
        "vector ALU": busiest_unit(vector, launch.least.vector_instructions)
        * launch.wave_size
        / LANES_PER_UNIT,
        "scalar ALU": busiest_unit(scalar, 0) * unit.issue_cycles / unit.simds,
        "LDS": busiest_unit(launch.total.lds_cycles, launch.least.lds_cycles),
        "L1 cache": busiest_unit(launch.total.cache_cycles, launch.least.cache_cycles),
        # Even a kernel that only ends has one instruction.
        "too few waves": max(issued * scale / waves, 1) * unit.issue_cycles,
    }
    # The cache may hold data from before the launch, and keep results beyond its end.
    traffic = sum(
        max(size - card.cache_mib * 2**20, 0)
        for size in (launch.fetched_bytes, launch.written_bytes)
    )
    seconds = {limit: count / (card.clock_mhz * 1e6) for limit, count in cycles.items()}
    seconds["memory"] = traffic / (card.memory_gb_s * 1e9)
    return _Cost(
        seconds=seconds,
        flops=flops * scale,
        moved_bytes=launch.fetched_bytes + launch.written_bytes,
        sampled=launch.workgroups_run < launch.workgroups,
        waves_per_simd=waves / (card.compute_units * unit.simds),
        vgprs=launch.vgprs,
        scratch_size=launch.scratch_size,
        lds_conflicts=launch.lds_conflict_cycles / max(launch.total.lds_cycles, 1),
    )


def _resident_waves(launch: Launch, card: ReferenceCard) -> int:
    """Return how many of the launch's waves the whole card holds at once."""
    unit = compute_unit(card.target)
    vgpr_bytes = launch.vgprs * launch.wave_size * 4
    per_simd = min(unit.waves_per_simd, unit.vgpr_kib_per_simd * 1024 // vgpr_bytes)
    if unit.sgprs_per_simd:
        per_simd = min(per_simd, unit.sgprs_per_simd // launch.sgprs)
    group_waves = math.ceil(launch.workgroup_size / launch.wave_size)
    groups = per_simd * unit.simds * launch.units_per_workgroup // group_waves
    if launch.lds_size:
        groups = min(groups, unit.lds_kib * 1024 * launch.units_per_workgroup // launch.lds_size)
    on_card = max(groups, 1) * card.compute_units // launch.units_per_workgroup
    return min(on_card, launch.workgroups) * group_waves
