"""What runs on the software GPU mean for push, pull and the catalogue."""

import re
from pathlib import Path

import pytest
from msgspec import structs

from rocmbuild import emulator
from rocmbuild.plan import Request, resolve
from rocmbuild.publish import Registry, find_exact
from rocmbuild.publish._proof import targets_without_pass
from rocmbuild.records import read_record, save_record, with_emulated_result, write_record_files
from tests.container.records import built_record
from tests.publish.builds import emulated_run, plan_for, smoke, wheels_only, write_result
from tests.publish.test_match import best, release
from tests.publish.test_round_trip import tags_of

LATER = "2026-02-01T00:00:00+00:00"


def after(record, *runs):
    for run in runs:
        record = with_emulated_result(record, run)
    write_record_files(record, Path(record.folder))
    return record


@pytest.mark.parametrize(
    ("statuses", "emulated"),
    [
        (["emulated", "emulated"], True),
        (["emulated"], False),
        (["emulated", "inconclusive"], False),
        ([], False),
    ],
)
def test_an_own_recipe_is_pushed_without_a_pass_and_marked(
    command, address, tmp_path, statuses, emulated
):
    plan = structs.replace(wheels_only("gfx803,gfx900"), emulated=True)
    record = after(write_result(tmp_path / "built", plan), *map(emulated_run, statuses, plan.gfx))
    words = ("--registry", address, "--json")
    pushed = command("push", record.folder, *words).json
    (listed,) = command("list", *words).json["builds"]
    pulled = command("pull", plan.name, *words).json
    (indexed,) = command("index", "--out", "site", *words).json["releases"]
    said = [pushed, pushed["release"], listed, pulled, pulled["plan"], indexed]
    assert [item["emulated"] for item in said] == [emulated] * len(said)
    assert read_record(f"dist/{plan.name}/record.json").emulated is emulated
    assert (listed["evidence"], listed["failed_on"]) == ("built", [])
    assert "/home/someone" not in Path("dist", plan.name, "record.json").read_text()


PRESENT = {"emulator": emulator.fingerprint()}


@pytest.mark.parametrize(
    ("gfx", "runs", "on_cards", "lacking"),
    [
        ("gfx803", [], [], ["gfx803"]),
        ("gfx803", [emulated_run(**PRESENT)], [], []),
        ("gfx803", [emulated_run()], [], ["gfx803"]),
        ("gfx803", [emulated_run("inconclusive", **PRESENT)], [], ["gfx803"]),
        ("gfx803", [], [smoke()], []),
        ("gfx803,gfx900,gfx906", [emulated_run(gfx="gfx906", **PRESENT)], [smoke()], ["gfx900"]),
        ("gfx1100", [], [], []),
        ("gfx1100,gfx1030", [], [smoke(gfx="gfx1100")], ["gfx1030"]),
    ],
)
def test_which_targets_of_a_shipped_recipe_need_a_pass(tmp_path, gfx, runs, on_cards, lacking):
    record = built_record(gfx, tmp_path, emulation=tuple(runs), smoke=tuple(on_cards))
    assert targets_without_pass(record) == lacking


def test_a_failure_is_neither_pushed_nor_indexed(command, address, tmp_path):
    # As an earlier release of rocmbuild wrote it for most recipes.
    plan = structs.replace(plan_for(), require_emulation=False)
    record = write_result(tmp_path / "dist", plan, image_id="sha256:" + "0" * 64)
    # The folder is a copy that was made before the run.
    save_record(with_emulated_result(record, emulated_run("failed")))
    refused = command("push", record.folder, "--registry", address, "--json")
    assert (refused.code, refused.json["error"]["id"]) == (1, "emulation-failed")
    assert tags_of(address) == []
    assert "on the software GPU" in command("index", "dist", "--out", "site").err
    assert not Path("site").exists()


def test_later_runs_reach_a_published_release(command, address, tmp_path):
    plan = structs.replace(wheels_only(), require_emulation=False)
    record = write_result(tmp_path / "built", plan)
    push = ("push", record.folder, "--registry", address, "--json")
    assert command(*push).json["emulated"] is False
    record = after(record, emulated_run())
    assert command(*push).json["emulated"] is True
    assert command("pull", plan.name, "--registry", address, "--json").json["emulated"] is True
    # rocmbuild 0.1.0 would pass over a release that had such a result under its own kind of tag.
    assert [tag.partition("--")[0] for tag in tags_of(address)].count("smoke") == 0

    after(record, emulated_run("failed", date=LATER))
    assert command(*push, "--smoke-only").json["emulated"] is False
    refused = command("pull", plan.name, "--registry", address)
    assert "failed its smoke test on the software GPU as gfx803" in refused.err
    with Registry(address) as registry:
        assert find_exact(plan, registry) is None


def test_the_catalogue_says_which_is_emulated(command, tmp_path):
    after(write_result(tmp_path / "dist"), emulated_run())
    write_result(tmp_path / "dist", plan_for("gfx900"))
    after(write_result(tmp_path / "dist", plan_for("gfx906")), emulated_run("failed", "gfx906"))
    command("index", "dist", "--out", "site")
    text = Path("site/index.html").read_text()
    sections = dict(re.findall(r'<section data-gfx="(\w+)">(.*?)</section>', text, re.DOTALL))
    marks = {gfx: re.findall(r'class="status.*?">(.*?)<', sections[gfx]) for gfx in sections}
    assert marks["gfx803"] == ["built", "emulated", "not fully checked"]
    assert marks["gfx900"] == ["built", "not emulated", "not fully checked"]
    assert "gfx906" not in marks


def test_a_shipped_recipe_is_indexed_only_with_a_pass(command, tmp_path):
    passed, untested = (resolve(Request(framework="cupy", gfx=gfx)).plan for gfx in ("803", "900"))
    after(write_result(tmp_path / "dist", passed), emulated_run())
    write_result(tmp_path / "dist", untested)
    indexed = command("index", "dist", "--out", "site", "--json")
    assert [release["plan"]["name"] for release in indexed.json["releases"]] == [passed.name]
    assert f"{untested.name} has not passed" in indexed.err


def test_an_emulated_release_is_preferred():
    newest, older = release(), structs.replace(release(python="3.11"), emulated=True)
    assert best([newest, older]).release == older


def test_a_release_matches_by_the_digest_of_its_image(command, address, tmp_path):
    plan, notes = wheels_only(), []
    command("push", write_result(tmp_path / "built", plan).folder, "--registry", address)
    listener = type("Listener", (), {"note": notes.append})
    with Registry(address, reporter=listener) as registry:
        assert find_exact(structs.replace(plan, evidence="untested", warnings=("new",)), registry)
        other_image = structs.replace(plan, digest="0" * 64)
        assert find_exact(other_image, registry) is None
        assert find_exact(structs.replace(other_image, compile_digest="0" * 64), registry) is None
    assert notes[-2].endswith("takes the same compile in another image.")
    assert notes[-1].endswith("takes one from other recipes.")
