import os

import pytest

from rocmbuild._files import sha256_of
from rocmbuild.records import Artifact, recover_result_folder, replace_result_folder
from tests.container.records import built_record
from tests.stack import write_files


@pytest.fixture
def build(tmp_path):
    """Return a function that replaces the results in `out` by a wheel of that name."""

    def replace(name):
        made = write_files(tmp_path / name, dict.fromkeys((name, "Dockerfile", "build.log"), name))
        wheel = Artifact(name=name, path="", sha256=sha256_of(made / name), size=len(name))
        record = built_record("gfx803", made, wheels=(wheel,), log="build.log")
        replace_result_folder(record, made.iterdir(), tmp_path / "out")
        return tmp_path / "out"

    return replace


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.suffix != ".json"}


@pytest.mark.parametrize("has_checksums", [True, False])
def test_only_our_own_files_are_replaced(build, has_checksums):
    folder = write_files(build("a.whl"), {"notes.txt": "mine", "b.whl": "mine too"})
    if not has_checksums:
        (folder / ".rocmbuild-result.json").unlink()
    ours = dict.fromkeys(("b.whl", "Dockerfile", "build.log"), "b.whl")
    assert texts(build("b.whl")) == ours | {"notes.txt": "mine", "b.whl.kept-1": "mine too"}


def test_edited_files_are_kept(build):
    write_files(build("a.whl"), {"a.whl": "repaired", "Dockerfile": "edited"})
    found = texts(build("b.whl"))
    assert (found["a.whl"], found["Dockerfile.kept-1"]) == ("repaired", "edited")


def test_a_folder_without_a_record_loses_nothing(build, tmp_path):
    write_files(tmp_path, {"out/evidence.json": "mine", ".out.old/a": "mine", ".out.new/a": "mine"})
    build("a.whl")
    kept = ("out/evidence.json.kept-1", ".out.old/a", ".out.new/a")
    assert [(tmp_path / name).read_text() for name in kept] == ["mine"] * 3


def test_a_swap_that_was_cut_short_is_undone(build, tmp_path):
    folder = build("a.whl")
    before = texts(folder)
    folder.rename(tmp_path / ".out.rocmbuild-old")
    write_files(tmp_path, {".out.rocmbuild-new/b.whl": "half"})
    recover_result_folder(folder)
    assert (texts(folder), sorted(os.listdir(tmp_path))) == (before, ["a.whl", "out"])
