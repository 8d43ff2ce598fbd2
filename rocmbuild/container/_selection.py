"""Which of this machine's cards some code serves, and which of them can share a process."""

from collections.abc import Sequence
from dataclasses import dataclass

from rocmbuild import _engine, _labels
from rocmbuild.catalog import OVERRIDE, Catalog, Target, load_catalog
from rocmbuild.errors import InputError, MachineError
from rocmbuild.host import HostGpu, default_sysroot, detect_gpus

_ASK_DOCTOR = "`rocmbuild doctor` says why."


@dataclass(frozen=True)
class GpuSelection:
    """Cards that can share a process, and the HSA_OVERRIDE_GFX_VERSION that they need."""

    gpus: tuple[HostGpu, ...]
    override: str | None = None


@dataclass(frozen=True)
class _Code:
    """What an image or a wheel was compiled for. Without targets it is taken to serve any card."""

    targets: Sequence[str]
    rocm: str | None
    catalog: Catalog | None

    def __str__(self) -> str:
        return ", ".join(self.targets)

    def runs_as(self, gpu: HostGpu) -> str | None:
        """The target that the card must be or pose as: its own, a safe sibling, or none."""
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


def image_targets(image: _engine.Image) -> tuple[str, ...]:
    """Empty for an image that rocmbuild did not make, which is taken to serve every card."""
    return tuple(filter(None, image.labels.get(_labels.GFX, "").split(",")))


def compatible_gpus(
    targets: Sequence[str], rocm: str | None = None, catalog: Catalog | None = None
) -> tuple[HostGpu, ...]:
    """This machine's usable cards that run code for ``targets``, discrete ones first.

    ``rocm`` names the code's ROCm recipe. Where that knows no override, siblings are not served.
    """
    if not (default_sysroot() / "dev/kfd").exists():
        return ()
    code = _Code(targets, rocm, catalog)
    usable = (gpu for gpu in detect_gpus(catalog=catalog) if gpu.usable)
    served = (gpu for gpu in usable if not targets or code.runs_as(gpu))
    return tuple(sorted(served, key=lambda gpu: gpu.integrated))


def no_gpu_error(targets: Sequence[str]) -> MachineError:
    """Why ``compatible_gpus`` is empty."""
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


def _chosen_gpus(code: _Code, indices: Sequence[int]) -> tuple[HostGpu, ...]:
    """The cards of those numbers, which must be served; without numbers, all that are."""
    served = compatible_gpus(code.targets, code.rocm, code.catalog)
    if not served and not (indices and compatible_gpus(())):
        raise no_gpu_error(code.targets)
    by_index = {gpu.index: gpu for gpu in detect_gpus(catalog=code.catalog)}
    for index in indices:
        if index not in by_index:
            raise InputError(
                "bad-gpu", f"There is no GPU {index}.", "`rocmbuild doctor` numbers the cards."
            )
        gpu = by_index[index]
        if not gpu.usable:
            raise MachineError("no-gpu", f"{gpu} is not usable for computing.", _ASK_DOCTOR)
        if index not in (one.index for one in served):
            raise InputError(
                "bad-gpu",
                f"The code is for {code}, which does not serve {gpu}.",
                f"Choose another card, or run `rocmbuild build --gfx {gpu.gfx or 'TARGET'}`.",
            )
    return tuple(by_index[index] for index in dict.fromkeys(indices)) or served


def _shared_selection(gpus: Sequence[HostGpu], code: _Code) -> GpuSelection | None:
    """An override applies to every card in the process, so all must want the same code."""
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
    """The numbered cards; by default, the first served one and all that can go with it."""
    code, selection = _Code(targets, rocm, catalog), GpuSelection(())
    gpus = _chosen_gpus(code, indices)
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


def select_each_gpu(
    targets: Sequence[str],
    indices: Sequence[int],
    every: bool,
    rocm: str | None = None,
    catalog: Catalog | None = None,
) -> list[GpuSelection]:
    """Each card that is to be tested, on its own."""
    gpus = _chosen_gpus(_Code(targets, rocm, catalog), indices)
    tested = gpus if indices or every else gpus[:1]
    return [select_gpus(targets, [gpu.index], rocm, catalog) for gpu in tested]
