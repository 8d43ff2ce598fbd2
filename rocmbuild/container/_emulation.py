"""Chooses the target to emulate, and gives a container the software GPU."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rocmbuild import _engine, emulator
from rocmbuild._migrations import stored
from rocmbuild._paths import PAYLOAD
from rocmbuild.catalog import Target
from rocmbuild.errors import InputError, MachineError

_CURRENT_TEST = _engine.Mount(PAYLOAD / "smoke", "/opt/rocmbuild/rocmbuild_smoke", read_only=True)
RACES_VARIABLE = "ROCMBUILD_EMULATE_RACES"


def emulatable_targets(targets: Iterable[str]) -> tuple[str, ...]:
    """Name the targets that the software GPU emulates. It has sramecc on, and xnack off."""
    parsed = map(Target.from_id, targets)
    plain = (target.name for target in parsed if set(target.features) <= {"sramecc+", "xnack-"})
    return tuple(dict.fromkeys(name for name in plain if name in emulator.TARGETS))


def targets_to_emulate(served: Sequence[str], wanted: Sequence[str] = ()) -> tuple[str, ...]:
    """Return the ``wanted`` targets, or else all of the ``served`` ones that can be emulated."""
    if not served and not wanted:
        raise InputError(
            "no-gfx",
            "rocmbuild did not build this, so it does not know which card to emulate.",
            f"Give --gfx one of {', '.join(emulator.TARGETS)}.",
        )
    names: list[str] = []
    for variants in [_variants_of(target, served) for target in wanted] or [served]:
        if not (emulated := emulatable_targets(variants)):
            raise MachineError(
                "not-emulated",
                f"The software GPU cannot emulate {', '.join(variants)}.",
                f"It emulates {', '.join(emulator.TARGETS)}. Test this build on the card.",
            )
        names += emulated
    return tuple(dict.fromkeys(names))


def _variants_of(wanted: str, served: Sequence[str]) -> Sequence[str]:
    name = Target.from_id(wanted).name
    if found := [target for target in served or [wanted] if Target.from_id(target).name == name]:
        return found
    raise InputError(
        "bad-gpu",
        f"The code is for {', '.join(served)}, which does not serve {wanted}.",
        f"Choose one of those, or run `rocmbuild build --gfx {wanted}`.",
    )


def with_current_test(container: _engine.Container, image: _engine.Image) -> _engine.Container:
    """Mount this release's smoke test over one that misses known faults."""
    if stored.has_outdated_smoke_test(image.labels):
        return replace(container, mounts=[*container.mounts, _CURRENT_TEST])
    return container


def with_software_gpu(
    container: _engine.Container,
    image: _engine.Image,
    target: str,
    library: Path,
    races: bool = False,
) -> _engine.Container:
    """Return the container with the software GPU in place of a card."""
    if races:
        container = replace(container, env=[*container.env, f"{RACES_VARIABLE}=1"])
    return emulator.attach(with_current_test(container, image), target, library)
