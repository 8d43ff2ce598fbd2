"""Uploads a local image by digest. `docker push` would need a tag, before the release is whole."""

import gzip
import hashlib
import os
import posixpath
import tarfile
import tempfile
from collections import deque
from collections.abc import Iterator
from itertools import chain
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import IO

import msgspec

from rocmbuild import _engine
from rocmbuild._paths import cache_dir
from rocmbuild._text import format_size
from rocmbuild.errors import FailedError
from rocmbuild.publish._oci import IMAGE_CONFIG, LAYER, MANIFEST, Descriptor, Manifest, Repository

# An engine that keeps its images in containerd saves layers as they were compressed.
_COMPRESSED = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
_BLOCK = 4 << 20
_MOST_THREADS = 8


class _Saved(msgspec.Struct, rename="pascal"):
    """Holds an entry of manifest.json, which every version of `docker save` writes."""

    config: str
    layers: list[str]


def upload_image(repository: Repository, image_id: str) -> Manifest:
    """Upload the blobs, and return the manifest that joins them."""
    repository.reporter.step("Export the image from the engine")
    with _engine.save(image_id) as stream:
        return upload_archive(repository, stream)


def upload_archive(repository: Repository, stream: IO[bytes]) -> Manifest:
    documents: dict[str, bytes] = {}
    layers: dict[str, Descriptor] = {}
    links: dict[str, str] = {}
    try:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as archive:
            for member in archive:
                if member.issym():
                    target = posixpath.join(posixpath.dirname(member.name), member.linkname)
                    links[member.name] = posixpath.normpath(target)
                elif member.isfile() and (file := archive.extractfile(member)):
                    head = file.read(_BLOCK)
                    if _is_layer(head):
                        layers[member.name] = _upload_layer(repository, head, file, member.size)
                    else:
                        documents[member.name] = head
        (saved,) = msgspec.json.decode(documents["manifest.json"], type=list[_Saved])
        config = documents[saved.config]
        ordered = tuple(layers[links.get(name, name)] for name in saved.layers)
    except (KeyError, ValueError, tarfile.TarError, msgspec.DecodeError) as error:
        raise FailedError(
            "docker-failed",
            f"What `docker save` wrote is not one whole image: {error!r}.",
            "Try again; if it recurs, report it with the output of `docker version`.",
        ) from error
    return Manifest(
        schema_version=2,
        media_type=MANIFEST,
        config=repository.put_bytes(config, IMAGE_CONFIG),
        layers=ordered,
    )


def _is_layer(head: bytes) -> bool:
    """Tell a layer from JSON or a version number by the zero bytes of its tar header."""
    return head.startswith(tuple(_COMPRESSED)) or b"\0" in head[:512]


def _upload_layer(repository: Repository, head: bytes, rest: IO[bytes], size: int) -> Descriptor:
    if size >= _BLOCK:
        repository.reporter.step(f"Compress and upload a layer of {format_size(size)}")
    kind = next((name for magic, name in _COMPRESSED.items() if head.startswith(magic)), None)
    content = chain([head], iter(lambda: rest.read(_BLOCK), b""))
    hasher = hashlib.sha256()
    # The system's own temporary folder can be in memory.
    cache_dir().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=cache_dir()) as spool:
        for block in content if kind else _compressed(content):
            hasher.update(block)
            spool.write(block)
            repository.reporter.progress(f"{rest.tell() * 100 // size}%")
        layer = Descriptor(
            media_type=f"{LAYER}+{kind or 'gzip'}",
            digest=f"sha256:{hasher.hexdigest()}",
            size=spool.tell(),
        )
        repository.put_blob(layer, spool)
    return layer


def _compressed(content: Iterator[bytes]) -> Iterator[bytes]:
    """Yield a gzip member for each block, so that any number of threads gives the same bytes."""
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    pending: deque[AsyncResult[bytes]] = deque()
    with ThreadPool(threads) as pool:
        for block in content:
            pending.append(pool.apply_async(gzip.compress, (block, 6), {"mtime": 0}))
            if len(pending) > threads:
                yield pending.popleft().get()
        yield from (result.get() for result in pending)
