import functools
import gzip
import io
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from rocmbuild.catalog import load_catalog
from rocmbuild.diagnose import diagnose
from rocmbuild.payload.smoke import (
    _arithmetic,
    _arrays,
    _compiler,
    _driver,
    _examine,
    _interface,
    _mnist,
    _solving,
    _training,
)
from rocmbuild.payload.smoke._backend_cupy import Backend
from rocmbuild.payload.smoke._hip import CompileError
from rocmbuild.payload.smoke._interface import Device, SkippedError, WrongResultError
from rocmbuild.payload.smoke._known_cases import CASES
from rocmbuild.payload.smoke._runner import Runner
from tests.smoke import faults

pytestmark = pytest.mark.usefixtures("standin")


@pytest.mark.parametrize("fault", sorted(set(faults.FAULTS) - set(faults.IN_LAYERS)))
def test_each_injected_fault_is_caught(fault):
    assert faults.complaint("rocmbuild.payload.smoke", Backend(cpu=True), fault)


@pytest.mark.parametrize("change", [faults.last_rows_zeroed, lambda product: product * 1.01])
def test_the_first_losses_catch_a_product_that_still_learns(change):
    class Faulty:
        def __getattr__(self, name):
            return getattr(np, name)

        def matmul(self, a, b):
            return change(a @ b)

    def make(weights):
        return _arrays.Trainer(Faulty(), np.asarray, weights)

    data = _mnist.load(None)
    assert "right after" in _training.training(make, data, lambda **_: None)
    with pytest.raises(WrongResultError, match="drift"):
        _training.first_losses(make, data, lambda drift: None)


@pytest.mark.parametrize(
    ("words", "cpu", "holds_driver", "status"),
    [
        ("", False, True, "passed"),
        ("", False, False, "failed"),
        ("", True, True, "self-test"),
        ("nvidia", False, True, "self-test"),
    ],
)
def test_only_an_amd_gpu_can_pass(standin, monkeypatch, words, cpu, holds_driver, status):
    standin(words)
    monkeypatch.setattr(_examine, "all_checks", lambda *_: [])
    monkeypatch.setattr(_driver, "holds_amd_driver", lambda: holds_driver)
    assert _examine.examine(Backend(cpu), _mnist.load(None), lambda **_: None)[0] == status


def test_wrong_numbers_name_their_library(standin):
    standin("high")
    status, message = _examine.examine(Backend(False), _mnist.load(None), lambda **_: None)
    assert status == "failed"
    assert "products (rocBLAS), half precision products (rocBLAS), freed memory (rocBLAS" in message
    assert ", first losses (CuPy" in message


@pytest.mark.parametrize(
    ("fault", "blamed", "cause"),
    [
        ("blocks never merged", "sorting rows (rocThrust)", "merge-sort-wrong"),
        ("solutions from 65 rows", "solving a stack (rocSOLVER)", "rocsolver-lu-race"),
        ("stale factor", "freed memory (rocBLAS or the driver)", "stale-gpu-memory"),
    ],
)
def test_a_fault_is_blamed_on_its_part_alone_and_diagnosed(monkeypatch, fault, blamed, cause):
    monkeypatch.setattr(_training, "checks", lambda *_: [])
    monkeypatch.setattr(_arithmetic, "PRODUCTS", [(3, 3, 3)])
    backend, lines = Backend(False), []
    faults.FAULTS[fault][1](backend)

    def tell(check=None, **_):
        if check:
            lines.append(f"{check['name']}: {'ok' if check['ok'] else 'WRONG'}\n")

    verdict = _examine.examine(backend, None, tell)
    assert verdict == ("failed", f"Wrong results on a stand-in from {blamed}.")
    findings = diagnose(io.BytesIO("".join(lines).encode()), gfx=["gfx803"])
    assert [finding.id for finding in findings] == [cause]


def test_a_missing_operator_neither_passes_nor_fails(monkeypatch):
    def solve(*_):
        raise SkippedError("it has no solver")

    monkeypatch.setattr(_examine, "all_checks", lambda *_: _solving.checks(backend, lambda: None))
    backend, events = Backend(cpu=True), []
    backend.solve = solve
    status, message = _examine.examine(backend, None, lambda **event: events.append(event))
    assert (status, message[:26]) == ("self-test", "Every check that ran holds")
    assert [event["check"]["name"] for event in events if "check" in event] == ["inverting a stack"]
    skips = [
        (event["skip"]["name"], event["skip"]["reason"]) for event in events if "skip" in event
    ]
    assert skips == [("solving a stack", "it has no solver")]


@pytest.mark.parametrize("name", ["lost-clamp", "quotent"])
def test_neither_the_clamp_nor_an_unknown_case_can_be_waived(monkeypatch, name):
    monkeypatch.setenv(_compiler.UNFIXED, f"zero-sign,{name}")
    with pytest.raises(ValueError, match=f"names {name}, but takes only wide-product, "):
        _compiler.unfixed_cases()


def known_cases(monkeypatch, unfixed, **hip):
    """Return the failure and the reasons for skips, with a stand-in that has these methods."""
    monkeypatch.setenv(_compiler.UNFIXED, " ".join(unfixed))
    if hip:
        monkeypatch.setattr(_compiler, "Hip", lambda: SimpleNamespace(**hip))
    events = []
    runner = Runner(Device("amd", "a card"), lambda **event: events.append(event))
    _compiler.run_known_cases(runner)
    return runner.failure(), [event["skip"]["reason"] for event in events if "skip" in event]


def test_without_hip_every_known_case_is_skipped(monkeypatch):
    reason = "there is no run-time compiler: libamdhip64 is not in use"
    assert known_cases(monkeypatch, []) == ("", [reason] * len(CASES))


def test_only_an_unfixed_release_may_have_a_compiler_that_never_works(monkeypatch):
    def refuse(source, spared="nothing"):
        if spared not in source:
            raise CompileError("error: no")

    failure, reasons = known_cases(monkeypatch, ["zero-sign"], compile=refuse)
    assert (failure, reasons[0]) == ("", "hipRTC cannot compile even an empty kernel: error: no")
    failed = ("Checking compiler case lost-clamp (LLVM) raised CompileError: error: no", [])
    assert known_cases(monkeypatch, [], compile=refuse) == failed
    only_empty = functools.partial(refuse, spared="empty()")
    assert known_cases(monkeypatch, ["zero-sign"], compile=only_empty) == failed


def test_a_slot_without_pcie_atomics_is_not_the_compilers_fault(monkeypatch):
    monkeypatch.setattr(_compiler, "CASES", [case for case in CASES if case.on_host])
    failure, (reason,) = known_cases(
        monkeypatch, [], compile=str, load=str, run=lambda *given: given[3][-1]
    )
    assert not failure
    assert "which needs PCIe atomics" in reason


def test_only_amds_releases_waive_cases(monkeypatch):
    for name, release in load_catalog().rocm.items():
        waived = " ".join(block.env.get(_compiler.UNFIXED, "") for block in release.runtime)
        monkeypatch.setenv(_compiler.UNFIXED, waived)
        assert bool(_compiler.unfixed_cases()) == ("debian" not in name), name


def test_the_known_cases_own_kernels_do_not_count_as_the_frameworks(monkeypatch):
    launches = []
    monkeypatch.setattr(_examine, "all_checks", lambda *_: [])
    monkeypatch.setattr(_compiler, "run_known_cases", launches.append)
    monkeypatch.setattr(_driver, "emulated_target", lambda: "gfx803")
    monkeypatch.setattr(_driver, "emulated_launches", lambda: len(launches))
    assert "ran no kernel" in _examine.examine(Backend(False), None, lambda **_: None)[1]


def test_data_must_be_the_whole_set(tmp_path):
    with pytest.raises(_mnist.BadDataError, match="holds neither train-images"):
        _mnist.load(str(tmp_path))
    with pytest.raises(_mnist.BadDataError, match="60000 entries"):
        _mnist.load(_mnist._BUNDLED)


def test_data_files_as_downloads_leave_them(tmp_path):
    name = "t10k-labels-idx1-ubyte"
    packed = Path(_mnist._BUNDLED, f"{name}.gz").read_bytes()
    for place in (name, f"{name}.gz", "t10k-labels.idx1-ubyte", f"MNIST/raw/{name}"):
        path = tmp_path / "data" / place
        path.parent.mkdir(parents=True)
        path.write_bytes(gzip.decompress(packed))
        assert list(_mnist._read(str(tmp_path / "data"), name, 1000)[:4]) == [7, 2, 1, 0]
        path.write_bytes(packed[:-50])
        with pytest.raises(_mnist.BadDataError, match="cannot be read"):
            _mnist._read(str(tmp_path / "data"), name, 1000)
        shutil.rmtree(tmp_path / "data")


@pytest.mark.parametrize(
    ("said", "raised"),
    [
        ("solve: MAGMA library not found in compilation. Please rebuild with MAGMA.", SkippedError),
        ("linalg.lu_factor: cuBLAS backend for linalg.lu_factor is not available.", SkippedError),
        ("CUDA error: CUBLAS_STATUS_INTERNAL_ERROR when calling `getrfBatched`", RuntimeError),
        ("linalg.inv: The diagonal element 3 is zero", RuntimeError),
    ],
)
def test_pytorch_skips_a_missing_solver_but_not_a_broken_one(monkeypatch, said, raised):
    torch = mock.Mock(__version__="1.13.1", **{"inverse.side_effect": RuntimeError(said)})
    monkeypatch.setattr(_interface, "import_framework", lambda name: torch)
    module = runpy.run_module("rocmbuild.payload.smoke._backend_pytorch")
    with pytest.raises(raised):
        module["Backend"](cpu=True).invert(np.eye(3))
