"""Compares the CPU's dot products with sums, which do not use BLAS."""

import torch

for dtype in (torch.float32, torch.float64, torch.complex64, torch.complex128):
    left, right = torch.randn(2, 100, dtype=dtype, generator=torch.manual_seed(0))
    torch.testing.assert_close(left.dot(right), (left * right).sum())
    torch.testing.assert_close(left[::2].vdot(right[50:]), (left[::2].conj() * right[50:]).sum())
