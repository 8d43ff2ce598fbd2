"""The page where users pick their card. Each build is shown once for each target that it serves,
since the evidence, the index and the override all depend on the card."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from rocmbuild.catalog._gpus import Target
from rocmbuild.catalog._load import Catalog
from rocmbuild.plan import Request
from rocmbuild.plan._evidence import IN_WORDS
from rocmbuild.plan._plan import EvidenceLevel
from rocmbuild.plan._targets import OVERRIDE
from rocmbuild.publish._instructions import pull_line
from rocmbuild.publish._match import Wish, preference
from rocmbuild.publish._pages import pages
from rocmbuild.publish._release import Release

# The page's script puts the page's own address in place of this.
_THIS_SITE = "https://THIS-SITE/"


@dataclass(frozen=True)
class Places:
    """The addresses of the site and of its files, where they are known; each ends in a slash."""

    site: str | None
    files: str | None
    registry: str | None


@dataclass(frozen=True)
class _Entry:
    release: Release
    evidence: EvidenceLevel
    pull: str | None
    pip: str | None
    variables: dict[str, str]


@dataclass(frozen=True)
class _Section:
    gfx: str
    cards: tuple[str, ...]
    entries: list[_Entry]


def index_paths(release: Release) -> dict[str, str]:
    """By compiled target. pip takes the highest local version that it sees, so a build with other
    than the default options gets an index of its own, where it cannot outrank the stock one."""
    plan, paths = release.plan, {}
    own = f"-{plan.digest[:8]}" if plan.custom else ""
    for target in plan.gfx if release.wheels else ():
        name, *features = target.split(":")
        paths[target] = f"simple/rocm{plan.rocm}/{Target(name, tuple(features)).label}{own}/"
    return paths


def catalogue_page(releases: Sequence[Release], places: Places, catalog: Catalog) -> str:
    sections = [
        _Section(
            gfx,
            tuple(name for product in gpu.products for name in product.names),
            list(_entries(gfx, releases, places, catalog)),
        )
        for gfx, gpu in catalog.gpus.gpus.items()
    ]
    files = places.files or "wheels/"
    return (
        pages()
        .get_template("catalogue.html")
        .render(
            sections=sections,
            words=IN_WORDS,
            this_site=_THIS_SITE,
            link=lambda name: files + quote(name),
            quoted=shlex.quote,
        )
    )


def _entries(
    gfx: str, releases: Sequence[Release], places: Places, catalog: Catalog
) -> Iterator[_Entry]:
    wish = Wish(Request(gfx=gfx), catalog, releases)
    for release in sorted(releases, key=lambda one: preference(wish, None, one)):
        if (overrides := wish.overrides(release.plan)) is None:
            continue
        runs = catalog.gpus.gpus[gfx].runs_as if overrides else gfx
        paths = index_paths(release)
        path = next((paths[one] for one in paths if one.partition(":")[0] == runs), None)
        # PyPI holds no version with a local part, so it cannot win over a compiled wheel.
        pins = ["==".join(wheel.name.split("-")[:2]) for wheel in release.wheels]
        index = shlex.quote(f"{places.site or _THIS_SITE}{path}")
        yield _Entry(
            release,
            wish.evidence(release),
            places.registry and pull_line(release, places.registry),
            path and f"pip install --extra-index-url {index} {shlex.join(pins)}",
            release.plan.env | ({OVERRIDE: overrides[gfx]} if overrides else {}),
        )
