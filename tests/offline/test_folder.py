import pytest

from rocmbuild.errors import InputError
from rocmbuild.offline import FetchManifest, OfflineFolder
from rocmbuild.plan import Request, resolve
from rocmbuild.records import Lock


def fill(folder, image):
    folder.prepare()
    contents = FetchManifest(
        rocmbuild="0",
        plan=resolve(Request(gfx="gfx803", framework="cupy")).plan,
        lock=Lock(base_image="debian:13", base_id="sha256:0"),
        base_image=folder.add([image]),
        answers={},
    )
    return contents, folder.finish(contents)


def test_a_second_fetch_replaces_only_its_own_files(tmp_path):
    folder = OfflineFolder(tmp_path)
    first, _ = fill(folder, b"first")
    (tmp_path / "files/notes.txt").write_text("mine")
    folder.add([b"from a fetch that was stopped"])
    assert folder.read() == first
    second, size = fill(folder, b"second")
    assert (folder.read(), size) == (second, 6)
    assert {one.name for one in tmp_path.glob("files/*")} == {"notes.txt", second.base_image}


def test_an_unfinished_folder_can_be_filled_but_not_read(tmp_path):
    folder = OfflineFolder(tmp_path / "new")
    folder.prepare()
    folder.add([b"part"])
    with pytest.raises(InputError, match="no `rocmbuild fetch` has finished"):
        folder.read()
    assert fill(folder, b"image")[0] == folder.read()


@pytest.mark.parametrize("name", ["notes.txt", "files/notes.txt", "offline.json"])
def test_a_folder_with_other_files_is_refused(tmp_path, name):
    (tmp_path / "files").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError):
        OfflineFolder(tmp_path).prepare()
    assert (tmp_path / name).read_text() == "mine"


def test_a_damaged_a_missing_and_a_newer_file_are_named(tmp_path):
    folder = OfflineFolder(tmp_path)
    file = folder.file(fill(folder, b"image")[0].base_image)
    file.write_bytes(b"imagf")
    with pytest.raises(InputError, match=f"{file.name} is damaged"):
        folder.read()
    file.unlink()
    with pytest.raises(InputError, match=f"{file.name} is missing"):
        folder.read()
    listed = tmp_path / "offline.json"
    listed.write_text(listed.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match="format"):
        folder.read()
