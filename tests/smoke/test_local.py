"""`smoke --local`, through the real payload in processes of its own."""

import json
import re
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from rocmbuild.cli._smoke import command
from rocmbuild.container import DeviceRequest, SmokeOptions, smoke_test_local
from rocmbuild.errors import InputError
from tests.host.machines import machine, rx580, rx6700
from tests.smoke.conftest import STANDIN


@pytest.fixture
def smoke(standin, tmp_path, monkeypatch):
    def run(words, *arguments, cards=()):
        standin(words)
        monkeypatch.setenv("ROCMBUILD_SYSROOT", str(machine(tmp_path / "root", *cards)))
        chosen = ["--local", "--json", "--python", sys.executable, "--framework", "cupy"]
        result = CliRunner().invoke(
            command, [*chosen, *arguments], standalone_mode=False, catch_exceptions=False
        )
        return result.return_value, json.loads(result.stdout)

    return run


def test_a_good_run_on_the_cpu_is_no_pass(smoke):
    code, report = smoke("", "--cpu", cards=[rx580()])
    assert (code, report["status"], report["card"]) == (0, "self-test", None)
    assert report["accuracy"] > 0.87
    assert report["drift"] < 1e-5
    assert report["images_per_second"] > 0
    assert [check["ok"] for check in report["checks"]] == [True] * 15
    assert [check["name"] for check in report["skipped"]] == ["freed memory"]


def test_a_framework_is_named_as_for_build(smoke):
    with pytest.raises(InputError, match="NumPy, and tensorflow"):
        smoke("", "--cpu", "--framework", "TF@2.2")


def test_no_gpu(smoke):
    code, report = smoke("none")
    assert (code, report["status"]) == (3, "no-gpu")
    assert "rocmbuild doctor" in report["remedy"]


def test_an_abort_is_diagnosed_on_each_card_with_its_override(smoke, tmp_path, monkeypatch):
    (tmp_path / "cupy-13.6.0+rocm5.7.gfx803.gfx1030.dist-info").mkdir()
    monkeypatch.setenv("PYTHONPATH", f"{STANDIN}:{tmp_path}")
    monkeypatch.setenv("HSA_OVERRIDE_GFX_VERSION", "9.0.0")
    code, report = smoke("no-binary", "--all-gpus", cards=[rx580(), rx6700()])
    assert (code, report["status"]) == (1, "failed")
    assert "crashed with SIGABRT while checking matrix products (rocBLAS)" in report["message"]
    assert report["findings"][0]["id"] == "no-binary-for-gpu"
    assert "--gfx gfx803" in report["remedy"]
    first, second = (Path(result["log"]).read_text() for result in report["results"])
    assert "saw 0 None" in first
    assert "saw 1 10.3.0" in second


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("hang", "hung for 1 seconds"),
        ("quit", "stopped with exit code 0 while checking"),
        ("raise", "matrix products (rocBLAS) raised RuntimeError: HIPBLAS_STATUS_INTERNAL_ERROR"),
    ],
)
def test_other_errors_fail(smoke, words, message):
    code, report = smoke(words, *["--timeout=1"] * (words == "hang"))
    assert (code, report["status"]) == (1, "failed")
    assert message in report["message"]


def test_logs_and_results_hold_no_secrets(smoke, monkeypatch):
    settings = {
        "HF_TOKEN": "supersecret",
        "https_proxy": "http://ada:Pr0xy-word@127.0.0.1:1",
        "PIP_INDEX_URL": "http://127.0.0.1:1/t/t0ken-in-path/simple",
        "LEAK": "refused supersecret, Pr0xy-word and t0ken-in-path",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    _, report = smoke("leak")
    written = Path(report["log"]).read_text() + json.dumps(report)
    assert "'HF_TOKEN': '***'" in written
    assert "refused ***, *** and ***" in report["message"]
    assert not re.search("supersecret|Pr0xy|t0ken", written)


def test_a_folder_without_mnist_is_wrong_input(smoke, tmp_path):
    with pytest.raises(InputError, match="holds neither"):
        smoke("", "--cpu", "--data", str(tmp_path))


def test_a_card_without_a_render_node_is_not_counted(standin, tmp_path, monkeypatch):
    root = machine(tmp_path / "root", rx580(), rx580())
    (root / "dev/dri/renderD128").unlink()
    monkeypatch.setenv("ROCMBUILD_SYSROOT", str(root))
    standin("raise")
    (result,) = smoke_test_local(["cupy"], sys.executable, DeviceRequest(gpus=[0]), SmokeOptions())
    assert "saw 0 None" in Path(result.log).read_text()
