"""Libraries in an image resolve as they do under glibc."""

import struct

import pytest

from tests.audit import forge
from tests.audit.conftest import outcome
from tests.audit.forge import Symlink, library

SITE = "opt/venv/lib/python3.13/site-packages/"
DEP = library(soname="libdep.so.1")


def kernel(**options):
    return library("gfx803", **{"needs": ["libdep.so.1"], **options})


def cache(**paths):
    strings, table, start = b"", b"", 48 + 24 * len(paths)
    for name, path in paths.items():
        at = start + len(strings)
        table += struct.pack("<III12x", 0x303, at, at + len(name) + 1)
        strings += f"{name}\0{path}\0".encode()
    return b"glibc-ld.so.cache1.1" + struct.pack("<I24x", len(paths)) + table + strings


CONFIGURED = {
    "etc/ld.so.conf": b"include ld.so.conf.d/*.conf\ninclude /etc/ld.so.conf\n",
    "etc/ld.so.conf.d/a.conf": b"# ROCm\r\n/opt/rocm/lib/\r\n",
    "opt/rocm": Symlink("/opt/rocm-5"),
    "opt/rocm-5/lib/libdep.so.1": DEP,
    "libk.so": kernel(),
}
THROUGH_MIDDLE = {"x/libmiddle.so": library(needs=["libdep.so.1"]), "x/libdep.so.1": DEP}
RESOLVED = {
    "default folder": {"libk.so": kernel(), "usr/lib/x86_64-linux-gnu/libdep.so.1": DEP},
    "links": {
        "libk.so": kernel(),
        "lib": Symlink("usr/lib"),
        "usr/lib/libdep.so.1": Symlink("/etc/alternatives/dep"),
        "etc/alternatives/dep": Symlink("../../x/libdep.so.1.2"),
        "x/libdep.so.1.2": DEP,
    },
    "origin": {"a/libk.so": kernel(runpath="/no:${ORIGIN}/../a.libs"), "a.libs/libdep.so.1": DEP},
    "origin of a link": {
        "a/b/libk.so": kernel(runpath="$ORIGIN"),
        "x/libk.so": Symlink("../a/b/libk.so"),
        "x/libdep.so.1": DEP,
    },
    "ld.so.conf": CONFIGURED,
    "cache": CONFIGURED
    | {"etc/ld.so.cache": cache(**{"libdep.so.1": "/opt/rocm/lib/libdep.so.1"})},
    "LD_LIBRARY_PATH": {"libk.so": kernel(), "from/env/libdep.so.1": DEP},
    "inherited rpath": THROUGH_MIDDLE | {"libk.so": kernel(needs=["libmiddle.so"], rpath="/x")},
    "loaded by the parent": THROUGH_MIDDLE
    | {"libk.so": kernel(needs=["libmiddle.so", "libdep.so.1"], runpath="/x")},
    "interpreter's rpath": {
        "opt/python/bin/python3.13": library(rpath="$ORIGIN/../lib"),
        "opt/python/lib/libdep.so.1": DEP,
        SITE + "pkg/_k.cpython-313-x86_64-linux-gnu.so": kernel(),
    },
    "another package": {SITE + "vision/_C.so": kernel(), SITE + "torch/lib/libdep.so.1": DEP},
    "optional CUDA module": {
        SITE + "pkg/_k.so": library("gfx803"),
        SITE + "pkg/_dnn.so": library(needs=["libcudnn.so.8"]),
    },
}
UNRESOLVED = {
    "absent": {"libk.so": kernel()},
    "off the path": {"libk.so": kernel(), "opt/x/libdep.so.1": DEP},
    "beside, without origin": {"x/libk.so": kernel(), "x/libdep.so.1": DEP},
    "dangling": {"libk.so": kernel(), "usr/lib/libdep.so.1": Symlink("libdep.so.1.0")},
    "32 bits": {"libk.so": kernel(), "usr/lib/libdep.so.1": b"\x7fELF\1\1" + bytes(60)},
    "ldconfig not run": CONFIGURED | {"etc/ld.so.cache": cache()},
    "runpath is not inherited": THROUGH_MIDDLE
    | {"libk.so": kernel(needs=["libmiddle.so"], runpath="/x")},
    "the framework's other module": {
        SITE + "pkg/_k.so": library("gfx803"),
        SITE + "pkg/_host.so": library(needs=["libdep.so.1"]),
    },
}


@pytest.fixture
def image(check):
    env = ["LD_LIBRARY_PATH=/from/env"]
    return lambda files: check(forge.saved_image(files, env=env), "gfx803")


@pytest.mark.parametrize("name", RESOLVED)
def test_resolved(image, name):
    report = image(RESOLVED[name])
    assert (outcome(report), report.warnings) == ("ok", ())


@pytest.mark.parametrize("name", UNRESOLVED)
def test_unresolved(image, name):
    report = image(UNRESOLVED[name])
    assert outcome(report) == "fail unresolved-library"
    assert report.problems[0].symptom.startswith("libdep.so.1: cannot open shared object file")


def test_what_no_gpu_code_depends_on_only_warns(image):
    report = image({"libk.so": library("gfx803"), "_tkinter.so": library(needs=["libtk.so"])})
    assert report.verdict == "ok"
    assert report.warnings[0].startswith("/_tkinter.so needs libtk.so")


def test_libraries_opened_at_run_time_must_be_there_and_fit(image):
    files = {SITE + "tensorflow/libtensorflow_framework.so.2": library("gfx803")}
    files |= {f"usr/lib/lib{name}.so.1": library() for name in ("rocblas", "MIOpen", "rocfft")}
    (problem,) = image(files).problems
    assert "opens librocrand.so at run time" in problem.message
    assert image(files | {"usr/lib/librocrand.so.1": library("gfx803")}).verdict == "ok"
    assert image(files | {"usr/lib/librocrand.so.1": library("gfx900")}).verdict == "fail"


def test_a_shadowed_copy_leaves_doubt(image):
    def copies(first, second):
        return {
            "libk.so": kernel(),
            "from/env/libdep.so.1": library(first, soname="libdep.so.1"),
            "usr/lib/libdep.so.1": library(second, soname="libdep.so.1"),
        }

    assert image(copies("gfx803", "gfx900")).verdict == "unknown"
    assert image(copies("gfx900", "gfx803")).verdict == "fail"


def test_the_installed_runtime_dates_the_image(image):
    newer = library(sections={".hip_fatbin": forge.bundle("gfx803", version=6)})
    report = image({"libk.so": newer, "usr/lib/libamdhip64.so.5.7.31921": library()})
    assert outcome(report) == "fail unsupported-format"
