"""The parts of the full check that need no container."""

import shutil

import msgspec
import numpy as np
import pytest

from rocmbuild._paths import DATA
from rocmbuild.catalog import case_files, load_catalog, load_check_file
from rocmbuild.container import cases_version, smoke_report
from rocmbuild.errors import InputError
from rocmbuild.payload.full import close, equal
from rocmbuild.payload.full._binaries import named_routines, template_of
from rocmbuild.plan import Request, resolve
from rocmbuild.records import CaseFailure, FullCheck, SmokeResult, format_report, read_report


@pytest.mark.parametrize(
    ("symbol", "template"),
    [
        ("Abs_GPU_DT_FLOAT_kernel.kd", "Abs_GPU_DT_FLOAT_kernel"),
        ("_Z4fill5Shape.kd", "fill"),
        ("_ZL9mul_mat_qIL9ggml_type2ELi8EEvPKc.kd", "mul_mat_q"),
        ("_ZN2at6native13reduce_kernelILi512EEEvT1_.kd", "at::native::reduce_kernel"),
        ("_ZN2at6native12_GLOBAL__N_16pool2dIfEEvi.kd", "at::native::pool2d"),
        ("_ZN2atL4fillB5cxx11E5Shape.kd", "at::fill"),
    ],
)
def test_a_template_is_named_without_its_types(symbol, template):
    assert template_of(symbol) == template


def test_only_a_whole_name_is_an_import():
    content = b"\0blas_dot\0blas_gemm_ex\0my_blas_axpy\0see blas_scal\0"
    exported = {"blas_dot", "blas_gemm", "blas_axpy", "blas_scal"}
    assert named_routines(content, exported) == {"blas_dot"}


@pytest.mark.parametrize("compare", [close, equal])
@pytest.mark.parametrize(
    ("got", "want"),
    [
        (np.ones(3), 1.0),
        (np.ones(3), [1, 1, 1.001]),
        (np.array([np.nan]), np.ones(1)),
        ([np.ones(2), np.ones(2)], [np.ones(2)]),
        ({"a": np.ones(2)}, {"a": np.zeros(2)}),
    ],
)
def test_comparisons_can_fail(compare, got, want):
    compare(want, want)
    with pytest.raises(AssertionError):
        compare(got, want)


def test_the_shipped_checks_load():
    folders = {recipe.full_check for recipe in load_catalog().frameworks.values()} - {None}
    assert folders
    for folder in map(DATA.joinpath, folders):
        check = load_check_file(folder)
        assert check.kernels
        assert case_files(folder, check)


def test_a_better_case_moves_no_digest(tmp_path):
    frameworks = tmp_path / "frameworks"
    shutil.copytree(DATA / "recipes/frameworks/cupy", frameworks / "cupy")
    shutil.copy(DATA / "recipes/frameworks/cupy.yaml", frameworks)

    def identities():
        catalog = load_catalog([tmp_path])
        plan = resolve(Request(gfx="gfx803", framework="cupy"), catalog).plan
        return plan.digest, cases_version(catalog.frameworks["cupy"])

    digest, version = identities()
    assert version == cases_version(load_catalog().frameworks["cupy"])
    (frameworks / "cupy/full/cases_new.py").write_text("")
    assert identities()[0] == digest
    assert identities()[1] != version


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("files: {absent: {timeout: 5}}", "there is no cases_absent.py"),
        ("shared: [rocsolvr]", "Did you mean 'rocsolver'"),
        ("files: {here: {requirements: [scipy]}}", "need online"),
        ("failures: [{cases: [a], message: '(', kind: case, why: b}]", "not a regular expression"),
        ("failures: [{cases: [a], message: b, kind: wrong, why: c}]", "refused"),
        ("unreached: [{library: torch, names: [a], why: b}]", "there is no library 'torch'"),
    ],
)
def test_a_bad_check_file_is_refused(tmp_path, text, words):
    (tmp_path / "cases_here.py").touch()
    (tmp_path / "check.yaml").write_text(text)
    with pytest.raises(InputError, match=r"check\.yaml") as error:
        load_check_file(tmp_path)
    assert words in f"{error.value.message} {error.value.remedy}"


@pytest.mark.parametrize(
    "flags", ["--only a", "--online", "--full --cpu", "--full --local", "--full --only a --report"]
)
def test_flags_that_do_not_go_together(cli, flags):
    assert cli("smoke", *flags.split()).code == 2


def test_a_report_has_the_failures_without_paths():
    failure = CaseFailure(name="sorting::sort[9]", message="OSError: no /home/ann/x.so")
    full = FullCheck(cases_version="0" * 12, cases=2, passed=1, failed=1, failures=(failure,))
    result = SmokeResult(status="failed", message="", date="2026-01-01T00:00:00Z", full=full)
    text = format_report(smoke_report([result], None))
    hidden = msgspec.structs.replace(failure, message="OSError: no (hidden)")
    assert read_report(text.encode(), "report").results[0].full.failures == (hidden,)
