"""The search for secrets, in archives as both of Docker's image stores save them."""

import gzip
import io
import json
import tarfile
import zipfile

import pytest

from rocmbuild._leaks import in_artifact, in_saved_image
from tests.stack import write_files, write_stack

PATTERNS = {b"hunter2-42"}


def tar(files, links=()):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return content.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["overlay2", "containerd"])
def test_files_links_and_metadata_are_searched(pack):
    straddling = bytes((1 << 20) - 4) + b"hunter2-42"
    layer = tar({"clean": b"hunter2-41", "etc/big": straddling}, [("link", "/t/hunter2-42")])
    config = json.dumps({"history": "é hunter2-42"}, ensure_ascii=False).encode()
    saved = tar({"VERSION": b"1.0", "a": pack(layer), "empty": pack(tar({})), "b": config})
    found = list(in_saved_image(io.BytesIO(saved), PATTERNS))
    assert found == ["/etc/big", "/link", "the image's settings, labels or history"]
    assert list(in_saved_image(io.BytesIO(saved), {b"hunter2-43"})) == []


def test_wheels_and_libraries_are_searched_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("a/config.py", "hunter2-42" * 9)
    (tmp_path / "b.tar.gz").write_bytes(gzip.compress(tar({"b.cmake": b"hunter2-42"})))
    found = [place for path in sorted(tmp_path.iterdir()) for place in in_artifact(path, PATTERNS)]
    assert found == ["a.whl: a/config.py", "b.tar.gz: b.cmake"]


@pytest.mark.parametrize("place", ["Dockerfile", "local/tiny/.env"])
def test_render_writes_no_secret(tmp_path, cli, place):
    login = "http://me:hunter2-42@127.0.0.1:1"
    source = {"url": f"{login}/a.tar.gz"} if place == "Dockerfile" else {"path": "../../tree"}
    write_files(tmp_path, {"tree/.env": f"ftp_proxy={login}"})
    recipes = write_stack(tmp_path / "recipes", source)
    stack = ["--recipes", recipes, "--rocm=5.7-tiny", "--framework=tiny", "--gfx=gfx803"]
    proxy = {} if place == "Dockerfile" else {"ftp_proxy": login}
    result = cli("render", *stack, "--out", tmp_path / "out", "--json", env=proxy)
    assert result.json["error"]["id"] == "secret-leaked"
    assert place in result.err
    assert not (tmp_path / "out").exists()
