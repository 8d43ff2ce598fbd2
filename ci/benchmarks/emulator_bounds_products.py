"""Calls rocBLAS once for each product of emulator_bounds.py, inside the image."""

import ctypes
import json
import sys

NO_TRANSPOSE, TRANSPOSE = 111, 112
hip, rocblas = ctypes.CDLL("libamdhip64.so.5"), ctypes.CDLL("librocblas.so.0")
software_gpu = ctypes.CDLL(None)


def check(status):
    if status != 0:
        raise RuntimeError(f"status {status}")


def multiply(handle, transposed, m, n, k):
    """Multiply uninitialized matrices, which take no memory of the host."""
    matrices = a, b, c = [ctypes.c_void_p() for _ in range(3)]
    for matrix, size in zip(matrices, (m * k, k * n, m * n), strict=True):
        check(hip.hipMalloc(ctypes.byref(matrix), ctypes.c_size_t(4 * size)))
    layouts = [TRANSPOSE if flag else NO_TRANSPOSE for flag in transposed]
    operands = (a, k if transposed[0] else m, b, n if transposed[1] else k)
    alpha, beta = ctypes.byref(ctypes.c_float(1)), ctypes.byref(ctypes.c_float(0))
    check(rocblas.rocblas_sgemm(handle, *layouts, m, n, k, alpha, *operands, beta, c, m))
    check(hip.hipDeviceSynchronize())
    for matrix in matrices:
        check(hip.hipFree(matrix))


def main():
    handle = ctypes.c_void_p()
    check(rocblas.rocblas_create_handle(ctypes.byref(handle)))
    for number, (transposed, sizes) in enumerate(json.loads(sys.argv[1])):
        software_gpu.rocmbuild_gpu_label(str(number).encode())
        multiply(handle, transposed, *sizes)


if __name__ == "__main__":
    main()
