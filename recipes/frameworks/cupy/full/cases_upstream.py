"""A sample of CuPy's own tests, with a case for each file. Their arrays are tiny, so they check
the interface more than the kernels."""

import re
import sys
from functools import partial

from rocmbuild_full import SOURCE, Skip, add, run

# How many tests, and how many CPU-seconds, each file may take. A file belongs to the first group
# that names it. Compiling is nearly all of the cost, so it goes deep where tests share kernels.
GROUPS = {
    (550, 70): [
        "cupy_tests/test_cublas.py",
        "cupyx_tests/test_cusparse.py",
        "cupyx_tests/scipy_tests/sparse_tests/test_csr.py",
        "cupyx_tests/scipy_tests/sparse_tests/test_coo.py",
    ],
    (40, 25): [
        "cupy_tests/functional_tests/test_vectorize.py",
        "cupyx_tests/jit_tests/test_raw.py",
    ],
    (150, 25): [
        "cupy_tests/random_tests/test_gen*.py",
        "cupy_tests/sorting_tests/test_sort.py",
        "cupy_tests/math_tests/test_matmul.py",
        "cupyx_tests/test_lapack.py",
        "cupyx_tests/scipy_tests/fftpack_tests/test_fftpack.py",
        "cupy_tests/linalg_tests/test_*.py",
    ],
    (100, 8): [
        "cupy_tests/cuda_tests/test_[dmrs]*.py",
        "cupy_tests/core_tests/test_ndarray.py",
        "cupy_tests/core_tests/test_ndarray_[gi]*.py",
        "cupy_tests/core_tests/test_[di]*.py",
        "cupy_tests/core_tests/test_re*.py",
        "cupy_tests/creation_tests/test_*.py",
        "cupy_tests/manipulation_tests/test_*.py",
    ],
    (50, 5): [
        "cupy_tests/math_tests/test_*.py",
        "cupy_tests/binary_tests/test_*.py",
        "cupy_tests/functional_tests/test_*.py",
        "cupy_tests/indexing_tests/test_*.py",
        "cupy_tests/s*_tests/test_*.py",
        "cupy_tests/random_tests/test_[dps]*.py",
        "cupy_tests/core_tests/test_ndarray_[as]*.py",
        "cupy_tests/core_tests/test_[cs][uc]*.py",
        "cupy_tests/io_tests/test_*.py",
        "cupy_tests/lib_tests/test_shape_base.py",
        "cupyx_tests/scipy_tests/special_tests/test_[be][er]*.py",
    ],
}
SETTINGS = {
    "CUPY_TEST_FULL_COMBINATION": "0",
    "CUPY_TEST_GPU_LIMIT": "1",
    "CUPY_TEST_RANDOM_SEED": "0",
}


def sample(path, limits):
    said = run([sys.executable, "-m", "upstream_sample", path, *limits], SETTINGS)
    if not re.search(r"\b\d+ passed", said):
        raise Skip("CuPy skips each test of the file on HIP.")


LIMITS = {}
for limits, globs in GROUPS.items():
    for glob in globs:
        for path in sorted(SOURCE.glob(f"tests/{glob}")):
            LIMITS.setdefault(path, limits)
for path, limits in LIMITS.items():
    add(str(path.relative_to(SOURCE / "tests")), partial(sample, path, limits))
