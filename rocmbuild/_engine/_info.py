"""Find out what the engine is, and whether it can be used."""

import json
import re
import socket
from dataclasses import dataclass
from typing import Any

from rocmbuild._engine._client import ANSWER_SECONDS, NO_ENGINE, attempt, call, command_error
from rocmbuild.errors import MachineError, NoBuildxError

OLDEST_ENGINE = (20, 10)


@dataclass(frozen=True)
class EngineInfo:
    version: str
    cpus: int
    memory: int
    root_dir: str
    name: str
    architecture: str
    rootless: bool = False
    is_podman: bool = False
    is_desktop: bool = False
    uses_containerd_store: bool = False
    oci_runtime: str = ""

    @property
    def layers_dir(self) -> str:
        """Return where layers go by default. The system's containerd ignores Docker's data-root."""
        is_shared = self.uses_containerd_store and not self.rootless and not self.is_snap
        return "/var/lib/containerd" if is_shared else self.root_dir

    @property
    def keeps_groups(self) -> bool:
        """Return whether a container can keep the user's groups, which only crun can do."""
        return self.is_podman and self.oci_runtime == "crun"

    @property
    def is_local(self) -> bool:
        return self.name == socket.gethostname()

    @property
    def is_snap(self) -> bool:
        return self.root_dir.startswith("/var/snap/")


def info() -> EngineInfo:
    """Return facts about the engine, or raise unless one answers that is new enough."""
    result = attempt("info", "--format", "{{json .}}", timeout=ANSWER_SECONDS)
    facts = json.loads(result.stdout) if result.stdout.startswith("{") else {}
    if "buildahVersion" in facts.get("host", ()):
        return _podman_info(facts)
    if not facts.get("ServerVersion"):
        output = " ".join(facts.get("ServerErrors") or [result.stderr])
        raise command_error(
            "info", output if NO_ENGINE.search(output) else f"error during connect: {output}"
        )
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
        rootless=any("rootless" in option for option in facts.get("SecurityOptions") or ()),
        is_desktop="Docker Desktop" in facts.get("OperatingSystem", ""),
        uses_containerd_store="io.containerd.snapshotter" in str(facts.get("DriverStatus")),
        oci_runtime=facts.get("DefaultRuntime", ""),
    )


def _podman_info(facts: dict[str, Any]) -> EngineInfo:
    host = facts["host"]
    return EngineInfo(
        version=facts["version"]["Version"],
        cpus=host["cpus"],
        memory=host["memTotal"],
        root_dir=facts["store"]["graphRoot"],
        name=host["hostname"],
        architecture=host["arch"],
        rootless=host["security"]["rootless"],
        is_podman=True,
        oci_runtime=host.get("ociRuntime", {}).get("name", ""),
    )


def has_buildx() -> bool:
    return attempt("buildx", "version", timeout=ANSWER_SECONDS).returncode == 0


def require_buildkit() -> None:
    """Raise unless the client can drive BuildKit: with buildx, or by itself before version 23."""
    if info().is_podman:
        raise MachineError(
            "needs-docker",
            "Building needs Docker. Podman serves pull, run, smoke, bench, audit and doctor.",
            "Pull an image, or install Docker 20.10 or later (Fedora's package is moby-engine).",
        )
    if has_buildx():
        return
    client = re.search(r"version (\d+)", call("--version", timeout=ANSWER_SECONDS))
    if client is None or int(client[1]) >= 23:
        raise NoBuildxError(
            "no-buildx",
            "This docker command needs the buildx plug-in to use BuildKit, and lacks it.",
            "Run `rocmbuild setup`, or install your distribution's docker-buildx package.",
        )
