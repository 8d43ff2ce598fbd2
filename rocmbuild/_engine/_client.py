"""Run the ``docker`` command, and turn its failures into errors."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any

from rocmbuild.errors import DockerError, InputError, MachineError, NoEngineError, RocmbuildError

ANSWER_SECONDS = 30
_CLIENT_SETTINGS = {
    "DOCKER_BUILDKIT": "1",
    "DOCKER_CLI_HINTS": "false",
    # An attestation would give the same layers a new id in each build, and so lose their audit.
    "BUILDX_NO_DEFAULT_ATTESTATIONS": "1",
}
_REFERENCE = re.compile(r"[A-Za-z0-9\[][\w.:/@\[\]-]{0,400}", re.ASCII)
NO_ENGINE = re.compile(
    r"cannot connect to the docker daemon|error during connect|docker daemon socket"
    r"|failed to connect to the docker api|is the docker daemon running"
    r"|rpc error: code = Unavailable",
    re.IGNORECASE,
)


def program() -> str:
    """Return ROCMBUILD_ENGINE, or else Docker's command, or else Podman's."""
    if named := os.environ.get("ROCMBUILD_ENGINE"):
        if named not in ("docker", "podman"):
            raise InputError(
                "usage", f"ROCMBUILD_ENGINE cannot be {named!r}.", "Set it to docker or podman."
            )
        return named
    return "podman" if not shutil.which("docker") and shutil.which("podman") else "docker"


def is_reference(text: str) -> bool:
    """Return whether ``text`` can name an image. Nothing that passes can be taken for an option."""
    return _REFERENCE.fullmatch(text) is not None


def validate_reference(text: str) -> str:
    if not is_reference(text):
        raise InputError(
            "bad-image-name", f"{text!r} is not an image name.", "Write it like debian:13."
        )
    return text


def flags(options: Mapping[str, object]) -> list[str]:
    """Return ``--name=value`` for each value or item of a list, and ``--name`` for True."""
    return [
        f"--{name}" if value is True else f"--{name}={value}"
        for name, given in options.items()
        for value in (given if isinstance(given, list | tuple) else [given])
        if value is not None and value is not False
    ]


def command_error(action: str, output: str) -> RocmbuildError:
    """Return the error for a docker command that failed with ``output``."""
    text = output.strip()[-2000:]
    if NO_ENGINE.search(output):
        denied = "permission denied" in output.lower()
        return NoEngineError(
            "no-engine",
            f"The Docker engine does not answer: {text}",
            "Join the docker group (`sudo usermod -aG docker $USER`) and log in again."
            if denied
            else "Start it (`sudo systemctl start docker`), or check DOCKER_HOST.",
        )
    if "no space left on device" in output.lower():
        return MachineError(
            "no-disk",
            f"The disk is full: {text}",
            "Free some space; `docker system df` shows what Docker holds.",
        )
    return DockerError(
        "docker-failed", f"`{program()} {action}` failed: {text}", "Fix that and retry."
    )


def start(arguments: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start ``docker ARGUMENTS``; the options are those of ``subprocess.Popen``."""
    options.setdefault("env", {**os.environ, **_CLIENT_SETTINGS})
    try:
        return subprocess.Popen([program(), *arguments], **options)
    except FileNotFoundError:
        raise NoEngineError(
            "no-engine",
            f"The {program()} command is not installed.",
            "Install Docker 20.10 or later (on Debian and Ubuntu: `sudo apt install docker.io`).",
        ) from None


def attempt(*arguments: str, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    """Run ``docker ARGUMENTS`` and return what it printed, whatever its exit code."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with start(arguments, **pipes) as process:
        try:
            out, err = (
                text.decode(errors="replace") for text in process.communicate(None, timeout)
            )
        except subprocess.TimeoutExpired:
            raise NoEngineError(
                "no-engine",
                f"`docker {arguments[0]}` gave no answer in {timeout:.0f} seconds.",
                "Restart the engine, or check DOCKER_HOST.",
            ) from None
        finally:
            process.kill()
    return subprocess.CompletedProcess(arguments, process.returncode, out, err)


def call(*arguments: str, timeout: float | None = None) -> str:
    """Run ``docker ARGUMENTS`` and return its standard output, or raise."""
    result = attempt(*arguments, timeout=timeout)
    if result.returncode:
        raise command_error(arguments[0], result.stderr or result.stdout)
    return result.stdout


@contextmanager
def streaming(*arguments: str) -> Iterator[IO[bytes]]:
    """Yield the standard output of ``docker ARGUMENTS``, as it is written."""
    with (
        tempfile.TemporaryFile() as errors,
        start(
            arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as process,
    ):
        assert process.stdout is not None
        interrupted = False
        try:
            yield process.stdout
            while process.stdout.read(1 << 20):
                pass
            process.wait()
        except KeyboardInterrupt:
            # A terminal's Ctrl-C also reaches the docker command, which then fails.
            interrupted = True
            raise
        finally:
            process.kill()
            # Docker's own failure explains a stream that ended early, so it takes precedence.
            if process.wait() > 0 and not interrupted:
                errors.seek(0)
                raise command_error(arguments[0], errors.read().decode(errors="replace"))
