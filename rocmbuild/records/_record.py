"""Defines record.json."""

from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec.structs import replace

from rocmbuild._migrations import stored
from rocmbuild._outputs import Checksums, merged
from rocmbuild.errors import InputError
from rocmbuild.plan import EvidenceLevel, Plan, Summary
from rocmbuild.records._full_results import summarize_full_checks
from rocmbuild.records._smoke import SmokeResult, passing_cards

T = TypeVar("T")

RECORD_FILE = "record.json"
SUMMARY_FILE = "evidence.json"
SBOM_FILE = "sbom.cdx.json"
PROVENANCE_FILE = "provenance.json"
_CPU_FLAGS = {"avx512": "avx512f"}


class Artifact(msgspec.Struct, frozen=True, kw_only=True):
    """Describes a file beside the record. A move changes its ``path``, not its ``name``."""

    name: str
    path: str
    sha256: str
    size: int

    @property
    def holds_programs(self) -> bool:
        """Tell whether this is a stack's programs, which are listed among the libraries."""
        return self.name.endswith("-programs.tar.gz")


class Lock(msgspec.Struct, frozen=True, kw_only=True):
    """Holds what can move, as it was resolved before the build."""

    schema: Literal[1] = 1
    base_image: str
    base_id: str
    base_digest: str | None = None
    bootstrapped: bool = False
    commits: dict[str, str] = {}
    refreshed: str = ""
    network: str | None = None
    mirrors: dict[str, str] = {}

    def same_inputs(self, other: "Lock") -> bool:
        """Compare the inputs. Mirrors and the network change only how they arrive."""
        keys = ("base_id", "commits", "refreshed")
        return all(getattr(self, key) == getattr(other, key) for key in keys)


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """Describes a build. ``image`` is None for a library that was built alone, and for a result
    that was rejected. ``audit`` is the JSON of ``rocmbuild audit``."""

    schema: Literal[1] = 1
    rocmbuild: str
    created: str
    plan: Plan
    lock: Lock
    image: str | None
    image_id: str | None = None
    image_size: int | None = None
    wheels: tuple[Artifact, ...] = ()
    libraries: tuple[Artifact, ...] = ()
    audit: dict[str, Any]
    smoke: tuple[SmokeResult, ...] = ()
    evidence: EvidenceLevel
    emulated: bool = False
    emulation: tuple[SmokeResult, ...] = ()
    full_checks: tuple[SmokeResult, ...] = ()
    rehearsal: bool = False
    allow_unsupported: bool = False
    sources: dict[str, dict[str, str]] = {}
    packages: dict[str, dict[str, str]] = {}
    folder: str
    log: str | None = None
    seconds: dict[str, float] = {}
    cpu_seconds: float | None = None
    jobs: dict[str, int] = {}
    engine: str = ""

    @property
    def passed_audit(self) -> bool:
        return self.audit.get("verdict") == "ok"

    @property
    def artifacts(self) -> tuple[Artifact, ...]:
        return (*self.wheels, *self.libraries)

    @property
    def emulated_runs(self) -> tuple[SmokeResult, ...]:
        """Return each target's latest full check, and its latest run of any kind."""
        return tuple(dict.fromkeys((*self.full_checks, *self.emulation)))

    @property
    def cpu_flags(self) -> tuple[str, ...]:
        """Return what the plan or the audit says that the CPU needs, as /proc/cpuinfo spells it."""
        audited = (_CPU_FLAGS.get(flag, flag) for flag in self.audit.get("cpu_features", ()))
        return tuple(dict.fromkeys((*self.plan.cpu_flags, *audited)))


def checksums_of(artifacts: Iterable[Artifact]) -> Checksums:
    return merged(*({file.name: (file.sha256,)} for file in artifacts))


def utc_now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def encode_json(value: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def decode_file(path: Path, model: type[T]) -> T:
    try:
        value = msgspec.json.decode(path.read_bytes())
        return msgspec.convert(stored.record(value) if model is Record else value, model)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(
            "bad-record",
            f"{path} is not a {model.__name__.lower()} that this rocmbuild can read: {error}.",
            "Upgrade rocmbuild if a newer one wrote it; otherwise remove it, and build again.",
        ) from error


def read_record(path: str | Path) -> Record:
    """Read a record.json. Its paths are those of the folder that it is in now."""
    path = Path(path).absolute()
    return relocate(decode_file(path, Record), path.parent)


def relocate(record: Record, folder: Path) -> Record:
    """Return the record as it is with its files in ``folder``."""

    def moved(files: tuple[Artifact, ...]) -> tuple[Artifact, ...]:
        return tuple(replace(file, path=str(folder / Path(file.name).name)) for file in files)

    wheels, libraries = moved(record.wheels), moved(record.libraries)
    log = record.log and str(folder / Path(record.log).name)
    return replace(record, folder=str(folder), wheels=wheels, libraries=libraries, log=log)


def summary_of(record: Record) -> Summary:
    """Return what may be shipped in evidence/: no paths, hosts or names of the machine."""
    return Summary(
        name=record.plan.name,
        digest=record.plan.digest,
        compile_digest=record.plan.compile_digest,
        level=record.evidence,
        emulated=record.emulated,
        commits=record.lock.commits,
        date=record.created[:10],
        rocmbuild=record.rocmbuild,
        artifacts={artifact.name: artifact.sha256 for artifact in record.artifacts},
        cards=tuple(card.name for card in passing_cards(record.smoke)),
        full_checks=summarize_full_checks(record.full_checks),
    )
