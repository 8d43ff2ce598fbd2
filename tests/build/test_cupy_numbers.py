"""The CuPy image computes what NumPy and SciPy do."""

import pytest

pytestmark = [pytest.mark.docker, pytest.mark.network]


def run_cases(cli, stock, *flags):
    result = cli("smoke", stock["image"], "--emulate", "--full", "--json", *flags)
    assert result.json["status"] == "emulated", result.out
    return result.json["full"], result.json["coverage"]


def test_the_cases_of_known_fixes_pass(cli, stock):
    full, coverage = run_cases(cli, stock, "--only=fixed_faults::*", "--only=rocsolver::*")
    assert full["passed"] == full["cases"] >= 200
    assert 0 < coverage["checked"] < coverage["kernels"]


@pytest.mark.long
def test_the_full_check_passes_and_explains_what_it_misses(cli, stock):
    full, coverage = run_cases(cli, stock)
    assert not full["partial"]
    assert coverage["checked"] >= 0.9 * coverage["kernels"]
    assert all(library["kernels"] for library in coverage["libraries"])
    assert all(library["called"] for library in coverage["routines"])
    rest = [item for library in coverage["libraries"] for item in library["unchecked"]]
    rest += [item for library in coverage["routines"] for item in library["uncalled"]]
    assert [item["name"] for item in rest if not item["reason"]] == []


@pytest.mark.long
@pytest.mark.parametrize(("file", "at_least"), [("scipy", 169), ("upstream", 80)])
def test_the_cases_that_download_pass(cli, stock, file, at_least):
    full, coverage = run_cases(cli, stock, "--online", f"--only={file}::*")
    assert (full["passed"] >= at_least, coverage["checked"]) == (True, 0)
