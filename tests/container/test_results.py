import os
from functools import reduce

import pytest

from rocmbuild.container._device import Device
from rocmbuild.container._result import result_of
from rocmbuild.container._selection import select_gpus
from rocmbuild.container._watch import Report, SmokeOptions, _checked_report, new_log
from rocmbuild.records import with_smoke_result
from rocmbuild.records._smoke import Card, Check, SmokeResult
from tests.container.records import built_record
from tests.host.machines import rx580
from tests.stack import write_files


def result(status, gfx=None, bus="03"):
    card = gfx and Card(name="", gfx=gfx, pci_id="", pci_address=bus, unique_id=None)
    return SmokeResult(status=status, message="", date="", card=card)


PASS = result("passed", "gfx803")


@pytest.mark.parametrize(
    ("gfx", "results", "evidence"),
    [
        ("gfx803", [PASS], "gpu-tested"),
        ("gfx803", [result("self-test")], "built"),
        ("gfx803", [result("passed")], "built"),
        ("gfx803", [PASS, result("failed", "gfx803")], "built"),
        ("gfx803", [PASS, result("failed", "gfx803", bus="04")], "gpu-tested"),
        ("gfx803", [PASS, result("failed"), result("no-gpu", "gfx803")], "gpu-tested"),
        ("gfx1030", [result("passed", "gfx1031")], "built"),
        ("gfx803,gfx900", [PASS], "built"),
        ("gfx803,gfx900", [PASS, result("passed", "gfx900", bus="04")], "gpu-tested"),
    ],
)
def test_what_earns_gpu_tested(tmp_path, gfx, results, evidence):
    record = reduce(with_smoke_result, results, built_record(gfx, tmp_path))
    assert (record.evidence, list(record.smoke)) == (evidence, results)


def test_only_our_own_oldest_logs_are_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCMBUILD_STATE_DIR", str(tmp_path))
    ours = [f"20200101-0000{second:02}-abcdef.log" for second in range(25)]
    write_files(tmp_path / "smoke", dict.fromkeys([*ours, "1-notes.log"], ""))
    assert sorted(os.listdir(new_log().parent)) == ["1-notes.log", *ours[-19:]]


@pytest.mark.parametrize(("recorded", "status"), [((), "failed"), ((True,), "passed")])
def test_a_profiler_passes_only_with_a_recorded_kernel(tmp_path, recorded, status):
    (tmp_path / "log").touch()
    checks = tuple(Check(name="profiler", library="", ok=ok, detail="") for ok in recorded)
    report = Report(status="passed", message="", checks=checks)
    assert (
        result_of(report, SmokeOptions(profiler=True), Device(), tmp_path / "log").status == status
    )


def test_a_rehearsal_earns_nothing(tmp_path):
    record = built_record("gfx803", tmp_path, rehearsal=True, evidence="rehearsed")
    assert with_smoke_result(record, PASS).evidence == "rehearsed"


@pytest.mark.parametrize(
    ("printed", "code", "status"),
    [
        (b'noise\n{"status": "passed", "message": ""}\n', 0, "passed"),
        (b'{"status": "passed", "message": ""}', 137, "failed"),
        (b'{"status": "passed", "message": ""}', None, "failed"),
        (b'{"status": "passed"', 0, "failed"),
        (b"", 0, "failed"),
    ],
)
def test_a_pass_needs_a_report_and_a_clean_exit(printed, code, status):
    assert _checked_report(printed, code).status == status


@pytest.mark.parametrize(
    ("seen", "status"),
    [
        ({"pci": "0000:03:00.0", "gfx": "gfx803"}, "passed"),
        ({}, "passed"),
        ({"pci": "0000:04:00.0"}, "failed"),
        ({"gfx": "gfx900"}, "failed"),
    ],
)
def test_a_pass_on_another_card_does_not_count(host, tmp_path, seen, status):
    host(rx580())
    (tmp_path / "log").touch()
    report = Report(status="passed", message="", **seen)
    assert (
        result_of(
            report, SmokeOptions(), Device(card=select_gpus(["gfx803"])), tmp_path / "log"
        ).status
        == status
    )
