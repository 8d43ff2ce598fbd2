"""Writes the commands that users copy. Every word is quoted for a shell."""

import shlex
from collections.abc import Mapping

from rocmbuild.plan import Request
from rocmbuild.publish._release import Release


def command_line(command: str, request: Request) -> str:
    return shlex.join(["rocmbuild", command, *request.arguments()])


def pull_line(release: Release, registry: str, *, fixed: bool = False) -> str:
    tag = release.fixed_tag if fixed else release.tag
    return shlex.join(["rocmbuild", "pull", tag, "--registry", registry])


def docker_line(release: Release, registry: str, variables: Mapping[str, str]) -> str:
    """Return a `docker run` line. The image's user is root, who needs no group for the devices."""
    words = ["docker", "run", "--rm", "-it", "--device=/dev/kfd", "--device=/dev/dri"]
    words += ["--shm-size=16g", *(f"--env={name}={value}" for name, value in variables.items())]
    return shlex.join([*words, f"{registry.removeprefix('http://')}:{release.tag}"])
