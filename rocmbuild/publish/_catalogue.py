"""Renders the page where users pick their card. A build is shown for each target that it serves."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from rocmbuild.catalog import OVERRIDE, Catalog, Target
from rocmbuild.plan import EVIDENCE_LABELS, EvidenceLevel, Request
from rocmbuild.publish._index import SiteUrls, index_paths
from rocmbuild.publish._instructions import docker_line, pull_line, setup_lines
from rocmbuild.publish._match import Criteria, preference
from rocmbuild.publish._pages import template_environment
from rocmbuild.publish._release import Release

# The page's script puts the page's own address in place of this.
_THIS_SITE = "https://THIS-SITE/"


@dataclass(frozen=True)
class _Entry:
    release: Release
    evidence: EvidenceLevel
    pull: str | None
    docker_run: str | None
    pip: str | None
    variables: dict[str, str]


@dataclass(frozen=True)
class _Section:
    gfx: str
    cards: tuple[str, ...]
    entries: list[_Entry]


def catalogue_page(
    releases: Sequence[Release], urls: SiteUrls, catalog: Catalog, signers: Mapping[str, str]
) -> str:
    sections = [
        _Section(
            gfx,
            tuple(name for product in gpu.products for name in product.names),
            list(_entries(gfx, releases, urls, catalog, signers)),
        )
        for gfx, gpu in catalog.gpus.gpus.items()
    ]
    files = urls.files or "wheels/"
    return (
        template_environment()
        .get_template("catalogue.html")
        .render(
            sections=sections,
            report=urls.report,
            source=urls.source,
            signers=signers,
            setup_lines=setup_lines,
            labels=EVIDENCE_LABELS,
            this_site=_THIS_SITE,
            link=lambda name: files + quote(name),
            quoted=shlex.quote,
        )
    )


def _entries(
    gfx: str,
    releases: Sequence[Release],
    urls: SiteUrls,
    catalog: Catalog,
    signers: Mapping[str, str],
) -> Iterator[_Entry]:
    criteria = Criteria(Request(gfx=gfx), catalog, releases)
    for release in sorted(releases, key=lambda release: preference(criteria, None, release)):
        if (overrides := criteria.overrides(release.plan)) is None:
            continue
        runs = (catalog.gpus.sibling(Target(gfx)) if overrides else None) or Target(gfx)
        paths = index_paths(release).items()
        path = next((path for gfx, path in paths if catalog.gpus.any_serves([gfx], runs)), None)
        # PyPI holds no version with a local part, so it cannot win over a compiled wheel.
        pins = ["==".join(wheel.name.split("-")[:2]) for wheel in release.wheels]
        pins += release.plan.host.requirements if release.plan.host else ()
        index = shlex.quote(f"{urls.site or _THIS_SITE}{path}")
        override = {OVERRIDE: overrides[gfx]} if overrides else {}
        yield _Entry(
            release,
            criteria.evidence(release),
            urls.registry and pull_line(release, urls.registry, signers.get(release.id)),
            urls.registry and release.plan.image and docker_line(release, urls.registry, override),
            path and f"pip install --extra-index-url {index} {shlex.join(pins)}",
            release.plan.env | override,
        )
