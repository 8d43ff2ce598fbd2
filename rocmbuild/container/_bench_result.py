"""What `bench` reports: speeds from a card, or bounds from the software GPU."""

import msgspec

from rocmbuild import emulator
from rocmbuild.container._watch import Measurement
from rocmbuild.records import Card, Check, SmokeStatus


class KernelBound(msgspec.Struct, frozen=True, kw_only=True):
    """One kernel of a program, over all its launches. See ``emulator.Bound`` for the fields."""

    name: str
    launches: int
    bound: float
    limited_by: emulator.Limit
    least_seconds: float
    seconds_by_limit: dict[emulator.Limit, float]
    bandwidth_share: float
    waves_per_simd: float
    vgprs: int
    scratch_size: int
    lds_conflicts: float

    @classmethod
    def of(cls, name: str, bound: emulator.Bound) -> "KernelBound":
        fields = msgspec.structs.asdict(bound)
        return msgspec.convert({**fields, "name": name, "bound": bound.share}, cls)


class BoundMeasurement(Measurement, frozen=True, kw_only=True):
    """Work that the software GPU counted. Its ``value`` is the most that a card could do."""

    bound: float
    limited_by: emulator.Limit
    least_seconds: float


class BenchResult(msgspec.Struct, frozen=True, kw_only=True):
    """One card's result. Only work that gave the CPU's result is among the ``measurements``."""

    status: SmokeStatus
    message: str
    remedy: str
    card: Card | None = None
    emulated_gfx: str | None = None
    framework: str | None = None
    meaningful: bool
    """Whether the figures are speeds. Those of the software GPU are bounds."""
    measurements: tuple[Measurement, ...] = ()
    checks: tuple[Check, ...] = ()
    log: str | None = None
    reference_card: str | None = None
    """The card for which the bounds hold."""
    bound: float | None = None
    """The highest share of that card's single-precision peak, over all the work."""
    limited_by: emulator.Limit | None = None
    least_seconds: float | None = None
    sampled: bool = False
    """Whether only some work-groups ran, so that the counts are scaled."""
    kernels: tuple[KernelBound, ...] = ()

    def with_total(self, total: emulator.Bound, card: emulator.ReferenceCard) -> "BenchResult":
        """Return the result with the bound of all its work."""
        return msgspec.structs.replace(
            self,
            reference_card=card.name,
            bound=total.share,
            limited_by=total.limited_by,
            least_seconds=total.least_seconds,
            sampled=total.sampled,
        )
