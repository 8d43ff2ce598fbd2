"""What a full check means for records, evidence, releases and the catalogue."""

import json
import re
from functools import reduce
from pathlib import Path

import pytest
from msgspec import structs

from rocmbuild.catalog import load_catalog
from rocmbuild.container import has_full_check
from rocmbuild.plan import Request, resolve
from rocmbuild.publish._proof import targets_without_full_check
from rocmbuild.records import read_record, unresolved_failures, with_smoke_result
from tests.container.records import built_record
from tests.publish.builds import emulated_run, full_run, plan_for, smoke, wheels_only, write_result
from tests.publish.test_emulated import after
from tests.publish.test_match import best, release
from tests.stack import write_files


def day(number):
    return f"2026-02-{number:02}T00:00:00+00:00"


def on_card(status, **changes):
    return smoke(
        status, full=full_run("failed" if status == "failed" else "emulated").full, **changes
    )


def test_a_plain_pass_does_not_hide_a_full_one(tmp_path):
    record = after(write_result(tmp_path), full_run(date=day(1)), emulated_run(date=day(2)))
    assert read_record(f"{record.folder}/record.json").full_checks == (full_run(date=day(1)),)
    (check,) = json.loads(Path(record.folder, "evidence.json").read_text())["full_checks"]
    assert {key: check[key] for key in ("gfx", "ok", "cases", "passed", "known", "skipped")} == {
        "gfx": "gfx803", "ok": True, "cases": 1200, "passed": 1195, "known": 3, "skipped": 2,
    }  # fmt: skip
    assert check["coverage"] == {
        "kernels": 300,
        "checked": 298,
        "libraries": {"core": {"checked": 298, "of": 300}},
        "routines": {"rocBLAS": {"checked": 9, "of": 10}},
        "unchecked": ["core: unused", "core: forgotten"],
        "unexplained": 2,
    }


@pytest.mark.parametrize(
    "later",
    [
        [emulated_run(date=day(2))],
        [emulated_run("failed", date=day(2)), emulated_run(date=day(3))],
        [full_run("inconclusive", date=day(2))],
        [full_run(partial=True, date=day(2))],
    ],
)
def test_only_a_whole_full_pass_lifts_a_full_failure(tmp_path, later):
    record = after(write_result(tmp_path), full_run("failed", date=day(1)), *later)
    assert (record.emulated, record.full_checks[0].status) == (False, "failed")
    assert unresolved_failures([*record.emulated_runs, smoke(date=day(4))])
    assert not unresolved_failures([*record.emulated_runs, on_card("passed", date=day(4))])
    record = after(record, full_run(date=day(5)))
    assert (record.emulated, record.full_checks) == (True, (full_run(date=day(5)),))


def test_a_card_that_failed_in_full_must_pass_in_full(command, address, tmp_path):
    results = [on_card("failed", date=day(1)), smoke(date=day(2))]
    record = after(reduce(with_smoke_result, results, write_result(tmp_path, wheels_only())))
    refused = command("push", record.folder, "--registry", address)
    assert (record.evidence, refused.code) == ("built", 1)
    assert "`rocmbuild smoke --full`" in refused.err
    assert with_smoke_result(record, on_card("passed", date=day(3))).evidence == "gpu-tested"
    # The results of other machines meet only in the release.
    assert release().with_results(results).failed_on == ["gfx803"]


@pytest.mark.parametrize(
    ("gfx", "results", "lacking"),
    [
        ("gfx803", {"emulation": (emulated_run(),), "smoke": (smoke(),)}, ["gfx803"]),
        ("gfx803,gfx900", {"full_checks": (full_run(),)}, ["gfx900"]),
        ("gfx803", {"smoke": (on_card("passed"),)}, []),
        ("gfx1100", {}, []),
    ],
)
def test_which_targets_need_a_full_check(tmp_path, gfx, results, lacking):
    record = built_record(gfx, tmp_path, **results)
    assert targets_without_full_check(record, load_catalog()) == lacking


@pytest.mark.docker
@pytest.mark.parametrize(
    ("rocm", "framework", "has_one"),
    [
        ("5.7-debian", "tensorflow", True),
        ("3.5", "tensorflow", False),
        ("5.7-debian", "llama.cpp", True),
        ("5.7-debian", "llama.cpp==0.3.16", False),
    ],
)
def test_only_the_releases_that_the_cases_are_for_have_a_full_check(rocm, framework, has_one):
    plan = resolve(Request(rocm=rocm, gfx="gfx803", framework=framework)).plan
    assert has_full_check(plan, load_catalog()) == has_one


@pytest.mark.parametrize(("distro", "has_one"), [("debian-13", True), ("ubuntu", False)])
def test_the_cases_can_be_for_one_distribution(tmp_path, distro, has_one):
    files = {
        "toy.yaml": "{format: 2, name: toy, extends: cupy, full_check: cases}",
        "cases/check.yaml": f"when: {{distro: [{distro}]}}",
        "cases/cases_none.py": "",
    }
    catalog = load_catalog([write_files(tmp_path / "frameworks", files).parent])
    request = Request(rocm="5.7-debian", gfx="gfx803", framework="toy", native=True)
    assert has_full_check(resolve(request, catalog).plan, catalog) == has_one


def test_a_release_says_how_its_full_check_went(command, built, address):
    words = ("--registry", address)
    record = after(built(), emulated_run(date=day(1)))
    assert "It has had no full check." in command("push", record.folder, *words).out
    record = after(record, full_run(date=day(2)), emulated_run(date=day(3)))
    assert command("push", record.folder, *words, "--smoke-only", "--json").json["fully_checked"]
    assert "built, emulated, fully checked" in command("list", *words).out
    pulled = command("pull", record.plan.name, *words, "--out", "pulled")
    assert "1,195 of 1,200 cases right, 3 known to fail, 2 skipped" in pulled.err
    assert "298 of 300 kernel templates (99%)" in pulled.out

    # A failure on one machine is not undone by a plain pass on another.
    for run in (full_run("failed", date=day(4)), emulated_run(date=day(5))):
        command("push", after(record, run).folder, *words, "--smoke-only")
    (listed,) = command("list", *words, "--json").json["builds"]
    assert (listed["fully_checked"], listed["failed_on"]) == (False, ["the software GPU as gfx803"])


def test_a_full_check_is_in_the_published_record(command, address, tmp_path):
    record = after(write_result(tmp_path / "built", wheels_only()), full_run())
    command("push", record.folder, "--registry", address)
    assert command("pull", record.plan.name, "--registry", address, "--json").json["fully_checked"]
    pulled = Path("dist", record.plan.name, "record.json")
    assert read_record(pulled).full_checks == (structs.replace(full_run(), log=None),)
    assert "/home/someone" not in pulled.read_text()


def test_the_catalogue_shows_full_checks_and_their_lack(command, tmp_path):
    after(write_result(tmp_path / "dist"), full_run())
    after(write_result(tmp_path / "dist", plan_for("gfx900,gfx906")), full_run(gfx="gfx906"))
    write_result(tmp_path / "dist", plan_for("gfx1010"))
    command("index", "dist", "--out", "site")
    text = Path("site/index.html").read_text()
    sections = dict(re.findall(r'<section data-gfx="(\w+)">(.*?)</section>', text, re.DOTALL))
    assert [gfx for gfx in sections if ">fully checked<" in sections[gfx]] == ["gfx803"]
    assert "298 of 300 kernel templates (99%)" in sections["gfx803"]
    assert "rocBLAS, as gfx803: 9 of the 10 routines" in sections["gfx803"]
    assert "It has had no full check as gfx900." in sections["gfx900"]
    assert "It has had no full check." in sections["gfx1010"]


def test_a_fully_checked_release_is_preferred():
    newest = release().with_results([emulated_run()])
    older = release(python="3.11").with_results([full_run()])
    assert best([newest, older]).release == older
