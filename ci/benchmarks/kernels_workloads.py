"""Runs the cases of kernels.py on the software GPU, on untouched memory, and labels their launches.

The argument lists them as JSON: each is a label, a function of this file, and its arguments.
"""

import ctypes
import functools
import json
import os
import sys
from ctypes import byref, c_float, c_int, c_int64, c_size_t, c_void_p

GPU, HIP = ctypes.CDLL(None), ctypes.CDLL("libamdhip64.so.5")
ONE, ZERO = byref(c_float(1)), byref(c_float(0))
ROCBLAS_TYPES = {"half": 150, "float": 151, "bfloat16": 168}
MIOPEN_TYPES = {"half": 0, "float": 1, "bfloat16": 5}


def call(library, name, *arguments):
    if status := getattr(library, name)(*arguments):
        sys.exit(f"{name} returned {status}.")


def made(library, name, *arguments):
    pointer = c_void_p()
    call(library, name, byref(pointer), *arguments)
    return pointer


@functools.cache
def buffers():
    return [
        made(HIP, "hipMalloc", c_size_t(megabytes << 20)) for megabytes in (1100, 1100, 1100, 16)
    ]


@functools.cache
def rocblas(kernels):
    os.environ["ROCMBUILD_PRODUCTS"] = kernels
    library = ctypes.CDLL("librocblas.so.0")
    return library, made(library, "rocblas_create_handle")


def product(kernels, type, layout, m, n, k, batches=1):
    library, handle = rocblas(kernels)
    (a, b, c, _), code = buffers(), ROCBLAS_TYPES[type]
    result = (c, code, m, c_int64(m * n))
    call(
        *(library, "rocblas_gemm_strided_batched_ex", handle),
        *(111 + (letter == "T") for letter in layout),
        *(m, n, k, ONE, a, code, k if layout[0] == "T" else m, c_int64(m * k)),
        *(b, code, n if layout[1] == "T" else k, c_int64(n * k), ZERO, *result, *result),
        *(batches, ROCBLAS_TYPES["float"], 0, 0, 0),
    )


def convolution(kernels, type, name, images, inputs, outputs, size):
    """Run a pass of a 3x3 convolution. The stock way is the product for one image's columns."""
    if kernels == "stock":
        pixels, depth = size * size, 9 * inputs
        shapes = {
            "Forward": ("NN", pixels, outputs, depth),
            "BackwardData": ("NT", pixels, depth, outputs),
            "BackwardWeights": ("TN", depth, outputs, pixels),
        }
        product(kernels, type, *shapes[name])
        return
    library = ctypes.CDLL("libMIOpen.so")

    def numbers(*values):
        return (c_int * len(values))(*values)

    def describe(*shape):
        tensor = made(library, "miopenCreateTensorDescriptor")
        call(
            library,
            "miopenSetTensorDescriptor",
            tensor,
            MIOPEN_TYPES[type],
            4,
            numbers(*shape),
            None,
        )
        return tensor

    shapes = [(images, inputs, size, size), (outputs, inputs, 3, 3), (images, outputs, size, size)]
    x, w, y = zip((describe(*shape) for shape in shapes), buffers(), strict=False)
    a, b, result = {"Forward": (x, w, y), "BackwardData": (y, w, x)}.get(name, (y, x, w))
    settings = made(library, "miopenCreateConvolutionDescriptor")
    call(library, "miopenInitConvolutionNdDescriptor", settings, 2, *[numbers(1, 1)] * 3, 0)
    call(
        *(library, "miopenConvolution" + name, made(library, "miopenCreateWithStream", None)),
        *(ONE, *a, *b, settings, 0, ZERO, *result, buffers()[3], c_size_t(16 << 20)),
    )


def untouched(type, *shapes, needs_gradients=False):
    import torch

    options = {"dtype": getattr(torch, type), "device": "cuda", "requires_grad": needs_gradients}
    return [torch.empty(shape, **options) for shape in shapes]


def layer(kernels, type, name, images, inputs, outputs, size):
    """Run PyTorch's 3x3 convolution with its bias, and in training all three gradients too."""
    import torch

    shapes = (images, inputs, size, size), (outputs, inputs, 3, 3), outputs
    operands = untouched(type, *shapes, needs_gradients=name == "training")
    torch.backends.cudnn.enabled = kernels == "own"
    output = torch.nn.functional.conv2d(*operands, padding=1)
    if name == "training":
        torch.autograd.grad(output, operands, torch.empty_like(output))


def attention(kernels, type, _, heads, length, size):
    import torch

    torch.backends.cuda.enable_mem_efficient_sdp(kernels == "own")
    operands = untouched(type, *[(1, length, heads, size)] * 3)
    torch.nn.functional.scaled_dot_product_attention(*(part.transpose(1, 2) for part in operands))


FUNCTIONS = {function.__name__: function for function in (product, convolution, layer, attention)}
for label, function, *arguments in json.loads(sys.argv[1]):
    GPU.rocmbuild_gpu_label(label.encode())
    FUNCTIONS[function](*arguments)
    call(HIP, "hipDeviceSynchronize")
