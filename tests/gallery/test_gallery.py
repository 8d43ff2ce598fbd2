"""Each known fault, on the software GPU: wrong with Debian's compiler and libraries, right with
those that the recipes build."""

import re
from pathlib import Path

import pytest

from rocmbuild import _engine, emulator

pytestmark = [pytest.mark.docker, pytest.mark.network]

GALLERY = Path(__file__).parent
WRONG = "wrong\n"
# The case, its program, a target that shows it, and what Debian's build ends with.
CASES = [
    ("lost-clamp", "arithmetic", "gfx803", WRONG),
    ("wide-product", "arithmetic", "gfx803", WRONG),
    ("24-bit-product", "arithmetic", "gfx803", WRONG),
    ("unsigned-quotient", "arithmetic", "gfx803", WRONG),
    ("least-quotient", "arithmetic", "gfx803", WRONG),
    ("float-quotient", "arithmetic", "gfx803", WRONG),
    ("array-store", "arithmetic", "gfx803", WRONG),
    ("pair-constant", "arithmetic", "gfx1010", WRONG),
    ("zero-sign", "arithmetic", "gfx803", WRONG),
    ("shuffle", "shuffle", "gfx803", "made a wild access"),
    ("dynamic-lds", "memory", "gfx803", "broke the rule lds-alignment"),
    ("dynamic-lds-by-call", "memory", "gfx803", "broke the rule lds-alignment"),
    ("flat-lds", "memory", "gfx803", "broke the rule flat-lds-m0"),
    ("flat-lds-after-index", "memory", "gfx803", "broke the rule flat-lds-m0"),
    ("lds-after-call", "memory", "gfx803", WRONG),
    ("host-atomics", "memory", "gfx803", "broke the rule host-atomic"),
    ("printf", "memory", "gfx803", "broke the rule host-atomic"),
]


@pytest.fixture(scope="module")
def image(cli, base_image, tmp_path_factory):
    select = ("--recipes", GALLERY, "--framework", "gallery", "--gfx", "gfx803")
    where = ("--base-image", base_image, "--out", tmp_path_factory.mktemp("dist"))
    result = cli("build", "--json", "--no-smoke", *select, *where)
    assert result.code == 0, result.err
    yield result.json["image"]
    _engine.untag(result.json["image"])


def emulate(container, target, gpu_library):
    """Return the exit code, and all that was printed."""
    done = _engine.run_container(emulator.attach(container, target, gpu_library), timeout=600)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def ours(image, gpu_library):
    def run(program, case, target="gfx803", env=()):
        container = _engine.Container(image=image, command=(program, case), network="none", env=env)
        return emulate(container, target, gpu_library)

    return run


@pytest.fixture(scope="module")
def debians(compiler_image, gpu_library, tmp_path_factory):
    mounts = [
        _engine.Mount(GALLERY / "programs", "/source", read_only=True),
        _engine.Mount(tmp_path_factory.mktemp("debian"), "/out"),
    ]

    def container(*command):
        return _engine.Container(
            image=compiler_image, command=command, mounts=mounts, network="none"
        )

    def run(program, case, target="gfx803"):
        return emulate(container("env", "PATH=/out:/usr/bin", program, case), target, gpu_library)

    done = _engine.run_container(container("sh", "-c", "cd /source && bash build.sh /out"))
    assert done.returncode == 0, done.stderr
    return run


@pytest.mark.parametrize(
    ("case", "program", "target", "symptom"), CASES, ids=[case for case, *_ in CASES]
)
def test_only_debians_compiler_has_the_fault(debians, ours, case, program, target, symptom):
    code, printed = debians(program, case, target)
    assert code == 1, printed
    assert symptom in printed
    said = "the GPU says 42\n" if case == "printf" else ""
    assert ours(program, case, target) == (0, f"{said}right\n")


def test_a_failed_assertion_is_printed_only_with_our_compiler(debians, ours):
    message = "assertion `word == 41' failed"
    _, printed = debians("memory", "assert")
    assert "broke the rule host-atomic" in printed
    assert message not in printed
    _, printed = ours("memory", "assert")
    assert message in printed
    assert "kernel insist(int) trapped" in printed


def test_only_debians_index_of_rocblas_leads_to_stale_caches(ours):
    stock = ["ROCMBUILD_PRODUCTS=stock"]
    untrimmed = [*stock, "ROCBLAS_TENSILE_LIBPATH=/opt/programs/debian-rocblas"]
    code, printed = ours("products", "stale-cache", env=untrimmed)
    assert code == 1, printed
    assert "broke the rule stale-cache" in printed
    assert ours("products", "stale-cache", env=stock) == (0, "right\n")
    assert ours("products", "stale-cache") == (0, "right\n")


def test_only_our_compiler_empties_the_outer_cache_first(debians, ours):
    assert re.findall(r"gl\d", debians("cat", "/out/acquire.s")[1]) == ["gl0", "gl1"]
    assert re.findall(r"gl\d", ours("cat", "/opt/programs/bin/acquire.s")[1]) == ["gl1", "gl0"]
