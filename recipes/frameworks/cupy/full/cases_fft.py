"""Each kind of transform, at sizes for each of rocFFT's plans. It compiles their kernels on use."""

import cupy
import numpy as np
from matrices import near, normal, wide
from rocmbuild_full import case

# One kernel, several with transposes between them, and Bluestein's way for a prime.
LINES = [(3, 8), (20, 1000), (2, 4096), (1, 16_384), (1, 100_000), (3, 1009), (1, 10_007)]
VOLUMES = [(32, 32), (100, 90), (256, 128), (16, 30, 20), (64, 64, 64), (9, 11, 13)]


def both_ways(x, forward, backward):
    dtype, want = x.dtype.char, forward(np, wide(x))
    spectrum = forward(cupy, cupy.array(x))
    near(spectrum, want, dtype, 20)
    near(backward(spectrum), x, dtype, 20)


# Each shape takes single precision for one kind and double for the other, to halve the compiles.
for_lines = {
    f"{shape}-{t}": (shape, t) for n, shape in enumerate(LINES) for t in ("Fd", "Df")[n % 2]
}
for_volumes = {
    f"{shape}-{t}": (shape, t) for n, shape in enumerate(VOLUMES) for t in ("Fd", "Df")[n % 2]
}


@case(given=for_lines)
def lines(given):
    shape, dtype = given
    x = normal(dtype, *shape)
    if dtype in "FD":
        both_ways(x, lambda xp, x: xp.fft.fft(x), cupy.fft.ifft)
    else:
        both_ways(x, lambda xp, x: xp.fft.rfft(x), lambda y: cupy.fft.irfft(y, shape[-1]))


@case(given=for_volumes)
def volumes(given):
    shape, dtype = given
    x, axes = normal(dtype, *shape), range(len(shape))
    if dtype in "FD":
        both_ways(x, lambda xp, x: xp.fft.fftn(x), cupy.fft.ifftn)
    else:
        both_ways(
            x, lambda xp, x: xp.fft.rfftn(x), lambda y: cupy.fft.irfftn(y, shape, tuple(axes))
        )
