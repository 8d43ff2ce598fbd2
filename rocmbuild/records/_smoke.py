"""Defines the result of a smoke test, as records keep it."""

from collections.abc import Callable, Iterable
from typing import Literal

import msgspec
from msgspec.structs import replace

from rocmbuild.diagnose import Finding
from rocmbuild.records._full_check import Coverage, FullCheck

# The worst first.
SmokeStatus = Literal["failed", "no-gpu", "inconclusive", "self-test", "emulated", "passed"]


class Card(msgspec.Struct, frozen=True, kw_only=True):
    """Describes an AMD card as the host's kernel does. No override changes ``gfx``."""

    name: str
    gfx: str | None
    pci_id: str
    pci_address: str | None
    unique_id: str | None


class Check(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    library: str
    ok: bool
    detail: str


class SkippedCheck(msgspec.Struct, frozen=True, kw_only=True):
    """Names a check that did not run, and so neither passed nor failed."""

    name: str
    library: str
    reason: str


class SmokeResult(msgspec.Struct, frozen=True, kw_only=True):
    """Describes one run. ``device`` is what the framework says that it ran on. On the software GPU,
    ``emulated_gfx`` is the target, and ``emulator`` the software GPU's fingerprint.
    ``reported_by`` is who sent the result, if it is not the publisher's own. ``full`` is there if
    the cases of `--full` ran, and on the software GPU ``coverage`` with it."""

    status: SmokeStatus
    message: str
    remedy: str = ""
    date: str
    image_id: str | None = None
    card: Card | None = None
    emulated_gfx: str | None = None
    emulator: str | None = None
    override: str | None = None
    device: str | None = None
    kernel: str | None = None
    framework: str | None = None
    full_data: bool = False
    accuracy: float | None = None
    drift: float | None = None
    images_per_second: float | None = None
    checks: tuple[Check, ...] = ()
    skipped: tuple[SkippedCheck, ...] = ()
    findings: tuple[Finding, ...] = ()
    log: str | None = None
    reported_by: str | None = None
    full: FullCheck | None = None
    coverage: Coverage | None = None


def map_texts(result: SmokeResult, change: Callable[[str], str]) -> SmokeResult:
    """Apply ``change`` to every text that the tested code could have written."""
    full = result.full and replace(
        result.full,
        failures=tuple(
            replace(item, message=change(item.message)) for item in result.full.failures
        ),
        skipped=tuple(replace(item, reason=change(item.reason)) for item in result.full.skipped),
    )
    return replace(
        result,
        full=full,
        message=change(result.message),
        device=result.device and change(result.device),
        framework=result.framework and change(result.framework),
        checks=tuple(replace(check, detail=change(check.detail)) for check in result.checks),
        skipped=tuple(replace(check, reason=change(check.reason)) for check in result.skipped),
        findings=tuple(replace(item, message=change(item.message)) for item in result.findings),
    )


def passed_full_check(result: SmokeResult) -> bool:
    whole = result.full is not None and not result.full.partial
    return whole and result.status in ("passed", "emulated")


def passing_cards(results: Iterable[SmokeResult]) -> list[Card]:
    """Return the cards whose latest verdict is a pass."""
    verdicts = (run for run in results if run.status in ("passed", "failed"))
    latest = {run.card: run for run in verdicts}
    return [card for card, run in latest.items() if card and run.status == "passed"]
