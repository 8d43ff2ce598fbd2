"""Which files go and which stay, and the command line."""

import json
import os

import pytest

from rocmbuild.payload.slim._command import main


@pytest.fixture
def root(tmp_path):
    (tmp_path / "rocm-6.4.4").mkdir()
    return tmp_path / "rocm-6.4.4"


def make(root, *entries):
    for entry in entries:
        name, _, target = entry.partition(" -> ")
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if target:
            (root / name).symlink_to(target)
        else:
            (root / name).write_text("ten bytes.")


def slim(root, *options, gfx="gfx803"):
    report = root.parent / "report.json"
    assert main(["--gfx", gfx, "--root", str(root), "--report", str(report), *options]) == 0
    return json.loads(report.read_text())


def left(root):
    paths = (path for path in root.rglob("*") if path.is_symlink() or path.is_file())
    return {str(path.relative_to(root)) for path in paths}


@pytest.mark.parametrize(
    "folder",
    [
        "rocblas/lib/library",
        "lib/rocblas/library",
        "x86_64-linux-gnu/rocblas/2.47.0/library",
        "lib/hipblaslt/library",
    ],
)
def test_tensile_files(root, folder):
    stay = {
        "Kernels.so-000-gfx906-xnack+.hsaco",
        "Kernels.so-000-gfx906-xnack-.hsaco",
        "Kernels.so-000-gfx9-generic.hsaco",
        "TensileLibrary.dat",
        "TensileLibrary_Type_SS_fallback.dat",
        "TensileLibrary_lazy_gfx906.dat",
        "TensileLibrary_gfx900_gfx906.co",
        "TensileLibrary_gfxnew.co",
        "gfx906/TensileLibrary.dat",
    }
    go = {
        "Kernels.so-000-gfx90a-xnack-.hsaco",
        "Kernels.so-000-gfx10-3-generic.hsaco",
        "TensileLibrary_Type_SS_fallback_gfx900.hsaco",
        "TensileLibrary_gfx1030.co",
        "extop_gfx942.co",
        "gfx1100/TensileLibrary.dat",
    }
    make(root / folder, *stay, *go)
    report = slim(root, gfx="gfx906:xnack-")
    assert left(root / folder) == stay
    assert {each["path"] for each in report["deleted"]} == {str(root / folder / n) for n in go}
    assert (report["bytes_before"], report["bytes_after"]) == (150, 90)


@pytest.mark.parametrize("folder", ["share/miopen/db", "miopen/share/miopen/db"])
def test_miopen_names_run_the_processor_into_the_unit_count(root, folder):
    stay = {"gfx90878.db.txt", "gfx908_120.HIP.fdb.txt", "gfx908.kdb", "gfx90a.tn.model"}
    go = {"gfx90a68.db", "gfx103036.kdb", "gfx942130.HIP.fdb.txt", "gfx803_36.cd.pdb.txt"}
    make(root / folder, *stay, *go)
    slim(root, gfx="gfx908")
    assert left(root / folder) == stay


def test_other_files_that_name_a_processor_stay(root):
    names = {"include/ck/gfx90a.hpp", "amdgcn/bitcode/oclc_gfx900.bc", "lib/gfx1030/x.hsaco"}
    make(root, *names)
    slim(root)
    assert left(root) == names


def test_a_card_without_files_keeps_those_of_its_familys_first(root):
    make(root, "TensileLibrary_gfx1030.co", "TensileLibrary_gfx1100.co")
    slim(root, gfx="gfx1031")
    assert left(root) == {"TensileLibrary_gfx1030.co"}


def test_a_kept_targets_link_keeps_the_file_behind_it(root):
    make(
        root,
        "TensileLibrary_gfx1010.co",
        "TensileLibrary_gfx1011.co -> TensileLibrary_gfx1010.co",
        "TensileLibrary_gfx1012.co -> TensileLibrary_gfx1011.co",
        "TensileLibrary_gfx1013.co -> TensileLibrary_gfx1010.co",
    )
    slim(root, gfx="gfx1012")
    assert left(root) == {f"TensileLibrary_gfx101{n}.co" for n in range(3)}


@pytest.mark.parametrize(
    ("glob", "gone"),
    [
        ("*.a", {"lib/a.a", "llvm/lib/b.a"}),
        ("lib/*.a", {"lib/a.a", "llvm/lib/b.a"}),
        ("{root}/lib/*.a", {"lib/a.a"}),
        ("llvm/", {"llvm/lib/b.a", "llvm/bin/opt"}),
        ("opt", {"llvm/bin/opt"}),
        ("rocm-6.4.4", set()),
        ("pt", set()),
    ],
)
def test_globs(root, glob, gone):
    names = {"lib/a.a", "llvm/lib/b.a", "llvm/bin/opt", "lib/a.abc"}
    make(root, *names)
    report = slim(root, "--drop", glob.format(root=root))
    assert left(root) == names - gone
    assert report["unmatched"] == ([] if gone else [glob])


def test_a_linked_root_answers_to_both_names_and_counts_once(root):
    make(root, "a", "b", "c")
    link = root.parent / "rocm"
    link.symlink_to(root)
    report = slim(link, "--root", str(link), "--drop", f"{link}/a", "--drop", f"{root}/b")
    assert left(root) == {"c"}
    assert report["bytes_before"] == 30


def test_keep_beats_every_reason_to_delete(root):
    make(root, "x.a", "y.a", "z.a", "link -> z.a", "TensileLibrary_gfx900.co")
    slim(root, "--drop", "*.a", "--keep", "x.a", "--keep", "link", "--keep", "*gfx900*")
    assert left(root) == {"x.a", "z.a", "link", "TensileLibrary_gfx900.co"}


def test_licences_are_never_dropped(root):
    stay = {"LICENSE.md", "a/copyright", "COPYING.LIB", "NOTICES.txt", "licenses/MIT", "text"}
    make(root / "doc", *stay, "Licence -> text", "manual.html", "html/index.html")
    slim(root, "--drop", "doc")
    assert left(root / "doc") == stay | {"Licence"}
    assert not (root / "doc/html").exists()


def test_links_to_dropped_files_go_and_no_link_is_followed(root):
    make(root.parent, "outside/x.a")
    make(root, "x.a", "one -> x.a", "two -> one", "out -> ../outside", "loop -> loop", "old -> no")
    os.mkfifo(root / "pipe")
    slim(root, "--drop", "*.a")
    assert set(os.listdir(root)) == {"out", "loop", "old", "pipe"}
    assert (root.parent / "outside/x.a").exists()


def test_a_broken_elf_file_with_an_odd_name_is_reported(root, capsys):
    path = root / os.fsdecode(b"lib\xff\x1b.so")
    path.write_bytes(b"\x7fELF\x02\x01")
    assert slim(root)["left_whole"][0]["path"] == str(path)
    assert "\\x1b.so whole" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--gfx", "803"),
        ("--gfx", "gfx80"),
        ("--gfx", "gfx906:xnack"),
        ("--gfx", "gfx803,gfx900"),
        ("--gfx", "gfx9-generic"),
        ("--root", "/no/such/folder"),
        ("--drop", ""),
        ("--report", "/no/such/folder/report.json"),
    ],
)
def test_bad_input_deletes_nothing(root, capsys, option, value):
    make(root, "TensileLibrary_gfx900.co")
    with pytest.raises(SystemExit, match="2"):
        slim(root, option, value)
    assert f"{option}: {value!r} is not" in capsys.readouterr().err
    assert left(root) == {"TensileLibrary_gfx900.co"}
