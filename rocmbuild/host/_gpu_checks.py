"""Check that ROCm can use each of a machine's cards."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from rocmbuild._text import format_size
from rocmbuild.catalog import OVERRIDE, Catalog, Target
from rocmbuild.host._gpus import HostGpu, has_compute_driver, has_refused_nodes
from rocmbuild.host._kernel_limits import LimitedBuild
from rocmbuild.host._rules import Problem, Severity, host_rules
from rocmbuild.host._system import kernel_release, kernel_version

_NO_REBUILD = "No rebuild can help."


def gpu_problems(
    gpus: Sequence[HostGpu], sysroot: Path, catalog: Catalog, limited: Sequence[LimitedBuild]
) -> Iterator[Problem]:
    has_card = any(
        gpu.usable and not gpu.integrated and has_recipes(gpu.gfx, catalog) for gpu in gpus
    )
    for gpu in gpus:
        # Beside a working card an unusable one stops nothing.
        severity: Severity = "fatal"
        if has_card:
            severity = "harmless" if gpu.integrated else "warning"
        if gpu.old_generation:
            yield Problem(
                "card-too-old",
                severity,
                f"{gpu} is {gpu.old_generation}, which ROCm's libraries never served.",
                f"{_NO_REBUILD} Try a program's Vulkan or OpenCL back end instead.",
            )
        elif gpu.usable:
            yield from _limits(gpu, severity, catalog)
        elif skipped := _why_skipped(gpu, sysroot, severity):
            yield skipped
        yield from _kernel(gpu, sysroot, limited)
    yield from (build.problem(kernel_release(sysroot)) for build in limited)
    yield from _override(gpus, catalog)


def has_recipes(gfx: str | None, catalog: Catalog) -> bool:
    known = catalog.gpus.gpus.get(gfx or "")
    names = {gfx, known.runs_as if known else None}
    return any(not names.isdisjoint(rocm.targets) for rocm in catalog.rocm.values())


def _why_skipped(gpu: HostGpu, sysroot: Path, severity: Severity) -> Problem | None:
    rules = host_rules()
    skipped = f"The compute driver skipped {gpu}"
    if gpu.driver not in (None, "amdgpu"):
        remedy = "Bind it to amdgpu." if gpu.gfx else "Its id is not known to rocmbuild."
        message = f"{gpu} is bound to the {gpu.driver} driver."
        return Problem("other-driver", severity, message, f"{remedy} {_NO_REBUILD}")
    if gpu.render_node:
        message = f"{gpu} has no {gpu.render_node} here, so ROCm skips it."
        remedy = f"If this is a container, start it with --device={gpu.render_node}."
        severity = "fatal" if severity == "fatal" else "harmless"
        return Problem("gpu-hidden", severity, message, remedy)
    kernel, oldest = kernel_release(sysroot), rules.oldest_kernel.get(gpu.gfx or "")
    if kernel and oldest and () < kernel_version(kernel) < kernel_version(oldest):
        remedy = f"Boot Linux {oldest} or later. {_NO_REBUILD}"
        return Problem("old-kernel", severity, f"{skipped}: Linux {kernel} predates it.", remedy)
    if not has_compute_driver(sysroot):
        return None
    if has_refused_nodes(sysroot):
        message = f"{gpu} seems not to have been passed into this container."
        return Problem("gpu-hidden", "harmless", message, "Run `rocmbuild doctor` on the host.")
    always = gpu.gfx in rules.needs_atomics
    if gpu.atomics is not True and (always or gpu.gfx in rules.needs_atomics_or_firmware):
        if gpu.atomics is None:
            cause = "most likely because it has no PCIe atomics"
            proof = 'If `sudo dmesg` says "PCI rejects atomics", move'
        else:
            cause, proof = "because its path to the CPU has no PCIe atomics", "Move"
        other = "" if always else ", or update its firmware package"
        remedy = f"{proof} it to a PCIe 3.0 slot wired to the CPU, not to the chipset{other}."
        return Problem("pcie-atomics", severity, f"{skipped}, {cause}.", f"{remedy} {_NO_REBUILD}")
    remedy = f"`sudo dmesg | grep -i -e kfd -e amdgpu` says why. {_NO_REBUILD}"
    return Problem("gpu-skipped", severity, f"{skipped}.", remedy)


def _limits(gpu: HostGpu, severity: Severity, catalog: Catalog) -> Iterator[Problem]:
    if gpu.gfx is None:
        message = f"The kernel does not state the target of {gpu}, and its id is not known."
        remedy = "Boot Linux 5.15 or later, or name the target with --gfx."
        yield Problem("unknown-gpu", severity, message, remedy)
    elif not has_recipes(gpu.gfx, catalog):
        message = f"No ROCm release that rocmbuild knows can be built for {gpu}."
        remedy = "Try a program's Vulkan back end, or add a ROCm release with --recipes."
        yield Problem("unsupported-gpu", severity, message, remedy)
    if gpu.integrated:
        return
    if gpu.atomics is False:
        yield Problem(
            "pcie-atomics",
            "fatal" if gpu.gfx in host_rules().needs_atomics else "harmless",
            f"{gpu} has no PCIe atomics.",
            'If a program reports "hostcall not supported", or finds no GPU, move the card to a '
            "PCIe 3.0 slot wired to the CPU.",
        )
    if gpu.memory_total and gpu.memory_used and gpu.memory_used >= 0.9 * gpu.memory_total:
        free = format_size(max(gpu.memory_total - gpu.memory_used, 0))
        remedy = "Stop the process that holds it; `sudo fuser -v /dev/kfd` names it."
        yield Problem("gpu-memory-taken", "warning", f"{gpu} has only {free} free.", remedy)


def _kernel(gpu: HostGpu, sysroot: Path, limited: Sequence[LimitedBuild]) -> Iterator[Problem]:
    kernel = kernel_release(sysroot) or ""
    strictest = min(limited, key=lambda build: kernel_version(build.limit.since), default=None)
    for bad in host_rules().bad_kernels:
        since, before = kernel_version(bad.since), kernel_version(bad.before)
        if gpu.gfx in bad.gfx and since <= kernel_version(kernel) < before:
            message = f"The kernel, Linux {kernel}, has a known fault with {gpu}. {bad.message}"
            remedy = bad.remedy
            if strictest:
                remedy = (
                    f"Boot a Linux before {strictest.limit.since}: {strictest.name} cannot use a "
                    "card on later ones."
                )
            yield Problem("bad-kernel", bad.severity, message, remedy)


def _override(gpus: Sequence[HostGpu], catalog: Catalog) -> Iterator[Problem]:
    if not (value := os.environ.get(OVERRIDE)):
        return
    table = catalog.gpus.gpus

    def is_safe(gfx: str) -> bool:
        sibling = table[gfx].runs_as if gfx in table else None
        return value in (Target(name).override for name in (gfx, sibling) if name)

    if not re.fullmatch(r"\d+\.\d+\.\d+", value):
        harm = "is not three numbers such as 10.3.0, so the runtime will find no GPU"
    elif harmed := [str(gpu) for gpu in gpus if gpu.gfx and not is_safe(gpu.gfx)]:
        harm = f"makes {' and '.join(harmed)} run code that is not known to be safe on it"
    else:
        return
    yield Problem(
        "wrong-gfx-override",
        "fatal",
        f"{OVERRIDE}={value} {harm}.",
        "Unset it, in your shell's profile too. `rocmbuild run` sets one where a card needs it.",
        f"unset {OVERRIDE}",
    )
