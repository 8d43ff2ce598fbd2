"""Reads and writes one repository of an OCI registry. All that is read is checked by digest."""

import hashlib
import io
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Annotated, Any, TypeVar
from urllib.parse import quote, urljoin

import msgspec
from msgspec import structs

from rocmbuild._files import atomic_path, write_atomic
from rocmbuild._reporter import Reporter
from rocmbuild.errors import FailedError
from rocmbuild.publish._address import Address
from rocmbuild.publish._http import (
    BadAnswerError,
    Connection,
    RefusedError,
    TransientError,
    bad_answer,
    blocks,
)
from rocmbuild.publish._upload import Upload
from rocmbuild.records import Artifact

T = TypeVar("T")

INDEX = "application/vnd.oci.image.index.v1+json"
MANIFEST = "application/vnd.oci.image.manifest.v1+json"
IMAGE_CONFIG = "application/vnd.oci.image.config.v1+json"
LAYER = "application/vnd.oci.image.layer.v1.tar"
# No engine takes this for its own, so `docker pull` passes over such a manifest.
NO_PLATFORM: dict[str, object] = {"architecture": "unknown", "os": "unknown"}
TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
# Docker's types are accepted so that other images in the repository come back as they are.
_ACCEPTED = (
    f"{INDEX}, {MANIFEST}, application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.docker.distribution.manifest.v2+json"
)
PAGE_SIZE = 1000
MOST_PAGES, MOST_TAGS = 1000, 100_000
_LARGEST_DOCUMENT = 64 << 20

Digest = Annotated[str, msgspec.Meta(pattern=r"^sha256:[0-9a-f]{64}$(?!\n)")]


class Descriptor(msgspec.Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    media_type: str
    digest: Digest
    size: Annotated[int, msgspec.Meta(ge=0)]
    platform: dict[str, object] | None = None
    annotations: dict[str, str] = {}


class Manifest(msgspec.Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    """Holds an index's ``manifests``, or any other manifest's ``config`` and ``layers``."""

    schema_version: int
    media_type: str = ""
    manifests: tuple[Descriptor, ...] = ()
    config: Descriptor | None = None
    layers: tuple[Descriptor, ...] = ()
    annotations: dict[str, str] = {}


class UnreadableError(BadAnswerError):
    """Marks an answer that is damaged, or of a later format."""


class _Tags(msgspec.Struct):
    tags: list[str] | None


def digest_of(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


class Repository:
    def __init__(
        self, address: Address, writing: bool, reporter: Reporter, deleting: bool = False
    ) -> None:
        actions = ("pull", "push") if writing or deleting else ("pull",)
        self.address = address
        self.reporter = reporter
        self.connection = Connection(
            address, (*actions, "delete") if deleting else actions, reporter
        )
        self._writing = writing

    def decode(
        self,
        content: bytes,
        model: type[T],
        what: str,
        migrate: Callable[[Any], Any] = lambda value: value,
    ) -> T:
        try:
            return msgspec.convert(migrate(msgspec.json.decode(content)), model)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise UnreadableError(
                "bad-registry-answer",
                f"{self.address} sent {what} that cannot be read ({error}).",
                "Upgrade rocmbuild if a newer one wrote it; otherwise check that the address is "
                "that of an OCI registry.",
            ) from None

    def _get(self, place: str, accept: str = "*/*") -> tuple[bytes, str | None] | None:
        """Return the body and the next page's address, or None after a 404."""

        def exchange() -> tuple[bytes, str | None] | None:
            # GHCR has no referrers, and has redirected such requests to a page that answers 429.
            optional = place.startswith("referrers/")
            response = self.connection.send(
                "GET", place, headers={"Accept": accept}, tolerated=(404,), optional=optional
            )
            content = self.connection.read(response)
            if not response.ok:
                # Any web server says 404, but only a registry says it in JSON.
                if place.startswith("tags/") and b'"errors"' not in content:
                    raise bad_answer(self.address, "a page that is not a list of tags")
                return None
            stated = response.headers.get("Docker-Content-Digest", "")
            for digest in (place.removeprefix("manifests/"), stated):
                if digest.startswith("sha256:") and digest != digest_of(content):
                    raise self._damaged("A manifest", digest)
            following = response.links.get("next", {}).get("url")
            return content, following and urljoin(response.url, following)

        return self.connection.retry(exchange)

    def tags(self) -> list[str]:
        found: dict[str, None] = {}
        visited = set()
        place: str | None = f"tags/list?n={PAGE_SIZE}"
        while place and (page := self._get(place)):
            visited.add(place)
            tags = self.decode(page[0], _Tags, "a list of tags").tags or []
            known = len(found)
            found |= dict.fromkeys(filter(TAG.fullmatch, tags))
            place = page[1]
            # The Link header is optional: a full page can have more after it.
            if not place and len(tags) == PAGE_SIZE and len(found) > known:
                place = f"tags/list?n={PAGE_SIZE}&last={quote(tags[-1])}"
            too_many = len(visited) >= MOST_PAGES or len(found) > MOST_TAGS
            if place and (place in visited or too_many):
                raise bad_answer(self.address, "a list of tags that does not end")
        return list(found)

    def manifest(self, reference: str) -> Manifest | None:
        content = self._manifest_bytes(reference)
        return None if content is None else self.decode(content, Manifest, "a manifest")

    def required_manifest(self, reference: str, what: str) -> Manifest:
        if (manifest := self.manifest(reference)) is None:
            raise self.lost(f"A part of {what}")
        return manifest

    def digest_under(self, reference: str) -> str | None:
        content = self._manifest_bytes(reference)
        return None if content is None else digest_of(content)

    def referrers(self, digest: str) -> tuple[Descriptor, ...]:
        """Return the manifests that refer to ``digest``, if the registry keeps such a list."""
        with suppress(RefusedError, BadAnswerError):
            if page := self._get(f"referrers/{digest}", INDEX):
                return self.decode(page[0], Manifest, "a list of referrers").manifests
        return ()

    def delete(self, reference: str) -> None:
        """Delete the manifest, and with it every tag that it has."""
        digest = self.digest_under(reference) if TAG.fullmatch(reference) else reference
        if digest is None:
            return
        done = self.connection.call("DELETE", f"manifests/{digest}", tolerated=(404, 405))
        if done.status_code == 405:
            raise FailedError(
                "cannot-delete",
                f"{self.address.host} does not let clients delete.",
                "For docker-registry, set storage.delete.enabled. GHCR and Docker Hub delete only "
                "through their own pages and interfaces.",
            )

    def _manifest_bytes(self, reference: str) -> bytes | None:
        """Fetch a tag's manifest only if it has changed: Docker Hub counts each GET as a pull."""
        path = f"manifests/{reference}"
        cacheable = not self._writing and TAG.fullmatch(reference)
        cached = self.address.cache_folder / reference
        content = b""
        with suppress(OSError):
            content = cached.read_bytes() if cacheable else b""
        if not content or self._head(path).get("Docker-Content-Digest") != digest_of(content):
            if (page := self._get(path, _ACCEPTED)) is None:
                return None
            content = page[0]
            if cacheable:
                with suppress(OSError):
                    write_atomic(cached, content)
        return content

    def _head(self, path: str) -> Mapping[str, str]:
        """Return the headers, or none if it is absent or the registry does not support HEAD."""
        accept, absent = {"Accept": _ACCEPTED}, (404, 405, 501)
        response = self.connection.call("HEAD", path, headers=accept, tolerated=absent)
        return response.headers if response.ok else {}

    def has_blob(self, blob: Descriptor) -> bool:
        headers = self._head(f"blobs/{blob.digest}")
        return bool(headers) and headers.get("Content-Length", "0") in ("0", str(blob.size))

    def is_complete(self, manifest: Manifest) -> bool:
        """Tell whether the registry still holds all that ``manifest`` refers to."""
        parts = (self.manifest(part.digest) for part in manifest.manifests)
        blobs = filter(None, (manifest.config, *manifest.layers))
        return all(part and self.is_complete(part) for part in parts) and all(
            map(self.has_blob, blobs)
        )

    def put_manifest(self, manifest: Manifest, tag: str | None = None) -> Descriptor:
        content = msgspec.json.encode(manifest)
        digest, headers = digest_of(content), {"Content-Type": manifest.media_type}
        self.connection.call("PUT", f"manifests/{tag or digest}", headers=headers, body=content)
        return Descriptor(media_type=manifest.media_type, digest=digest, size=len(content))

    def put_files(
        self,
        config: Descriptor,
        files: Sequence[Descriptor],
        annotations: dict[str, str],
        tag: str | None = None,
    ) -> Descriptor:
        """Store a manifest of files. For a registry that accepts only the media types of images,
        they become the layers of one for no platform, with ``config`` as the last."""
        manifest = Manifest(
            schema_version=2,
            media_type=MANIFEST,
            config=config,
            layers=tuple(files),
            annotations=annotations,
        )
        with suppress(RefusedError):
            return self.put_manifest(manifest, tag)
        layers = [structs.replace(blob, media_type=LAYER) for blob in (*files, config)]
        rootfs = {"type": "layers", "diff_ids": [layer.digest for layer in layers]}
        content = msgspec.json.encode({**NO_PLATFORM, "config": {}, "rootfs": rootfs})
        config = self.put_bytes(content, IMAGE_CONFIG)
        return self.put_manifest(
            structs.replace(manifest, config=config, layers=tuple(layers)), tag
        )

    def put_bytes(self, content: bytes, media_type: str) -> Descriptor:
        blob = Descriptor(media_type=media_type, digest=digest_of(content), size=len(content))
        self.put_blob(blob, io.BytesIO(content))
        return blob

    def put_blob(self, blob: Descriptor, file: IO[bytes]) -> None:
        if not self.has_blob(blob):
            Upload(self.connection, blob.digest, blob.size, file).run()

    def get_bytes(self, blob: Descriptor, what: str) -> bytes:
        if blob.size > _LARGEST_DOCUMENT:
            raise bad_answer(self.address, f"{what.lower()} that is too long")
        buffer = io.BytesIO()
        self._fetch(blob.digest, blob.size, buffer, what)
        return buffer.getvalue()

    def download(self, artifact: Artifact, path: Path) -> None:
        with atomic_path(path) as partial, partial.open("wb") as file:
            self._fetch(f"sha256:{artifact.sha256}", artifact.size, file, artifact.name)

    def _fetch(self, digest: str, size: int, file: IO[bytes], what: str) -> None:
        """Download a blob, and resume after a broken connection."""
        hasher = hashlib.sha256()

        def exchange() -> None:
            nonlocal hasher
            headers = {"Accept-Encoding": "identity"}
            if 0 < file.tell() < size:
                headers["Range"] = f"bytes={file.tell()}-"
            response = self.connection.send(
                "GET", f"blobs/{digest}", headers=headers, tolerated=(404,)
            )
            if response.status_code == 404:
                response.close()
                raise self.lost(what)
            if response.status_code != 206:
                hasher = hashlib.sha256()
                file.seek(0)
                file.truncate()
            for block in blocks(response):
                if file.tell() + len(block) > size:
                    raise self._damaged(what, digest)
                hasher.update(block)
                file.write(block)
                self.reporter.progress(f"{file.tell() * 100 // size}%")
            if file.tell() < size and "Content-Length" not in response.headers:
                raise TransientError("the answer ended early")

        self.connection.retry(exchange, file.tell)
        if digest != f"sha256:{hasher.hexdigest()}":
            raise self._damaged(what, digest)

    def lost(self, what: str) -> FailedError:
        return FailedError(
            "incomplete-release",
            f"{what} is missing from {self.address}.",
            "Its owner must push the release again, and keep untagged manifests from deletion.",
        )

    def _damaged(self, what: str, digest: str) -> FailedError:
        return FailedError(
            "wrong-digest",
            f"{what} from {self.address} does not have its digest, {digest}.",
            "It has not been kept. Try again; if it recurs, the registry's copy is damaged.",
        )
