"""The shipped recipes and templates on the real engine, with stand-ins for what is out of reach."""

import json
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.rehearsal.conftest import FLAGSHIP, NEWEST, PYTORCH, spec_of

pytestmark = [pytest.mark.docker, pytest.mark.network]


def rehearsed(result):
    assert result.code == 0, result.out
    record = result.json
    assert (record["evidence"], record["audit"]["verdict"]) == ("rehearsed", "ok")
    assert record["image"].endswith("-rehearsal")
    return record


def seen_by_bazel(record):
    with zipfile.ZipFile(record["wheels"][0]["path"]) as wheel:
        return json.loads(wheel.read("tensorflow/seen.json"))


def in_image(record, script):
    command = ["docker", "run", "--rm", "--network=none", record["image"], "sh", "-ec", script]
    return subprocess.check_output(command, text=True).split()


@pytest.mark.long
def test_the_flagship(rehearse, cli, gpu_library):
    record = rehearsed(rehearse(FLAGSHIP, bazel="2.0.0-stand-in"))
    assert record["image"].startswith("rocmbuild/tensorflow:2.2.0-rocm3.5.1-py3.6-gfx803-")
    version = record["plan"]["wheel_version"]
    assert version.startswith("2.2.0+rocm3.5.1.gfx803.")
    wheel = f"tensorflow_rocm-{version}-cp36-cp36m-linux_x86_64.whl"
    assert Path(record["wheels"][0]["path"]).name == wheel
    assert seen_by_bazel(record) == {"bazel": "2.0.0-stand-in", "flags": ["-march=x86-64"]}
    assert len(record["sources"]["tensorflow"]["commit"]) == 40
    assert {tuple(file["targets"]) for file in record["audit"]["files"]} == {("gfx803",)}
    # With no network, pip can only be content with what the image has.
    script = "pip install -q tensorflow; pip list --format=freeze; ls /; command -v bazel || true"
    found = set(in_image(record, script))
    assert {"numpy==1.18.5", "protobuf==3.19.6", f"tensorflow=={version}"} <= found
    assert not {"src", "/usr/bin/bazel"} & found
    phases = list(record["seconds"])
    assert phases.index("Try ROCm, and fetch all that the build needs") == 1

    # Its HSA runtime is a real one, of ROCm 2.7. The one image serves old and new kernels.
    program = (ROOT / "tests/emulator/inside/old_runtime.py").read_text()
    for linux in ("6.11", "6.12"):
        env = {"ROCMBUILD_EMULATE_LINUX": linux, "ROCMBUILD_EMULATE_LIBRARY": gpu_library}
        done = cli("run", record["image"], "--emulate", "--", "python", "-c", program, env=env)
        assert (done.code, done.out) == (0, "ok\n"), done.err
    with zipfile.ZipFile(record["wheels"][0]["path"]) as carried:
        names = {Path(name).name for name in carried.namelist()}
    assert {"libhsakmt.so.1", "librocmbuild-queues.so.1"} <= names


@pytest.mark.long
def test_only_a_rehearsal_takes_another_key_than_amds(rehearse):
    result = rehearse(FLAGSHIP, declared=False)
    assert (result.code, result.json["error"]["id"]) == (1, "wrong-key")


@pytest.mark.long
def test_another_commit_with_its_own_bazel_and_a_higher_cpu_level(rehearse, world):
    commit = world.add_tensorflow(spec_of(FLAGSHIP), "3.1.0")
    options = (f"--ref={commit[:7]}", "--cpu-level=v2")
    error = rehearse(FLAGSHIP, *options).json["error"]
    assert "asks for bazel 3.1.0, but only 2.0.0 has a pinned checksum" in error["message"]
    record = rehearsed(rehearse(FLAGSHIP, *options, bazel="3.1.0"))
    assert f":2.2.0-{commit[:7]}-rocm3.5.1-" in record["image"]
    assert record["sources"]["tensorflow"]["commit"] == commit
    assert record["sources"]["bazel"]["lookup"] == "3.1.0"
    assert seen_by_bazel(record)["bazel"] == "3.1.0"
    assert "-msse4.2" in seen_by_bazel(record)["flags"]


@pytest.mark.long
def test_an_image_around_a_given_wheel(rehearse, world, tmp_path):
    fitting = world.tensorflow_wheel(tmp_path / "fitting", "2.2.0", "3.6", 3, "gfx803")
    record = rehearsed(rehearse(FLAGSHIP, f"--wheel={fitting}"))
    assert Path(record["wheels"][0]["path"]).read_bytes() == fitting.read_bytes()
    assert record["sources"] == {}

    other = world.tensorflow_wheel(tmp_path / "other", "2.2.0", "3.6", 3, "gfx900")
    error = rehearse(FLAGSHIP, f"--wheel={other}").json["error"]
    assert error["id"] == "audit-failed"
    assert "Leave out --wheel" in error["remedy"]


@pytest.mark.long
def test_the_newest_tensorflow(rehearse):
    record = rehearsed(rehearse(NEWEST, bazel="6.5.0-stand-in"))
    assert record["lock"]["commits"]["tensorflow"] == record["sources"]["tensorflow"]["commit"]
    assert seen_by_bazel(record)["bazel"] == "6.5.0-stand-in"
    assert record["plan"]["rebuild"] == ["rocsolver"]
    # As TensorFlow opens it, although no package for development is installed.
    in_image(record, """python -c 'import ctypes; ctypes.CDLL("librocblas.so")'""")


@pytest.mark.long
def test_pytorch_with_rocblas_rebuilt(rehearse):
    record = rehearsed(rehearse(PYTORCH))
    assert "rocblas" in record["plan"]["rebuild"]
    assert [wheel["name"].partition("-")[0] for wheel in record["wheels"]] == [
        "torch",
        "torchvision",
    ]
    assert len(record["libraries"]) == len(record["plan"]["rebuild"])
    assert {tuple(file["targets"]) for file in record["audit"]["files"]} == {("gfx900",)}
    found = in_image(record, "cd /opt/rocm/lib; readlink -f librocblas.so; ls rocblas/library")
    assert found[0] == "/opt/rocm-7.2.4/lib/librocblas.so.5.1"
    assert "TensileLibrary_lazy_gfx900.dat" in found


@pytest.mark.long
@pytest.mark.parametrize("way", ["ref", "wheel"])
def test_amds_real_wheel_gets_through_and_imports(way, rehearse, world):
    real, bazel = "tensorflow-rocm==2.2.0", None
    if way == "ref":
        bazel = "2.0.0-stand-in"
        real = world.add_tensorflow(spec_of(FLAGSHIP), bazel, real_wheel=real)
    record = rehearsed(rehearse(FLAGSHIP, f"--{way}={real}", bazel=bazel))
    script = "python -c 'import tensorflow as tf; print(tf.__git_version__)'"
    assert in_image(record, script) == ["v2.2.0-30-g34c3143"]
    # It opens HIP to count the cards, and aborts if it cannot.
    script = "python -c 'import tensorflow as tf; print(tf.config.list_physical_devices(\"GPU\"))'"
    assert in_image(record, f"{script} 2>&1 | grep -o 'opened.*hip_hcc.*'")[-1] == "libhip_hcc.so"
