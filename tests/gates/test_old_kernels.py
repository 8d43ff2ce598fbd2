"""The commands, with an image of ROCm 3.5 that lacks the fix for Linux 6.12."""

import tarfile

import pytest
from msgspec import structs

from rocmbuild import _engine, _labels
from tests.host.machines import rx580
from tests.publish.builds import wheels_only, write_result
from tests.stack import write_files

pytestmark = [pytest.mark.docker, pytest.mark.network]

SAID = "cannot use a card from Linux 6.12 on, and this machine has 6.12.38"


@pytest.fixture
def old_image(tmp_path):
    name = "rocmbuild-tests/old:3.5"
    with tarfile.open(tmp_path / "empty.tar", "w"):
        pass
    labels = {_labels.ROCM: "3.5.1", _labels.GFX: "gfx803", _labels.FRAMEWORK: "tensorflow"}
    _engine.import_image(tmp_path / "empty.tar", name, labels, ["none"])
    yield name
    _engine.untag(name)


@pytest.fixture(autouse=True)
def _new_kernel(host, own_machine):
    host(rx580(), kernel="6.12.38")


def test_run_smoke_and_bench_refuse_it(cli, old_image):
    result = cli("run", old_image, "--json", "--print")
    assert (result.code, result.json["error"]["id"]) == (3, "kernel-too-new")
    for way_round in ("--allow-failed", "--no-gpu"):
        assert cli("run", old_image, "--print", way_round).code == 0
    for verb in ("smoke", "bench"):
        result = cli(verb, old_image, "--json")
        assert result.code == 3
        assert SAID in result.out


def test_pull_says_so(command, address, tmp_path):
    plan = structs.replace(wheels_only(), rocm="3.5.1")
    pushed = command("push", write_result(tmp_path / "built", plan).folder, "--registry", address)
    assert pushed.code == 0, pushed.err
    result = command("pull", plan.name, "--registry", address, "--wheels", tmp_path / "pulled")
    assert result.code == 0, result.err
    assert SAID in " ".join(result.err.split())


def test_build_says_so_where_the_fix_is_left_out(cli, tmp_path):
    fix = {"format": 2, "title": "-", "component": "rocm", "symptom": "-", "when": {"rocm": ["0"]}}
    fix |= {"links": ["https://example.org/"], "changes": [{"run_env": {"A": "1"}}]}
    recipes = write_files(tmp_path / "recipes", {"hsakmt-queue-buffers/fix.yaml": fix})
    # An empty folder ends the build at once.
    select = ("--rocm", "3.5", "--gfx", "gfx803", "--offline", tmp_path / "absent")
    assert SAID in " ".join(cli("build", *select, "--recipes", recipes).err.split())
    assert "cannot use a card" not in cli("build", *select).err
