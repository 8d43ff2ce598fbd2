"""Which target the software GPU emulates for an image, and the container that has it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rocmbuild import _engine, emulator
from rocmbuild._migrations import stored
from rocmbuild._paths import PAYLOAD
from rocmbuild.catalog import Target
from rocmbuild.errors import InputError, MachineError

_CURRENT_TEST = _engine.Mount(PAYLOAD / "smoke", "/opt/rocmbuild/rocmbuild_smoke", read_only=True)
CHECK_RACES = {"ROCMBUILD_EMULATE_RACES": "1"}


def emulatable_targets(targets: Iterable[str]) -> tuple[str, ...]:
    """The names of those that the software GPU emulates. It has sramecc on, and xnack off."""
    parsed = map(Target.from_id, targets)
    plain = (one.name for one in parsed if set(one.features) <= {"sramecc+", "xnack-"})
    return tuple(dict.fromkeys(name for name in plain if name in emulator.TARGETS))


def targets_to_emulate(served: Sequence[str], wanted: Sequence[str] = ()) -> tuple[str, ...]:
    """The ``wanted`` targets, or else all that can be emulated of those that the code serves.

    Nothing is known of code that serves no target, so for it one must be wanted.
    """
    if not served and not wanted:
        raise InputError(
            "no-gfx",
            "rocmbuild did not build this, so it does not know which card to emulate.",
            f"Give --gfx one of {', '.join(emulator.TARGETS)}.",
        )
    chosen = []
    for target in wanted:
        name = Target.from_id(target).name
        matches = [one for one in served or [target] if Target.from_id(one).name == name]
        if not matches:
            raise InputError(
                "bad-gpu",
                f"The code is for {', '.join(served)}, which does not serve {target}.",
                f"Choose one of those, or run `rocmbuild build --gfx {target}`.",
            )
        if not emulatable_targets(matches):
            raise _cannot_emulate(matches)
        chosen += matches
    if emulated := emulatable_targets(chosen or served):
        return emulated
    raise _cannot_emulate(served)


def _cannot_emulate(targets: Sequence[str]) -> MachineError:
    return MachineError(
        "not-emulated",
        f"The software GPU cannot emulate {', '.join(targets)}.",
        f"It emulates {', '.join(emulator.TARGETS)}. Test this build on the card.",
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
    """The container with the software GPU in place of a card."""
    container = emulator.attach(with_current_test(container, image), target, library)
    # Of two settings of one variable, the last counts.
    settings = [f"{name}={value}" for name, value in CHECK_RACES.items()] if races else []
    return replace(container, env=[*container.env, *settings])
