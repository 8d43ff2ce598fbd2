from functools import reduce

import pytest
from msgspec import structs

from rocmbuild.records import SmokeResult, emulation_failures, failure_on, with_emulated_result
from tests.container.records import built_record
from tests.publish.builds import smoke


def result(status, gfx="gfx803"):
    return SmokeResult(status=status, message="", date="", emulated_gfx=gfx)


@pytest.mark.parametrize(
    ("gfx", "results", "emulated", "failed"),
    [
        ("gfx803", [result("emulated")], True, []),
        ("gfx803", [result("inconclusive")], False, []),
        ("gfx803", [result("emulated"), result("failed")], False, ["gfx803"]),
        ("gfx803", [result("failed"), result("emulated")], True, []),
        ("gfx803", [result("failed"), result("inconclusive")], False, ["gfx803"]),
        ("gfx803,gfx900", [result("emulated")], False, []),
        ("gfx803,gfx900", [result("emulated"), result("emulated", "gfx900")], True, []),
    ],
)
def test_emulation_stands_beside_the_evidence(tmp_path, gfx, results, emulated, failed):
    record = reduce(with_emulated_result, results, built_record(gfx, tmp_path))
    assert (record.evidence, record.smoke, record.emulated) == ("built", (), emulated)
    assert [run.emulated_gfx for run in emulation_failures(record.emulation)] == failed


def test_a_rehearsal_is_never_emulated(tmp_path):
    record = built_record("gfx803", tmp_path, rehearsal=True, evidence="rehearsed")
    assert not with_emulated_result(record, result("emulated")).emulated


CARD = smoke(gfx="gfx1031").card


def on_card(status, **card):
    return smoke(status, card=structs.replace(CARD, **card), override="10.3.0")


@pytest.mark.parametrize(
    ("results", "refused"),
    [
        ([on_card("failed")], True),
        ([on_card("failed"), on_card("passed")], False),
        ([on_card("failed"), on_card("no-gpu"), result("emulated", "gfx1030")], True),
        ([on_card("failed"), on_card("passed", unique_id="2")], True),
        ([on_card("failed", pci_address="another slot")], True),
        ([on_card("failed", unique_id="2")], False),
        ([on_card("failed", unique_id=None, pci_address="another slot")], False),
        ([on_card("failed", unique_id=None, pci_address=None)], True),
        ([result("failed", "gfx1030")], True),
        ([result("failed", "gfx803")], False),
        ([result("failed", "gfx1030"), result("emulated", "gfx803")], True),
        ([result("failed", "gfx1030"), on_card("passed")], False),
        ([on_card("passed"), result("failed", "gfx1030")], True),
    ],
)
def test_which_failures_keep_an_image_from_a_card(results, refused):
    assert bool(failure_on(CARD, "gfx1030", results)) == refused
