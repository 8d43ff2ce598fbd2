"""The script that moves compiler caches in and out of an engine, run on a folder."""

import os
import subprocess
import tarfile
import time

import pytest

from rocmbuild._paths import PAYLOAD
from rocmbuild.plan import Request, dockerfile_text, resolve
from tests.stack import write_files

DAY = 86400


@pytest.fixture
def script(tmp_path):
    def run(action):
        command = ["bash", PAYLOAD / "compiler-cache.sh", action, "run", tmp_path]
        done = subprocess.run(command, capture_output=True, text=True)
        if action == "unpack":
            # Whatever is written from here on is newer, however coarse the clock.
            for path in (tmp_path / "cache").rglob("*"):
                os.utime(path, (0, min(path.stat().st_mtime, time.time() - 60)))
            os.utime(tmp_path / "cache/unpacked/run", (0, time.time() - 30))
        return done

    return run


def give(root, name, entries, age=DAY):
    folder = write_files(root / name, {entry: os.urandom(9000).hex() for entry in entries})
    (root / "given").mkdir(exist_ok=True)
    with tarfile.open(root / f"given/{name}.tar.gz", "w:gz") as archive:
        for entry in entries:
            os.utime(folder / entry, (0, time.time() - age))
            archive.add(folder / entry, entry)
    return root / f"given/{name}.tar.gz"


def packed(root):
    with tarfile.open(root / "packed/cache.tar.gz") as archive:
        return archive.getnames()


def test_a_damaged_archive_costs_only_its_own_entries(script, tmp_path):
    damaged = give(tmp_path, "a--shard1", ["ccache/cut"])
    damaged.write_bytes(damaged.read_bytes()[:6000])
    give(tmp_path, "a--shard2", ["ccache/second"])
    give(tmp_path, "a", ["ccache/main"])
    done = script("unpack")
    assert done.returncode == 1
    assert "a--shard1.tar.gz is damaged" in done.stderr
    assert not (tmp_path / "cache/ccache/cut").exists()
    write_files(tmp_path, {"cache/ccache/new": "a"})
    assert script("all").returncode == 0
    assert packed(tmp_path) == ["ccache/main", "ccache/new", "ccache/second"]


def test_nothing_is_packed_unless_the_unpacking_ran_to_its_end(script, tmp_path):
    write_files(tmp_path, {"cache/ccache/new": "a"})
    assert script("all").returncode != 0
    assert not list((tmp_path / "packed").iterdir())


@pytest.mark.parametrize(("action", "kept"), [("all", ["main", "shard"]), ("own", ["shard"])])
def test_bazels_hits_are_saved_though_it_does_not_touch_them(script, tmp_path, action, kept):
    give(tmp_path, "a", ["bazel/objects/used/main", "bazel/objects/unused/old"], age=40 * DAY)
    give(tmp_path, "a--shard1", ["bazel/objects/used/shard"], age=40 * DAY)
    assert script("unpack").returncode == 0
    os.utime(tmp_path / "cache/bazel/objects/used")
    assert script(action).returncode == 0
    assert packed(tmp_path) == [f"bazel/objects/used/{name}" for name in kept]


def test_only_a_shards_own_compile_is_never_taken_from_the_layer_cache():
    resolution = resolve(Request(rocm="5.7-debian", gfx="gfx803", framework="cupy"))
    first, second = (
        dockerfile_text(resolution.plan, resolution.spec, (), template="shard.j2").split("\nFROM ")
        for _ in range(2)
    )
    differing = [stage.split("\n")[0] for stage in first if stage not in second]
    assert differing == ["sdk AS build-cupy"]
