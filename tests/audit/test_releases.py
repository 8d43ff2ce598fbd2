"""With --rocm, `ok` holds against all that the catalog knows of the release."""

import pytest

from rocmbuild.audit import audit
from rocmbuild.catalog import load_catalog
from tests.audit import forge
from tests.audit.conftest import outcome
from tests.audit.forge import library


def holding(target, version=4, needs=()):
    code = forge.code_object(target, version, forge.MACHINES.get(target, OTHERS.get(target)))
    bundle = forge.raw_bundle({f"hipv4-amdgcn-amd-amdhsa--{target}": code})
    return library(needs=needs, sections={".hip_fatbin": bundle})


OTHERS = {"gfx904": 0x2E, "gfx1010": 0x33, "gfx1012": 0x35, "gfx1103": 0x44, "gfx1201": 0x4E}


@pytest.mark.parametrize(
    ("gfx", "rocm", "expected"),
    [
        ("gfx803", "6.4", "ok"),
        ("gfx803", "6.3", "ok"),
        ("gfx803", "7.2", "fail unserved-gpu"),
        ("gfx803", "7", "fail unserved-gpu"),
        ("gfx803", "10.0", "unknown unknown-rocm"),
        ("gfx1100", "10.0", "unknown unknown-rocm"),
        ("gfx1201", "5.7.1", "fail unserved-gpu"),
        ("gfx1201", "5.7-debian", "fail unserved-gpu"),
        ("gfx1201", "6.1", "fail unserved-gpu"),
        ("gfx1201", "6.3", "unknown unserved-gpu"),
        ("gfx1201", "6", "unknown unserved-gpu"),
        ("gfx904", "6.4", "unknown unserved-gpu"),
    ],
)
def test_the_runtime_must_serve_the_card(check, gfx, rocm, expected):
    assert outcome(check(holding(gfx), gfx, rocm=rocm)) == expected


def test_old_code_objects_do_not_make_a_new_card_work(check):
    assert outcome(check(holding("gfx1030", 3), "gfx1030", rocm="3.5")) == "fail unserved-gpu"


@pytest.mark.parametrize(
    ("needs", "gfx", "rocm", "expected"),
    [
        ("librocblas.so.0", "gfx1010", "5.7-debian", "ok"),
        ("librocblas.so.0", "gfx1103", "5.7-debian", "fail stock-library"),
        ("libhipblas.so.0", "gfx1103", "5.7-debian", "fail stock-library"),
        ("librocblas.so.0", "gfx1012", "5.7-debian", "unknown stock-library"),
        ("librocblas.so.4", "gfx803", "6.4", "unknown stock-library"),
        ("libMIOpen.so.1", "gfx803", "6.2", "unknown stock-library"),
        ("librocblas.so.4", "gfx1030", "6.3", "ok"),
    ],
)
def test_the_libraries_that_it_links_must_serve_the_card(check, needs, gfx, rocm, expected):
    report = check(holding(gfx, needs=[needs]), gfx, rocm=rocm)
    assert outcome(report) == expected
    assert all("rocblas" in problem.message.lower() for problem in report.problems)


def test_a_library_that_the_subject_brings_replaces_the_releases(check):
    files = {
        "libk.so": holding("gfx1103", needs=["librocrand.so.1"]),
        "librocrand.so.1": holding("gfx1103"),
    }
    assert outcome(check(files, "gfx1103", rocm="5.7-debian")) == "ok"


def test_a_build_that_replaces_the_libraries_can_leave_them_out(tmp_path):
    (path := tmp_path / "libk.so").write_bytes(holding("gfx1103", needs=["librocrand.so.1"]))
    assert audit(path, ["gfx1103"], "5.7-debian", stock_checks=False).verdict == "ok"


@pytest.mark.parametrize(
    ("held", "rocm", "verdict"),
    [
        ("gfx1030", "5.7-debian", "unknown"),
        ("gfx1030", "5.7.1", "fail"),
        ("gfx900", "5.7-debian", "fail"),
    ],
)
def test_debians_runtime_takes_a_related_targets_code(check, held, rocm, verdict):
    report = check(library(held), "gfx1031", rocm=rocm)
    assert report.verdict == verdict
    assert ("probably loads" in report.problems[0].message) is (verdict == "unknown")


def test_a_release_newer_than_the_catalog_is_not_advised_against(check):
    report = check(library("gfx1100", needs=["libamdhip64.so.7"]), "gfx1100", rocm="10.0")
    assert outcome(report) == "unknown unknown-rocm"
    assert "ROCm 7" not in report.problems[0].message + report.problems[0].remedy


def test_a_release_of_the_users_recipes_counts(tmp_path):
    recipe = b"format: 1\nname: 5.7-mine\nextends: 5.7-debian\ntargets: [gfx904]\n"
    catalog = load_catalog([forge.folder(tmp_path / "mine", {"rocm/mine.yaml": recipe})])
    (path := tmp_path / "libk.so").write_bytes(holding("gfx904"))
    assert audit(path, ["gfx904"], "5.7-mine", catalog=catalog).verdict == "ok"


VARIANTS = {
    "pkg/libpkg_rocm64.so": library("gfx1030", needs=["libamdhip64.so.6"]),
    "pkg/libpkg_rocm72.so": library("gfx1030", needs=["libamdhip64.so.7"]),
    "pkg/libpkg_rocm714.so": library("gfx1100", needs=["libamdhip64.so.7"]),
}


@pytest.mark.parametrize(
    ("rocm", "verdict", "loaded"),
    [("7.2.4", "ok", "rocm72"), ("6.4", "ok", "rocm64"), ("5.7-debian", "fail", "rocm64")],
)
def test_only_the_copy_for_the_release_counts(check, rocm, verdict, loaded):
    report = check(VARIANTS, "gfx1030", rocm=rocm)
    assert report.verdict == verdict
    assert [file.path for file in report.files if file.loaded] == [f"pkg/libpkg_{loaded}.so"]


@pytest.mark.parametrize(("package", "verdict"), [("comfy_kitchen", "ok"), ("other", "fail")])
def test_a_back_end_that_its_package_does_without_only_warns(check, package, verdict):
    files = {f"{package}/backends/hip/_C.abi3.so": library("gfx1100", needs=["libamdhip64.so.7"])}
    assert check(files, "gfx803", rocm="5.7-debian").verdict == verdict
