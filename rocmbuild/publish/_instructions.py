"""Writes the commands that users copy. Every word is quoted for a shell."""

import shlex
from collections.abc import Mapping

from rocmbuild.plan import Plan, Request
from rocmbuild.publish._release import Release


def command_line(command: str, request: Request) -> str:
    return shlex.join(["rocmbuild", command, *request.arguments()])


def pull_line(release: Release, registry: str, signer: str | None = None) -> str:
    trust = ["--trust", signer] if signer else []
    return shlex.join(["rocmbuild", "pull", release.tag, "--registry", registry, *trust])


def setup_lines(plan: Plan) -> str:
    """Return the commands that prepare a host for the wheels."""
    venv = [shlex.join([f"python{plan.python}", "-m", "venv", "venv"]), ". venv/bin/activate"]
    if not (plan.host and plan.host.packages):
        return "\n".join(venv)
    install = ["apt-get", "install", "-y", "--no-install-recommends", *plan.host.packages]
    # Root needs no sudo, and on a plain Debian has none.
    apt = [f"$(command -v sudo) {line}" for line in ("apt-get update", shlex.join(install))]
    return "\n".join([*apt, *venv])


def docker_line(release: Release, registry: str, variables: Mapping[str, str]) -> str:
    """Return a `docker run` line. The image's user is root, who needs no group for the devices."""
    words = ["docker", "run", "--rm", "-it", "--device=/dev/kfd", "--device=/dev/dri"]
    words += ["--shm-size=16g", *(f"--env={name}={value}" for name, value in variables.items())]
    return shlex.join([*words, f"{registry.removeprefix('http://')}:{release.tag}"])
