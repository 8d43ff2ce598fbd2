"""The full check of a toy framework, in a container on the software GPU."""

import os
import subprocess
import textwrap
import time
from pathlib import Path

import pytest

from rocmbuild import _engine
from rocmbuild.catalog import load_catalog
from rocmbuild.container import FullOptions, SmokeOptions, cases_version
from rocmbuild.container._device import Device
from rocmbuild.container._full import run_full_check, suite_for
from rocmbuild.container._result import untested_result
from rocmbuild.records import known_results, passed_full_check, read_report
from tests.stack import write_files

pytestmark = [pytest.mark.docker, pytest.mark.network]

RECIPE = "{format: 2, name: toy, extends: cupy, full_check: cases}"
CHECK = """\
kernels:
  own: {files: [/toy/libown.so]}
  absent: {files: [/toy/libabsent.so]}
routines:
  callers: [/toy/libcaller.so]
  libraries: {other: {files: [/toy/libother.so]}}
"""
PREAMBLE = """\
import ctypes, os, sys, time
from rocmbuild_full import CACHE, Skip, case, expect, run
own, caller = ctypes.CDLL("/toy/libown.so"), ctypes.CDLL("/toy/libcaller.so")
"""


@pytest.fixture(scope="module")
def image(compiler_image):
    command = ["docker", "build", "--quiet", f"--build-arg=BASE={compiler_image}"]
    command += ["--tag=rocmbuild-tests/toy:1", Path(__file__).parent / "library"]
    subprocess.run(command, env=os.environ | {"DOCKER_BUILDKIT": "1"}, check=True)
    return _engine.inspect_image("rocmbuild-tests/toy:1")


@pytest.fixture
def write(tmp_path, monkeypatch, gpu_library):
    """Writes the toy's recipe with these files of cases, and returns the folder of recipes."""
    monkeypatch.setenv("ROCMBUILD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("ROCMBUILD_EMULATE_LIBRARY", str(gpu_library))

    def write(check="", **cases):
        files = {
            f"cases/cases_{name}.py": PREAMBLE + textwrap.dedent(cases[name]) for name in cases
        }
        files |= {"toy.yaml": RECIPE, "cases/check.yaml": CHECK + textwrap.dedent(check)}
        return write_files(tmp_path / "recipes/frameworks", files).parent

    return write


@pytest.fixture
def check(image, gpu_library):
    """Runs the cases without the smoke test."""
    device = Device(emulated_gfx="gfx803", library=gpu_library)

    def check(recipes, timeout=None, **options):
        suite = suite_for(image, load_catalog([recipes]))
        settings = SmokeOptions(full=FullOptions(**{"jobs": 2} | options), timeout=timeout)
        return run_full_check(untested_result(device), image, device, suite, settings)

    return check


def test_only_what_ran_in_a_case_that_compared_and_passed_is_covered(write, check):
    cases = """
        @case(name=["own_twice", "own_twice_float"])
        def twice(name): expect(own[name](4) == 8, "wrong")
        @case()
        def no_comparison(): own.own_negate(4), caller.call_twice(4)
        @case()
        def refused():
            expect(own.own_negate(4) == -4, "wrong")
            raise NotImplementedError("no such type")
        @case()
        def the_same_kernel_of_another_library(): expect(caller.call_negate(4) == -4, "wrong")
        @case()
        def not_through_the_framework():
            expect(ctypes.CDLL("/toy/libother.so").other_twice(4) == 8, "wrong")
        @case()
        def skipped(): raise Skip("It has no such card.")
    """
    notes = """
        files:
          hub: {online: it downloads a model}
          later: {when: {version: ["2"]}}
        failures: [{cases: ["toy::ref*"], message: no such, kind: refused, why: It says so.}]
        unreached: [{library: own, names: ["rac?"], why: Nothing calls it.}]
    """
    recipes = write(notes, toy=cases, hub="1 / 0", later="1 / 0")
    result = check(recipes)
    full, coverage = result.full, result.coverage
    assert passed_full_check(result), result
    assert (full.cases, full.passed, full.failed) == (8, 5, 0)
    assert full.cases_version == cases_version(load_catalog([recipes]).frameworks["toy"])
    assert [(group.reason, group.example) for group in (*full.known, *full.skipped)] == [
        ("It says so.", "toy::refused"),
        ("It has no such card.", "toy::skipped"),
        ("It needs --online: it downloads a model", "hub::import"),
    ]
    assert (coverage.kernels, coverage.checked) == (3, 1)
    assert coverage.unchecked == ("own: racy", "own: toy::negate")
    own, absent = coverage.libraries
    assert ([item.reason for item in own.unchecked], absent.kernels) == (
        ["Nothing calls it.", None],
        0,
    )
    (other,) = coverage.routines
    assert (other.imported, other.called, other.kernels, other.launched) == (3, 1, 4, 2)
    assert [item.name for item in other.uncalled] == ["other_racy", "other_twice"]


def test_a_case_that_ends_its_process_fails_alone(write, check):
    cases = """
        @case()
        def aborts(): os.abort()
        @case()
        def exits(): os._exit(0)
        @case()
        def hangs(): time.sleep(600)
        @case()
        def races(): own.own_racy(4)
        @case()
        def hides_a_childs_race():
            os.system("python3 -c 'import ctypes; ctypes.CDLL(\\"/toy/libown.so\\").own_racy(4)'")
        @case()
        def wrong(): expect(own.own_twice(4) == 9, "it is not 9")
        @case()
        def in_a_child():
            code = "import ctypes; print(ctypes.CDLL('/toy/libcaller.so').call_twice(4))"
            expect(run([sys.executable, "-c", code]) == "8\\n", "wrong")
    """
    result = check(write(toy=cases, broken="import absent"), timeout=6)
    said = {failure.name: failure.message for failure in result.full.failures}
    expected = {
        "broken::import": "No module named 'absent'",
        "toy::aborts": "SIGABRT",
        "toy::exits": "exit code 0",
        "toy::hangs": "hung for 6 seconds",
        "toy::races": "lds-race",
        "toy::hides_a_childs_race": "lds-race",
        "toy::wrong": "AssertionError: it is not 9 (cases_toy.py, line 17)",
    }
    assert said.keys() == expected.keys()
    for name, words in expected.items():
        assert words in said[name]
    assert (result.status, result.full.passed, result.coverage.checked) == ("failed", 1, 0)
    assert result.coverage.routines[0].called == 1


def test_a_run_goes_on_with_its_seed_and_its_failures(write, check, tmp_path):
    cases = """
        @case(number=range(3))
        def counts(number):
            with open(CACHE / "runs", "a") as runs:
                print(number, os.environ["ROCMBUILD_EMULATE_SEED"], file=runs)
            if number == 2 and (CACHE / "wait").exists():
                time.sleep(600)
            expect(number != 0, "wrong")
    """

    def ran():
        lines = [line.split() for line in (cache / "runs").read_text().splitlines()]
        (cache / "runs").unlink()
        return "".join(number for number, _ in lines), {int(seed) for _, seed in lines}

    def interrupted(recipes):
        (cache / "wait").touch()
        result = check(recipes, jobs=1, deadline=Reached())
        (cache / "wait").unlink()
        assert result.full.partial
        assert ran() == ("012", {result.full.seed})
        return result

    class Reached(float):
        """A deadline that passes when the last case has begun."""

        def __lt__(self, now):
            return (cache / "runs").exists() and (cache / "runs").read_text().count("\n") == 3

    recipes = write(toy=cases)
    early = check(recipes, deadline=time.time())
    assert (early.status, passed_full_check(early)) == ("inconclusive", False)
    cache = Path(early.log).parents[1] / "cache"
    first, resumed = interrupted(recipes), check(recipes)
    assert ran() == ("2", {first.full.seed})
    assert (resumed.status, resumed.full.passed, resumed.full.partial) == ("failed", 2, False)
    # A finished run is never taken for a new one, and nor is one of other cases.
    assert interrupted(recipes).full.seed != first.full.seed
    check(write(toy=cases, more=""), jobs=1)
    assert ran()[0] == "012"


def test_a_narrowed_run_is_partial_and_is_not_stored(write, cli, image):
    cases = "@case(n=[1, 12])\ndef twice(n): expect(own.own_twice(n) == 2 * n, 'wrong')"
    smoke = ["smoke", image.id, "--emulate", "--full", "--recipes", write(toy=cases, other="1 / 0")]
    result = cli(*smoke, "--only", "toy::twice[1]", "--json")
    assert (result.code, result.json["status"]) == (0, "emulated"), result.err
    assert (result.json["full"]["partial"], result.json["full"]["cases"]) == (True, 1)
    assert (result.json["coverage"]["kernels"], result.json["coverage"]["checked"]) == (3, 1)
    assert known_results(image.id) == []
    said = cli(*smoke, "--only", "toy::*").out
    assert "own: 1 of 3; unexplained: racy, toy::negate" in said
    assert "only a part of the full check" in said
    misspelt = cli(*smoke, "--only", "toy::thrice")
    assert (misspelt.code, "No case has a name like" in misspelt.err) == (2, True)
    assert "no cases of a full check for toy" in cli(*smoke[:4]).err


def test_a_whole_run_is_stored_and_reported(write, cli, image, monkeypatch, tmp_path):
    monkeypatch.setenv("ROCMBUILD_STATE_DIR", str(tmp_path / "state"))
    recipes = write(toy="@case()\ndef twice(): expect(own.own_twice(4) == 8, 'wrong')")
    result = cli("smoke", image.id, "--emulate", "--full", "--report", "--recipes", recipes)
    assert result.code == 0, result.err
    (sent,), (stored,) = read_report(result.out.encode(), "report").results, known_results(image.id)
    assert passed_full_check(sent)
    assert sent.full == stored.full
    assert (sent.coverage.checked, sent.coverage.unchecked) == (1, ())
    assert len(stored.coverage.unchecked) == 2
