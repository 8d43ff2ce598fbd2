"""From the file to the cells."""

import json
from itertools import product
from pathlib import Path

import pytest

from rocmbuild.errors import InputError
from rocmbuild.matrix import read_matrix
from rocmbuild.plan import shipped_summaries
from tests.conftest import ROOT

AXES = "axes: {framework: cupy, gfx: [gfx803, gfx1010, gfx1030], python: [3.10, 3.13]}\n"


def matrix_of(text):
    Path("m.yaml").write_text(f"format: 1\n{text}")
    return read_matrix("m.yaml")


def shapes(matrix):
    return [(*cell.plan.gfx, cell.plan.python) for cell in matrix.cells]


def test_the_shipped_matrix():
    matrix = read_matrix(ROOT / "ci/matrix.yaml")
    assert matrix.dropped == ()
    cells = [(cell.plan.software.name, *cell.plan.gfx, cell.trial) for cell in matrix.cells]
    assert set(cells[:11]) == {
        *product(["cupy", "tensorflow", "pytorch", "llama.cpp"], ["gfx803", "gfx1010"], [False]),
        *product(["cupy"], ["gfx900", "gfx906", "gfx1030"], [False]),
    }
    assert cells[11] == ("tensorflow", "gfx906", True)
    compiled = {summary.name for summary in shipped_summaries() if summary.level != "rehearsed"}
    for cell in matrix.cells[11:]:
        assert cell.trial == (cell.plan.name not in compiled), cell.plan.name


def test_trials_come_last():
    matrix = matrix_of("include: {framework: cupy, gfx: gfx900, trial: true}\n" + AXES)
    assert [cell.trial for cell in matrix.cells] == [False] * 6 + [True]
    assert matrix.cells[-1].labels == ("gfx=gfx900 framework=cupy",)


def test_cells_are_chosen_by_globs():
    chosen = matrix_of(AXES).only(("*-py3.13-gfx10*", "*-gfx1030"))
    assert shapes(chosen) == [("gfx1010", "3.13"), ("gfx1030", "3.10"), ("gfx1030", "3.13")]
    with pytest.raises(InputError, match="no cell torch"):
        chosen.only(("cupy*", "torch*"))


def test_only_a_recipe_that_can_be_split_takes_shards():
    with pytest.raises(InputError, match="cannot be split"):
        matrix_of("include: [{gfx: gfx803, framework: cupy, shards: 2}]")


def test_exclude_matches_what_was_resolved_and_spares_what_is_included():
    matrix = matrix_of(
        AXES + "exclude: [{gfx: RX 580}, {rocm: 5.7, framework: cupy==13, python: 3.10}, "
        "{python: 3.1}, {rocm: 3}]\ninclude: [{gfx: gfx803, framework: cupy, python: 3.10}]"
    )
    assert shapes(matrix) == [("gfx803", "3.10"), ("gfx1010", "3.13"), ("gfx1030", "3.13")]


@pytest.mark.parametrize("both", ["'gfx803,gfx900'", "RX 580; gfx900", "[gfx803, gfx900]"])
def test_an_exclusion_of_several_targets(both):
    text = "axes: {framework: cupy, gfx: [gfx803, gfx900, %s]}\nexclude:\n- gfx: " + both
    assert [cell.plan.gfx for cell in matrix_of(text % "gfx906").cells] == [("gfx906",)]
    as_one_cell = matrix_of(text % "'gfx900,gfx803'")
    assert [cell.plan.gfx for cell in as_one_cell.cells] == [("gfx803",), ("gfx900",)]


def test_entries_of_one_plan_are_one_cell():
    matrix = matrix_of(
        "runner: small\naxes: {framework: cupy, gfx: [gfx1030, RX 6700 XT, gfx900]}\n"
        "include: [{gfx: gfx1032, framework: cupy==13.6, runner: [self-hosted, big]}]"
    )
    assert [(len(cell.labels), cell.runner) for cell in matrix.cells] == [
        (3, ("self-hosted", "big")),
        (1, ("small",)),
    ]


def test_an_impossible_cell_is_dropped_with_its_reason():
    text = "axes: {framework: cupy, gfx: gfx803, python: [3.6, 3.13]}\n"
    matrix = matrix_of(text)
    (dropped,) = matrix.dropped
    assert (shapes(matrix), "not 3.6" in dropped.reason) == ([("gfx803", "3.13")], True)
    assert matrix_of(text + "exclude: {python: 3.6}").dropped == ()


def test_shards_share_out_every_cell_once():
    matrix = matrix_of(AXES)
    shards = [shapes(matrix.shard(number, 4)) for number in (1, 2, 3, 4)]
    assert list(map(len, shards)) == [2, 2, 1, 1]
    assert sorted(item for shard in shards for item in shard) == sorted(shapes(matrix))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("axes:\n  gfx:\n  - gfx803\n  - gfx830\n", "m.yaml:5: 'gfx830' is not a GPU"),
        ("axes:\n  gfx: gfx803\n  framework: [cuppy]\n", "m.yaml:4: There is no recipe"),
        ("axes: {framework: cupy}\n", "name no gfx"),
        ("include:\n- {framework: cupy}\n", "m.yaml:3: this entry names no gfx"),
        ("include:\n- {gfx: gfx803, brunch: main}\n", "Did you mean 'branch'"),
        ("include:\n- {gfx: gfx803, branch: '--x'}\n", "m.yaml:3: --ref cannot be"),
        ("include:\n- {gfx: gfx803, runner: '${{ x }}'}\n", "a runner's label"),
        ("include:\n- {gfx: gfx803, runner: a}\n- {gfx: RX 580, runner: b}\n", "m.yaml:4: an ear"),
        (AXES + "exclude: [{}]\n", "excludes everything"),
        ("", "no axes"),
    ],
)
def test_a_slip_is_an_error_with_its_line(text, said):
    with pytest.raises(InputError) as raised:
        matrix_of(text)
    assert said in raised.value.message


def test_list_prints_what_github_takes(command):
    matrix_of(AXES)
    line = command("matrix", "list", "--file", "m.yaml", "--github").out
    (cells,) = json.loads(line).values()
    assert (line.count("\n"), len(cells)) == (1, 6)
    one = command("matrix", "list", "--file", "m.yaml", "--json", "--cell", cells[3]["name"])
    assert one.json["include"] == [cells[3]]
    for wrong in (("--shard", "0/2"), ("--shard", "3/2"), ("--shard", "x"), ("--cell", "x")):
        assert command("matrix", "list", "--file", "m.yaml", *wrong).code == 2
