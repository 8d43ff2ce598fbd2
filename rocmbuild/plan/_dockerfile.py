"""Render a plan's Dockerfile."""

from collections.abc import Collection, Mapping
from functools import cache

import jinja2
import msgspec

from rocmbuild import _labels
from rocmbuild._paths import DATA
from rocmbuild.plan._cache_keys import compiler_id, fixes_id
from rocmbuild.plan._plan import Plan
from rocmbuild.plan._quoting import FILTERS
from rocmbuild.plan._spec import PROGRAMS, SourceSpec, Spec

_SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(DATA / "dockerfiles"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(FILTERS)
    return environment


def archive_names(plan: Plan, spec: Spec) -> dict[str, str]:
    """Return the file in which each rebuilt library is exported."""
    if plan.library:
        others = {library.name: f"{library.name}.tar.gz" for library in spec.libraries}
        return others | {plan.library.name: f"{plan.name}.tar.gz"}
    ending = plan.name.partition(f"-py{plan.python}-")[2]
    return {
        library.name: f"{library.name}-{library.version}-rocm{plan.rocm}-{ending}.tar.gz"
        for library in spec.libraries
    }


def dockerfile_text(
    plan: Plan,
    spec: Spec,
    local: Collection[str],
    commits: Mapping[str, str] | None = None,
    template: str = "Dockerfile.j2",
) -> str:
    """Render the template. ``local`` names the sources that are in the context. ``commits`` pins
    those that the recipes know only by a tag or a branch."""

    def fetch_arguments(source: SourceSpec) -> list[str]:
        return _fetch_arguments(source, source.name in local, (commits or {}).get(source.name))

    own_python = spec.image is None or spec.image.python == spec.base.python
    in_system = spec.prefix == "/usr"
    return (
        templates()
        .get_template(template)
        .render(
            plan=plan,
            spec=spec,
            system_path=_SYSTEM_PATH,
            rocm_path=_SYSTEM_PATH if in_system else f"{spec.prefix}/bin:{_SYSTEM_PATH}",
            python_stage="python-system" if own_python else "python-conda",
            programs_folder=PROGRAMS,
            local_sources=local,
            fetch_arguments=fetch_arguments,
            series_arguments=_series_arguments,
            archives=archive_names(plan, spec),
            compiler_id=compiler_id(spec),
            fixes_id=fixes_id(spec),
            rocm_label=_labels.ROCM,
            labels=image_labels(plan, spec),
        )
    )


def image_labels(plan: Plan, spec: Spec) -> dict[str, str]:
    if plan.framework is None:
        return {}
    return {
        "org.opencontainers.image.title": plan.name,
        "org.opencontainers.image.version": plan.framework.version,
        "org.opencontainers.image.description": plan.description,
        "org.opencontainers.image.base.name": spec.base.image,
        _labels.DIGEST: plan.digest,
        _labels.ROCM: plan.rocm,
        _labels.GFX: ",".join(plan.gfx),
        _labels.FRAMEWORK: plan.framework.name,
        _labels.FRAMEWORK_VERSION: plan.framework.version,
        _labels.PYTHON: plan.python or "",
        _labels.FIXES: ",".join(plan.fixes),
        _labels.CPU_LEVEL: plan.cpu_level,
        _labels.SLIM: str(plan.slim).lower(),
        _labels.SMOKE_FORMAT: str(_labels.NEWEST_SMOKE_FORMAT),
    }


def _fetch_arguments(source: SourceSpec, local: bool, commit: str | None) -> list[str]:
    options: dict[str, str | bool | None] = {
        "local": f"/rocmbuild/{source.name}" if local else None
    }
    if origin := source.origin:
        options |= {key: getattr(origin, key) for key in ("url", "git", "pypi", "apt", "file")}
        options |= {
            "fallback-url": origin.fallback_url,
            "sha256": origin.sha256,
            "revision": commit or origin.commit or origin.ref,
            "submodules": origin.submodules,
            "subfolder": origin.subfolder,
            "no-unpack": not origin.unpack,
        }
        if origin.lookup:
            lookup = msgspec.structs.asdict(origin.lookup)
            options |= {f"lookup-{key}": value for key, value in lookup.items()}
    given = ((key, value) for key, value in options.items() if value)
    return [source.name, *(f"--{key}" + ("" if on is True else f"={on}") for key, on in given)]


def _series_arguments(source: SourceSpec) -> list[str]:
    """Return the arguments of build.series, or none where the source has no patch series."""
    origin = source.origin
    if origin is None or not (origin.packaging or origin.series):
        return []
    arguments = [source.name]
    if packaging := origin.packaging:
        arguments += [f"--apt={origin.apt}", f"--file={packaging.file}"]
        arguments += [f"--sha256={packaging.sha256}"]
    if origin.series:
        arguments.append(f"--series={origin.series}")
    return arguments + [f"--skip={name}" for name in origin.skip_patches]
