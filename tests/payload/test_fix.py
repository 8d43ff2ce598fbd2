import pytest

from rocmbuild.payload.build.fix import apply
from tests.stack import DIFF, write_files


def fixed(tree, *changes, checks=(), text="old\n"):
    write_files(tree, {"note.txt": text, "logic/r9nano_a.yaml": "a", "logic/vega.yaml": "b"})
    apply(tree, {"id": "demo", "changes": changes, "checks": checks})
    return (tree / "note.txt").read_text()


def edit(**keys):
    return {"edit": {"files": ["*.txt"], **keys}}


@pytest.mark.parametrize(
    ("change", "before", "after"),
    [
        ({"diff": DIFF}, "old\n", "new\n"),
        ({"diff": DIFF.replace("a/", "").replace("b/", "")}, "old\n", "new\n"),
        (edit(find="a.c", replace=r"\1"), "a.c abc", r"\1 abc"),
        (edit(find="b", before="(", after=")"), "abc", "a(b)c"),
        (
            edit(pattern=r"^(\w+): \d+$", replace=r"\1: 1", every=True),
            "a: 8\nb: 4\n",
            "a: 1\nb: 1\n",
        ),
        (edit(find="x", after="y", unless="done"), "done", "done"),
    ],
)
def test_changes(tmp_path, change, before, after):
    assert fixed(tmp_path, change, text=before) == after


def test_a_deletion_takes_only_what_it_names(tmp_path):
    fixed(tmp_path, {"delete": ["**/r9nano*"]})
    assert [path.name for path in (tmp_path / "logic").iterdir()] == ["vega.yaml"]


@pytest.mark.parametrize(
    ("change", "text", "reason"),
    [
        ({"diff": DIFF}, "other\n", "does not apply"),
        ({"diff": DIFF}, "new\n", "does not apply"),
        (edit(find="absent", after="x"), "old", "matches nothing"),
        (edit(find="old", replace="old"), "old", "matches nothing"),
        (edit(find="o", after="x"), "oo", "stands 2 times"),
        (edit(files=["*.h"], find="o", after="x"), "old", "no file matches"),
        ({"delete": ["logic/r9nano*", "absent"]}, "old", "nothing matches absent"),
    ],
)
def test_a_change_without_effect_stops_the_build(tmp_path, change, text, reason):
    with pytest.raises(SystemExit, match=f"fix-failed: The fix demo .*{reason}"):
        fixed(tmp_path, change, text=text)
    assert (tmp_path / "note.txt").read_text() == text


@pytest.mark.parametrize("check", [{"contains": "newer"}, {"lacks": "^new$"}])
def test_a_failed_check_stops_the_build(tmp_path, check):
    with pytest.raises(SystemExit, match="fix-failed"):
        fixed(tmp_path, {"diff": DIFF}, checks=[{"files": ["note.txt"], **check}])
