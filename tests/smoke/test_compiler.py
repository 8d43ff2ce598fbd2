"""The compiler's known cases, with Debian's own faulty compiler on the software GPU."""

import json

import pytest

from rocmbuild import _engine, emulator
from rocmbuild._paths import PAYLOAD
from rocmbuild.payload.smoke._compiler import UNFIXED
from rocmbuild.payload.smoke._known_cases import CASES

pytestmark = [pytest.mark.docker, pytest.mark.network]

NAMES = [case.name for case in CASES]
OF_THE_CARD = ["dynamic-lds", "flat-lds", "host-atomics"]


@pytest.fixture
def smoke(gpu_library, compiler_image):
    def run(target, unfixed):
        container = _engine.Container(
            image=compiler_image,
            command=["python3", "-Bm", "rocmbuild_smoke", "--json", "--command", '["true"]'],
            mounts=[_engine.Mount(PAYLOAD / "smoke", "/test/rocmbuild_smoke", read_only=True)],
            env=["PYTHONPATH=/test", f"{UNFIXED}={' '.join(unfixed)}"],
            network="none",
        )
        done = _engine.run_container(emulator.attach(container, target, gpu_library), timeout=600)
        return json.loads(done.stdout)

    return run


def cases(entries):
    return [entry["name"].removeprefix("compiler case ") for entry in entries]


@pytest.mark.parametrize(
    ("target", "unfixed", "right"),
    [
        (
            "gfx803",
            [*OF_THE_CARD, "indexed-byte"],
            ["pair-constant", "half-product", "cache-order"],
        ),
        ("gfx1010", ["indexed-byte"], ["lost-clamp", "high-byte", *OF_THE_CARD]),
    ],
)
def test_each_fault_shows_on_the_targets_that_have_it(smoke, target, unfixed, right):
    report = smoke(target, unfixed)
    assert report["status"] == "failed"
    assert cases(report["skipped"]) == unfixed
    assert cases(check for check in report["checks"] if check["ok"]) == ["own test", *right]
    wrong = cases(check for check in report["checks"] if not check["ok"])
    assert wrong == [name for name in NAMES if name not in unfixed + right]
    assert "compiler case unsigned-quotient (LLVM)" in report["message"]
    assert "compiler case half2-members (HIP's headers)" in report["message"]


@pytest.mark.parametrize("name", OF_THE_CARD)
def test_each_rule_of_the_card_is_broken_on_gfx803(smoke, name):
    report = smoke("gfx803", [other for other in NAMES[1:] if other != name])
    assert report["status"] == "failed"
    assert f"stopped while checking compiler case {name} (LLVM)" in report["message"]


def test_a_crash_of_the_compiler_is_blamed_on_its_case(smoke):
    report = smoke("gfx1010", [name for name in NAMES[1:] if name != "indexed-byte"])
    assert (report["status"], report["crashed"]) == ("failed", True)
    assert "while checking compiler case indexed-byte (LLVM)" in report["message"]


@pytest.mark.parametrize(("target", "status"), [("gfx803", "failed"), ("gfx900", "emulated")])
def test_with_all_else_unfixed_the_clamp_decides(smoke, target, status):
    report = smoke(target, NAMES[1:])
    assert (report["status"], cases(report["skipped"])) == (status, NAMES[1:])
    assert cases(report["checks"]) == ["own test", "lost-clamp"]
