"""What is not taken reaches the stock library, whose answers stay."""

from ctypes import byref, c_double, c_float, c_size_t

import blas
import numpy as np
import pytest
from blas import HANDLE, Product
from device import LIBRARY, Memory

pytestmark = pytest.mark.stock

INVALID_HANDLE, INVALID_POINTER, INVALID_SIZE, SIZE_UNCHANGED, INVALID_VALUE = 1, 3, 4, 10, 11
ONE = byref(c_float(1))


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, 0),
        ({"handle": None}, INVALID_HANDLE),
        ({"on_a": 7}, INVALID_VALUE),
        ({"m": 0, "a": None, "c": None}, 0),
        *(({name: -1}, INVALID_SIZE) for name in "mnk"),
        *(({name: 3}, INVALID_SIZE) for name in ("lda", "ldb", "ldc")),
        *(({name: None}, INVALID_POINTER) for name in ("alpha", "a", "b", "beta", "c")),
    ],
)
def test_statuses(change, status):
    memory = Memory.of(np.zeros(48, np.float32))
    arguments = {"handle": HANDLE, "on_a": 111, "on_b": 111, "m": 4, "n": 4, "k": 4, "alpha": ONE}
    arguments |= {"a": memory.at(0), "lda": 4, "b": memory.at(64), "ldb": 4, "beta": ONE}
    arguments |= {"c": memory.at(128), "ldc": 4}
    blas.call("set_pointer_mode", HANDLE, 0)
    assert LIBRARY.rocblas_sgemm(*(arguments | change).values()) == status


def test_a_query_of_the_workspace_computes_nothing():
    handle, case = blas.new_handle(), Product(4, 4, 4)
    enqueue, result = case.prepare(*case.values(), handle)
    blas.call("start_device_memory_size_query", handle)
    with pytest.raises(AssertionError, match=f"returned {SIZE_UNCHANGED}"):
        enqueue()
    blas.call("stop_device_memory_size_query", handle, byref(c_size_t()))
    assert np.isnan(result.read()).all()


def test_doubles():
    a = np.arange(400.0).reshape(20, 20)
    given, result = Memory.of(a), Memory(a.nbytes)
    matrix, output = (given.pointer, 152, 20), (result.pointer, 152, 20)
    blas.call(
        *("gemm_ex", blas.new_handle(), 111, 111, 20, 20, 20, byref(c_double(1)), *matrix, *matrix),
        *(byref(c_double(0)), *output, *output, 152, 0, 0, 0),
    )
    np.testing.assert_array_equal(result.read_into(np.empty_like(a)), a @ a)


@pytest.mark.parametrize("function", ["sgemm", "sgemm_batched", "gemm_strided_batched_ex"])
def test_the_stock_kernels_can_be_chosen(function, monkeypatch):
    case = Product(20, 20, 3000, function=function)
    values = [np.random.default_rng(3).random(array.shape) for array in case.values()]
    own = case.run(*values)
    monkeypatch.setenv("ROCMBUILD_PRODUCTS", "stock")
    enqueue, result = case.prepare(*values, blas.new_handle())
    enqueue()
    np.testing.assert_allclose(result.read(), own, rtol=1e-5)
    # They add in another order.
    assert not np.array_equal(result.read(), own)


def test_an_unknown_choice_is_refused(monkeypatch):
    monkeypatch.setenv("ROCMBUILD_PRODUCTS", "fast")
    with pytest.raises(AssertionError, match="create_handle"):
        blas.new_handle()
