"""Estimate what a first build takes of the machine."""

from typing import Literal

from rocmbuild.catalog import Buildable, Framework
from rocmbuild.plan._combination import Combination
from rocmbuild.plan._plan import Cost
from rocmbuild.plan._spec import Spec

# Installing, slimming and auditing ROCm.
_IMAGE_HOURS = 0.1


def compiled_recipes(combination: Combination, spec: Spec) -> dict[str, Buildable]:
    """Return the recipe of each compiled component."""
    known = combination.catalog.libraries
    recipes: dict[str, Buildable] = {part.name: known[part.name] for part in spec.libraries}
    if combination.framework:
        recipes |= dict.fromkeys((part.name for part in spec.components), combination.framework)
    return recipes


def job_memory_gb(recipe: Buildable) -> float:
    return recipe.job_memory_gb or 2


def _cpu_hours(recipe: Buildable) -> float:
    """Return the estimate. A framework has no default, as it may be of any size."""
    return recipe.cpu_hours or (0 if isinstance(recipe, Framework) else 1)


def cost_of(combination: Combination, spec: Spec) -> Cost:
    """Return the cost. A release's measurements hold for one target with no library rebuilt.
    Otherwise they are the start of the estimate."""
    recipes = {part.name: part for part in compiled_recipes(combination, spec).values()}.values()
    measured = combination.release.measured if combination.release and spec.components else None
    guessed = [recipe for recipe in recipes if not measured or recipe is not combination.framework]
    disk = measured.disk_gb if measured else combination.rocm.disk_gb or 0
    hours = sum(_cpu_hours(recipe) for recipe in guessed) + (measured.cpu_hours if measured else 0)
    # The compiler is rebuilt once for all targets.
    once = sum(_cpu_hours(recipe) for recipe in guessed if recipe.name in combination.compilers)
    hours = (hours - once) * len(spec.gfx) + once
    basis: Literal["measured", "estimated"] = "estimated"
    if measured and not guessed and len(spec.gfx) == 1:
        basis = "measured"
    return Cost(
        disk_gb=disk + sum(recipe.disk_gb or 0 for recipe in guessed),
        memory_gb=max(map(job_memory_gb, recipes), default=1),
        cpu_hours=round(hours + (0 if measured else _IMAGE_HOURS), 1),
        basis={"disk_gb": basis, "memory_gb": "estimated", "cpu_hours": basis},
    )
