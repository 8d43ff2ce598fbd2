"""`pull --wheels` and `index` lose nothing of the user's, and clear what a killed run left."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest
from msgspec import structs

from rocmbuild import _outputs
from rocmbuild.publish import Registry, pull_files
from rocmbuild.publish._registry import RELEASE_ANNOTATION
from tests.publish.builds import plan_for, wheels_only, write_result
from tests.publish.test_faults import republish
from tests.publish.test_transfers import publish

LATER = "2026-02-01T00:00:00+00:00"
PARTIAL = ".0123456789ab.partial"
BESIDE = ("INSTALL.txt", "record.json", "sbom.cdx.json", "provenance.json")
PAGE = "simple/rocm5.7-debian/gfx900/index.html"


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def write(path, text="mine"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@pytest.fixture
def record(tmp_path, address):
    publish(record := write_result(tmp_path / "built", wheels_only()), address)
    return record


@pytest.fixture
def pull(command, record, address):
    def run(folder="files", tag=record.plan.name):
        return command("pull", tag, f"--wheels={folder}", "--registry", address, "--json")

    return run


@pytest.mark.parametrize("name", [*BESIDE, "rocrand-5.7.1.tar.gz"])
@pytest.mark.parametrize("kind", ["file", "link", "folder"])
def test_pull_replaces_no_file_of_the_user(pull, name, kind):
    write({"file": f"files/{name}", "link": "files/other", "folder": f"files/{name}/a"}[kind])
    if kind == "link":
        Path("files", name).symlink_to("other")
    before = snapshot("files")
    refused = pull()
    assert (refused.code, name in refused.err, snapshot("files")) == (2, True, before)


def test_pull_keeps_a_note_that_the_user_edited(pull):
    pull()
    note = Path("files/INSTALL.txt")
    note.write_text(edited := note.read_text().replace("It needs", "On our hosts: It needs"))
    assert (pull().json["error"]["id"], note.read_text()) == ("foreign-folder", edited)


def test_pull_sets_a_damaged_wheel_aside(pull, record):
    pull()
    wheel = Path("files", record.wheels[0].name)
    wheel.write_text("damaged")
    assert pull().code == 0
    assert wheel.read_bytes() == Path(record.wheels[0].path).read_bytes()
    assert Path(f"{wheel}.changed-1").read_text() == "damaged"


def test_pull_knows_its_files_however_the_folder_is_spelled(pull, address, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    other = publish(write_result(tmp_path / "built", wheels_only("gfx900")), address)
    write("files/mine.txt")
    Path("link").symlink_to("files")
    assert (pull("~/files").code, pull("files/../files", other.tag).code) == (0, 0)
    # The folder's record is now the other build's, and says nothing of this wheel.
    publish(newer := write_result(tmp_path / "newer", wheels_only(), created=LATER), address)
    write(f"files/{PARTIAL}")
    assert pull("link").code == 0
    names = {file.name for file in (*newer.artifacts, *other.artifacts)}
    assert set(os.listdir("files")) == names | {"mine.txt", *BESIDE}
    assert (
        Path("files", newer.wheels[0].name).read_bytes() == Path(newer.wheels[0].path).read_bytes()
    )


def test_pull_updates_a_folder_from_another_machine(pull, address, tmp_path):
    pull()
    shutil.rmtree("state")
    publish(write_result(tmp_path / "newer", wheels_only(), created=LATER), address)
    assert (pull().code, len(os.listdir("files"))) == (0, 6)
    assert "2026-02-01" in Path("files/INSTALL.txt").read_text()


def test_pull_clears_what_killed_pulls_left(command, record, address):
    write(f"dist/.{record.plan.name}.pulling/{PARTIAL}")
    write("dist/.other-1-gfx900.pulling/a.whl")
    write("dist/.other-1-gfx900.pulling/.rocmbuild-staging")
    write("dist/.my-gfx803.pulling/a")
    assert command("pull", record.plan.name, "--registry", address).code == 0
    assert sorted(os.listdir("dist")) == [".my-gfx803.pulling", record.plan.name]


def test_pull_reports_a_record_that_it_cannot_read(command, record, address):
    write(path := f"dist/{record.plan.name}/record.json", '{"schema": 2}')
    refused = command("pull", record.plan.name, "--registry", address, "--json")
    assert (refused.json["error"]["id"], Path(path).read_text()) == ("bad-record", '{"schema": 2}')


def test_the_note_holds_no_control_characters(address, tmp_path):
    odd = "a\x1b[2J\nsudo b"
    plan = structs.replace(wheels_only(), warnings=(odd,), env={"A": odd}, cpu_flags=(odd,))
    publish(write_result(tmp_path / "odd", plan, created=LATER), address)
    with Registry(address) as registry:
        pull_files(registry.release(plan.name), registry, "files")
    note = Path("files/INSTALL.txt").read_text()
    assert (note.count("a\\x1b[2J"), "\x1b" in note, "\nsudo" in note) == (3, False, False)


@pytest.fixture
def index(command, tmp_path):
    """A site of the build in a/; b/ holds another."""
    write_result(tmp_path / "a")
    write_result(tmp_path / "b", plan_for("gfx900"))

    def run(*words):
        return command("index", *words, "--out=site", "--json")

    assert run("a").code == 0
    return run


@pytest.mark.parametrize("text", ["newer", "{", ""])
def test_index_refuses_a_record_that_it_cannot_read(index, text):
    index("a", "b")
    before, (path,) = snapshot("site"), Path("b").rglob("record.json")
    write(path, path.read_text().replace('"schema": 1', '"schema": 2') if text == "newer" else text)
    refused = index("a", "b")
    assert (refused.code, refused.json["error"]["id"]) == (2, "bad-record")
    assert snapshot("site") == before


def test_index_refuses_a_release_of_a_later_format(command, record, address, tmp_path):
    publish(write_result(tmp_path / "built", wheels_only("gfx900")), address)
    words = ("index", "--registry", address, "--out", "site", "--json")
    assert command(*words).code == 0
    before = snapshot("site")

    def later(repository, index, release):
        notes = {RELEASE_ANNOTATION: '{"format": 2}', "org.opencontainers.image.created": LATER}
        return structs.replace(index, annotations=notes)

    republish(address, record.plan.name, later)
    assert (command(*words).json["error"]["id"], snapshot("site")) == (
        "bad-registry-answer",
        before,
    )
    # Nor does an older build take its tag.
    older = write_result(tmp_path / "older", wheels_only(), created="2026-01-05T00:00:00+00:00")
    assert "stays with the build" in command("push", older.folder, "--registry", address).err


@pytest.mark.parametrize("name", [PAGE, "index.html", "catalogue.json", "wheel"])
def test_index_replaces_no_file_of_the_user(index, name):
    if name == "wheel":
        name = f"wheels/{next(Path('b').rglob('*.whl')).name}"
    write(f"site/{name}", "{}")
    before = snapshot("site")
    assert (index("a", "b").json["error"]["id"], snapshot("site")) == ("foreign-folder", before)


def test_index_keeps_a_site_of_a_later_schema(index):
    contents = json.loads(Path("site/catalogue.json").read_text())
    write("site/catalogue.json", json.dumps(contents | {"schema": 2}))
    before, refused = snapshot("site"), index("b")
    assert (refused.code, "Upgrade" in refused.err, snapshot("site")) == (2, True, before)


def test_index_removes_no_file_that_the_user_changed(index):
    index("a", "b")
    write(f"site/{PAGE}")
    assert index("a").code == 0
    assert [path for path in snapshot("site") if "gfx900" in str(path)] == [Path("site", PAGE)]


def test_the_wheel_folder_is_guarded_too(index, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    far = ("--wheel-base-url=https://example.org/", "--wheel-dir=~/far")
    wheel = Path("far", next(Path("b").rglob("*.whl")).name)
    write(wheel)
    assert (index("~/b", *far).json["error"]["id"], wheel.read_text()) == ("foreign-folder", "mine")
    wheel.unlink()
    assert index("~/b", *far).code == 0
    published = wheel.read_bytes()
    write_result(tmp_path / "b", plan_for("gfx900"), created=LATER)
    assert (index("b", *far).code, len(os.listdir("far"))) == (0, 3)
    assert wheel.read_bytes() == published


def test_a_site_without_files_is_known_again(command, tmp_path):
    write_result(tmp_path / "dist", wheels=())
    words = ("index", "dist", "--out", "site", "--wheel-base-url", "https://example.org/")
    assert [command(*words).code for _ in range(2)] == [0, 0]


def test_a_failed_run_leaves_pages_and_wheels_in_step(index, tmp_path):
    before = snapshot("site")
    write_result(tmp_path / "a", created=LATER)
    Path(next(Path("b").rglob("*.whl"))).write_text("changed")
    assert index("a", "b").json["error"]["id"] == "changed-file"
    after = snapshot("site")
    assert [path.name for path in before if after[path] != before[path]] == ["catalogue.json"]


def test_the_next_run_clears_what_a_full_disk_left(index, monkeypatch):
    before, atomic_path = snapshot("site"), _outputs.atomic_path

    def filling(path, **options):
        if path == Path("site", PAGE):
            write(path.with_name(PARTIAL))
            write(Path("site/wheels", PARTIAL))
            raise OSError(errno.ENOSPC, "No space left on device")
        return atomic_path(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(_outputs, "atomic_path", filling)
        assert index("a", "b").json["error"]["id"] == "no-disk"
    assert (index("a").code, snapshot("site")) == (0, before)
    assert not list(Path("site").rglob("*gfx900*"))


def test_index_finds_a_build_behind_a_link(index):
    (folder,) = Path("b").iterdir()
    Path("a/linked").symlink_to(folder.absolute())
    Path("a/loop").symlink_to(".")
    assert len(index("a").json["releases"]) == 2
