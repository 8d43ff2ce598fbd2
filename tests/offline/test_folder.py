from contextlib import suppress

import pytest

from rocmbuild.errors import InputError
from rocmbuild.offline import FetchManifest, OfflineFolder
from rocmbuild.plan import Request, resolve
from rocmbuild.records import Lock


def fill(folder, image):
    with folder.filling():
        return finish(folder, folder.add([image]))


def finish(folder, base_image):
    contents = FetchManifest(
        rocmbuild="0",
        plan=resolve(Request(gfx="gfx803", framework="cupy")).plan,
        lock=Lock(base_image="debian:13", base_id="sha256:0"),
        base_image=base_image,
        answers={},
    )
    return contents, folder.finish(contents)


def test_two_fetches_at_once_keep_each_others_files_until_the_last_ends(tmp_path):
    slow = OfflineFolder(tmp_path)

    def blocks():
        yield b"half"
        fill(OfflineFolder(tmp_path), b"quick")
        yield b" and half"

    with slow.filling():
        early = slow.add([b"early"])
        late = slow.add(blocks())
        assert slow.file(early).read_bytes() == b"early"
        contents, _ = finish(slow, late)
    assert slow.read() == contents
    assert [path.read_bytes() for path in tmp_path.glob("files/*")] == [b"half and half"]


def test_a_fetch_spares_the_files_of_a_running_build(tmp_path):
    folder = OfflineFolder(tmp_path)
    first, _ = fill(folder, b"first")
    with folder.in_use():
        fill(folder, b"second")
    assert folder.file(first.base_image).read_bytes() == b"first"


def test_a_failed_fetch_leaves_only_the_earlier_one(tmp_path):
    folder = OfflineFolder(tmp_path)
    fill(folder, b"first")
    with suppress(KeyboardInterrupt), folder.filling():
        folder.add([b"may hold a secret"])
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.glob("files/*")] == [b"first"]


def test_a_second_fetch_replaces_only_its_own_files(tmp_path):
    folder = OfflineFolder(tmp_path)
    first, _ = fill(folder, b"first")
    (tmp_path / "files/notes.txt").write_text("mine")
    folder.add([b"from a fetch that was stopped"])
    assert folder.read() == first
    second, size = fill(folder, b"second")
    assert (folder.read(), size) == (second, 6)
    assert {path.name for path in tmp_path.glob("files/*")} == {"notes.txt", second.base_image}


def test_an_unfinished_folder_can_be_filled_but_not_read(tmp_path):
    folder = OfflineFolder(tmp_path / "new")
    (folder.path / "files").mkdir(parents=True)
    folder.add([b"part"])
    with pytest.raises(InputError, match="no `rocmbuild fetch` has finished"):
        folder.read()
    assert fill(folder, b"image")[0] == folder.read()


@pytest.mark.parametrize("name", ["notes.txt", "files/notes.txt", "offline.json"])
def test_a_folder_with_other_files_is_refused(tmp_path, name):
    (tmp_path / "files").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError):
        fill(OfflineFolder(tmp_path), b"image")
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
