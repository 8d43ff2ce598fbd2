"""Shipped summaries: what counts, what is stale, and which release is chosen."""

import re

import msgspec
import pytest

from ci import renew_evidence, support_table
from rocmbuild.cli import main
from rocmbuild.plan import Request, StaleEvidence, Summary, _evidence, _offers, offers, resolve
from rocmbuild.records import summarize_full_checks
from tests.publish.builds import full_run

OLD = "0" * 64


def plan_of(**request):
    return resolve(Request(**{"gfx": "gfx803", "framework": "cupy"} | request)).plan


@pytest.fixture
def ship(monkeypatch):
    summaries = []
    for module in (_evidence, _offers):
        monkeypatch.setattr(module, "shipped_summaries", lambda: summaries)

    def add(plan, **more):
        basics = {"name": plan.name, "digest": plan.digest, "level": "built", "date": "2026-01-02"}
        summaries.append(Summary(rocmbuild="0", **basics | more))

    return add


def printed(capsys, *words):
    with pytest.raises(SystemExit):
        main([*words, "--rocm=5.7-debian", "--gfx=gfx803", "--framework=cupy", "--python=3.13"])
    return capsys.readouterr().out


def test_emulation_stands_beside_the_level(ship, capsys):
    ship(plan_of(rocm="5.7-debian"), emulated=True)
    plan = plan_of(rocm="5.7-debian")
    assert (plan.evidence, plan.emulated, plan.stale_evidence) == ("built", True, None)
    listed = offers(Request(rocm="5.7-debian", framework="cupy"))
    assert [(one.gfx, one.python) for one in listed if one.emulated] == [(("gfx803",), "3.13")]
    assert "built, emulated" in printed(capsys, "list")
    assert "software GPU, which is not a real card" in printed(capsys, "plan")


def test_a_full_check_counts_for_its_digest_alone(ship, capsys):
    def said():
        texts = (printed(capsys, "list"), printed(capsys, "plan"), support_table.page())
        return [" ".join(text.split()) for text in texts]

    plan, checks = plan_of(rocm="5.7-debian"), summarize_full_checks([full_run()])
    ship(plan, digest=OLD, emulated=True, full_checks=checks)
    assert not any("fully checked" in text or "298" in text for text in said())
    ship(plan, emulated=True, full_checks=checks)
    listed, planned, page = said()
    assert "built, emulated, fully checked" in listed
    assert "full check passed on the software GPU as gfx803, with 1,195 of 1,200" in planned
    assert "298 of 300 kernel templates (99%): core 298/300 | rocBLAS 9/10" in page

    failure = full_run("failed", date="2026-02-01T00:00:00+00:00")
    ship(plan, full_checks=summarize_full_checks([failure]))
    listed, planned, page = said()
    assert ("FAILED" in listed, "FAILED" in planned, "**failed**" in page) == (True, True, True)


@pytest.mark.parametrize("same_compile", [True, False])
def test_stale_evidence_does_not_count_and_is_shown_with_its_date(ship, capsys, same_compile):
    plan = plan_of(rocm="5.7-debian")
    ship(
        plan, digest=OLD, compile_digest=plan.compile_digest if same_compile else OLD, emulated=True
    )
    plan = plan_of(rocm="5.7-debian")
    assert (plan.evidence, plan.emulated) == ("untested", False)
    assert plan.stale_evidence == StaleEvidence(
        level="built", date="2026-01-02", emulated=True, same_compile=same_compile
    )
    for command in ("plan", "list"):
        assert any(
            "stale" in line and "2026-01-02" in line
            for line in printed(capsys, command).split("\n")
        )


def test_an_old_run_on_a_card_is_shown_beside_a_new_build(ship):
    plan = plan_of(rocm="5.7-debian")
    ship(plan)
    ship(plan, digest=OLD, level="rehearsed")
    assert plan_of(rocm="5.7-debian").stale_evidence is None
    ship(plan, digest=OLD, level="gpu-tested")
    plan = plan_of(rocm="5.7-debian")
    assert (plan.evidence, plan.stale_evidence.level) == ("built", "gpu-tested")


def test_each_better_record_takes_over_the_default(ship):
    def pytorch(gfx="gfx900", **more):
        return plan_of(gfx=gfx, framework="pytorch", **more)

    untried = pytorch().rocm
    ship(pytorch(rocm="5.2"), level="rehearsed", emulated=True)
    assert pytorch().rocm == untried
    steps = [
        ("5.7-debian", "gfx906", {}, "built for another target"),
        ("5.2", "gfx900", {}, "built for this target"),
        ("5.7-debian", "gfx803", {"emulated": True}, "built and run for another target"),
        ("5.2", "gfx900", {"level": "gpu-tested"}, "built and run for this target"),
    ]
    for rocm, gfx, record, why in steps:
        proved = pytorch(gfx, rocm=rocm)
        assert pytorch().rocm != proved.rocm
        ship(proved, digest=OLD, **record)
        assert pytorch().rocm == proved.rocm
        assert pytorch().reasons[0].why.endswith(why)
    assert pytorch(ref="main").rocm == untried


def test_the_record_chooses_the_framework_and_priority_breaks_a_tie(ship):
    def default(gfx="gfx900"):
        return plan_of(gfx=gfx, framework=None).framework.name

    assert default() == "tensorflow"
    ship(plan_of(rocm="5.7-debian", python="3.11"), emulated=True)
    assert default() == "cupy"
    ship(plan_of(gfx="gfx906", framework="tensorflow"), emulated=True)
    assert (default(), default("gfx803")) == ("tensorflow", "cupy")


@pytest.mark.parametrize("card", ["RX 580", "Vega 64", "Radeon VII", "RX 5700 XT", "RX 6800"])
def test_the_shipped_defaults_have_been_built_and_run(card):
    for framework in (None, "pytorch"):
        assert "has been built and run" in plan_of(gfx=card, framework=framework).reasons[0].why


def test_a_named_rocm_outranks_any_record():
    assert plan_of(rocm="3.5", framework=None).name.startswith("tensorflow-2.2.0-rocm3.5.1-")
    assert plan_of(gfx="gfx900", rocm="5.7", framework="pytorch").rocm == "5.7.1"


def test_every_shipped_summary_can_be_renewed():
    for file in renew_evidence.EVIDENCE.glob("*.json"):
        if renew_evidence.NAME.fullmatch(file.stem):
            plan = resolve(Request(**renew_evidence.selectors(file.stem), native=True)).plan
            assert plan.name == file.stem.removesuffix("-rehearsal")
            assert file.stem.endswith("-rehearsal") == (file.stem in renew_evidence.REHEARSALS)


def test_renewing_repeats_nothing_that_has_finished(tmp_path, monkeypatch):
    """A function stands in for `build` and `smoke`, which take hours."""
    calls, failing, stored = [], {"gfx1010"}, {}

    def rocmbuild(command, *words):
        gfx = re.search(r"gfx\d+", " ".join(words))[0]
        calls.append(f"{command} {gfx}")
        plan = plan_of(rocm="5.7-debian", gfx=gfx)
        if command == "smoke":
            (check,) = summarize_full_checks([full_run("failed" if gfx in failing else "emulated")])
            stored[gfx] = (msgspec.structs.replace(check, cases_version=version),)
        facts = {"name": plan.name, "digest": plan.digest, "full_checks": stored.get(gfx, ())}
        summary = Summary(level="built", date="2026-01-02", rocmbuild="0", **facts)
        (tmp_path / "evidence.json").write_bytes(msgspec.json.encode(summary))
        return {"plan": {"name": plan.name}, "image": plan.image, "folder": tmp_path}

    def renew(*flags):
        calls.clear()
        renew_evidence.main(["cupy-*-gfx1010", "cupy-*-gfx803", *flags])
        return calls

    version = "first"
    monkeypatch.setattr(renew_evidence, "cases_version", lambda recipe: version)
    monkeypatch.setattr(renew_evidence, "rocmbuild", rocmbuild)
    monkeypatch.setattr(renew_evidence, "write_support_table", lambda: None)
    monkeypatch.setattr(renew_evidence, "EVIDENCE", tmp_path / "evidence")
    (tmp_path / "evidence").mkdir()
    assert renew("--build-only") == ["build gfx803", "build gfx1010"]
    with pytest.raises(SystemExit, match=r"Not renewed: \S+gfx1010$"):
        renew()
    assert '"ok":false' in next(tmp_path.glob("evidence/*gfx1010.json")).read_text()
    failing.clear()
    assert renew() == ["build gfx1010", "smoke gfx1010"]
    # The image's record still has the check that a deleted summary had.
    next(tmp_path.glob("evidence/*gfx803.json")).unlink()
    assert renew() == ["build gfx803"]
    version = "second"
    assert renew() == []
    assert renew("--force") == ["build gfx803", "smoke gfx803", "build gfx1010", "smoke gfx1010"]


def test_renewing_keeps_a_run_on_a_card(tmp_path, monkeypatch):
    monkeypatch.setattr(renew_evidence, "EVIDENCE", tmp_path)
    (tmp_path / "a.json").write_text('{"level": "gpu-tested", "date": "2026-01-02"}')
    (tmp_path / "new").write_text('{"level": "built"}')
    renew_evidence.keep(tmp_path / "new", "a")
    assert "gpu-tested" in (tmp_path / "a.2026-01-02.json").read_text()
    assert "built" in (tmp_path / "a.json").read_text()
