"""Keeps compiler caches between machines, in a folder or under tags of a registry."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rocmbuild._files import copy_atomic, sha256_of
from rocmbuild._paths import user_path
from rocmbuild._reporter import Reporter
from rocmbuild.publish import _cosign
from rocmbuild.publish._oci import Descriptor
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import moving_tag
from rocmbuild.records import Artifact

_TYPE = "application/vnd.rocmbuild.compiler-cache.v1.tar+gzip"
_CONFIG_TYPE = "application/vnd.rocmbuild.compiler-cache.v1+json"
_ENDING = ".tar.gz"


class CacheFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def names(self, form: re.Pattern[str]) -> list[str]:
        names = (path.name.removesuffix(_ENDING) for path in self._folder.glob(f"*{_ENDING}"))
        return list(filter(form.fullmatch, names))

    def get(self, name: str, path: Path) -> None:
        copy_atomic(self._folder / (name + _ENDING), path)

    def put(self, name: str, path: Path) -> None:
        copy_atomic(path, self._folder / (name + _ENDING))


class CacheRegistry:
    """Keeps them under tags. With a signer it signs what it saves, under tags of their own, and
    offers only what that signer has signed."""

    def __init__(self, registry: Registry) -> None:
        self._registry, self._repository = registry, registry.repository
        self._suffix = "--signed" if registry.signer else ""
        self._digests: dict[str, str] = {}
        registry.require_writable()

    def names(self, form: re.Pattern[str]) -> list[str]:
        tags = (tag for tag in self._repository.tags() if tag.endswith(self._suffix))
        self._digests = {}
        for name in filter(form.fullmatch, (tag.removesuffix(self._suffix) for tag in tags)):
            # It is fetched by the digest that was verified, wherever the tag has moved since.
            if (digest := self._repository.digest_under(name + self._suffix)) is None:
                continue
            if not self._registry.signer or self._registry.has_own_signature(digest):
                self._digests[name] = digest
            else:
                self._registry.reporter.note(
                    f"warning: {name} lacks your signature, and is unused."
                )
        return list(self._digests)

    def get(self, name: str, path: Path) -> None:
        manifest = self._repository.manifest(self._digests[name] if self._suffix else name)
        if manifest is None or not manifest.layers:
            raise self._repository.lost(name)
        blob = manifest.layers[0]
        file = Artifact(name=name, path=name, sha256=blob.digest.partition(":")[2], size=blob.size)
        self._repository.download(file, path)

    def put(self, name: str, path: Path) -> None:
        repository = self._repository
        digest, size = f"sha256:{sha256_of(path)}", path.stat().st_size
        blob = Descriptor(media_type=_TYPE, digest=digest, size=size)
        with path.open("rb") as file:
            repository.put_blob(blob, file)
        config = repository.put_bytes(b'{"format":1}', _CONFIG_TYPE)
        if signer := self._registry.signer:
            _cosign.sign(repository, repository.put_files(config, [blob], {}).digest, signer)
        repository.put_files(config, [blob], {}, name + self._suffix)


CacheStore = CacheFolder | CacheRegistry


@contextmanager
def cache_store(place: str, reporter: Reporter, sign: str | None = None) -> Iterator[CacheStore]:
    """Open a folder or ``registry=ADDRESS``, or raise if nothing can be saved there."""
    if place.startswith("registry="):
        address = place.partition("=")[2]
        with Registry(address, writing=True, reporter=reporter, sign=sign) as registry:
            yield CacheRegistry(registry)
    else:
        yield CacheFolder(user_path(place))


def cache_name(build: str, shard: int | None = None) -> str:
    """Return an archive's name. Each shard has its own, so none overwrites another."""
    return f"cache--{moving_tag(build)}" + (f"--shard{shard}" if shard else "")


def list_caches(build: str, store: CacheStore) -> list[str]:
    return sorted(store.names(re.compile(re.escape(cache_name(build)) + r"(--shard\d+)?")))
