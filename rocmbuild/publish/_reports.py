"""Checks a card owner's report against the release that it is about, and attaches its results."""

import re

from msgspec import structs

from rocmbuild.catalog import Catalog, Target, load_catalog
from rocmbuild.errors import InputError
from rocmbuild.publish._dates import is_in_future
from rocmbuild.publish._push import attach_results
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import FIXED_TAG, Release
from rocmbuild.records import SmokeReport, SmokeResult

_DATE = r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?\+00:00"


def attach_report(
    report: SmokeReport, reporter: str, registry: Registry, catalog: Catalog | None = None
) -> Release:
    """Add the report's results from cards to its release, marked with the ``reporter``'s name.
    This shows that the report fits the release, and cannot show that the test ran."""
    if not (reporter := reporter.strip()) or len(reporter) > 80 or not reporter.isprintable():
        raise InputError("usage", "--reporter is not a name.", "Give one of up to 80 characters.")
    results = [run for run in report.results if run.card and run.status in ("passed", "failed")]
    if not results:
        raise _mismatch("it holds no pass or failure on a card")
    release, catalog = _release_of(report, registry), catalog or load_catalog()
    for result in results:
        if reason := _objection(result, release, catalog):
            raise _mismatch(reason)
    known = [structs.replace(result, reported_by=None) for result in release.smoke]
    marked = [structs.replace(run, reported_by=reporter) for run in results if run not in known]
    return attach_results(release, marked, registry)


def _release_of(report: SmokeReport, registry: Registry) -> Release:
    image, repository = report.image, registry.repository
    if image is None or image.extended:
        raise _mismatch(f"it is of {'an extended image' if image else 'wheels on a host'}")
    tags = filter(None, map(FIXED_TAG.fullmatch, registry.tags()))
    for tag in sorted((found[0] for found in tags if found[2] == image.digest[:8]), reverse=True):
        release = registry.try_release(tag)
        if release and release.plan.image and release.plan.digest == image.digest:
            part = repository.required_manifest(tag, tag).manifests[0]
            config = repository.required_manifest(part.digest, tag).config
            # An image's id is the digest of its config; with containerd, that of its manifest.
            if image.id in (part.digest, config and config.digest):
                return release
    raise _mismatch(f"{registry} holds no release with its image, {image.id[:19]}")


def _objection(result: SmokeResult, release: Release, catalog: Catalog) -> str:
    assert result.card is not None
    gpus, gfx = catalog.gpus, result.card.gfx or "unknown"
    runs_as = [Target(gfx), gpus.sibling(Target(gfx))] if gfx in gpus.gpus else []
    if result.emulated_gfx:
        return "it names both a card and the software GPU"
    if not any(target and gpus.any_serves(release.plan.gfx, target) for target in runs_as):
        return f"its card is {gfx}, and the release is for {', '.join(release.plan.gfx)}"
    if not re.fullmatch(_DATE, result.date, re.ASCII) or is_in_future(result.date):
        return f"its date, {result.date[:25]}, is in the future or is not in UTC"
    if result.date < release.created:
        return f"it is older than the release, which was built on {release.created}"
    if result.status == "passed" and not all(check.ok for check in result.checks):
        return "it says passed, but one of its checks failed"
    if result.status == "passed" and result.full and (result.full.failed or result.full.partial):
        return "it says passed, but its full check is unfinished or has failures"
    return ""


def _mismatch(reason: str) -> InputError:
    return InputError(
        "report-mismatch",
        f"The report has not been attached: {reason}.",
        "Ask its sender to `rocmbuild pull` the release, and run `rocmbuild smoke --report` on it.",
    )
