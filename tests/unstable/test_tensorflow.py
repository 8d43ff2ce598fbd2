"""AMD's real TensorFlow through the whole pipeline, on Debian unstable's ROCm with its real MIOpen.

Unstable moves, so these tests can stop working through no change here.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from rocmbuild import _engine, emulator
from rocmbuild._paths import DATA

pytestmark = [pytest.mark.docker, pytest.mark.network, pytest.mark.long]

HERE = Path(__file__).parent
BASE = "rocmbuild-tests/unstable"
# Debian 13 stays, for the bitcode that XLA can read. A mirror's index of unstable may be weeks old.
ADD_UNSTABLE = r"sed -i -E '1{p; s/^deb (\S+) trixie /deb [check-valid-until=no] \1 sid /}'"


@pytest.fixture(scope="module")
def record(cli, base_image, tmp_path_factory):
    subprocess.run(
        ["docker", "build", "--quiet", "--tag", BASE, "-"],
        input=f"FROM {base_image}\nRUN {ADD_UNSTABLE} /etc/apt/sources.list\n".encode(),
        env={**os.environ, "DOCKER_BUILDKIT": "1"},
        check=True,
    )
    stack = ["--recipes", HERE / "recipes", "--rocm=6.4-unstable", "--gfx=gfx906"]
    how = ["--base-image", BASE, "--rehearsal", "--out", tmp_path_factory.mktemp("dist"), "--json"]
    built = cli("build", *stack, "--wheel=tensorflow-rocm==2.14.0.600", *how)
    assert built.code == 0, built.err
    yield built.json
    _engine.untag(built.json["image"])


def test_the_slimmed_image_trains_mnist_on_the_software_gpu(record, cli):
    assert (record["audit"]["verdict"], record["plan"]["slim"]) == ("ok", True)
    # `smoke` would check for races, and stop in rocSOLVER before the training.
    result = cli("run", record["image"], "--emulate", "--", "rocmbuild-smoke", "--json").json
    wrong = {check["library"] for check in result["checks"] if not check["ok"]}
    assert wrong <= {"rocSOLVER"}, result["message"]
    assert result["accuracy"] > 0.87
    assert {"MIOpen", "rocBLAS"} < {check["library"] for check in result["checks"]}


def test_its_benchmark_gives_right_results(record, cli):
    (result,) = cli("bench", record["image"], "--emulate", "--json").json["results"]
    assert (result["status"], len(result["measurements"])) == ("emulated", 4), result["message"]


def test_the_smoke_test_stops_at_the_race_in_an_unfixed_rocsolver(record, cli):
    result = cli("smoke", record["image"], "--emulate", "--json").json
    assert result["status"] == "failed"
    assert re.search(r"getf2_small_kernel<.* broke the rule lds-race", result["message"])


def test_the_fix_lets_batch_norm_train_on_the_first_navi(record, gpu_library):
    script = "python /test/batch_norm.py 2>&1 | grep -m 1 -oE 'not a valid operand|is right'"
    fix = "python /fix/portable_sums.py $ROCM_PATH/lib/libMIOpen.so"
    container = _engine.Container(
        image=record["image"],
        command=["sh", "-c", f"{script}; {fix} >&2; {script}"],
        mounts=[
            _engine.Mount(HERE, "/test", read_only=True),
            _engine.Mount(DATA / "patches/miopen-navi-batch-norm", "/fix", read_only=True),
        ],
        network="none",
    )
    done = _engine.run_container(emulator.attach(container, "gfx1010", gpu_library))
    assert done.stdout.splitlines() == ["not a valid operand", "is right"], done.stderr
