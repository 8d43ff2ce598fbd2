"""From the payload's report to a result: bound to its card, and with the cause of a failure."""

import re
from pathlib import Path

from msgspec.structs import replace

from rocmbuild import emulator
from rocmbuild.container._device import Device, DeviceRequest
from rocmbuild.container._watch import Report, SmokeOptions
from rocmbuild.diagnose import diagnose
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import HostGpu
from rocmbuild.records import Card, SmokeResult, SmokeStatus, utc_now

# What the dynamic loader says of a library that it cannot preload.
_NOT_LOADED = re.compile(
    r"librocmbuild-gpu\.so.*cannot be preloaded|required by \S*librocmbuild-gpu"
)


def unavailable_result(error: MachineError, request: DeviceRequest) -> SmokeResult:
    """Return the result for a request that no device could be found for."""
    status: SmokeStatus = "inconclusive" if request.emulate else "no-gpu"
    return SmokeResult(status=status, message=error.message, remedy=error.remedy, date=utc_now())


def emulated_report(report: Report, target: str, log: Path) -> Report:
    """The report of a run that was given the software GPU, held to the three statuses of one."""
    report = _held_to_statuses(report, target, log)
    wrong = [f"{one.name} ({one.library})" for one in report.checks if not one.ok]
    # What stopped the run later does not undo a wrong result.
    if wrong and report.status == "inconclusive":
        message = f"Wrong results on {target} from {', '.join(wrong)}. {report.message}"
        return replace(report, status="failed", message=message)
    return report


def _held_to_statuses(report: Report, target: str, log: Path) -> Report:
    if report.emulated_gfx == target and report.status != "passed":
        return report
    said = log.read_text(errors="replace")
    report = replace(report, emulated_gfx=target)
    if stop := emulator.find_stop(said):
        return replace(report, status=stop.status, message=stop.message)
    if report.status in ("passed", "self-test", "no-gpu") or _NOT_LOADED.search(said):
        message = f"The smoke test did not find the software GPU, and said: {report.message}"
        return replace(report, status="inconclusive", message=message)
    return report


def _ran_elsewhere(report: Report, gpu: HostGpu, overridden: bool) -> bool:
    # Old runtimes get the other parts of a PCI address wrong, so only the bus is compared.
    buses = {
        address.split(":")[1]
        for address in (report.pci, gpu.pci_address)
        if address and address.count(":") == 2
    }
    targets = {target for target in (report.gfx, gpu.gfx) if target and not overridden}
    return len(buses) > 1 or len(targets) > 1


def result_of(
    report: Report, options: SmokeOptions, device: Device, log: Path, slim: bool = False
) -> SmokeResult:
    if device.emulated_gfx:
        report = emulated_report(report, device.emulated_gfx, log)
    if report.status == "bad-data" and options.data:
        raise InputError(
            "bad-data",
            f"{options.data}: {report.message}",
            "Give --data a folder with MNIST's four IDX files, packed or not.",
        )
    if report.status == "bad-option":
        raise InputError("bad-option", report.message, "Leave the option out.")
    # A software GPU that the user preloaded hides the card, and must not speak for it.
    gpu = device.card.gpus[0] if device.card and not report.emulated_gfx else None
    override = device.card.override if device.card and gpu else None
    status = report.status if report.status not in ("bad-data", "absent") else "failed"
    message = report.message
    if status == "passed" and gpu and _ran_elsewhere(report, gpu, bool(override)):
        status = "failed"
        message = f"The test was meant for {gpu}, but ran on {report.device} at {report.pci}."
    findings = []
    remedy = ""
    if status == "inconclusive":
        remedy = "This says nothing of the build. Test it on the card, and please report this."
    if status in ("failed", "no-gpu"):
        target = gpu.gfx if gpu else report.emulated_gfx
        with log.open("rb") as file:
            findings = diagnose(file, gfx=[target] if target else [])
        causes = [finding for finding in findings if finding.severity != "harmless"]
        remedy = causes[0].remedy if causes else _general_remedy(report)
        if slim and status == "failed" and all(check.ok for check in report.checks):
            remedy += " The image's libraries were slimmed; to rule that out, build with --no-slim."
    return SmokeResult(
        status=status,
        message=message,
        remedy=remedy,
        date=utc_now(),
        card=card_of(gpu) if gpu else None,
        emulated_gfx=report.emulated_gfx,
        emulator=emulator.fingerprint() if report.emulated_gfx else None,
        override=override,
        device=report.device,
        kernel=report.kernel,
        framework=report.framework,
        full_data=bool(options.data),
        accuracy=report.accuracy,
        drift=report.drift,
        images_per_second=report.images_per_second,
        checks=report.checks,
        skipped=report.skipped,
        findings=tuple(findings),
        log=str(log),
    )


def _general_remedy(report: Report) -> str:
    if [check.name for check in report.checks if not check.ok] == ["profiler"]:
        return "The build computes rightly. Time its GPU work with the framework's events instead."
    if report.emulated_gfx:
        return (
            "Do not trust this build until it has passed on a card. "
            "Build it again, or try another release from `rocmbuild list`."
        )
    if not all(check.ok for check in report.checks):
        return (
            "Do not trust this build on this card. Undo any overclocking, "
            "then try another ROCm release from `rocmbuild list`."
        )
    return "`rocmbuild doctor` checks the host, and `sudo dmesg` shows the driver's side."


def card_of(gpu: HostGpu) -> Card:
    return Card(**{name: getattr(gpu, name) for name in Card.__struct_fields__})
