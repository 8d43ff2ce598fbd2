"""Ask the registry what it has for a card, without letting it delay or fail `doctor`."""

import multiprocessing
import signal

from rocmbuild.catalog import load_catalog
from rocmbuild.errors import RocmbuildError
from rocmbuild.host import Problem, Published
from rocmbuild.plan import EVIDENCE_LABELS

DEADLINE_SECONDS = 8
_Answer = tuple[dict[str, Published], list[Problem]]


def ask_registry(address: str, recipes: tuple[str, ...], gfx: str) -> _Answer:
    # A process can be ended in the middle of a read or a retry, and a thread cannot.
    ends_quietly = (signal.SIGTERM, signal.SIG_DFL)
    with multiprocessing.get_context("fork").Pool(1, signal.signal, ends_quietly) as pool:
        try:
            return pool.apply_async(_ask, (address, recipes, gfx)).get(DEADLINE_SECONDS)
        except multiprocessing.TimeoutError:
            return _unavailable(f"The registry did not answer within {DEADLINE_SECONDS} seconds.")


def _ask(address: str, recipes: tuple[str, ...], gfx: str) -> _Answer:
    from rocmbuild.publish import Registry, builds_for

    try:
        with Registry(address) as registry:
            matches = builds_for(registry, gfx, load_catalog(recipes))
    except RocmbuildError as error:
        return _unavailable(error.message)
    published = {
        match.release.title: Published(
            plan=match.release.plan,
            size=match.release.image_size,
            evidence=EVIDENCE_LABELS[match.evidence],
            flags=("--registry", str(registry)),
        )
        for match in matches
    }
    if not (published and registry.needs_signer):
        return published, []
    message = f"`pull` takes only signed releases from {registry}, and you trust no signer yet."
    remedy = "Add --trust with the publisher's key or workflow; docs/publishing.md explains it."
    return published, [Problem("no-trusted-signer", "harmless", message, remedy)]


def _unavailable(message: str) -> _Answer:
    remedy = "Its builds are not offered below. Check --registry, or try again before you compile."
    return {}, [Problem("registry-unavailable", "harmless", message, remedy)]
