"""The right values for each fault that a known fix cures in CuPy or in a library under it."""

import cupy
import numpy as np
from cupyx import cusparse
from cupyx.scipy import ndimage, signal, sparse
from cupyx.scipy.sparse.linalg import lsqr, spsolve
from rocmbuild_full import case, close, equal


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


@case()
def a_stack_is_solved_and_inverted():
    a, b = normal(3, 70, 70), normal(3, 70, 2)
    solved = cupy.linalg.solve(cupy.array(a), cupy.array(b))
    close(solved.get(), np.linalg.solve(a, b), atol=1e-9)
    close(cupy.linalg.inv(cupy.array(a)).get(), np.linalg.inv(a), atol=1e-9)


@case()
def a_small_pivot_after_a_large_one_is_found():
    a = np.eye(40)[np.random.default_rng(0).permutation(40)] * np.arange(40, 0, -1)
    solved = cupy.linalg.solve(cupy.array(a), cupy.array(np.ones(40)))
    close(solved.get(), np.linalg.solve(a, np.ones(40)))


@case()
def determinants():
    a = normal(3, 66, 66)
    a[1, :, 5] = np.nan
    a[2, :, 5] = 0
    with np.errstate(invalid="ignore"):
        close(cupy.linalg.det(cupy.array(a)).get(), np.linalg.det(a))


@case()
def sosfilt():
    sos, x = np.array([[0.2, 0.4, 0.2, 1, -0.9, 0.3], [1, 2, 1, 1, -1.2, 0.6]]), normal(2, 2501)
    filtered, want = signal.sosfilt(cupy.array(sos), cupy.array(x)), np.pad(x, ((0, 0), (2, 0)))
    for section in sos:
        given, want = want, np.zeros_like(want)
        for n in range(x.shape[1]):
            want[:, n + 2] = (
                given[:, n : n + 3] @ section[2::-1] - want[:, n : n + 2] @ section[:3:-1]
            )
    close(filtered.get(), want[:, 2:], atol=1e-12)


@case()
def a_sparse_system_is_solved():
    dense, b = np.triu(np.tril(normal(80, 80), 2), -2), np.arange(80.0)
    a, expected = sparse.csr_matrix(cupy.array(dense)), np.linalg.solve(dense, b)
    close(spsolve(a, cupy.array(b)).get(), expected)
    close(lsqr(a, cupy.array(b))[0].get(), expected)


@case()
def the_label_zero_is_measured():
    arguments = normal(2000), np.arange(2000) % 40, np.arange(40)
    largest = ndimage.maximum(*map(cupy.array, arguments))
    equal(cupy.asnumpy(largest), arguments[0].reshape(-1, 40).max(axis=0))


@case()
def the_twister_fills_an_array_of_any_length():
    state = cupy.random.RandomState(1, cupy.cuda.curand.CURAND_RNG_PSEUDO_MT19937)
    for draw in (state.random_sample, state.standard_normal, state.tomaxint):
        # Each array takes the place of the last, so a number that is not written comes again.
        drawn = np.concatenate([draw(size).get() for size in (15, 14, 7, 3, 1, 1003, 1003)])
        equal(len(np.unique(drawn)), len(drawn))
    # rocRAND fills the places before a round address last.
    for start, end in (1, 3), (3, 1000), (17, 70_000 * 8 + 5):
        out = cupy.full(end + 40, -1.0)
        cupy.cuda.curand.generateUniformDouble(state._generator, out[start:].data.ptr, end - start)
        equal(np.flatnonzero(out.get() >= 0), np.arange(start, end))


@case()
def a_generator_may_have_any_number_of_states():
    drawn = cupy.random.Generator(cupy.random.XORWOW(1, size=300)).standard_normal(5000).get()
    equal(len(np.unique(drawn)), len(drawn))
    close([drawn.mean(), drawn.std()], [0, 1], atol=0.1)


@case()
def a_flat_matrix_is_converted_by_columns():
    a = normal(3, 5000)
    csc = cusparse.dense2csc(cupy.array(np.asfortranarray(a)))
    equal((csc.indptr.get(), csc.data.get()), (np.arange(5001) * 3, a.T.ravel()))


HALVES = """
#include <hip/hip_fp16.h>
extern "C" __global__ void halves(const __half2* pairs, const int* whole, float* out) {
    __half2 pair = pairs[threadIdx.x];
    int number = whole[threadIdx.x];
    float results[] = {
        float(pair.x) + float(pair.y), __high2float(h2rcp(pair)),
        float(__half2int_rn(pair.x)), float(__half2ll_rd(pair.x)), float(__half2short_ru(pair.x)),
        __int2half_rz(number), __int2half_rd(number), __short2half_ru(number),
        float(pair.x <= pair.y), float(pair >= __floats2half2_rn(0, 0))};
    for (int i = 0; i < 10; i++) out[i * blockDim.x + threadIdx.x] = results[i];
}
"""


@case()
def halves_in_a_kernel():
    x, y = np.array([[1.75, -1.75, 2.5, 3.5], [0.5, 4, -2, np.nan]])
    pairs, whole = np.stack([x, y], 1).astype("e"), np.array([2049, -2049, 4099, 7], "i")
    out = cupy.empty((10, 4), "f")
    cupy.RawKernel(HALVES, "halves")((1,), (4,), (cupy.array(pairs), cupy.array(whole), out))
    expected = [x + y, 1 / y, np.rint(x), np.floor(x), np.ceil(x)]
    expected += [[2048, -2048, 4096, 7], [2048, -2050, 4096, 7], [2050, -2048, 4100, 7]]
    equal(out.get(), np.array([*expected, x <= y, (x >= 0) & (y >= 0)]))


@case()
def adding_to_a_copy_of_an_index_is_refused():
    source = 'extern "C" __global__ void add(int* out) { %s i = threadIdx.x; i += 5; *out = i; }'
    out = cupy.zeros(1, "i")
    with np.testing.assert_raises_regex(cupy.cuda.compiler.CompileException, "deleted operator"):
        cupy.RawKernel(source % "auto", "add")((1,), (1,), (out,))
    cupy.RawKernel(source % "int", "add")((1,), (1,), (out,))
    equal(out.get(), [5])
