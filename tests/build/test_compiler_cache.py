"""Caches that travel, deadlines and shards. A script that writes files stands in for the compiler;
tests/matrix/test_real_night.py has the real one."""

import os
import tarfile
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from rocmbuild._secrets import Secrets
from rocmbuild.build import Options, Reporter, build
from rocmbuild.build._compiler_cache import restore_and_save_cache
from rocmbuild.catalog import load_catalog
from rocmbuild.errors import DockerError, FailedError, MachineError
from rocmbuild.plan import Request, resolve
from rocmbuild.publish import _caches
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


class FakeKit:
    """Stands in for the engine. It notes what it is given to unpack, and packs ``packed``."""

    def __init__(self, tmp_path, place, packed=b"new"):
        self.scratch = Path(tempfile.mkdtemp(dir=tmp_path))
        self.packed, self.unpacked, self.notes = packed, [], []
        reporter = Reporter()
        reporter.note = self.notes.append
        self.job = SimpleNamespace(
            options=Options(compiler_cache=str(place)),
            plan=SimpleNamespace(name="a", digest="0" * 64),
            suffix="",
            reporter=reporter,
            secrets=Secrets(["http://me:hunter2-42@host"]),
        )

    def run_template(self, template, context, target, arguments=None):
        if target == "unpacked":
            self.unpacked = sorted(path.read_bytes() for path in context.glob("*.tar.gz"))
            if b"damaged" in self.unpacked:
                raise DockerError("docker-failed", "An archive is damaged.", "")
        elif self.packed:
            (self.scratch / "cache.tar.gz").write_bytes(self.packed)
        return self.scratch


def run_with_cache(kit, shard=None):
    with restore_and_save_cache(kit, shard):
        pass
    return kit


@pytest.mark.parametrize("failing", ["list", "get"])
def test_a_cache_that_an_outage_hid_is_not_replaced(tmp_path, address, monkeypatch, failing):
    place = f"registry={address}"
    run_with_cache(FakeKit(tmp_path, place, b"main"))
    run_with_cache(FakeKit(tmp_path, place, b"shard"), 1)
    get = _caches.CacheRegistry.get

    def outage(store, name, path=None):
        if failing == "list" or "shard" not in name:
            raise MachineError("registry-error", "503", "")
        get(store, name, path)

    with monkeypatch.context() as patch:
        patch.setattr(_caches.CacheRegistry, {"list": "names", "get": "get"}[failing], outage)
        kit = run_with_cache(FakeKit(tmp_path, place, b"smaller"))
    assert kit.unpacked == ([b"shard"] if failing == "get" else [])
    assert "will not be replaced" in kit.notes[-1]
    assert run_with_cache(FakeKit(tmp_path, place)).unpacked == [b"main", b"shard"]


@pytest.mark.parametrize("packed", [b"", b"with hunter2-42"], ids=["nothing", "a secret"])
def test_a_shard_that_saves_nothing_fails(tmp_path, packed):
    with pytest.raises(FailedError):
        run_with_cache(FakeKit(tmp_path, tmp_path / "caches", packed), 1)
    assert list((tmp_path / "caches").iterdir()) == []


@pytest.mark.long
def test_a_shard_saves_on_a_rerun_and_a_damaged_archive_stays(tiny, tmp_path):
    cache, folder = f"/cache/ccache/test-{os.urandom(4).hex()}", tmp_path / "caches"
    share = {"name": "Share", "run": ["sh", "-c", f"mkdir -p {cache}; touch {cache}/entry"]}
    block = {"steps": [{"name": "Link", "run": ["false"]}], "shard_steps": [share]}

    def shard():
        return tiny("--compiler-cache", folder, "--compile-shard=1/2", build=[block])

    assert shard().code == 0
    (saved,) = folder.iterdir()
    saved.write_bytes(damaged := saved.read_bytes()[:-5])
    assert shard().json["error"]["id"] == "cache-not-saved"
    assert saved.read_bytes() == damaged
    saved.unlink()
    assert shard().code == 0
    assert entries(saved) == ["entry"]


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
