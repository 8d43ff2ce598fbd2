"""The payload on real frameworks, on the CPU."""

import asyncio
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from rocmbuild._paths import PAYLOAD
from rocmbuild.container import DeviceRequest, SmokeOptions, smoke_test_local
from tests.conda import install
from tests.smoke import faults

pytestmark = pytest.mark.network

OLD_PINS = ["numpy<1.19", "protobuf<3.20"]
# The backend, conda-forge's packages, and PyPI's.
STACKS = {
    "TensorFlow 1.10": ("tensorflow", ["python 3.6.*"], ["tensorflow==1.10.0", "protobuf<3.20"]),
    "TensorFlow 1.13": ("tensorflow", ["python 3.6.*"], ["tensorflow==1.13.2", *OLD_PINS]),
    "TensorFlow 1.15": ("tensorflow", ["python 3.6.*"], ["tensorflow-cpu==1.15.0", *OLD_PINS]),
    "TensorFlow 2.0": ("tensorflow", ["python 3.6.*"], ["tensorflow==2.0.0", *OLD_PINS]),
    "TensorFlow 2.2": ("tensorflow", ["python 3.6.*"], ["tensorflow-cpu==2.2.0", *OLD_PINS]),
    "TensorFlow 2.19": (
        "tensorflow",
        ["python 3.12.*"],
        ["tensorflow-cpu==2.19.1", "numpy==2.0.2"],
    ),
    "PyTorch 2": ("pytorch", ["python 3.12.*", "pytorch 2.* cpu_generic*", "numpy"], []),
}
# The flagship's framework is tried on every run.
EACH_STACK = [
    pytest.param(name, marks=() if name == "TensorFlow 2.2" else pytest.mark.long)
    for name in STACKS
]


def python_with(stack, downloads):
    _, packages, wheels = STACKS[stack]
    prefix = downloads / f"smoke-{stack.replace(' ', '-').lower()}"
    python = str(prefix / "bin" / "python")
    if not (prefix / "complete").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        asyncio.run(install([*packages, "pip"], prefix, downloads / "conda"))
        if wheels:
            pip = [python, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--no-compile"]
            subprocess.run([*pip, "--prefer-binary", *wheels], check=True)
        (prefix / "complete").touch()
    return python


@pytest.fixture(autouse=True)
def _no_cards(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCMBUILD_SYSROOT", str(tmp_path))


@pytest.mark.parametrize("stack", EACH_STACK)
def test_self_test_on_the_cpu_and_no_gpu_without_the_option(stack, downloads):
    python, backends = python_with(stack, downloads), ["cupy", "pytorch", "tensorflow"]
    (result,) = smoke_test_local(backends, python, DeviceRequest(cpu=True), SmokeOptions())
    assert result.status == "self-test", Path(result.log).read_text()
    assert result.framework.startswith(f"{stack}.")
    assert result.drift < 1e-5
    assert [check.name for check in result.skipped] == ["freed memory"]
    (result,) = smoke_test_local([STACKS[stack][0]], python, DeviceRequest(), SmokeOptions())
    assert result.status == "no-gpu"
    assert "not a ROCm build" in result.message


@pytest.mark.long
@pytest.mark.parametrize("stack", ["TensorFlow 2.2", "PyTorch 2"])
def test_each_injected_fault_is_caught(stack, downloads, tmp_path):
    (tmp_path / "rocmbuild_smoke").symlink_to(PAYLOAD / "smoke")
    printed = subprocess.check_output(
        [python_with(stack, downloads), "-B", faults.__file__, STACKS[stack][0], "--cpu"],
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
    )
    assert [fault for fault, said in json.loads(printed).items() if said] == list(faults.FAULTS)


def test_tensorflow_skips_an_operator_that_the_device_lacks(downloads, tmp_path):
    (tmp_path / "rocmbuild_smoke").symlink_to(PAYLOAD / "smoke")
    # In this release, XLA's device has products and no determinant.
    script = """if True:
        import numpy
        from rocmbuild_smoke._backend_tensorflow import Backend, tf
        backend, ones = Backend(cpu=True), numpy.ones((1, 1, 1), "f")
        backend.place = "/device:XLA_CPU:0"
        print(backend.matmul(ones, ones, False, False))
        backend._run_if_supported("det", tf.linalg.det, ones)
    """
    python = python_with("TensorFlow 2.2", downloads)
    done = subprocess.run([python, "-Bc", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "[[[1.]]]\n"
    assert "SkippedError: TensorFlow 2.2.0 has no kernel of det" in done.stderr.splitlines()[-1]


def bench_on_the_cpu(stack, downloads, folder):
    (folder / "payload").symlink_to(PAYLOAD)
    command = [python_with(stack, downloads), "-B", "-m", "payload.bench", "--cpu"]
    done = subprocess.run(
        [*command, f"--backend={STACKS[stack][0]}"], cwd=folder, capture_output=True
    )
    return json.loads(done.stdout), done.stderr.decode()


@pytest.mark.parametrize("stack", EACH_STACK)
def test_the_benchmark_checks_and_times_its_work(stack, downloads, tmp_path):
    report, log = bench_on_the_cpu(stack, downloads, tmp_path)
    assert report["status"] == "self-test", log
    assert [item["unit"] for item in report["measurements"]] == ["GFLOPS"] * 3 + ["images a second"]


def test_a_profiler_that_sees_no_gpu_kernel_fails(downloads):
    python, options = python_with("TensorFlow 2.2", downloads), SmokeOptions(profiler=True)
    (result,) = smoke_test_local(["tensorflow"], python, DeviceRequest(cpu=True), options)
    assert result.status == "failed"
    assert [check.name for check in result.checks if not check.ok] == ["profiler"]
    assert "results are correct" in result.remedy
