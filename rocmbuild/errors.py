"""Define rocmbuild's errors. The class decides the exit code, and the id names the cause."""

from pathlib import Path


class RocmbuildError(Exception):
    """Holds what happened (``message``), what to do next (``remedy``), and a stable ``id``."""

    exit_code = 1

    def __init__(self, id: str, message: str, remedy: str) -> None:
        super().__init__(id, message, remedy)
        self.id = id
        self.message = message
        self.remedy = remedy
        self.log: Path | None = None  # That of the build that it ended.

    def __str__(self) -> str:
        return self.message


class FailedError(RocmbuildError):
    """The build or the check ran, and failed."""

    exit_code = 1


class InputError(RocmbuildError):
    """The request, or a file that the user gave, is wrong."""

    exit_code = 2


class MachineError(RocmbuildError):
    """This machine cannot do it: no engine, no GPU, no network or no disk."""

    exit_code = 3


# The causes that rocmbuild itself acts on.


class NoEngineError(MachineError):
    """No Docker engine answers."""


class NoBuildxError(MachineError):
    """The docker command cannot drive BuildKit."""


class UnreachableHostError(MachineError):
    """A host that is downloaded from does not answer."""


class DockerError(FailedError):
    """The engine answers, and a docker command failed."""


class StepFailedError(FailedError):
    """A step of a build failed, and no rule knows why."""


class OutOfMemoryError(FailedError):
    """A compiler was killed, so fewer jobs may get through."""
