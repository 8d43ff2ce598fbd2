"""A version that another source asks for is never downloaded without its checksum."""

import hashlib

import pytest

from rocmbuild.catalog import load_catalog
from rocmbuild.payload.build import fetch
from rocmbuild.plan import Request, dockerfile_text, resolve
from tests.stack import write_files, write_stack

PIN = hashlib.sha256(b"pinned").hexdigest()
URL = "http://127.0.0.1:1/tool-"


def fetch_tool(root, asked):
    write_files(root, {"src/asks": asked, f"cache/downloads/{PIN}": "pinned"})
    lookup = ["--lookup-file=asks", r"--lookup-pattern=(\S+)", "--lookup-default=2.0"]
    source = [f"--url={URL}@LOOKUP@", f"--sha256={PIN}", "--no-unpack"]
    fetch.main(["tool", *source, *lookup, f"--root={root}"])
    return (root / "src/tool/tool").read_text()


@pytest.mark.parametrize("asked", ["2.0\n", ""])
def test_the_default_version_is_the_pinned_file(tmp_path, asked):
    assert fetch_tool(tmp_path, asked) == "pinned"


def test_another_version_is_refused(tmp_path):
    with pytest.raises(SystemExit, match=r"asks for tool 3\.1, .*--source tool=FILE"):
        fetch_tool(tmp_path, "3.1\n")


def test_the_users_own_copy_of_another_version_is_taken(tmp_path):
    lookup = {"file": "tiny/asks", "default": "2.0"}
    tool = {"url": URL + "{{lookup}}", "sha256": PIN, "unpack": False, "lookup": lookup}
    catalog = load_catalog([write_stack(tmp_path / "a", build=[{"sources": {"tool": tool}}])])
    given = write_files(tmp_path, {"tool": "another"}) / "tool"
    request = Request(rocm="5.7-tiny", gfx="gfx803", sources=(f"tool={given}",))
    resolution = resolve(request, catalog)
    text = dockerfile_text(resolution.plan, resolution.spec, resolution.local_sources)
    assert "--local=/rocmbuild/tool" in text
    assert "--no-unpack" in text
    assert PIN not in text
