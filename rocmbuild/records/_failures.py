"""Decides which of an image's failures still count. Results are given oldest first."""

from collections.abc import Sequence

from rocmbuild.catalog import Target
from rocmbuild.records._full_results import can_overrule
from rocmbuild.records._smoke import Card, SmokeResult


def unresolved_failures(results: Sequence[SmokeResult]) -> list[SmokeResult]:
    """Return the software GPU's failures whose target has not passed since, there or on a card."""
    failed: dict[str, SmokeResult] = {}
    for result in results:
        if result.status == "failed" and result.emulated_gfx:
            standing = failed.get(result.emulated_gfx)
            if result.full or not (standing and standing.full):
                failed[result.emulated_gfx] = result
        elif result.status in ("passed", "emulated"):
            failed = {
                gfx: run
                for gfx, run in failed.items()
                if not (_ran_code_of(result, gfx) and can_overrule(result, run))
            }
    return list(failed.values())


def failure_on(card: Card, target: str, results: Sequence[SmokeResult]) -> SmokeResult | None:
    """Return the card's latest verdict if that is a failure, or else a standing failure on the
    software GPU as ``target``, whose code the card would run."""
    verdicts = (run for run in results if run.status in ("passed", "failed"))
    own = [run for run in verdicts if run.card and _is_same(run.card, card)]
    if own and own[-1].status == "failed":
        return own[-1]
    return next((run for run in unresolved_failures(results) if run.emulated_gfx == target), None)


def _ran_code_of(result: SmokeResult, target: str) -> bool:
    if result.card is None:
        return result.emulated_gfx == target
    if result.override:
        return result.override == Target(target).override
    return result.card.gfx == target


def _is_same(tested: Card, card: Card) -> bool:
    """Tell whether these are one card. A published result names only the model."""
    if tested.unique_id and card.unique_id:
        return tested.unique_id == card.unique_id
    return tested.pci_id == card.pci_id and tested.pci_address in (None, card.pci_address)
