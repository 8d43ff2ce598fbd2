"""Coverage-guided fuzzing of the audit. Any exception but InputError is a finding.

pip install atheris; python -m tests.audit.fuzz -max_total_time=600
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import msgspec

with atheris.instrument_imports(include=["rocmbuild"]):
    from rocmbuild.audit import audit

from rocmbuild.errors import InputError
from tests.audit import forge
from tests.audit.samples import BUNDLE, FILES, LIBRARY, SAMPLES
from tests.audit.test_bad_input import registering
from tests.audit.test_loader import CONFIGURED, cache
from tests.audit.test_verdicts import DATA, HEADER, ROCBLAS


def in_image(name, others=FILES):
    return lambda data: forge.saved_image(others | {name: data})


# Wrapping the input after it is mutated gets it past the checksums around it.
INDEX = DATA + "TensileLibrary_lazy_gfx803.dat"
WRAPPED = [
    *((bytes, data) for data in SAMPLES.values()),
    (bytes, registering(0)),
    (bytes, forge.tar(forge.oci_layout(FILES))),
    (forge.compressed, BUNDLE),
    (lambda data: forge.wheel({"libk.so": data}), LIBRARY),
    (in_image("lib/libk.so"), LIBRARY),
    (in_image("etc/ld.so.cache", CONFIGURED), cache(**{"libdep.so.1": "/lib/libdep.so.1"})),
    (in_image("etc/ld.so.conf", CONFIGURED), CONFIGURED["etc/ld.so.conf"]),
    (in_image(HEADER), b'kSupportedGfxVersions[]{"gfx803", /* a */ "gfx900" // b\n};'),
    (in_image(INDEX, ROCBLAS), ROCBLAS[INDEX]),
]


def main(scratch):
    def run(data):
        subject = scratch / "subject"
        subject.write_bytes(WRAPPED[data[0] % len(WRAPPED)][0](data[1:]) if data else b"")
        with suppress(InputError):
            msgspec.json.encode(audit(subject, ["gfx803", "gfx1031"], "5.7"))

    seeds = {str(index): bytes([index]) + data for index, (_, data) in enumerate(WRAPPED)}
    corpus = forge.folder(scratch / "corpus", seeds)
    atheris.Setup([*sys.argv, "-timeout=20", "-rss_limit_mb=500", str(corpus)], run)
    atheris.Fuzz()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
