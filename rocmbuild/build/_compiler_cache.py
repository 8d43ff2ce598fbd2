"""Restore a build's compiler cache from a folder or a registry, and save it afterwards."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from rocmbuild._paths import PAYLOAD
from rocmbuild._text import format_size
from rocmbuild.build._buildkit import BuildKit
from rocmbuild.errors import RocmbuildError

_TEMPLATE = "compiler_cache.j2"


@contextmanager
def restore_and_save_cache(kit: BuildKit, shard: int | None = None) -> Iterator[None]:
    """It is saved after a failure too, such as the end of the time. A cache that cannot be read or
    saved costs only time, so that is a warning."""
    job, plan = kit.job, kit.job.plan
    if not job.options.compiler_cache:
        yield
        return
    from rocmbuild.publish import cache_name, cache_store, list_caches

    # A patch changes the name, and little of the cache.
    name = plan.name.removesuffix(f"-{plan.digest[:8]}") + job.suffix
    context = kit.scratch / "cache-context"
    context.mkdir()
    shutil.copy(PAYLOAD / "compiler-cache.sh", context)

    def save() -> None:
        with _as_warning(kit, "saved"):
            job.reporter.step("Save the compiler cache")
            arguments = {"WHAT": "own" if shard else "all"}
            for archive in kit.run_template(_TEMPLATE, context, "packed", arguments).iterdir():
                store.put(cache_name(name, shard), archive)
                size = format_size(archive.stat().st_size)
                job.reporter.note(f"The compiler cache has been saved: {size}.")

    with cache_store(job.options.compiler_cache, job.reporter) as store:
        with _as_warning(kit, "read"):
            try:
                for cache in list_caches(name, store):
                    job.reporter.step(f"Fetch {cache}")
                    store.get(cache, context / f"{cache}.tar.gz")
            finally:
                kit.run_template(_TEMPLATE, context, "unpacked")
        for archive in context.glob("*.tar.gz"):
            archive.unlink()
        try:
            yield
        except RocmbuildError:
            save()
            raise
        save()


@contextmanager
def _as_warning(kit: BuildKit, verb: str) -> Iterator[None]:
    try:
        yield
    except (RocmbuildError, OSError) as error:
        why = kit.job.secrets.redact(str(error))
        kit.job.reporter.note(f"warning: The compiler cache could not be {verb}: {why}")
