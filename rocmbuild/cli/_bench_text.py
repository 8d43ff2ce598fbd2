"""Prints the results of `bench`: speeds from a card, and bounds from the software GPU."""

import re

from rocmbuild.cli._output import print_table, say, say_wrapped
from rocmbuild.container import BenchResult, BoundMeasurement, KernelBound, Measurement

_MOST_KERNELS = 20
_LONGEST_NAME = 28


def print_result(result: BenchResult) -> None:
    if card := result.card:
        say(f"{result.framework or 'The image'} on {card.name}, at {card.pci_address}")
    if result.reference_card:
        _print_bounds(result)
    elif result.measurements:
        print_table(("WORK", "SPEED", "OF THE PEAK"), list(map(_speed_row, result.measurements)))
    for check in result.checks:
        if not check.ok:
            say(f"wrong: {check.name}: {check.detail}")
    say(f"{result.status}: {result.message}\n{result.remedy}".rstrip() + "\n")


def _speed_row(speed: Measurement) -> tuple[str, ...]:
    share = f"{speed.value / speed.peak:.0%} of {speed.peak:,.0f}" if speed.peak else "-"
    return speed.name, f"{speed.value:,.1f} {speed.unit}", share


def _print_bounds(result: BenchResult) -> None:
    say(f"Bounds for {result.framework or 'the program'} on an {result.reference_card}")
    if bounds := [work for work in result.measurements if isinstance(work, BoundMeasurement)]:
        header = ("WORK", "BOUND", "OF THE PEAK", "LIMITED BY")
        print_table(header, list(map(_bound_row, bounds)))
    else:
        _print_kernels(result)
    say_wrapped("These are bounds from counted work, not speeds: a card will be slower.")
    if result.kernels and result.sampled:
        say_wrapped("Only a sample of the work-groups ran, so the program's results are wrong.")


def _bound_row(work: BoundMeasurement) -> tuple[str, ...]:
    return work.name, f"{work.value:,.0f} {work.unit}", _percent(work.bound), work.limited_by


def _print_kernels(result: BenchResult) -> None:
    header = ("KERNEL", "CALLS", "BOUND", "PEAK", "WAVES", "LIMITED BY")
    print_table(header, list(map(_kernel_row, result.kernels[:_MOST_KERNELS])))
    if len(result.kernels) > _MOST_KERNELS:
        say(f"--json also lists the {len(result.kernels) - _MOST_KERNELS} shorter kernels.")
    total = _duration(result.least_seconds or 0)
    say(f"In all: at least {total}, and at most {_percent(result.bound)} of the peak.")


def _kernel_row(kernel: KernelBound) -> tuple[str, ...]:
    limit: str = kernel.limited_by
    if limit == "LDS" and kernel.lds_conflicts:
        limit += f", {kernel.lds_conflicts:.0%} conflicts"
    if kernel.scratch_size:
        limit += f"; {kernel.scratch_size} B of scratch"
    return (
        _short_name(kernel.name),
        str(kernel.launches),
        _duration(kernel.least_seconds),
        _percent(kernel.bound),
        f"{kernel.waves_per_simd:.2g}",
        limit,
    )


def _short_name(name: str) -> str:
    """Return the name without its result type and namespaces, cut to fit a column."""
    name = re.sub(r"^void |\(anonymous namespace\)::|\w+::", "", name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."


def _percent(share: float | None) -> str:
    return f"{share or 0:.1%}"


def _duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e-3)):
        if seconds >= scale:
            return f"{seconds / scale:,.2f}{unit}"
    return f"{seconds / 1e-6:.2f}us"
