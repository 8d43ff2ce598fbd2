"""Map the cards that were named to the targets that are compiled."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rocmbuild.catalog import GpuTable, Target
from rocmbuild.errors import InputError


@dataclass(frozen=True)
class Targets:
    """The compiled targets. ``siblings`` maps each card that runs a sibling's code to that
    sibling."""

    compiled: tuple[Target, ...]
    siblings: dict[str, Target]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(target.name for target in self.compiled))


def targets_for(gpus: GpuTable, cards: Sequence[Target], native: bool) -> Targets:
    siblings = {
        card.name: Target(sibling)
        for card in cards
        if not native and (sibling := gpus.gpus[card.name].runs_as)
    }
    wanted = {Target(siblings.get(card.name, card).name, card.features) for card in cards}
    # Code without feature settings serves every setting, and clang refuses to mix the two.
    compiled = [
        target for target in wanted if not target.features or Target(target.name) not in wanted
    ]
    compiled.sort(key=lambda target: (target.version, target.features))
    for first, other in pairwise(compiled):
        stated = [[feature[:-1] for feature in target.features] for target in (first, other)]
        if first.name == other.name and stated[0] != stated[1]:
            raise InputError(
                "bad-gfx",
                f"{first} and {other} cannot be in one binary: they state different features.",
                f"State the same features for both, or write plain {first.name}.",
            )
    return Targets(tuple(compiled), siblings)
