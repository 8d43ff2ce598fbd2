"""Smoke-tests an image, and adds the results to its record."""

from rocmbuild.catalog import Catalog
from rocmbuild.container._device import DeviceRequest
from rocmbuild.container._runner import run_in_image, testable_image
from rocmbuild.container._watch import SmokeOptions
from rocmbuild.records import (
    SmokeResult,
    save_smoke_result,
    with_emulated_result,
    with_smoke_result,
)


def smoke_test(
    image: str, request: DeviceRequest, options: SmokeOptions, catalog: Catalog | None = None
) -> list[SmokeResult]:
    """Test a local image on each requested device.

    The results are stored with the image, but not with ``profiler``, whose failure says nothing of
    the image's arithmetic.
    """
    found, results = testable_image(image), []
    add = with_emulated_result if request.emulate else with_smoke_result
    for run in run_in_image(image, found, request, options, catalog):
        results.append(run.result)
        if run.device and not options.profiler:
            save_smoke_result(found.id, run.result, add)
    return results
