"""Write a plan as a build context."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from rocmbuild._leaks import require_no_secret
from rocmbuild._migrations import stored
from rocmbuild._outputs import LIST_FILE, Entry, update_listed, write_entries
from rocmbuild._paths import PAYLOAD, user_path
from rocmbuild._reporter import Reporter
from rocmbuild.build._job import Job, plan_secrets
from rocmbuild.errors import InputError
from rocmbuild.plan import Resolution, Spec, context_files, dockerfile_text, tree_entries
from rocmbuild.records import Lock

_CACHE_MOUNT = "\nRUN --mount=type=cache,id=rocmbuild,target=/cache"
_DOWNLOADS = ("apt", "bazel/downloads", "conda", "downloads", "pip")


def dockerfile(
    resolution: Resolution,
    commits: Mapping[str, str] | None = None,
    template: str = "Dockerfile.j2",
) -> str:
    """Return the Dockerfile. ``commits`` pins the sources that name a tag or a branch."""
    plan, spec = resolution.plan, resolution.spec
    return dockerfile_text(plan, spec, resolution.local_sources, commits, template)


def render(resolution: Resolution, folder: str | Path) -> Path:
    """Write a context that plain ``docker build`` accepts, and return its Dockerfile. The folder
    must be new, empty or an earlier rendering; files that were added to one are kept."""
    folder = user_path(folder)
    inputs = (*resolution.local_sources.values(), *resolution.local_wheels)
    for path in map(Path.resolve, inputs):
        if path.is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(path):
            raise InputError(
                "bad-out", f"{folder} and the input {path} overlap.", "Choose another --out."
            )
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError("bad-out", f"{folder} is not a folder.", "Choose a new or empty folder.")
    entries = _entries(resolution, dockerfile(resolution))
    contents = ((name, entry.content) for name, entry in entries.items() if _is_file(entry))
    require_no_secret(plan_secrets(resolution), Reporter(), named=contents)
    unlisted: list[str] = []
    if folder.is_dir() and any(folder.iterdir()) and not (folder / LIST_FILE).is_file():
        unlisted += stored.context_files(folder, entries)
        if not unlisted:
            raise InputError(
                "bad-out",
                f"{folder} already holds files that rocmbuild did not render.",
                "Choose a new or empty folder.",
            )
    update_listed(folder, entries, unlisted)
    return folder / "Dockerfile"


def _is_file(entry: Entry) -> bool:
    content = entry.content
    return isinstance(content, bytes) or (content.is_file() and not content.is_symlink())


def write_context(job: Job, folder: Path, lock: Lock, template: str = "Dockerfile.j2") -> None:
    """Write the context into a new folder that only rocmbuild uses."""
    text = dockerfile(job.resolution, lock.commits, template)
    entries = _entries(job.resolution, text)
    if job.proxied:
        entries["Dockerfile"] = Entry(_without_download_caches(text).encode())
        # A repository's index would otherwise expire, in Debian's case after a week.
        entries["proxied/apt.conf"] = Entry(b'Acquire::Check-Valid-Until "false";\n')
    write_entries(folder, entries)


def add_dockerfile(job: Job, folder: Path, lock: Lock, template: str) -> str:
    """Add another template, and the files that it needs, to a written context. Return its name."""
    name = f"{Path(template).stem}.Dockerfile"
    text = dockerfile(job.resolution, lock.commits, template)
    files = context_files(job.resolution.spec, text)
    entries = {file.name: Entry(file.content, file.executable) for file in files}
    entries[name] = Entry((_without_download_caches(text) if job.proxied else text).encode())
    write_entries(folder, entries)
    return name


def _without_download_caches(text: str) -> str:
    """Cover the download caches. They would hide a download from the proxy, or hold a newer index
    than it has. What is written to a bind mount goes with its step."""
    covers = (f"--mount=type=bind,rw,source=proxied,target=/cache/{name}" for name in _DOWNLOADS)
    return text.replace(_CACHE_MOUNT, " \\\n    ".join([_CACHE_MOUNT, *covers]))


def _entries(resolution: Resolution, text: str) -> dict[str, Entry]:
    entries = {"Dockerfile": Entry(text.encode())}
    for file in context_files(resolution.spec, text):
        entries[file.name] = Entry(file.content, file.executable)
    wheels = {path.name: path for path in resolution.local_wheels}
    only = {source.name: source.origin.only for source in resolution.spec.sources if source.origin}
    for name, path in (resolution.local_sources | wheels).items():
        entries[f"local/{name}"] = Entry(path.resolve())
        for inner in tree_entries(path, only.get(name, ())) if path.is_dir() else ():
            executable = bool(inner.lstat().st_mode & 0o100)
            entries[f"local/{name}/{inner.relative_to(path)}"] = Entry(inner, executable)
    return entries


def progress_script(spec: Spec) -> str:
    """Return what each step gets as the secret ``progress``, which no digest or cache key
    covers."""
    stages = [(f"{component.name}: ", component.stage) for component in spec.compiled]
    stages += [("", spec.runtime), ("", spec.sdk)]
    if spec.image:
        stages += [("", spec.image.runtime_fixes), ("", spec.image.stage)]
    cases = "".join(
        f"{shlex.quote(prefix + step.name)}) "
        f"pattern={shlex.quote(step.progress.pattern)} total={step.progress.total} ;;\n"
        for prefix, stage in stages
        for step in stage.steps
        if step.progress
    )
    counting = f'pattern="" total=""\ncase $title in\n{cases}esac\n'
    return counting + (PAYLOAD / "progress.sh").read_text()
