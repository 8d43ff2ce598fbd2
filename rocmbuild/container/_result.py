"""Turns the payload's report into a result, with its card and the cause of a failure."""

import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from rocmbuild import emulator
from rocmbuild.container._device import Device, DeviceRequest
from rocmbuild.container._redaction import redactor
from rocmbuild.container._watch import Report, SmokeOptions
from rocmbuild.diagnose import diagnose
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import HostGpu
from rocmbuild.records import Card, SmokeResult, SmokeStatus, utc_now

# What the dynamic loader says of a library that it cannot preload.
_NOT_LOADED = re.compile(
    r"librocmbuild-gpu\.so.*cannot be preloaded|required by \S*librocmbuild-gpu"
)
_REPORTED = set(Report.__struct_fields__) & set(SmokeResult.__struct_fields__)


def unavailable_result(error: MachineError, request: DeviceRequest) -> SmokeResult:
    """Return the result for a request that no device could be found for."""
    status: SmokeStatus = "inconclusive" if request.emulate else "no-gpu"
    message, remedy = map(redactor(request.mirrors), (error.message, error.remedy))
    return SmokeResult(status=status, message=message, remedy=remedy, date=utc_now())


def untested_result(device: Device) -> SmokeResult:
    """Return what a narrowed full check starts from, since it leaves out the smoke test."""
    return SmokeResult(
        status="emulated" if device.emulated_gfx else "passed",
        message="",
        date=utc_now(),
        card=card_of(device.card.gpus[0]) if device.card else None,
        override=device.card.override if device.card else None,
        emulated_gfx=device.emulated_gfx,
        emulator=emulator.fingerprint() if device.emulated_gfx else None,
    )


def emulated_report(report: Report, target: str, log: Path) -> Report:
    """Return the report of a run on the software GPU as emulated, failed or inconclusive."""
    report = _with_emulator_status(report, target, log)
    wrong = [f"{check.name} ({check.library})" for check in report.checks if not check.ok]
    # What stopped the run later does not undo a wrong result.
    if wrong and report.status == "inconclusive":
        message = f"Wrong results on {target} from {', '.join(wrong)}. {report.message}"
        return replace(report, status="failed", message=message)
    return report


def _with_emulator_status(report: Report, target: str, log: Path) -> Report:
    if report.emulated_gfx == target and report.status != "passed":
        return report
    output = log.read_text(errors="replace")
    report = replace(report, emulated_gfx=target)
    if stop := emulator.find_stop(output):
        return replace(report, status=stop.status, message=stop.message)
    if report.status in ("passed", "self-test", "no-gpu") or _NOT_LOADED.search(output):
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
    """Return the result of a run. Raise if the report blames the user's options."""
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
    if report.status in ("bad-data", "absent"):
        report = replace(report, status="failed")
    if report.status == "passed" and gpu and _ran_elsewhere(report, gpu, bool(override)):
        message = f"The test was meant for {gpu}, but ran on {report.device} at {report.pci}."
        report = replace(report, status="failed", message=message)
    profiled = any(check.name == "profiler" and check.ok for check in report.checks)
    if options.profiler and not profiled and report.status in ("passed", "emulated", "self-test"):
        report = replace(report, status="failed", message="The profiler recorded no GPU kernel.")
    findings, remedy = [], ""
    if report.status == "inconclusive":
        remedy = "This says nothing of the build. Test it on the card, and please report this."
    if report.status in ("failed", "no-gpu"):
        target = gpu.gfx if gpu else report.emulated_gfx
        with log.open("rb") as file:
            findings = diagnose(file, gfx=[target] if target else [])
        # The advice on the software GPU's stops is for a kernel's author, not for a build's user.
        causes = [
            finding
            for finding in findings
            if finding.severity != "harmless" and not finding.id.startswith("emulator-")
        ]
        remedy = causes[0].remedy if causes else _general_remedy(report)
        if slim and report.status == "failed" and all(check.ok for check in report.checks):
            remedy += " The image's libraries were slimmed; to rule that out, build with --no-slim."
    return SmokeResult(
        **{name: getattr(report, name) for name in _REPORTED},
        date=utc_now(),
        remedy=remedy,
        card=card_of(gpu) if gpu else None,
        emulator=emulator.fingerprint() if report.emulated_gfx else None,
        override=override,
        full_data=bool(options.data),
        findings=tuple(findings),
        log=str(log),
    )


def _general_remedy(report: Report) -> str:
    if [check.name for check in report.checks if not check.ok] == ["profiler"]:
        return "Its results are correct. Time GPU work with the framework's events instead."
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
    return msgspec.convert(gpu, Card, from_attributes=True)
