"""The only module that talks to Docker. It uses the ``docker`` command, so contexts, remote
engines and logins work as they do in the user's shell."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from rocmbuild.errors import FailedError, InputError, MachineError, RocmbuildError

OLDEST_ENGINE = (20, 10)
_ANSWER_SECONDS = 30
_CLIENT_SETTINGS = {
    "DOCKER_BUILDKIT": "1",
    "DOCKER_CLI_HINTS": "false",
    # An attestation would give the same layers a new id in each build, and so lose their audit.
    "BUILDX_NO_DEFAULT_ATTESTATIONS": "1",
}
_REFERENCE = re.compile(r"[A-Za-z0-9\[][\w.:/@\[\]-]{0,400}", re.ASCII)
_NO_ENGINE = re.compile(
    r"cannot connect to the docker daemon|error during connect|docker daemon socket"
    r"|failed to connect to the docker api|is the docker daemon running"
    r"|rpc error: code = Unavailable",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class EngineInfo:
    version: str
    cpus: int
    memory: int
    root_dir: str
    name: str
    architecture: str


@dataclass(frozen=True)
class Image:
    id: str
    size: int
    labels: dict[str, str]
    env: dict[str, str]
    repo_digests: tuple[str, ...]


def is_reference(text: str) -> bool:
    """Whether ``text`` can name an image. Nothing that passes can be taken for an option."""
    return _REFERENCE.fullmatch(text) is not None


def checked_reference(text: str) -> str:
    if not is_reference(text):
        raise InputError(
            "bad-image-name", f"{text!r} is not an image name.", "Write it like debian:13."
        )
    return text


def failure(action: str, output: str) -> RocmbuildError:
    """The error for a docker command that failed with ``output``."""
    said = output.strip()[-2000:]
    if _NO_ENGINE.search(output):
        denied = "permission denied" in output.lower()
        return MachineError(
            "no-engine",
            f"The Docker engine does not answer: {said}",
            "Join the docker group (`sudo usermod -aG docker $USER`) and log in again."
            if denied
            else "Start it (`sudo systemctl start docker`), or check DOCKER_HOST.",
        )
    if "no space left on device" in output.lower():
        return MachineError(
            "no-disk",
            f"The disk is full: {said}",
            "Free some space; `docker system df` shows what Docker holds.",
        )
    return FailedError("docker-failed", f"`docker {action}` failed: {said}", "Mend that and retry.")


def start(arguments: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start ``docker ARGUMENTS``; the options are those of ``subprocess.Popen``."""
    options.setdefault("env", {**os.environ, **_CLIENT_SETTINGS})
    try:
        return subprocess.Popen(["docker", *arguments], **options)
    except FileNotFoundError:
        raise MachineError(
            "no-engine",
            "The docker command is not installed.",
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
            raise MachineError(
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
        raise failure(arguments[0], result.stderr or result.stdout)
    return result.stdout


@contextmanager
def streaming(*arguments: str) -> Iterator[IO[bytes]]:
    """The standard output of ``docker ARGUMENTS``, as it is written."""
    with (
        tempfile.TemporaryFile() as errors,
        start(
            arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as process,
    ):
        assert process.stdout is not None
        try:
            yield process.stdout
            while process.stdout.read(1 << 20):
                pass
            process.wait()
        finally:
            process.kill()
            # Docker's own failure explains a stream that ended early, so it takes precedence.
            if process.wait() > 0:
                errors.seek(0)
                raise failure(arguments[0], errors.read().decode(errors="replace"))


def info() -> EngineInfo:
    """Facts about the engine; raises unless one answers that is new enough."""
    result = attempt("info", "--format", "{{json .}}", timeout=_ANSWER_SECONDS)
    facts = json.loads(result.stdout) if result.stdout.startswith("{") else {}
    if not facts.get("ServerVersion"):
        said = " ".join(facts.get("ServerErrors") or [result.stderr])
        raise failure("info", said if _NO_ENGINE.search(said) else f"error during connect: {said}")
    version = facts["ServerVersion"]
    numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if numbers and numbers < OLDEST_ENGINE:
        raise MachineError(
            "old-engine", f"Docker {version} is too old.", "Upgrade to Docker 20.10 or later."
        )
    return EngineInfo(
        version=version,
        cpus=facts["NCPU"],
        memory=facts["MemTotal"],
        root_dir=facts.get("DockerRootDir", ""),
        name=facts.get("Name", ""),
        architecture=facts.get("Architecture", ""),
    )


def has_buildx() -> bool:
    return attempt("buildx", "version", timeout=_ANSWER_SECONDS).returncode == 0


def builder_driver(name: str) -> str:
    """``docker`` for an engine's own BuildKit, which alone sees that engine's images."""
    result = attempt("buildx", "inspect", name, timeout=_ANSWER_SECONDS)
    if driver := re.search(r"^Driver: +(\S+)", result.stdout, re.MULTILINE):
        return driver[1]
    raise InputError(
        "unknown-builder",
        f"The builder {name} cannot be used: {result.stderr.strip()}",
        "`docker buildx ls` lists the builders.",
    )


def require_buildkit() -> None:
    """Raise unless the client can drive BuildKit: with buildx, or by itself before version 23."""
    if has_buildx():
        return
    client = re.search(r"version (\d+)", call("--version", timeout=_ANSWER_SECONDS))
    if client is None or int(client[1]) >= 23:
        raise MachineError(
            "no-buildx",
            "This docker command needs the buildx plug-in to use BuildKit, and lacks it.",
            "Run `rocmbuild setup`, or install your distribution's docker-buildx package.",
        )


def inspect_image(reference: str) -> Image | None:
    """The local image of that name or id, if there is one."""
    result = attempt("image", "inspect", checked_reference(reference), timeout=_ANSWER_SECONDS)
    if result.returncode:
        if re.search(r"no such image|invalid reference|not known", result.stderr, re.IGNORECASE):
            return None
        raise failure("image inspect", result.stderr)
    facts = json.loads(result.stdout)[0]
    config = facts.get("Config") or {}
    settings = (setting.partition("=") for setting in config.get("Env") or ())
    return Image(
        id=facts["Id"],
        size=facts["Size"],
        labels=config.get("Labels") or {},
        env={name: value for name, _, value in settings},
        repo_digests=tuple(facts.get("RepoDigests") or ()),
    )


def tag(image: str, name: str) -> None:
    call("tag", checked_reference(image), checked_reference(name))


def untag(name: str) -> None:
    """Drop a name, and the image with its last name. One that is in use or gone is left alone."""
    attempt("image", "rm", checked_reference(name))
