"""Inspect, name, pull and save the engine's images."""

import json
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from rocmbuild._engine._client import (
    ANSWER_SECONDS,
    attempt,
    call,
    command_error,
    start,
    streaming,
    validate_reference,
)
from rocmbuild._engine._info import info
from rocmbuild._text import parse_size


@dataclass(frozen=True)
class Image:
    id: str
    size: int
    labels: dict[str, str]
    env: dict[str, str]
    repo_digests: tuple[str, ...]


def inspect_image(reference: str) -> Image | None:
    """Return the local image of that name or id, if there is one."""
    result = attempt("image", "inspect", validate_reference(reference), timeout=ANSWER_SECONDS)
    if result.returncode:
        if re.search(r"no such image|invalid reference|not known", result.stderr, re.IGNORECASE):
            return None
        raise command_error("image inspect", result.stderr)
    facts = json.loads(result.stdout)[0]
    config = facts.get("Config") or {}
    settings = (setting.partition("=") for setting in config.get("Env") or ())
    return Image(
        id="sha256:" + facts["Id"].removeprefix("sha256:"),
        size=facts["Size"],
        labels=config.get("Labels") or {},
        env={name: value for name, _, value in settings},
        repo_digests=tuple(facts.get("RepoDigests") or ()),
    )


def tag(image: str, name: str) -> None:
    call("tag", validate_reference(image), validate_reference(name))


def untag(name: str) -> None:
    """Drop a name, and the image with its last name. One that is in use or gone is left alone."""
    attempt("image", "rm", validate_reference(name))


def untag_keeping_image(name: str) -> None:
    """Drop a name, and keep the image even if that was its last."""
    # Docker deletes an image with its last name, but not when another image takes that name.
    with tempfile.NamedTemporaryFile(suffix=".tar") as empty:
        tarfile.open(empty.name, "w").close()
        other = call("import", f"--message={empty.name}", empty.name).split()[-1]
    tag(other, name)
    untag(name)


def pull(
    reference: str, *, platform: str | None = None, timeout: float | None = None, tls: bool = True
) -> None:
    """Pull an image, or raise ``DockerError``. Only Podman can be told
    that a registry has no ``tls``; Docker has a setting for that."""
    options = [f"--platform={platform}"] if platform else []
    options += ["--tls-verify=false"] if not tls and info().is_podman else []
    call("pull", "--quiet", *options, validate_reference(reference), timeout=timeout)


def save(image: str) -> AbstractContextManager[IO[bytes]]:
    """Return the image's layers and metadata, as a tar stream."""
    return streaming("save", validate_reference(image))


def load(archive: Path) -> None:
    """Add the image of a file that ``save`` wrote, under the name that it was saved by."""
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with archive.open("rb") as file, start(["load", "--quiet"], stdin=file, **output) as client:
        text = client.communicate()[0].decode(errors="replace")
    if client.returncode:
        raise command_error("load", text)


def import_image(
    archive: Path, name: str, labels: Mapping[str, str], command: Sequence[str]
) -> None:
    """Make an image of a root file system."""
    changes = [f"--change=LABEL {label}={json.dumps(value)}" for label, value in labels.items()]
    changes.append(f"--change=CMD {json.dumps(command)}")
    call("import", *changes, str(archive), validate_reference(name))


def image_sizes(pattern: str) -> dict[str, int]:
    """Return the names that match, with the sizes of Docker's list: on containerd's store,
    ``Image.size`` counts only the compressed layers."""
    listed = call(
        "images", f"--filter=reference={pattern}", "--format={{.Repository}}:{{.Tag}} {{.Size}}"
    )
    rows = (line.partition(" ") for line in listed.splitlines())
    # Podman puts a host before each local name.
    sizes = {name.removeprefix("localhost/"): parse_size(size) for name, _, size in rows}
    return {name: size for name, size in sizes.items() if not name.endswith(":<none>")}


def untagged_images() -> list[str]:
    """Return the ids of the images that have no name."""
    return call("images", "--quiet", "--no-trunc", "--filter=dangling=true").split()
