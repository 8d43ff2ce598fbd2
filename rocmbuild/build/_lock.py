"""Resolve what can move, once: the base image, and tags and branches."""

import re
from collections.abc import Mapping
from pathlib import Path

from rocmbuild import _engine, _labels, _network
from rocmbuild._network import Mirrors
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import strip_credentials
from rocmbuild.build._job import Job
from rocmbuild.build._options import Options
from rocmbuild.catalog import BaseImage, Source
from rocmbuild.errors import DockerError, InputError, MachineError
from rocmbuild.plan import Plan, Resolution
from rocmbuild.records import Lock, find_record, load_lock, utc_now

# These names exist only in the local engine, and must never be asked of a registry.
_BASES = "rocmbuild/base"


def bootstrapped_name(base: BaseImage) -> str:
    return f"{_BASES}:" + re.sub(r"[^\w.]", "-", base.image)


def locked_name(lock: Lock) -> str:
    """Return a name for the locked image, since BuildKit takes no image id after FROM."""
    return f"{_BASES}:locked-" + lock.base_id.rpartition(":")[2][:12]


def is_current(lock: Lock, base: BaseImage, options: Options) -> bool:
    """Return whether a stored lock still fits these options."""
    if options.refresh:
        return False
    if options.base_image is None:
        return lock.base_image in (base.image, bootstrapped_name(base))
    image = _engine.inspect_image(options.base_image)
    return image.id == lock.base_id if image else options.base_image == lock.base_image


def previous_lock(plan: Plan, folder: Path, rehearsal: bool = False) -> Lock | None:
    """Return this machine's lock, or else that of a result of the same compile in ``folder``."""
    if lock := load_lock(plan, rehearsal):
        return lock
    beside = find_record(folder)
    return beside.lock if beside and beside.plan.compile_digest == plan.compile_digest else None


def current_commits(
    resolution: Resolution, mirrors: Mirrors, known: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Return where the plan's branches and tags point now, but for those that are ``known``."""
    return {
        source.name: (known or {}).get(source.name) or _commit(source.origin, mirrors)
        for source in resolution.spec.sources
        if source.origin and source.origin.ref and not source.origin.lookup
    }


def make_lock(job: Job, earlier: Lock | None) -> Lock:
    """Return a lock that keeps all of ``earlier`` that is still available."""
    base, options, redact = job.resolution.spec.base, job.options, job.secrets.redact
    kept = earlier if earlier and (job.proxied or is_current(earlier, base, options)) else None
    image = _engine.inspect_image(kept.base_id) if kept else None
    if kept and image:
        name = kept.base_image
    else:
        name, image = _base_image(base, options, job.reporter)
    known = earlier.commits if earlier and not options.refresh else {}
    lock = Lock(
        base_image=name,
        base_id=image.id,
        base_digest=registry_digest(name, image),
        bootstrapped=_labels.BOOTSTRAPPED in image.labels,
        commits=current_commits(job.resolution, job.mirrors, known),
        refreshed=utc_now() if options.refresh else earlier.refreshed if earlier else "",
        network=options.network,
        mirrors={redact(origin): redact(mirror) for origin, mirror in job.mirrors.pairs.items()},
    )
    _engine.tag(image.id, locked_name(lock))
    return lock


def registry_digest(name: str, image: _engine.Image) -> str | None:
    """Return its digest in a registry. containerd's store lists one for each local name too."""
    repository = "/" + re.sub(r"(:[\w.-]+)?(@.*)?$", "", name)
    foreign = [digest for digest in image.repo_digests if not digest.startswith(f"{_BASES}@")]
    named = [digest for digest in foreign if repository.endswith("/" + digest.partition("@")[0])]
    return max(named or foreign, key=len, default=None)


def _base_image(base: BaseImage, options: Options, reporter: Reporter) -> tuple[str, _engine.Image]:
    wanted = options.base_image or base.image
    names = [wanted] if options.base_image else [wanted, bootstrapped_name(base)]
    local = [(name, image) for name in names if (image := _engine.inspect_image(name))]
    if local and not (options.refresh and registry_digest(*local[0])):
        return local[0]
    reporter.step(f"Pull {wanted}")
    try:
        _engine.pull(wanted)
        reason = "the engine does not have it after the pull"
    except DockerError as error:
        reason = error.message
    else:
        if image := _engine.inspect_image(wanted):
            return wanted, image
    # containerd's store cannot tell an image that was made here from one that was pulled.
    if local and options.base_image:
        reporter.note(f"{wanted} cannot be pulled, so it is used as it is: {reason}")
        return local[0]
    remedy = "Check the network and Docker's logins, or name a local image with --base-image."
    if base.bootstrap and not options.base_image:
        remedy = "`rocmbuild setup` makes one from Debian's packages; or give --base-image."
    raise MachineError("no-base-image", f"Cannot pull the base image {wanted}: {reason}", remedy)


def _commit(origin: Source, mirrors: Mirrors) -> str:
    """Return what `git ls-remote` would, without needing git on the host."""
    url = mirrors.apply(origin.git or "").rstrip("/")
    with _network.get(f"{url}/info/refs?service=git-upload-pack") as response:
        if not response.ok:
            raise MachineError(
                "download-failed",
                f"{strip_credentials(url)} answered {response.status_code} {response.reason}.",
                "Try again later, or use `--mirror FROM=TO` or `--source NAME=PATH`.",
            )
        pairs = re.findall(r"([0-9a-f]{40})[ \t](refs/[^\s\0]+|HEAD)", response.text)
    refs = {name: commit for commit, name in pairs}
    for form in ("refs/tags/%s^{}", "refs/tags/%s", "refs/heads/%s", "%s"):
        if commit := refs.get(form % origin.ref):
            return str(commit)
    raise InputError(
        "unknown-revision", f"{origin.git} has no tag or branch {origin.ref}.", "Check its name."
    )
