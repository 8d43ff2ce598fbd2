"""Reads recipes/bounds.yaml: what each card and each of its instructions can do at best."""

import re
from functools import cache
from typing import Literal, NamedTuple

from rocmbuild import _yaml
from rocmbuild._yaml import Line, Model
from rocmbuild.errors import InputError

LANES_PER_UNIT = 64


class ReferenceCard(Model, frozen=True, kw_only=True):
    name: Line
    target: Line
    compute_units: int
    clock_mhz: int
    memory_gb_s: int
    cache_mib: int

    @property
    def peak_flops(self) -> float:
        """The single-precision operations a second, of which a multiply-add is two."""
        return 2 * LANES_PER_UNIT * self.compute_units * self.clock_mhz * 1e6


class ComputeUnit(Model, frozen=True, kw_only=True):
    simds: int
    waves_per_simd: int
    vgpr_kib_per_simd: int
    sgprs_per_simd: int | None = None
    """None where every wave has all SGPRs."""
    lds_kib: int
    issue_cycles: int
    """The cycles from one instruction of a SIMD to its next of the same kind, or the same wave."""
    slow: dict[Line, int]


class _Figures(Model, frozen=True, kw_only=True):
    format: Literal[1]
    cards: tuple[ReferenceCard, ...]
    targets: dict[Line, ComputeUnit]
    free: Line
    flops: dict[Line, int]


class InstructionCost(NamedTuple):
    """``vector`` and ``scalar`` count in plain instructions of that ALU."""

    issued: int
    vector: int
    scalar: int
    flops: int


def _figures() -> _Figures:
    return _yaml.load_table("bounds.yaml", _Figures)


def reference_card(name: str) -> ReferenceCard:
    """Return the card of that name, or the first of that target."""
    cards = _figures().cards
    for card in cards:
        if name in (card.name, card.target):
            return card
    raise InputError(
        "bad-gpu",
        f"There are no figures for {name}.",
        f"There are for {', '.join(card.name for card in cards)}.",
    )


def compute_unit(target: str) -> ComputeUnit:
    return _figures().targets[target]


@cache
def instruction_cost(target: str, mnemonic: str) -> InstructionCost:
    def look_up(table: dict[str, int], otherwise: int) -> int:
        matches = (value for pattern, value in table.items() if re.fullmatch(pattern, mnemonic))
        return next(matches, otherwise)

    if re.fullmatch(_figures().free, mnemonic):
        return InstructionCost(issued=0, vector=0, scalar=0, flops=0)
    return InstructionCost(
        issued=1,
        vector=look_up(compute_unit(target).slow, 1) if mnemonic.startswith("v_") else 0,
        scalar=1 if mnemonic.startswith("s_") else 0,
        flops=look_up(_figures().flops, 0),
    )
