"""Finds the stock image on this machine that best fits a request."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from rocmbuild import _engine
from rocmbuild.catalog import Catalog, starts_with
from rocmbuild.errors import InputError, MachineError
from rocmbuild.plan import EvidenceLevel, Plan, Request, read_selectors, resolve
from rocmbuild.records import record_for_image

_STOCK = re.compile(r"rocmbuild/([^:]+):([\d.]+)-rocm(.+)-py([\d.]+)-(gfx[0-9a-f.gx]+)")


def best_local_plan(request: Request, catalog: Catalog) -> Plan | None:
    """Return the plan of the local image with the best evidence, if there is one.

    Of equals, the image that `build` would make wins, and then the newest.
    """
    default = None
    with suppress(InputError):
        default = resolve(request, catalog).plan.image
    with suppress(MachineError):
        plans = _local_plans(request, catalog)
        return max(plans, key=lambda plan: _rank(plan, default), default=None)
    return None


def _local_plans(request: Request, catalog: Catalog) -> Iterator[Plan]:
    if request.gfx is None:
        return
    wanted, cards = read_selectors(catalog, request), catalog.gpus.parse(request.gfx)
    for found in filter(None, map(_STOCK.fullmatch, _engine.image_sizes("rocmbuild/*"))):
        name, version, rocm, python, built = found.groups()
        targets = built.split(".")
        serves = all(
            card.name in targets
            or (not request.native and str(catalog.gpus.sibling(card)) in targets)
            for card in cards
        )
        if not serves or rocm not in catalog.rocm or wanted.framework not in (None, name):
            continue
        framework, gfx = f"{name}=={version}", ",".join(targets)
        stack = Request(rocm=rocm, framework=framework, python=python, gfx=gfx, native=True)
        fits = wanted.fits_rocm(catalog.rocm[rocm]) and wanted.fits_python(python)
        with suppress(InputError):
            if fits and starts_with(version, wanted.version or ""):
                plan = resolve(stack, catalog).plan
                if plan.image == found[0]:
                    yield plan


def _rank(plan: Plan, default: str | None) -> tuple[bool, int, bool, bool, str]:
    """Rank an image by its record, which knows of tests on this machine. Failures come last."""
    image = _engine.inspect_image(plan.image or "")
    record = record_for_image(image.id) if image else None
    results = (*record.smoke[-1:], *record.emulation) if record else ()
    return (
        all(result.status != "failed" for result in results),
        get_args(EvidenceLevel).index(record.evidence if record else "built"),
        bool(record and record.emulated),
        plan.image == default,
        record.created if record else "",
    )
