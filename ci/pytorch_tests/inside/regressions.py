"""Results that Debian's own compiler and rocSOLVER get wrong, at sizes that show it."""

from functools import partial

import torch

equal = partial(torch.testing.assert_close, rtol=0, atol=0, check_device=False)
# rocSOLVER has other kernels for few rows, for up to a wave, and for more.
ORDERS = (2, 5, 32, 33, 64, 65, 100, 130, 257)
# Sorts merge blocks from about 1,024 elements, and use radix passes for the longest.
LENGTHS = (1023, 1025, 4097, 20_000, 300_000)


def regular_matrices(order):
    """Return well-conditioned matrices with a determinant near 1 or -1, which need pivoting."""
    noise = torch.randn(6, order, order, dtype=torch.float64) * 0.3 / order**0.5
    return torch.stack([rows[torch.randperm(order)] for rows in torch.eye(order) + noise])


def batched(function):
    for order in ORDERS:
        matrices = regular_matrices(order)
        for dtype, tolerance in ((torch.float32, 1e-3), (torch.float64, 1e-9)):
            got = function(matrices.to("cuda", dtype)).cpu().double()
            torch.testing.assert_close(got, function(matrices), rtol=tolerance, atol=tolerance)


def solve(matrices):
    return torch.linalg.solve(matrices, matrices.mT[..., :3] + 1)


def sparse_coalesce():
    for count in LENGTHS[:-1]:
        places, values = torch.randint(60, (2, count)), torch.randint(-9, 9, (count,)).float()
        repeated = torch.sparse_coo_tensor(places, values, (60, 60))
        got, expected = repeated.cuda().coalesce(), repeated.coalesce()
        equal([got.indices(), got.values()], [expected.indices(), expected.values()])


def unique_along_a_dimension():
    unique = partial(torch.unique, return_inverse=True, return_counts=True)
    for count in LENGTHS[:-1]:
        rows = torch.randint(9, (count, 3))
        equal(unique(rows.cuda(), dim=0), unique(rows, dim=0))
        equal(unique(rows.t().cuda(), dim=1), unique(rows.t(), dim=1))


def long_sorts():
    for length in LENGTHS:
        for dtype in (torch.float16, torch.float32, torch.int64):
            for shape in ((length,), (3, length)) if length < LENGTHS[-1] else ((length,),):
                values = torch.randint(-2000, 2000, shape).to(dtype)
                equal(tuple(values.cuda().sort(stable=True)), tuple(values.sort(stable=True)))


def half_mode():
    for length in (7, 64, 500, 2048, 5000):
        values = torch.randint(-20, 20, (4, length)).half() / 4
        # Without a tie, since either value would be right.
        values[:, : length // 2 + 1] = torch.tensor([[-2.25], [0.0], [0.75], [4.5]])
        values = values[:, torch.randperm(length)]
        modes, places = values.cuda().mode()
        equal([modes, values.gather(1, places.cpu()[:, None])[:, 0]], [values.mode().values] * 2)


def seeded(test):
    torch.manual_seed(0)
    test()


def tests():
    for name, function in {"solve": solve, "inv": torch.linalg.inv, "det": torch.det}.items():
        yield f"regression::batched_{name}", partial(seeded, partial(batched, function))
    for test in (sparse_coalesce, unique_along_a_dimension, long_sorts, half_mode):
        yield f"regression::{test.__name__}", partial(seeded, test)
