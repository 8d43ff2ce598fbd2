"""The result of a smoke test, as records keep it."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from rocmbuild.diagnose import Finding

# The worst first.
SmokeStatus = Literal["failed", "no-gpu", "inconclusive", "self-test", "emulated", "passed"]


class Card(msgspec.Struct, frozen=True, kw_only=True):
    """A physical AMD card, as the host's kernel describes it. No override changes ``gfx``."""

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
    """A check that was not made, and so neither passed nor failed."""

    name: str
    library: str
    reason: str


class SmokeResult(msgspec.Struct, frozen=True, kw_only=True):
    """One run. ``device`` is what the framework says that it ran on, and ``emulated_gfx`` the
    target that the software GPU emulated, if the run was on it. ``emulator`` then says which
    software GPU that was."""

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


def passing_cards(results: Iterable[SmokeResult]) -> list[Card]:
    """The cards whose latest verdict is a pass."""
    verdicts = (one for one in results if one.status in ("passed", "failed"))
    latest = {one.card: one for one in verdicts}
    return [card for card, one in latest.items() if card and one.status == "passed"]
