"""Decide whether the runtime would accept a piece of code for a card."""

from collections.abc import Iterable
from enum import IntEnum

from rocmbuild.audit._code import Code
from rocmbuild.catalog import GpuTable, Target


class Fit(IntEnum):
    NO = 0
    WRONG_FEATURES = 1
    UNRECOGNISED = 2
    SPIRV = 3
    DEPENDS = 4
    """It fits in one setting of a feature that the request leaves open."""
    YES = 5


def candidates(codes: Iterable[Code], target: Target, gpus: GpuTable) -> list[Code]:
    """Return the machine code for the target's processor or for its generic family."""
    return [
        code for code in codes if code.state == "native" and gpus.serves(Target(code.name), target)
    ]


def fit(
    codes: Iterable[Code], target: Target, gpus: GpuTable, compares_features: bool = True
) -> Fit:
    codes = list(codes)
    own = candidates(codes, target, gpus)
    best = Fit.NO
    if own:
        best = _feature_fit(own, target, gpus) if compares_features else Fit.YES
    for code in codes:
        if code.state == "spirv":
            best = max(best, Fit.SPIRV)
        elif code.state == "unrecognised" and not _is_for_another(code, target):
            best = max(best, Fit.UNRECOGNISED)
    return best


def _is_for_another(code: Code, target: Target) -> bool:
    return code.name.startswith("gfx") and code.name != target.name and "generic" not in code.name


def _feature_fit(codes: list[Code], target: Target, gpus: GpuTable) -> Fit:
    gpu = gpus.gpus.get(target.name)
    features = gpu.features if gpu else ("sramecc", "xnack")
    stated = {setting[:-1]: setting for setting in target.features}

    def served(*settings: str) -> bool:
        card = Target(target.name, tuple(value for value in settings if value[:-1] in features))
        return any(gpus.serves(Target(code.name, code.features), card) for code in codes)

    # Cards run with xnack off unless asked; sramecc differs from one model to the next.
    sramecc = [stated["sramecc"]] if "sramecc" in stated else ["sramecc+", "sramecc-"]
    usual = [served(setting, stated.get("xnack", "xnack-")) for setting in sramecc]
    # Before v4 an object cannot say "either", so its sramecc bit is no choice of its maker's.
    if all(usual) or (any(usual) and all(code.version < 4 for code in codes)):
        return Fit.YES
    if any(usual) or any(served(setting, stated.get("xnack", "xnack+")) for setting in sramecc):
        return Fit.DEPENDS
    return Fit.WRONG_FEATURES


def sort_targets(names: Iterable[str]) -> tuple[str, ...]:
    """Return the targets, each once, from the oldest to the newest."""
    return tuple(sorted(set(names), key=lambda name: (len(Target.from_id(name).name), name)))
