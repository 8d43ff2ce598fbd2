"""The verdicts of a run on the software GPU, for which a small library stands in here."""

import json
import os
import subprocess
import sys

import pytest

from rocmbuild._paths import PAYLOAD
from rocmbuild.container import (
    DeviceRequest,
    SmokeOptions,
    smoke_test_local,
    targets_to_emulate,
)
from rocmbuild.container._result import emulated_report
from rocmbuild.container._watch import Report
from rocmbuild.errors import InputError, MachineError
from rocmbuild.payload.smoke import _driver
from rocmbuild.records import Check
from tests.host.machines import machine, rx580
from tests.smoke.conftest import STANDIN


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("a folder") / "librocmbuild-gpu.so"
    subprocess.run(
        ["g++", "-shared", "-fPIC", STANDIN / "software_gpu.cpp", "-o", path], check=True
    )
    return path


@pytest.fixture
def emulate(standin, library, monkeypatch):
    monkeypatch.setenv("ROCMBUILD_EMULATE_LIBRARY", str(library))

    def run(words, timeout=600):
        standin(words)
        request = DeviceRequest(emulate=True, targets=["gfx803"])
        (result,) = smoke_test_local(
            ["cupy"], sys.executable, request, SmokeOptions(timeout=timeout)
        )
        assert (result.emulated_gfx, result.card) == ("gfx803", None)
        return result

    return run


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("", "emulated", "on the software GPU, as gfx803. No card was tested."),
        ("idle", "failed", "ran no kernel"),
        ("none", "failed", "On the software gfx803: CuPy finds no GPU"),
        ("stop-inconclusive", "inconclusive", "matrix products (rocBLAS): v_unheard_of"),
        ("stop-failed", "failed", "matrix products (rocBLAS): v_unheard_of in the kernel gemm"),
        ("no-binary", "failed", "crashed with SIGABRT while checking matrix products"),
    ],
)
def test_verdicts(emulate, words, status, message):
    result = emulate(words)
    assert result.status == status
    assert message in result.message


def test_the_search_for_races_cannot_be_turned_off(emulate, monkeypatch):
    monkeypatch.setenv("ROCMBUILD_EMULATE_RACES", "0")
    assert emulate("race").status == "failed"


def test_a_wrong_result_outweighs_a_later_unknown_instruction(tmp_path):
    (tmp_path / "log").write_text("")
    checks = (Check(name="sums", library="rocPRIM", ok=False, detail=""),)
    stopped = Report(status="inconclusive", message="v_new", emulated_gfx="gfx803", checks=checks)
    report = emulated_report(stopped, "gfx803", tmp_path / "log")
    assert (report.status, "sums (rocPRIM)" in report.message) == ("failed", True)


def test_a_slow_machine_does_not_condemn_the_build(emulate):
    assert emulate("hang", timeout=1).status == "inconclusive"


def test_a_library_that_does_not_load_is_inconclusive(emulate, tmp_path, monkeypatch):
    (tmp_path / "librocmbuild-gpu.so").write_text("not a library")
    monkeypatch.setenv("ROCMBUILD_EMULATE_LIBRARY", str(tmp_path / "librocmbuild-gpu.so"))
    assert emulate("none").status == "inconclusive"


def test_a_preloaded_software_gpu_does_not_speak_for_the_card(
    standin, library, tmp_path, monkeypatch
):
    standin("raise")
    (tmp_path / "gpu.so").symlink_to(library)
    monkeypatch.setenv("LD_PRELOAD", str(tmp_path / "gpu.so"))
    monkeypatch.setenv("ROCMBUILD_EMULATE", "gfx803")
    monkeypatch.setenv("ROCMBUILD_SYSROOT", str(machine(tmp_path / "root", rx580())))
    (result,) = smoke_test_local(["cupy"], sys.executable, DeviceRequest(), SmokeOptions())
    assert (result.card, result.emulated_gfx) == (None, "gfx803")


def test_a_plain_file_is_not_the_driver(tmp_path, monkeypatch):
    monkeypatch.setattr(_driver, "_AMD_DRIVERS", (str(tmp_path / "kfd"), "/dev/zero"))
    with open(tmp_path / "kfd", "w"):
        assert not _driver.holds_amd_driver()
        with open("/dev/zero"):
            assert _driver.holds_amd_driver()


@pytest.mark.parametrize(
    ("words", "script", "flags", "code", "status", "message"),
    [
        ("", "echo sums agree", [], 0, "emulated", "The test of tiny 1.0 holds"),
        ("", "echo 2 is not 3; exit 1", [], 1, "failed", "exit code 1: 2 is not 3"),
        ("", "kill -SEGV $$", [], 1, "failed", "signal 11"),
        ("none", "true", [], 1, "failed", "HIP finds no GPU"),
        ("", "true", ["--cpu"], 2, "bad-option", "takes no --cpu, --data"),
        (
            "",
            "echo rocmbuild-gpu: inconclusive: v_new > $ROCMBUILD_EMULATE_REPORT; exit 3",
            [],
            3,
            "inconclusive",
            "v_new",
        ),
    ],
)
def test_a_frameworks_own_test(library, tmp_path, words, script, flags, code, status, message):
    (tmp_path / "rocmbuild_smoke").symlink_to(PAYLOAD / "smoke")
    (tmp_path / "libamdhip64.so").symlink_to(library)
    variables = {"LD_LIBRARY_PATH": str(tmp_path), "LD_PRELOAD": "libamdhip64.so"}
    own = ["--title=tiny 1.0", "--command", json.dumps(["sh", "-c", script])]
    # Without site-packages, since such an image need not have NumPy.
    done = subprocess.run(
        [sys.executable, "-BS", "-m", "rocmbuild_smoke", *own, "--json", *flags],
        cwd=tmp_path,
        env={**os.environ, **variables, "ROCMBUILD_EMULATE": "gfx900", "STANDIN": words},
        capture_output=True,
    )
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"]) == (code, status)
    assert message in report["message"]


@pytest.mark.parametrize(
    ("served", "wanted", "emulated"),
    [
        (["gfx803", "gfx1100", "gfx906:xnack-"], [], ("gfx803", "gfx906")),
        (["gfx803", "gfx1010"], ["gfx1010"], ("gfx1010",)),
        ([], ["gfx900"], ("gfx900",)),
        ([], [], InputError),
        (["gfx803"], ["gfx900"], InputError),
        (["gfx1100"], [], MachineError),
        (["gfx803", "gfx1100"], ["gfx1100"], MachineError),
        (["gfx906:xnack+"], [], MachineError),
        (["gfx906:sramecc-"], [], MachineError),
        (["gfx906:sramecc+:xnack-"], [], ("gfx906",)),
    ],
)
def test_which_cards_are_emulated(served, wanted, emulated):
    if isinstance(emulated, tuple):
        assert targets_to_emulate(served, wanted) == emulated
    else:
        with pytest.raises(emulated):
            targets_to_emulate(served, wanted)
