"""Run one machine's share of a compile. Its only result is its compiler cache."""

from dataclasses import replace

from msgspec import structs

from rocmbuild._reporter import Reporter
from rocmbuild.build import _resources
from rocmbuild.build._buildkit import open_buildkit
from rocmbuild.build._compile import prepare
from rocmbuild.build._compiler_cache import restore_and_save_cache
from rocmbuild.build._job import new_job
from rocmbuild.build._options import Options
from rocmbuild.build._shell import handling_failure
from rocmbuild.errors import InputError
from rocmbuild.plan import Resolution


def compile_shard(
    resolution: Resolution,
    options: Options,
    shard: tuple[int, int],
    reporter: Reporter | None = None,
) -> float:
    """Compile the I-th of N shares of the framework into ``options.compiler_cache``, from which
    ``build`` then takes them all. Return the CPU-seconds."""
    number, count = shard
    if not 1 <= number <= count:
        raise InputError("usage", f"There is no shard {number}/{count}.", "Count from 1/N.")
    if not options.compiler_cache or options.offline:
        raise InputError(
            "usage",
            "A shard needs --compiler-cache to leave its work in, and takes no --offline.",
            "Name a folder, or registry=ADDRESS.",
        )
    job = new_job(_sharded(resolution, f"{number}/{count}"), options, reporter or Reporter())
    main = resolution.spec.components[0].name
    with job.secrets.redacting_errors():
        job.folder.parent.mkdir(parents=True, exist_ok=True)
        with open_buildkit(job, prepare(job), "shard.j2") as kit, handling_failure(kit):
            capacity = _resources.capacity(job.engine)
            jobs = options.jobs or capacity.jobs(resolution.job_memory_gb[main])
            with restore_and_save_cache(kit, number):
                kit.export("shard", jobs, capacity.memory)
    return kit.cpu_seconds


def _sharded(resolution: Resolution, shard: str) -> Resolution:
    components = resolution.spec.components
    if not resolution.can_be_sharded:
        raise InputError(
            "cannot-shard",
            f"The compile of {resolution.plan.name} cannot be split.",
            "Its recipe would need `shard_steps`; or build it whole.",
        )
    steps = tuple(
        structs.replace(step, run=tuple(word.replace("@SHARD@", shard) for word in step.run))
        for step in components[0].stage.shard_steps
    )
    main = structs.replace(components[0], stage=structs.replace(components[0].stage, steps=steps))
    return replace(resolution, spec=structs.replace(resolution.spec, components=(main,)))
