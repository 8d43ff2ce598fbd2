"""Restore a build's compiler cache from a folder or a registry, and save it afterwards."""

import gzip
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rocmbuild._leaks import require_no_secret
from rocmbuild._paths import PAYLOAD
from rocmbuild._text import format_size
from rocmbuild.build._buildkit import BuildKit
from rocmbuild.errors import FailedError, MachineError, RocmbuildError

_TEMPLATE = "compiler_cache.j2"


@contextmanager
def restore_and_save_cache(kit: BuildKit, shard: int | None = None) -> Iterator[None]:
    """Restore the cache, and save it after the block, even if that fails or runs out of time.

    A cache that cannot be saved costs a build only time, so that is a warning. It is all that a
    shard makes, so there it is an error.
    """
    if not kit.job.options.compiler_cache:
        yield
        return
    with ExitStack() as stack:
        cache = _Cache(kit, shard, stack)
        cache.restore()
        if shard:
            cache.require_replaceable()
        try:
            yield
        except RocmbuildError as error:
            # Compiled objects are compressed in the cache, where no search would find the secret.
            if error.id != "secret-leaked":
                with cache.warning_on_error("saved"):
                    # A shard that stopped early has not touched all that its archive holds.
                    cache.save("own" if shard and not cache.existed else "all")
            raise
        if not shard:
            with cache.warning_on_error("saved"):
                cache.save("all")
        elif not cache.save("own"):
            raise FailedError(
                "cache-not-saved",
                f"Shard {shard} put nothing in the compiler cache, so nothing was saved.",
                "Use fewer shards, or check that the recipe's `shard_steps` use the cache.",
            )


class _Cache:
    """Moves one build's archives between a store and the engine's cache mount."""

    def __init__(self, kit: BuildKit, shard: int | None, stack: ExitStack) -> None:
        from rocmbuild.publish import cache_name, cache_store

        job = kit.job
        self._kit, self._job = kit, job
        store = cache_store(job.options.compiler_cache or "", job.reporter, job.options.sign)
        self._store = stack.enter_context(store)
        # A patch changes the name, and little of the cache.
        self._build = job.plan.name.removesuffix(f"-{job.plan.digest[:8]}") + job.suffix
        self._name = cache_name(self._build, shard)
        self._context = kit.scratch / "cache-context"
        self._is_replaceable = self.existed = False

    def restore(self) -> None:
        """Unpack every archive that can be read."""
        from rocmbuild.publish import list_caches

        self._context.mkdir()
        shutil.copy(PAYLOAD / "compiler-cache.sh", self._context)
        names: list[str] = []
        with self.warning_on_error("read"):
            names = list_caches(self._build, self._store)
            self.existed = self._name in names
            self._is_replaceable = not self.existed
        archives = {name: self._context / f"{name}.tar.gz" for name in names}
        for name, archive in archives.items():
            with self.warning_on_error("read"):
                self._job.reporter.step(f"Fetch {name}")
                self._store.get(name, archive)
        is_unpacked = False
        with self.warning_on_error("read"):
            self._kit.run_template(_TEMPLATE, self._context, "unpacked")
            is_unpacked = True
        # The script skips damaged archives, and refuses to pack if it stopped for another reason.
        if self.existed and (own := archives[self._name]).exists():
            self._is_replaceable = is_unpacked or _is_intact(own)
        for archive in archives.values():
            archive.unlink(missing_ok=True)

    def require_replaceable(self) -> None:
        if not self._is_replaceable:
            raise MachineError(
                "cache-not-saved",
                f"{self._name} could not be read, so it will not be replaced.",
                "Try again later. If it is damaged, remove it.",
            )

    def save(self, what: str) -> bool:
        """Save the ``own`` entries of this run or ``all``, and return whether there were any."""
        self.require_replaceable()
        reporter = self._job.reporter
        reporter.step("Save the compiler cache")
        packed = self._kit.run_template(_TEMPLATE, self._context, "packed", {"WHAT": what})
        if not (archive := packed / "cache.tar.gz").exists():
            return False
        require_no_secret(self._job.secrets, reporter, files=[archive])
        self._store.put(self._name, archive)
        reporter.note(f"The compiler cache has been saved: {format_size(archive.stat().st_size)}.")
        return True

    @contextmanager
    def warning_on_error(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (RocmbuildError, OSError) as error:
            why = f"{error} {error.remedy}" if isinstance(error, RocmbuildError) else str(error)
            text = f"warning: The compiler cache could not be {verb}: {why}"
            self._job.reporter.note(self._job.secrets.redact(text))


def _is_intact(archive: Path) -> bool:
    try:
        with gzip.open(archive) as file, tarfile.open(fileobj=file, mode="r|") as entries:
            entries.getmembers()
            while file.read(1 << 20):
                pass
    except (OSError, EOFError, tarfile.TarError, zlib.error):
        return False
    return True
