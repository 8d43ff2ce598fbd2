"""Makes the report of a smoke test for a public issue, without anything personal."""

import os
import platform
import re
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from rocmbuild import __version__, _engine, _labels
from rocmbuild.container._options import real_user
from rocmbuild.container._redaction import redactor
from rocmbuild.container._selection import image_targets
from rocmbuild.host import HostGpu, detect_gpus
from rocmbuild.records import (
    Coverage,
    ReportedHost,
    ReportedImage,
    SmokeReport,
    SmokeResult,
    map_texts,
)

# Errors can quote anything, so every kind of name goes, whoever's it is.
_PERSONAL = re.compile(
    r"""\w+://\S+  # an address
    | [\w.+-]+@[\w.-]+  # a login or an email address
    | '[^'\n]*/[^'\n]*' | "[^"\n]*/[^"\n]*"  # a quoted path
    | (?<![\w.])(?:~\w*|\.\.?)?/\S+(?:[ ][^\s/]+/\S+)*  # a path, perhaps with spaces
    | (?<![\w.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.|\b)){4}(?<!\.)[\w:/-]*  # IPv4
    | \b(?:[\da-f]{4}:)?[\da-f]{2}:[\da-f]{2}\.[0-7]\b  # a PCI slot
    | (?<![\w:])(?:[\da-f]{0,4}:){2,7}[\da-f]{1,4}(?![\w:])  # IPv6 or a MAC address
    | \b[\w-]+(?:\.[\w-]+)*(?:\.[a-z]{2,}(?::\d+)?|:\d+)/[\w.:/@-]+  # an image in a registry
    | \b(?:[\w-]+\.)+(?:com|net|org|io|edu|lan|local|internal|corp|home)\b  # a host
    | \bGPU-[\da-f]{16}\b  # a serial number
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HIDDEN = "(hidden)"


def smoke_report(results: Sequence[SmokeResult], image_name: str | None) -> SmokeReport:
    """Return the report of one `smoke` command's results. Messages may quote ``image_name``."""
    image = _engine.inspect_image(results[0].image_id) if results[0].image_id else None
    gpus = detect_gpus()
    hide = _anonymizer(image_name, gpus)
    return SmokeReport(
        rocmbuild_report=1,
        rocmbuild=__version__,
        image=_describe_image(image) if image else None,
        host=ReportedHost(
            system=_system(),
            kernel=_kernel_version(platform.release()),
            engine=_engine_version() if image else None,
            cards=tuple(f"{gpu.name} ({gpu.gfx})" for gpu in gpus),
        ),
        results=tuple(_anonymous(result, hide) for result in results),
    )


def _anonymizer(image_name: str | None, gpus: Sequence[HostGpu]) -> Callable[[str], str]:
    hostname, redact = socket.gethostname(), redactor()
    names = {real_user().name, os.environ.get("USER"), hostname, hostname.partition(".")[0]}
    names |= {image_name, *(gpu.unique_id for gpu in gpus)}
    names |= set(Path.home().name.split())
    known = map(re.escape, sorted(filter(None, names), key=len, reverse=True))
    own = re.compile(rf"(?<![^\W_])(?:0x)?(?:{'|'.join(known)})(?![^\W_])", re.IGNORECASE)
    return lambda text: own.sub(_HIDDEN, _PERSONAL.sub(_HIDDEN, redact(text)))


def _anonymous(result: SmokeResult, hide: Callable[[str], str]) -> SmokeResult:
    result = map_texts(result, hide)
    return replace(
        result,
        card=result.card and replace(result.card, pci_address=None, unique_id=None),
        kernel=result.kernel and _kernel_version(result.kernel),
        findings=tuple(replace(finding, line="", remedy="") for finding in result.findings),
        coverage=result.coverage and _counts_only(result.coverage),
        remedy="",
        image_id=None,
        log=None,
    )


def _counts_only(coverage: Coverage) -> Coverage:
    """Leave out the names of what was not checked, which would not fit into an issue."""
    return replace(
        coverage,
        unchecked=(),
        libraries=tuple(replace(library, unchecked=()) for library in coverage.libraries),
        routines=tuple(replace(library, uncalled=()) for library in coverage.routines),
    )


def _describe_image(image: _engine.Image) -> ReportedImage:
    """Leave out the image's names, which can hold a private registry."""
    return ReportedImage(
        id=image.id,
        digest=image.labels.get(_labels.DIGEST, ""),
        rocm=image.labels.get(_labels.ROCM, ""),
        framework=image.labels.get(_labels.FRAMEWORK, ""),
        framework_version=image.labels.get(_labels.FRAMEWORK_VERSION, ""),
        python=image.labels.get(_labels.PYTHON, ""),
        gfx=image_targets(image),
        extended=_labels.EXTENDS in image.labels,
    )


def _kernel_version(release: str) -> str:
    """Keep the numbers alone. A kernel that someone compiled often ends in their name."""
    return re.split(r"[^\d.-]", release)[0].rstrip(".-")


def _system() -> str | None:
    with suppress(OSError):
        return platform.freedesktop_os_release()["PRETTY_NAME"]
    return None


def _engine_version() -> str:
    engine = _engine.info()
    name = f"{'Podman' if engine.is_podman else 'Docker'} {engine.version}"
    return f"{name}, rootless" if engine.rootless else name
