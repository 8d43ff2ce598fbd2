"""Keeps compiler caches between machines, in a folder or under tags of a registry."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rocmbuild._files import copy_atomic, sha256_of
from rocmbuild._paths import user_path
from rocmbuild._reporter import Reporter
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

    def names(self) -> list[str]:
        return [path.name.removesuffix(_ENDING) for path in self._folder.glob(f"*{_ENDING}")]

    def get(self, name: str, path: Path) -> None:
        copy_atomic(self._folder / (name + _ENDING), path)

    def put(self, name: str, path: Path) -> None:
        copy_atomic(path, self._folder / (name + _ENDING))


class CacheRegistry:
    def __init__(self, registry: Registry) -> None:
        self._repository = registry.repository
        registry.require_writable()

    def names(self) -> list[str]:
        return self._repository.tags()

    def get(self, name: str, path: Path) -> None:
        manifest = self._repository.manifest(name)
        if manifest is None or not manifest.layers:
            raise self._repository.lost(name)
        blob = manifest.layers[0]
        file = Artifact(name=name, path=name, sha256=blob.digest.partition(":")[2], size=blob.size)
        self._repository.download(file, path)

    def put(self, name: str, path: Path) -> None:
        digest, size = f"sha256:{sha256_of(path)}", path.stat().st_size
        blob = Descriptor(media_type=_TYPE, digest=digest, size=size)
        with path.open("rb") as file:
            self._repository.put_blob(blob, file)
        config = self._repository.put_bytes(b'{"format":1}', _CONFIG_TYPE)
        self._repository.put_files(config, [blob], {}, name)


CacheStore = CacheFolder | CacheRegistry


@contextmanager
def cache_store(place: str, reporter: Reporter) -> Iterator[CacheStore]:
    """Open a folder or ``registry=ADDRESS``, or raise if nothing can be saved there."""
    if place.startswith("registry="):
        with Registry(place.partition("=")[2], writing=True, reporter=reporter) as registry:
            yield CacheRegistry(registry)
    else:
        yield CacheFolder(user_path(place))


def cache_name(build: str, shard: int | None = None) -> str:
    """Return an archive's name. Each shard has its own, so none overwrites another."""
    return f"cache--{moving_tag(build)}" + (f"--shard{shard}" if shard else "")


def list_caches(build: str, store: CacheStore) -> list[str]:
    form = re.escape(cache_name(build)) + r"(--shard\d+)?"
    return sorted(name for name in store.names() if re.fullmatch(form, name))
