"""Merging shards, and comparing nights."""

import re
from pathlib import Path

import pytest
from msgspec import structs

from rocmbuild._secrets import Secrets
from rocmbuild.matrix import read_matrix
from rocmbuild.matrix._outcome import Failure, outcome_of, path_for, write_outcome
from tests.conftest import ROOT
from tests.matrix.test_cells import matrix_of
from tests.publish.test_site import Page

ODD = "<script>x</script> | ``` [a](b)"


@pytest.fixture
def night(command):
    """Reports on results, each given as (cell, status, changes) and kept in a shard of its own."""
    cells = matrix_of("axes: {framework: cupy, gfx: [gfx803, gfx900, gfx906, gfx1010]}").cells

    def report(day, *results, flags=("--file", "m.yaml")):
        for shard, (cell, status, *changes) in enumerate(results):
            failure = Failure(id="broken", remedy=ODD) if status == "failed" else None
            outcome = outcome_of(cells[cell], status, ODD, failure)
            fields = {"date": f"2026-01-0{day}T00:00:0{shard}+00:00", **dict(*changes)}
            path = path_for(Path(f"night{day}/{shard}"), outcome.name)
            write_outcome(path, structs.replace(outcome, **fields), Secrets())
        rows = command("matrix", "report", f"night{day}", "--out", "out", "--json", *flags).json
        return [(row["outcome"]["status"], row["change"]) for row in rows["cells"]]

    return report


def test_what_broke_since_the_night_before(night):
    night(1, (0, "built"), (1, "failed"), (2, "failed"), (3, "built"))
    second = [(0, "failed"), (1, "failed"), (2, "gpu-tested")]
    expected = [
        ("failed", "broke"),
        ("failed", "still failing"),
        ("gpu-tested", "mended"),
        ("missing", "broke"),
    ]
    assert night(2, *second) == expected
    assert night(2, *second) == expected
    text = Path("out/report.md").read_text()
    broke = text.partition("## Broke since the night before")[2].partition("## Failing")[0]
    assert ("gfx803" in broke, "gfx1010" in broke, "gfx900" in broke) == (True, True, False)
    assert "Failing since 2026-01-01" in text


def test_a_failed_trial_is_shown_apart(night):
    night(1, (0, "built"), (1, "built"))
    flags = ("--file", "m.yaml", "--cell", "*-gfx803", "--cell", "*-gfx900")
    assert len(night(2, (0, "failed"), (1, "failed", {"trial": True}), flags=flags)) == 2
    text = Path("out/report.md").read_text().partition("## Cells")[0]
    broke, _, trials = text.partition("## Trials")
    assert ("gfx803" in broke, "gfx900" in broke, "gfx900" in trials) == (True, False, True)


def test_an_entry_that_resolves_anew_is_still_compared(night):
    night(1, (0, "built", {"name": "older-version"}), flags=())
    assert night(2, (0, "failed"), (1, "built"), flags=()) == [
        ("failed", "broke"),
        ("built", "new"),
    ]


def test_the_cards_word_is_merged_with_the_builders(night):
    hearsay = {"failure": Failure(id="smoke-failed", earlier=True)}
    rows = night(
        1,
        *[(0, "built"), (0, "gpu-tested")],
        *[(1, "built"), (1, "failed"), (1, "gpu-tested")],
        *[(2, "failed", hearsay), (2, "gpu-tested")],
        *[(3, "built"), (3, "skipped")],
    )
    assert [status for status, _ in rows] == ["gpu-tested", "failed", "gpu-tested", "built"]


def test_text_from_logs_stays_text(night):
    night(1, (0, "failed"))
    page = Page("out/index.html")
    assert "script" not in [tag for tag, _ in page.tags]
    assert ODD in page.texts
    text = Path("out/report.md").read_text()
    assert f"````text\n{ODD}\n````" in text
    assert r"| \<script\>x\</script\> \| \`\`\` \[a\](b) |" in text


def test_mistakes(command, night):
    def error(*words):
        return command("matrix", "report", "--json", *words).json["error"]["id"]

    assert (error("nowhere"), error(".")) == ("bad-path", "no-results")
    night(1, (0, "built"))
    assert error("night1", "--previous", "m.yaml") == "bad-report"
    Path("night1/x.result.json").write_text("{")
    assert error("night1") == "bad-result"


def test_a_log_puts_no_control_character_link_or_mention_in_a_report(night):
    night(1, (0, "failed", {"message": "\x1b[2J @all https://127.0.0.1:1\n::error::\u202e"}))
    text = Path("out/report.md").read_text()
    assert r"| \\x1b\[2J @&#8203;all https:&#8203;//127.0.0.1:1 |" in text
    for written in (text, Path("out/index.html").read_text()):
        assert not any(odd in written for odd in ("\x1b", "\u202e", "\n::"))


@pytest.mark.parametrize(
    ("name", "spelling"), [("index.html", "out"), ("report.md", "~/out"), ("report.json", "link")]
)
def test_a_users_file_is_never_replaced(command, night, monkeypatch, name, spelling):
    night(1, (0, "built"))
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("link").symlink_to("out")
    Path("out", name).write_text("mine")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    refused = command("matrix", "report", "night1", f"--out={spelling}", "--json")
    assert (refused.code, refused.json["error"]["id"]) == (2, "foreign-folder")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_emulated_stands_beside_the_status(night):
    night(1, (0, "built", {"emulated": True}), (1, "built"), flags=())
    assert re.findall(r"\| built \| (\w+)", Path("out/report.md").read_text()) == ["yes", "no"]
    assert Page("out/index.html").texts.count("emulated") == 1


def test_a_result_holds_no_secret_and_replaces_only_its_own_log(tmp_path):
    secrets = Secrets(["https://example.org/t/t0p-secret-42"])
    (cell, *_) = read_matrix(ROOT / "ci/matrix.yaml").cells
    failed = outcome_of(cell, "failed", "t0p-secret-42", Failure(id="a", remedy="t0p-secret-42"))
    path, copy, log = Path("a.result.json"), Path("a.log"), Path("build.log")
    log.write_text("got t0p-secret-42")
    write_outcome(path, failed, secrets, log)
    assert (copy.read_text(), "t0p-secret" in path.read_text()) == ("got ***", False)
    write_outcome(path, failed, secrets)
    assert not copy.exists()
    copy.write_text("mine")
    assert "a.log is in the way" in write_outcome(path, failed, secrets, log).message
    assert copy.read_text() == "mine"
