"""Selects the cards that some code runs on, and that can share a process."""

from collections.abc import Sequence
from dataclasses import dataclass

from rocmbuild import _engine, _labels
from rocmbuild.catalog import OVERRIDE, Catalog, Target, load_catalog
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import HostGpu, default_sysroot, detect_gpus

_ASK_DOCTOR = "`rocmbuild doctor` says why."


@dataclass(frozen=True)
class GpuSelection:
    """Holds cards that can share a process, and the HSA_OVERRIDE_GFX_VERSION that they need."""

    gpus: tuple[HostGpu, ...]
    override: str | None = None


@dataclass(frozen=True)
class _Code:
    """Says what an image or a wheel was compiled for. Without targets it serves any card."""

    targets: Sequence[str]
    rocm: str | None
    catalog: Catalog | None

    def runs_as(self, gpu: HostGpu) -> str | None:
        """Return the target that the card would run: its own, a safe sibling, or none."""
        if not self.targets or gpu.gfx is None:
            return gpu.gfx
        catalog, card = self.catalog or load_catalog(), Target(gpu.gfx)
        # The kernel does not say which features a card has turned on.
        names = [Target.from_id(target).name for target in self.targets]
        if catalog.gpus.any_serves(names, card):
            return card.name
        recipe, sibling = catalog.rocm.get(self.rocm or ""), catalog.gpus.sibling(card)
        if sibling is None or (recipe and recipe.has_override is False):
            return None
        return sibling.name if catalog.gpus.any_serves(names, sibling) else None


def require_image(name: str, build_command: str | None = None) -> _engine.Image:
    """Return the local image. Docker would pull a missing one from whoever owns the name."""
    if found := _engine.inspect_image(name):
        return found
    remedy = f"Make it with `{build_command}`." if build_command else "`docker images` lists them."
    raise InputError("no-image", f"There is no image {name} here.", remedy)


def image_targets(image: _engine.Image) -> tuple[str, ...]:
    """Return the image's targets, or none if rocmbuild did not make it."""
    return tuple(filter(None, image.labels.get(_labels.GFX, "").split(",")))


def compatible_gpus(
    targets: Sequence[str], rocm: str | None = None, catalog: Catalog | None = None
) -> tuple[HostGpu, ...]:
    """Return this machine's usable cards that run code for ``targets``, discrete ones first.

    ``rocm`` names the code's ROCm recipe. Where that knows no override, siblings are not served.
    """
    if not (default_sysroot() / "dev/kfd").exists():
        return ()
    code = _Code(targets, rocm, catalog)
    usable = (gpu for gpu in detect_gpus(catalog=catalog) if gpu.usable)
    served = (gpu for gpu in usable if not targets or code.runs_as(gpu))
    return tuple(sorted(served, key=lambda gpu: gpu.integrated))


def no_gpu_error(targets: Sequence[str]) -> MachineError:
    """Return the reason why ``compatible_gpus`` is empty."""
    if not detect_gpus():
        return MachineError("no-gpu", "This machine shows no AMD GPU.", _ASK_DOCTOR)
    others = compatible_gpus(())
    if not others:
        return MachineError("no-gpu", "No AMD GPU here is usable for computing.", _ASK_DOCTOR)
    return MachineError(
        "no-gpu",
        f"The code is for {', '.join(targets)}, which serves none of: "
        f"{', '.join(map(str, others))}.",
        f"Make some with `rocmbuild build --gfx {others[0].gfx or 'TARGET'}`.",
    )


def chosen_gpus(
    targets: Sequence[str], indices: Sequence[int], rocm: str | None, catalog: Catalog | None
) -> tuple[HostGpu, ...]:
    """Return the numbered cards, which must be compatible, or else all that are."""
    served = compatible_gpus(targets, rocm, catalog)
    if not served and not (indices and compatible_gpus(())):
        raise no_gpu_error(targets)
    by_index = {gpu.index: gpu for gpu in detect_gpus(catalog=catalog)}
    for index in indices:
        if index not in by_index:
            raise InputError(
                "bad-gpu", f"There is no GPU {index}.", "`rocmbuild doctor` numbers the cards."
            )
        gpu = by_index[index]
        if not gpu.usable:
            raise MachineError("no-gpu", f"{gpu} is not usable for computing.", _ASK_DOCTOR)
        if index not in (card.index for card in served):
            raise InputError(
                "bad-gpu",
                f"The code is for {', '.join(targets)}, which does not serve {gpu}.",
                f"Choose another card, or run `rocmbuild build --gfx {gpu.gfx or 'TARGET'}`.",
            )
    return tuple(by_index[index] for index in dict.fromkeys(indices)) or served


def _shared_selection(gpus: Sequence[HostGpu], code: _Code) -> GpuSelection | None:
    """Return None if the cards need different overrides, since one applies to them all."""
    wanted = [code.runs_as(gpu) for gpu in gpus]
    if wanted == [gpu.gfx for gpu in gpus]:
        return GpuSelection(tuple(gpus))
    if len(set(wanted)) == 1 and wanted[0]:
        return GpuSelection(tuple(gpus), Target(wanted[0]).override)
    return None


def select_gpus(
    targets: Sequence[str],
    indices: Sequence[int] = (),
    rocm: str | None = None,
    catalog: Catalog | None = None,
) -> GpuSelection:
    """Return the numbered cards, or else the first compatible one and all that can join it."""
    code, selection = _Code(targets, rocm, catalog), GpuSelection(())
    gpus = chosen_gpus(targets, indices, rocm, catalog)
    for gpu in gpus:
        wider = _shared_selection((*selection.gpus, gpu), code)
        if indices and wider is None:
            raise InputError(
                "bad-gpu",
                f"{gpu} cannot share a container with {selection.gpus[0]}: "
                f"the {OVERRIDE} that one needs would harm the other.",
                "Start a container for each.",
            )
        # Frameworks spread work over all that they see, and an integrated GPU would hold it back.
        if wider and (indices or gpu.integrated == gpus[0].integrated):
            selection = wider
    return selection
