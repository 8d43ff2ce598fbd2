"""Which files are ours, and which of BuildKit's records, as newer engines describe them."""

import re
from types import SimpleNamespace

from rocmbuild import _engine
from rocmbuild._engine import CacheEntry
from rocmbuild.build import _cache, render
from rocmbuild.plan import Request, resolve
from tests.stack import write_files


def entry(description):
    return CacheEntry(description, "", description, size=1, is_mount=False, in_image=False)


def test_each_stage_from_scratch_is_known_and_a_foreign_one_is_not(tmp_path):
    request = Request(rocm="5.7-debian", gfx="gfx803", rebuild=("rocrand",))
    render(resolve(request), tmp_path)
    stages = re.findall(r"FROM scratch AS (\S+)\n(COPY .*)", (tmp_path / "Dockerfile").read_text())
    ours = [entry(f"[{name} 1/2] {line}") for name, line in stages]
    foreign = [entry("[artifacts 1/1] COPY --from=build /out/ /"), entry("[2/4] COPY . /src")]
    assert len(ours) >= 5
    assert _cache._ours([*foreign, *ours]) == ours


def test_only_images_under_their_recorded_names_are_removed(tmp_path, monkeypatch):
    ids = {"rocmbuild/a:1": "ours", "rocmbuild/a:keep": "ours", "rocmbuild/a:2": "derived"}
    ids |= {"rocmbuild/scratch:0-image": "of another user", "rocmbuild/base:locked-0": "in use"}
    records = [SimpleNamespace(image=f"rocmbuild/a:{tag}", image_id="ours") for tag in "12"]
    removed = []
    engine = SimpleNamespace(
        info=lambda: SimpleNamespace(is_snap=False),
        image_sizes=lambda pattern: ids,
        inspect_image=lambda name: SimpleNamespace(id=ids[name]),
        untagged_images=lambda: ["foreign"],
        untag=removed.append,
        cache_entries=list,
    )
    monkeypatch.setenv("ROCMBUILD_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(_cache, "_engine", engine)
    monkeypatch.setattr(_cache, "local_records", lambda: records)
    _cache.clear_cache(images=False)
    assert removed == []
    _cache.clear_cache(images=True)
    assert removed == ["rocmbuild/a:1"]


def test_clearing_removes_only_rocmbuilds_own_files(tmp_path, monkeypatch):
    theirs = [
        "scratch/thesis/ch1.tex",
        "scratch/run-2026/a",
        "audits/2026.xlsx",
        "emulator/rom.bin",
    ]
    theirs += ["emulator/packages/a.deb", "emulator/scratch/a", "registries/a", "rattler/a"]
    ours = [f"scratch/run-{'a' * 16}/a", f"audits/{'0' * 64}", f"emulator/{'b' * 16}/a.so"]
    ours += [
        "emulator/packages/make-4.4-0.conda",
        f"registries/{'c' * 16}/a",
        "rattler/cpython-311/a",
    ]
    write_files(tmp_path, dict.fromkeys(theirs + ours, "text"))
    monkeypatch.setenv("ROCMBUILD_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(_engine, "image_sizes", lambda pattern: {})
    _cache._clear_files(SimpleNamespace(is_snap=False))
    left = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert left == set(theirs)
