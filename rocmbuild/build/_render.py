"""Writes a plan as a build context."""

import os
import shlex
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import jinja2
import msgspec

from rocmbuild import _labels
from rocmbuild._paths import PAYLOAD
from rocmbuild.build._quoting import FILTERS
from rocmbuild.errors import InputError
from rocmbuild.plan import Resolution
from rocmbuild.plan._digest import TEMPLATES, payload_files
from rocmbuild.plan._spec import SourceSpec
from rocmbuild.plan._user_inputs import tree_entries

_SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_MARK = "rendered by rocmbuild"
_OWN_ENTRIES = ("Dockerfile", "payload", "fixes", "files", "local", "rocmbuild-smoke")


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(FILTERS)
    return environment


def archive_names(resolution: Resolution) -> dict[str, str]:
    """The file in which each rebuilt library is exported."""
    plan = resolution.plan
    if plan.library:
        return {plan.library.name: f"{plan.name}.tar.gz"}
    ending = plan.name.partition(f"-py{plan.python}-")[2]
    return {
        library.name: f"{library.name}-{library.version}-rocm{plan.rocm}-{ending}.tar.gz"
        for library in resolution._spec.libraries
    }


def dockerfile(resolution: Resolution, commits: Mapping[str, str] | None = None) -> str:
    """``commits`` pins the sources that the recipes know only by a tag or a branch."""
    plan, spec = resolution.plan, resolution._spec

    def fetch_arguments(source: SourceSpec) -> list[str]:
        local = source.name in resolution._local_sources
        return _fetch_arguments(source, local, (commits or {}).get(source.name))

    own_python = spec.image is None or spec.image.python == spec.base.python
    in_system = spec.prefix == "/usr"
    return (
        templates()
        .get_template("Dockerfile.j2")
        .render(
            plan=plan,
            spec=spec,
            system_path=_SYSTEM_PATH,
            rocm_path=_SYSTEM_PATH if in_system else f"{spec.prefix}/bin:{_SYSTEM_PATH}",
            python_stage="python-system" if own_python else "python-conda",
            local_sources=resolution._local_sources,
            fetch_arguments=fetch_arguments,
            archives=archive_names(resolution),
            labels=_labels.of_plan(plan),
        )
    )


def _fetch_arguments(source: SourceSpec, local: bool, commit: str | None) -> list[str]:
    options: dict[str, str | bool | None] = {
        "local": f"/rocmbuild/{source.name}" if local else None
    }
    if origin := source.origin:
        options |= {key: getattr(origin, key) for key in ("url", "git", "pypi", "apt", "file")}
        options |= {
            "sha256": origin.sha256,
            "revision": commit or origin.commit or origin.ref,
            "submodules": origin.submodules,
            "subfolder": origin.subfolder,
            "no-unpack": not origin.unpack,
        }
        if origin.lookup:
            options |= {
                f"lookup-{key}": value
                for key, value in msgspec.structs.asdict(origin.lookup).items()
            }
    given = ((key, value) for key, value in options.items() if value)
    return [source.name, *(f"--{key}" + ("" if on is True else f"={on}") for key, on in given)]


def render(resolution: Resolution, folder: str | Path) -> Path:
    """Write a context that plain ``docker build`` accepts, and return its Dockerfile. The folder
    must be new, empty or an earlier rendering."""
    folder = Path(folder)
    inputs = (*resolution._local_sources.values(), *resolution._local_wheels)
    for path in map(Path.resolve, inputs):
        if path.is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(path):
            raise InputError(
                "bad-out", f"{folder} and the input {path} overlap.", "Choose another --out."
            )
    if folder.is_dir() and any(folder.iterdir()):
        earlier = folder / "Dockerfile"
        if not earlier.is_file() or _MARK.encode() not in earlier.read_bytes()[:400]:
            raise InputError(
                "bad-out",
                f"{folder} already holds files that rocmbuild did not render.",
                "Choose a new or empty folder.",
            )
        for path in (folder / name for name in _OWN_ENTRIES):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
    write_context(resolution, folder)
    return folder / "Dockerfile"


def write_context(
    resolution: Resolution, folder: Path, commits: Mapping[str, str] | None = None
) -> None:
    spec = resolution._spec

    def write(name: str, content: bytes, executable: bool = False) -> None:
        # Modes are part of BuildKit's cache keys, so the umask must not decide them.
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        for parent in path.relative_to(folder).parents[:-1]:
            (folder / parent).chmod(0o755)
        path.write_bytes(content)
        path.chmod(0o755 if executable else 0o644)

    write("Dockerfile", dockerfile(resolution, commits).encode())
    for path in payload_files(spec):
        write(f"payload/{path.relative_to(PAYLOAD)}", path.read_bytes(), path.parent.name == "bin")
    for name, text in spec.files.items():
        write(f"files/{name}", text.encode())
    for owner, fixes in (
        ("rocm", spec.sdk_fixes),
        *((one.name, one.fixes) for one in spec.sources),
    ):
        for fix in fixes:
            write(f"fixes/{owner}.{fix.id}.json", msgspec.json.format(msgspec.json.encode(fix)))
    if spec.image:
        launch = f'python -m rocmbuild_smoke --backend {shlex.quote(spec.image.smoke)} "$@"'
        script = f"#!/bin/sh\nPYTHONPATH=/opt/rocmbuild exec /opt/venv/bin/{launch}\n"
        write("rocmbuild-smoke", script.encode(), executable=True)
    wheels = {path.name: path for path in resolution._local_wheels}
    for name, path in (resolution._local_sources | wheels).items():
        _copy(path, folder / "local" / name)


def _copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(exist_ok=True)
    if source.is_file():
        shutil.copyfile(source, destination)
        return
    destination.mkdir()
    for entry in tree_entries(source):
        target = destination / entry.relative_to(source)
        if entry.is_symlink():
            target.symlink_to(os.readlink(entry))
        elif entry.is_dir():
            target.mkdir()
        else:
            shutil.copyfile(entry, target)
            target.chmod(0o755 if entry.stat().st_mode & 0o100 else 0o644)
