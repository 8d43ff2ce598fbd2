"""Renders the pages that pip reads: a PEP 503 index for each ROCm release and target."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from packaging.utils import canonicalize_name

from rocmbuild.catalog import Target
from rocmbuild.publish._pages import template_environment
from rocmbuild.publish._release import Release
from rocmbuild.records import Artifact


@dataclass(frozen=True)
class SiteUrls:
    """Holds the addresses that the pages link to, where they are known."""

    site: str | None
    files: str | None
    registry: str | None
    report: str | None = None
    source: str | None = None


def index_paths(release: Release) -> dict[str, str]:
    """Return each target's index. A custom build gets its own, or pip would prefer it."""
    plan, paths = release.plan, {}
    own = f"-{plan.digest[:8]}" if plan.custom else ""
    for target in plan.gfx if release.wheels else ():
        paths[target] = f"simple/rocm{plan.rocm}/{Target.from_id(target).label}{own}/"
    return paths


def index_pages(releases: Sequence[Release], urls: SiteUrls) -> dict[str, str]:
    indexes: dict[str, dict[str, dict[str, Artifact]]] = defaultdict(lambda: defaultdict(dict))
    for release in releases:
        for path in index_paths(release).values():
            for wheel in release.wheels:
                indexes[path][canonicalize_name(wheel.name.partition("-")[0])][wheel.name] = wheel
    page = template_environment().get_template("simple.html")
    texts = {}
    for path, projects in indexes.items():
        for project, wheels in projects.items():
            here = f"{path}{project}/"
            base = urls.files or "../" * here.count("/") + "wheels/"
            links = {
                name: f"{base}{quote(name)}#sha256={wheels[name].sha256}" for name in sorted(wheels)
            }
            texts[f"{here}index.html"] = page.render(title=f"Links for {project}", links=links)
        links = {project: f"{project}/" for project in sorted(projects)}
        texts[f"{path}index.html"] = page.render(title=path, links=links)
    return texts
