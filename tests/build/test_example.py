"""A framework that only --recipes knows: compiled, run on the software GPU, and pushed."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
import yaml

from rocmbuild import _engine
from rocmbuild._engine import _client
from tests.build.conftest import archive
from tests.conftest import ROOT
from tests.publish.servers import registry

pytestmark = [pytest.mark.docker, pytest.mark.network]

EXAMPLE = ROOT / "tests" / "example"
SELECT = ("--framework", "saxpy", "--gfx", "gfx803")


@pytest.fixture
def build(cli, base_image, tmp_path):
    def run(recipes):
        where = ("--base-image", base_image, "--out", tmp_path / "dist")
        return cli("build", "--json", "--recipes", recipes, *SELECT, *where)

    yield run
    for name in _client.call("images", "rocmbuild/saxpy", "--format={{.Tag}}").split():
        _engine.untag(f"rocmbuild/saxpy:{name}")


def test_it_is_built_run_by_its_own_smoke_test_and_pushed(build, cli, tmp_path):
    result = build(EXAMPLE)
    assert result.code == 0, result.err
    record = result.json
    assert (record["evidence"], record["emulated"]) == ("built", True)
    assert "1000 results of the wheel" in record["emulation"][0]["checks"][0]["detail"]
    assert record["sources"]["saxpy"]["patches"] == "sign.patch"
    summary = json.loads(Path(record["folder"], "evidence.json").read_text())
    assert (summary["emulated"], summary["compile_digest"]) == (
        True,
        record["plan"]["compile_digest"],
    )
    assert [wheel["name"].partition("+")[0] for wheel in record["wheels"]] == ["saxpy-1.0"]
    with tarfile.open(archive(record, "programs")["path"]) as programs:
        assert "opt/programs/bin/saxpy" in programs.getnames()

    default_command = cli("run", "--emulate", record["image"])
    assert default_command.out.split() == [str(odd) for odd in range(1, 16, 2)], default_command.err

    with registry(tmp_path) as host:
        place = ("--registry", f"{host}/example", "--recipes", EXAMPLE, *SELECT, "--json")
        pushed = cli("push", *place, "--out", tmp_path / "dist")
        assert pushed.code == 0, pushed.out + pushed.err
        (listed,) = cli("list", *place).json["builds"]
    assert (listed["evidence"], listed["emulated"]) == ("built", True)
    assert listed["release"]["plan"]["digest"] == record["plan"]["digest"]


@pytest.mark.long
def test_a_stack_of_programs_needs_no_wheel(build, tmp_path):
    recipe = shutil.copytree(EXAMPLE, tmp_path / "recipes") / "frameworks/saxpy.yaml"
    content = yaml.safe_load(recipe.read_text())
    del content["build"][0]["steps"][1], content["runtime"]
    recipe.write_text(yaml.safe_dump(content | {"smoke_test": {"run": ["saxpy", "2"]}}))
    result = build(tmp_path / "recipes")
    assert result.code == 0, result.err
    record = result.json
    assert (record["wheels"], record["evidence"], record["emulated"]) == ([], "built", True)


@pytest.mark.long
def test_a_wrong_kernel_fails_its_own_smoke_test_and_gets_no_tag(build, tmp_path):
    recipe = shutil.copytree(EXAMPLE, tmp_path / "recipes") / "frameworks/saxpy.yaml"
    recipe.write_text(
        recipe.read_text().replace("series: ", "skip_patches: [sign.patch], series: ")
    )
    result = build(tmp_path / "recipes")
    assert result.code == 1
    assert "The wheel's result is wrong" in result.json["error"]["message"]
    assert _client.call("images", "rocmbuild/saxpy", "--quiet") == ""


@pytest.mark.long
def test_the_cmake_example_runs_its_tests_on_the_software_gpu(cli, base_image, tmp_path):
    project = ROOT / "examples" / "cmake-project"
    select = ("--recipes=recipes", "--framework=histogram", "--gfx=gfx803")
    where = ("--base-image", base_image, "--out", tmp_path)
    result = cli("build", "--json", *select, *where, cwd=project)
    assert result.code == 0, result.err
    try:
        assert result.json["emulated"]
        again = cli("run", result.json["image"], "--emulate", "--", "run-tests")
        assert "100% tests passed, 0 tests failed out of 3" in again.out, again.err
    finally:
        _engine.untag(result.json["image"])
