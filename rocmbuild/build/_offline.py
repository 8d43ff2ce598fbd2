"""Serve every download of a build from a folder that ``fetch`` has filled."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from rocmbuild import _engine, emulator
from rocmbuild._files import copy_atomic
from rocmbuild._network import Mirrors
from rocmbuild._paths import user_path
from rocmbuild.build._job import Downloads, Job
from rocmbuild.build._lock import locked_name
from rocmbuild.errors import InputError, MachineError, RocmbuildError
from rocmbuild.offline import FetchManifest, OfflineFolder, Proxy
from rocmbuild.plan import Plan
from rocmbuild.records import Lock

_SHOWN_ADDRESSES = 5


@contextmanager
def offline_job(job: Job) -> Iterator[Job]:
    """Yield the job with the folder's lock and mirrors, and a proxy that serves the folder."""
    folder = OfflineFolder(user_path(job.options.offline or "").absolute())
    require_loopback(job)
    with folder.in_use():
        yield from _serve(job, folder)


def _serve(job: Job, folder: OfflineFolder) -> Iterator[Job]:
    contents = folder.read()
    _require_fit(job, folder, contents)
    lock = _with_base_image(folder, contents)
    library = emulator.cached_library()
    if not library.is_file() and (sha256 := contents.software_gpu.get(library.parent.name)):
        copy_atomic(folder.file(sha256), library)
        library.chmod(0o755)
    mirrors = tuple(map("=".join, lock.mirrors.items()))
    options = replace(job.options, network="host", mirrors=mirrors, registry=None)
    with Proxy(folder, job.secrets, contents.answers) as proxy:
        try:
            yield replace(
                job, options=options, mirrors=Mirrors(mirrors), proxied=Downloads(proxy, lock)
            )
        except RocmbuildError as error:
            if proxy.unanswered:
                error.remedy += (
                    f"\n{folder.path} does not hold:\n{format_addresses(list(proxy.unanswered))}\n"
                    "Run `rocmbuild fetch` again, with this build's options."
                )
            raise


def format_addresses(lines: list[str]) -> str:
    """Return the last few, indented."""
    return "\n".join(f"  {line}" for line in lines[-_SHOWN_ADDRESSES:])


def require_loopback(job: Job) -> None:
    if not job.engine.is_local or job.engine.rootless:
        raise MachineError(
            "no-loopback",
            "The build's steps reach the folder on this machine's loopback, which a remote or "
            "rootless engine does not share.",
            "Use an engine that runs as root on this machine.",
        )


def _stack(plan: Plan) -> tuple[object, ...]:
    return plan.rocm, plan.framework, plan.library, plan.python


def _require_fit(job: Job, folder: OfflineFolder, contents: FetchManifest) -> None:
    options, fetched = job.options, contents.plan
    clashes = {
        "--refresh": options.refresh,
        "--builder": options.builder,
        "a --compiler-cache in a registry": (options.compiler_cache or "").startswith("registry="),
        "another --base-image": options.base_image not in (None, contents.lock.base_image),
    }
    if flag := next((flag for flag, given in clashes.items() if given), None):
        raise InputError(
            "conflicting-options", f"--offline cannot go with {flag}.", "Leave one out."
        )
    if contents.rehearsal and not options.rehearsal:
        raise InputError(
            "bad-offline", f"{folder.path} holds stand-ins.", "Build it with --rehearsal."
        )
    if _stack(job.plan) != _stack(fetched) or not set(job.plan.rebuild) <= set(fetched.rebuild):
        raise InputError(
            "bad-offline",
            f"{folder.path} was fetched for {fetched.name}, and this build is {job.plan.name}, "
            "which downloads other things.",
            "Give both commands the same options.",
        )


def _with_base_image(folder: OfflineFolder, contents: FetchManifest) -> Lock:
    """Load the base image, and return the lock with its id, which differs between image stores."""
    name = locked_name(contents.lock)
    if _engine.inspect_image(name) is None:
        _engine.load(folder.file(contents.base_image))
    image = _engine.inspect_image(name)
    if image is None:
        raise _engine.command_error("load", f"{name} is not in the engine after it was loaded.")
    lock = structs.replace(contents.lock, base_id=image.id)
    _engine.tag(image.id, locked_name(lock))
    return lock
