"""Describes a published build, without anything of the machine that made it."""

import hashlib
import re
from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import structs

from rocmbuild._secrets import Secrets, strip_credentials
from rocmbuild.catalog import OVERRIDE, Target
from rocmbuild.plan import EvidenceLevel, Plan, Request, format_full_check
from rocmbuild.publish import _dates, _verdicts
from rocmbuild.records import (
    Artifact,
    Record,
    SmokeResult,
    emulation_failures,
    format_emulation,
    relocate,
    summarize_full_checks,
    unresolved_failures,
)

FIXED_TAG = re.compile(r"(.+)--\d{8}(?:-g[0-9a-f]{12})?-([0-9a-f]{8})-([0-9a-f]{12})")
_LONGEST_STEM = 80
_WORD = r"[a-z0-9][a-z0-9._+-]{0,199}"
_TARGET = r"gfx[0-9]{1,2}[0-9a-f]{2}(:[a-z]+[+-])*"
_WHEEL = r"[A-Za-z0-9][\w.]*-[0-9][\w.+!]*(-[\w.]+){3,4}\.whl"
_ARCHIVE = r"[A-Za-z0-9][\w.+-]*\.tar\.gz"
# rocmbuild's own working images have these names.
_RESERVED = ("base", "scratch")


class Release(msgspec.Struct, frozen=True, kw_only=True):
    """Summarises a build. ``image_size`` is that of the download, and ``smoke`` is oldest first.
    ``emulated`` says that every target passed on the software GPU, in the runs of ``emulation``.
    ``full_checks`` has each target's latest full check there."""

    format: Literal[1] = 1
    id: str
    created: str
    plan: Plan
    commits: dict[str, str] = {}
    cpu_flags: tuple[str, ...] = ()
    image_size: int | None = None
    wheels: tuple[Artifact, ...] = ()
    libraries: tuple[Artifact, ...] = ()
    smoke: tuple[SmokeResult, ...] = ()
    emulated: bool = False
    emulation: tuple[SmokeResult, ...] = ()
    full_checks: tuple[SmokeResult, ...] = ()

    @property
    def results(self) -> tuple[SmokeResult, ...]:
        return tuple(dict.fromkeys((*self.smoke, *self.full_checks, *self.emulation)))

    @property
    def artifacts(self) -> tuple[Artifact, ...]:
        return (*self.wheels, *self.libraries)

    @property
    def evidence(self) -> EvidenceLevel:
        return self.evidence_for(self.targets)

    def evidence_for(self, cards: Iterable[str]) -> EvidenceLevel:
        """Return the evidence for these targets. A pass proves nothing of another target."""
        return "gpu-tested" if set(cards) <= _verdicts.passed_targets(self.smoke) else "built"

    @property
    def failed_on(self) -> list[str]:
        """Return the targets whose latest smoke test failed, on a card or on the software GPU."""
        failures = emulation_failures(self.emulation)
        emulated = [f"the software GPU as {result.emulated_gfx}" for result in failures]
        return [*_verdicts.failed_on(self.smoke), *emulated]

    def failures_for(self, cards: Collection[str]) -> list[str]:
        """Return all failures, unless these cards have passed since any on the software GPU."""
        passed = cards and set(cards) <= _verdicts.passed_targets(self.smoke)
        results = sorted((*self.emulation, *self.smoke), key=lambda result: result.date)
        return [] if passed and not unresolved_failures(results) else self.failed_on

    def with_results(self, results: Iterable[SmokeResult]) -> "Release":
        """Add results from cards or from the software GPU."""
        results = tuple(results)
        runs = [*self.full_checks, *self.emulation, *(run for run in results if run.emulated_gfx)]
        emulation = _verdicts.public_emulation(runs)
        good = {result.emulated_gfx for result in emulation if result.status == "emulated"}
        return structs.replace(
            self,
            smoke=_verdicts.public_results((*self.smoke, *results)),
            emulation=emulation,
            emulated=set(self.targets) <= good if emulation else self.emulated,
            full_checks=_verdicts.public_full_checks(runs),
        )

    @property
    def reporters(self) -> list[str]:
        """Return who, other than its publisher, has tested it."""
        return sorted({result.reported_by for result in self.smoke if result.reported_by})

    @property
    def targets(self) -> tuple[str, ...]:
        """Return the targets without their feature settings."""
        return tuple(dict.fromkeys(Target.from_id(target).name for target in self.plan.gfx))

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.created)

    @property
    def dated_in_future(self) -> bool:
        return _dates.is_in_future(self.created)

    @property
    def recency(self) -> tuple[bool, str]:
        return _dates.recency(self.created)

    @property
    def title(self) -> str:
        return self.plan.software.name

    @property
    def version(self) -> str:
        return self.plan.software.version

    @property
    def ref(self) -> str:
        """Return the branch or commit that was built in place of the pinned release."""
        rest = self.plan.name.removeprefix(f"{self.title}-{self.version}-")
        found = re.match(rf"([a-z0-9.]+)-rocm{re.escape(self.plan.rocm)}-", rest)
        return found[1] if found else ""

    @property
    def deviations(self) -> tuple[str, ...]:
        """Return how it departs from the recipes. `pull` takes such a build only on request."""
        found = [f"built from {self.ref}"] if self.ref else []
        if any(fix.startswith("user-") for fix in self.plan.fixes):
            found.append("patched")
        if self.plan.replaced_sources:
            found.append("built from its maker's own source")
        # An option that leaves none of those marks is named as it is.
        options = filter(Request.alters_source, self.plan.custom_options)
        found = found or [f"built with its own {name}" for name in options]
        if self.plan.unsupported:
            found.append("unsupported")
        return tuple(found)

    @property
    def emulation_summary(self) -> str:
        return format_emulation(self.emulated, self.emulation)

    @property
    def fully_checked(self) -> bool:
        """Tell whether each target has passed a full check, and nothing has failed."""
        checked = _verdicts.fully_checked_targets(self.results)
        return set(self.targets) <= checked and not self.failed_on

    @property
    def full_check_summary(self) -> str:
        """Say in sentences how the full check went, and which targets have had none."""
        sentences = [
            f"Its full check {format_full_check(check)}."
            for check in summarize_full_checks(self.full_checks)
        ]
        on_cards = {run.card: run for run in self.smoke if run.full and run.card}
        sentences += [
            f"Its full check {run.status} on {card.name} ({card.gfx})."
            for card, run in on_cards.items()
        ]
        if not sentences:
            return "It has had no full check."
        tried = {run.emulated_gfx for run in self.full_checks} | {card.gfx for card in on_cards}
        if lacking := [target for target in self.targets if target not in tried]:
            sentences.append(f"It has had no full check as {', '.join(lacking)}.")
        return " ".join(sentences)

    @property
    def tag(self) -> str:
        """Return the tag that moves to each newer build of this name."""
        return moving_tag(self.plan.name)

    @property
    def fixed_tag(self) -> str:
        commit = self.commits.get(self.title) or next(iter(self.commits.values()), "")
        revision = f"-g{commit[:12]}" if self.ref and commit else ""
        return f"{self.tag}--{self.time:%Y%m%d}{revision}-{self.plan.digest[:8]}-{self.id}"


def is_shortened(tag: str) -> bool:
    """Tell whether ``moving_tag`` may have cut off the end of the name, and so its targets."""
    return re.search(r"\.[0-9a-f]{8}$", tag) is not None


def moving_tag(name: str) -> str:
    if len(name) <= _LONGEST_STEM and "+" not in name:
        return name
    short = hashlib.sha256(name.encode()).hexdigest()[:8]
    return f"{name[: _LONGEST_STEM - 9].replace('+', '.')}.{short}"


def release_of(record: Record) -> Release:
    """Summarise the record. The id omits the image's, which differs between kinds of engine."""
    record = public_record(record)
    # Spelled out, so that a new field cannot change the tags of published builds.
    files = [
        {"name": file.name, "path": file.path, "sha256": file.sha256, "size": file.size}
        for file in record.artifacts
    ]
    identity = [record.plan.name, record.plan.digest, record.created, files]
    return Release(
        id=hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:12],
        created=record.created,
        plan=structs.replace(record.plan, reasons=()),
        commits=record.lock.commits,
        cpu_flags=record.cpu_flags,
        wheels=record.wheels,
        libraries=record.libraries,
        smoke=record.smoke,
        emulated=record.emulated,
        emulation=record.emulation,
        full_checks=record.full_checks,
    )


def public_record(record: Record) -> Record:
    """Remove paths, mirrors, logins, and the override of the builder's own card."""

    plan = structs.replace(
        record.plan,
        env={name: value for name, value in record.plan.env.items() if name != OVERRIDE},
        overrides={},
        evidence=record.evidence,
        emulated=record.emulated,
        full_checks=(),
        stale_evidence=None,
        other_stacks=(),
        alternatives=(),
    )
    public = structs.replace(
        relocate(record, Path()),
        plan=plan,
        lock=structs.replace(record.lock, network=None, mirrors={}),
        smoke=_verdicts.public_results(record.smoke),
        emulation=_verdicts.public_emulation(record.emulation),
        full_checks=_verdicts.public_full_checks(record.full_checks),
        sources={
            name: {key: _without_tokens(text) for key, text in facts.items()}
            for name, facts in record.sources.items()
        },
        log=None,
    )
    return msgspec.convert(_without_logins(msgspec.to_builtins(public)), Record)


def _without_tokens(text: str) -> str:
    return Secrets([text]).redact(text) if "://" in text else text


def _without_logins(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_logins(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_logins(item) for item in value]
    return strip_credentials(value) if isinstance(value, str) else value


def defect_of(release: Release) -> str:
    """Return what is wrong, or nothing if its names are safe in paths, images and commands."""
    plan = release.plan
    if (plan.framework is None) == (plan.library is None) or not plan.gfx:
        return "it does not say what it is"
    shapes = [
        *((_WORD, word) for word in (plan.name, plan.rocm, plan.cpu_level, release.title)),
        (r"\d{1,9}(\.\d{1,9}){0,3}", release.version),
        (r"3\.\d{1,2}", plan.python or "3.0"),
        (r"[0-9a-f]{12}", release.id),
        (r"[0-9a-f]{64}", plan.digest),
        (r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00", release.created),
        *((_TARGET, target) for target in plan.gfx),
        *((r"[A-Za-z_]\w*", variable) for variable in plan.env),
        *((r"[0-9a-f]{40}", commit) for commit in release.commits.values()),
        *((_WHEEL, wheel.name) for wheel in release.wheels),
        *((_ARCHIVE, library.name) for library in release.libraries),
        *((r"[0-9a-f]{64}", file.sha256) for file in release.artifacts),
    ]
    for shape, text in shapes:
        if len(text) > 240 or not re.fullmatch(shape, text, re.ASCII):
            return f"{text[:80]!r} is not a name that rocmbuild gives"
    try:
        datetime.fromisoformat(release.created)
    except ValueError:
        return f"{release.created} is not a date"
    if len({file.name for file in release.artifacts}) < len(release.artifacts):
        return "two of its files have one name"
    if any(file.size < 0 for file in release.artifacts):
        return "a file has no size"
    title, tag = release.title, plan.name.removeprefix(f"{release.title}-")
    image = plan.framework and f"rocmbuild/{title}:{tag}"
    if plan.image != image or tag == plan.name or title in _RESERVED:
        return f"its image cannot be named {plan.image!r:.80}"
    return ""
