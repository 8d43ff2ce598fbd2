"""A failed build's log takes the place only of one that rocmbuild wrote."""

from pathlib import Path

import pytest

from rocmbuild.build import Reporter
from rocmbuild.build._failed_log import remove_failed_logs, save_failed_log


@pytest.fixture
def out(tmp_path):
    (tmp_path / "dist").mkdir()
    return tmp_path / "dist"


def fail(folder, text):
    log = folder.parent.parent / "build.log"
    log.write_text(text)
    return save_failed_log(log, folder, Reporter())


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_its_own_log_is_replaced_and_then_removed(out):
    for name, text in (("a", "first"), ("a-rehearsal", "other"), ("a", "second")):
        assert fail(out / name, text) == out / f"{name}.failed.log"
    assert contents(out) == {"a.failed.log": "second", "a-rehearsal.failed.log": "other"}
    remove_failed_logs(out / "a", Reporter())
    assert contents(out) == {"a-rehearsal.failed.log": "other"}


@pytest.mark.parametrize("make", [Path.write_text, Path.symlink_to])
def test_a_users_file_of_that_name_stays(out, make):
    (out / "notes").write_text("notes")
    make(out / "a.failed.log", "notes")
    before = contents(out)
    for text in ("first", "second"):
        assert fail(out / "a", text) == out / "a.1.failed.log"
        assert contents(out) == before | {"a.1.failed.log": text}
    remove_failed_logs(out / "a", Reporter())
    assert contents(out) == before


def test_an_edited_log_is_never_lost(out):
    fail(out / "a", "first").write_text("edited")
    remove_failed_logs(out / "a", Reporter())
    assert contents(out) == {"a.failed.log": "edited"}
    fail(out / "a", "second")
    assert contents(out) == {"a.failed.log": "second", "a.failed.log.changed-1": "edited"}
