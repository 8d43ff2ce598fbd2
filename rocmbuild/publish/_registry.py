"""Keeps releases in a registry. Each is one OCI index, so one write publishes it whole:

NAME                              moves to the newest release of that name
NAME--DATE[-gCOMMIT]-PLAN-ID      never moves
smoke--ID-HASH                    one smoke result; only ever added, so runners cannot collide
emulated--ID-HASH                 the same from the software GPU
sha256-DIGEST                     cosign's signatures, where the registry lists no referrers
cache--NAME[--shardI][--signed]   a compiler cache
removing--ID                      the parts of a release that is being removed
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import filterfalse
from multiprocessing.pool import ThreadPool
from operator import attrgetter
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from rocmbuild._migrations import stored
from rocmbuild._reporter import Reporter
from rocmbuild._text import format_size
from rocmbuild.errors import FailedError
from rocmbuild.plan import Plan
from rocmbuild.publish import _cosign, _trust
from rocmbuild.publish._address import parse_address
from rocmbuild.publish._http import BadAnswerError, bad_answer
from rocmbuild.publish._leaks import require_no_secret
from rocmbuild.publish._oci import IMAGE_CONFIG, TAG, Manifest, Repository, digest_of
from rocmbuild.publish._release import FIXED_TAG, Release, defect_of, moving_tag
from rocmbuild.publish._verdicts import passed_targets
from rocmbuild.records import Artifact, SmokeResult

T = TypeVar("T")

RELEASE_ANNOTATION = "org.rocmbuild.release"
RECORD_TYPE = "application/vnd.rocmbuild.record.v1+json"
_SMOKE_ANNOTATION = "org.rocmbuild.smoke"
_SMOKE_TYPE = "application/vnd.rocmbuild.smoke.v1+json"
_SMOKE_TAG = re.compile(r"(?:smoke|emulated)--([0-9a-f]{12})-[0-9a-f]{12}")
REMOVAL_TAG = re.compile("removing--[0-9a-f]{12}")
_INTERNAL_TAG = re.compile(
    f"{FIXED_TAG.pattern}|{_SMOKE_TAG.pattern}|{REMOVAL_TAG.pattern}|"
    f"{_cosign.SIGNATURE_TAG}|cache--.*"
)
_READERS = 8


class _Attachment(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    release: str
    result: SmokeResult


class Registry:
    """Reads and writes the releases at ``address``, in a ``with`` block. Tags are listed once, and
    again after ``refresh``. ``sign`` and ``trust`` are as those flags take them."""

    def __init__(
        self,
        address: str,
        *,
        writing: bool = False,
        reporter: Reporter | None = None,
        deleting: bool = False,
        sign: str | None = None,
        trust: Sequence[str] | None = None,
    ) -> None:
        if sign:
            _cosign.signing_options(sign)
            _cosign.require_cosign()
        self.signer = sign
        self.address = parse_address(address)
        self.trust, self._requires_signature = _trust.policy_for(self.address, trust)
        self._verified: dict[str, str | None] = {}
        self.reporter = reporter or Reporter()
        self.repository = Repository(self.address, writing, self.reporter, deleting)
        self._listed: list[str] | None = None
        self.skipped: dict[str, BadAnswerError] = {}

    def __enter__(self) -> "Registry":
        return self

    def __exit__(self, *exception: object) -> None:
        self.repository.connection.close()

    def __str__(self) -> str:
        return self.address.typed

    def reference(self, tag: str) -> str:
        """Return what `docker pull` takes."""
        return f"{self.address}:{tag}"

    def refresh(self) -> None:
        self._listed = None
        self.skipped = {}

    def releases(self, wanted: Callable[[str], bool] | None = None) -> list[Release]:
        """Return the newest of each ``wanted`` name. A failed one is followed by its fallback."""
        heads = sorted(filter(wanted, self.named_tags()))
        found = []
        for head in _read_each(self.try_release, heads):
            if head.dated_in_future:
                self.reporter.note(
                    f"warning: {head.fixed_tag} is dated in the future, so any other build of "
                    "that name comes first. Its builder's clock is wrong, or this machine's."
                )
                head = next(self.history(head.tag), head)
            found.append(head)
            if head.failed_on:
                earlier = (old for old in self.history(head.tag) if old.recency < head.recency)
                found += filter(None, [fallback_for(head, earlier)])
        return found

    def release(self, tag: str) -> Release | None:
        """Return the release under a moving or a fixed tag."""
        index = self.repository.manifest(tag) if TAG.fullmatch(tag) else None
        if index is None or RELEASE_ANNOTATION not in index.annotations:
            return None

        def read_record() -> object:
            try:
                return msgspec.json.decode(self.read_record(index, tag)[0])
            except FailedError as error:
                raise bad_answer(self.address, f"a release, {tag}, without its record") from error

        text = index.annotations[RELEASE_ANNOTATION].encode()
        migrate = partial(stored.release, read_record=read_record)
        release = self.repository.decode(text, Release, f"a release, {tag},", migrate)
        if fault := defect_of(release):
            raise bad_answer(self.address, f"a release, {tag}, that is refused: {fault}")
        if tag not in (release.tag, release.fixed_tag):
            raise bad_answer(self.address, f"the release {release.fixed_tag} under the tag {tag}")
        return release.with_results(self._attached(release.id))

    def made_from(self, plan: Plan) -> Iterator[Release]:
        """Yield the releases of exactly this plan, newest first."""
        history = self.history(moving_tag(plan.name), plan.digest[:8])
        return (release for release in history if release.plan.digest == plan.digest)

    def require_writable(self) -> None:
        """Raise if a push would be refused, so that no compile of hours comes first."""
        self.repository.connection.call("POST", "blobs/uploads/")

    @property
    def needs_signer(self) -> bool:
        """Tell whether every release is refused until the user trusts a signer."""
        return self._requires_signature and not self.trust

    @cached_property
    def _own_signers(self) -> list[str]:
        return _cosign.public_side(self.repository, self.signer, self.trust) if self.signer else []

    def has_own_signature(self, reference: str) -> bool:
        """Tell whether the signer that this registry was opened with has signed the manifest."""
        digest = self.repository.digest_under(reference)
        if digest and _cosign.signatures(self.repository, digest):
            signers = self._own_signers
            # A signature that the registry has lost or damaged counts as none.
            with suppress(FailedError):
                return _cosign.find_signer(self.repository, digest, signers)[0] is not None
        return False

    def signer_of(self, release: Release) -> str | None:
        """Return the trusted signer of a release that has been pulled."""
        return self._verified.get(release.fixed_tag)

    def trusted_index(self, release: Release) -> Manifest:
        """Verify the index and read it by digest, so that a tag that moves changes nothing."""
        repository, tag = self.repository, release.fixed_tag
        if (digest := repository.digest_under(tag)) is None:
            raise repository.lost(f"A part of {tag}")
        required = self._requires_signature
        trust = self.trust or (self._own_signers if required else [])
        self._verified[tag] = _trust.verify(repository, digest, release.plan.name, trust, required)
        return repository.required_manifest(digest, tag)

    def read_record(self, index: Manifest, tag: str) -> tuple[bytes, Manifest]:
        """Return a release's record, unchecked, and the manifest of its files."""
        files = index
        if index.manifests:
            files = self.repository.required_manifest(index.manifests[-1].digest, tag)
        # Where ``Repository.put_files`` put it.
        kind = files.config and files.config.media_type
        if kind == IMAGE_CONFIG and files.layers:
            return self.repository.get_bytes(files.layers[-1], "The record"), files
        if files.config is None or kind != RECORD_TYPE:
            raise bad_answer(self.address, f"a release, {tag}, that lacks a part")
        return self.repository.get_bytes(files.config, "The record"), files

    def tags(self) -> list[str]:
        if self._listed is None:
            self._listed = self.repository.tags()
        return self._listed

    def named_tags(self) -> list[str]:
        """Return the moving tags, and those that users have added."""
        return list(filterfalse(_INTERNAL_TAG.fullmatch, self.tags()))

    def try_release(self, tag: str) -> Release | None:
        """Return None for a release that cannot be used, so that it does not hide the rest."""
        try:
            return self.release(tag)
        except BadAnswerError as error:
            if self.skipped.setdefault(tag, error) is error:
                self.reporter.note(f"warning: skipping {tag}: {error.message}")
            return None

    def history(self, moving: str, plan: str | None = None) -> Iterator[Release]:
        """Yield a name's releases, newest first. A tag states only the day, so days are sorted."""
        days: dict[str, list[str]] = {}
        for tag in self.tags():
            found = FIXED_TAG.fullmatch(tag)
            if found and found[1] == moving and plan in (None, found[2]):
                days.setdefault(tag[len(moving) + 2 :][:8], []).append(tag)
        future: list[Release] = []
        for day in sorted(days, reverse=True):
            releases = sorted(_read_each(self.try_release, days[day]), key=attrgetter("created"))
            future += [release for release in releases[::-1] if release.dated_in_future]
            yield from (release for release in releases[::-1] if release not in future)
        yield from future

    def download(self, artifact: Artifact, path: Path) -> None:
        self.reporter.step(f"Download {artifact.name}, {format_size(artifact.size)}")
        self.repository.download(artifact, path)

    def result_tags(self, release_id: str) -> list[str]:
        matches = filter(None, map(_SMOKE_TAG.fullmatch, self.tags()))
        return [found[0] for found in matches if found[1] == release_id]

    def _attached(self, release_id: str) -> Iterator[SmokeResult]:
        for tag in self.result_tags(release_id):
            if manifest := self.repository.manifest(tag):
                text = manifest.annotations.get(_SMOKE_ANNOTATION, "").encode()
                yield self.repository.decode(text, _Attachment, f"a result, {tag},").result

    def add_result(self, release: Release, result: SmokeResult) -> None:
        content = msgspec.json.encode(_Attachment(release=release.id, result=result))
        require_no_secret(self.repository.connection.secrets(), {"A smoke result": content})
        blob = self.repository.put_bytes(content, _SMOKE_TYPE)
        kind = "emulated" if result.emulated_gfx else "smoke"
        tag = f"{kind}--{release.id}-{digest_of(content)[-12:]}"
        self.repository.put_files(blob, [blob], {_SMOKE_ANNOTATION: content.decode()}, tag)
        self.refresh()


def fallback_for(failed: Release, earlier: Iterable[Release]) -> Release | None:
    """Return the newest that has not failed. A plan that failed once needs a pass."""
    failed_plans = {failed.plan.digest}
    for release in earlier:
        if release.failed_on:
            failed_plans.add(release.plan.digest)
        elif release.plan.digest not in failed_plans or passed_targets(release.smoke):
            return release
    return None


def _read_each(read: Callable[[str], T | None], tags: Sequence[str]) -> list[T]:
    # Unlike an executor's threads, these are not waited for after Ctrl-C.
    with ThreadPool(min(len(tags), _READERS) or 1) as pool:
        return [item for item in pool.imap(read, tags) if item is not None]
