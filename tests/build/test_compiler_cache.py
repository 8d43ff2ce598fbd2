"""Caches that travel, deadlines and shards. A script that writes files stands in for the compiler;
tests/matrix/test_real_night.py has the real one."""

import os
import tarfile
import time

import pytest

from rocmbuild.build import Options, Reporter, build
from rocmbuild.catalog import load_catalog
from rocmbuild.errors import MachineError
from rocmbuild.plan import Request, resolve
from tests.build.conftest import script
from tests.publish import servers
from tests.stack import write_stack

pytestmark = [pytest.mark.docker, pytest.mark.network]


@pytest.fixture
def address(tmp_path):
    with servers.registry(tmp_path) as host:
        yield host


def entries(archive):
    """Without those of builds that ran at the same time."""
    with tarfile.open(archive) as opened:
        return sorted(name.rpartition("/")[2] for name in opened.getnames() if "/test-" in name)


def test_a_build_out_of_time_saves_its_cache_and_the_next_goes_on(tiny, tmp_path, monkeypatch):
    cache, folder = f"/cache/ccache/test-{os.urandom(4).hex()}", tmp_path / "caches"
    first_half = f"mkdir -p {cache}; touch {cache}/first; echo '[1/2]'; sleep 600"
    recipes = write_stack(tmp_path / "recipes", tiny.source, script(first_half))
    resolution = resolve(
        Request(rocm="5.7-tiny", gfx="gfx803", library="tinylib"), load_catalog([recipes])
    )
    deadline = time.time() + 3000

    class Clock(Reporter):
        def progress(self, done):
            monkeypatch.setattr(time, "time", lambda: deadline + 1)

    how = {"out": tiny.out, "network": "host", "base_image": tiny.base_image}
    with pytest.raises(MachineError, match="time was up"):
        build(resolution, Options(**how, compiler_cache=str(folder), deadline=deadline), Clock())
    monkeypatch.undo()
    (saved,) = folder.iterdir()
    assert entries(saved) == ["first"]

    # As on another engine, the entry is gone.
    assert tiny("--library=tinylib", library_step=script(f"rm -r {cache}")).code == 0
    second_half = script(f"test -e {cache}/first || exit; touch {cache}/second")
    done = tiny("--library=tinylib", "--compiler-cache", folder, library_step=second_half)
    assert done.code == 0, done.err
    assert entries(saved) == ["first", "second"]


@pytest.mark.long
def test_shards_leave_their_shares_in_a_registry(tiny, address, tmp_path):
    cache = f"/cache/ccache/test-{os.urandom(4).hex()}"
    share = f'mkdir -p {cache}; touch "{cache}/$(dirname "$0")"'
    # It empties the cache, so that its second run has only what the registry held.
    link = {"name": "Link", "run": ["sh", "-c", f"ls {cache} | xargs; rm -r {cache}; exit 9"]}
    block = {"libraries": ["tinylib"], "steps": [link]}
    block["shard_steps"] = [{"name": "Share", "run": ["sh", "-c", share, "{{shard}}"]}]
    travelling = ["--compiler-cache", f"registry={address}"]

    for shard in ("1/2", "2/2"):
        done = tiny(*travelling, f"--compile-shard={shard}", build=[block])
        assert done.code == 0, done.err
    for flags in ([], travelling):
        assert "| 1 2\n" in tiny(*flags, build=[block]).err

    assert tiny("--compile-shard=1/2", build=[block]).code == 2
    assert tiny(*travelling, "--compile-shard=1/2").json["error"]["id"] == "cannot-shard"
