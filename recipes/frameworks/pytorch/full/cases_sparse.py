"""Sparse and nested tensors, with the routines of rocSPARSE."""

from functools import partial

import torch
from both import (
    COMPLEX,
    DOUBLE,
    FLOAT,
    HALF,
    WIDE_COMPLEX,
    add_table,
    fixed,
    numbers,
    on_both,
    places,
)
from rocmbuild_full import case

TYPES = (FLOAT, DOUBLE, COMPLEX, WIDE_COMPLEX)
# rocSPARSE chooses by the entries in a row, and by the dense factor's columns.
SQUARES = [(12, 12), (72, 72), (300, 300)]


def thinned(rows, step=3):
    return rows * (places(rows, step, *rows.shape) == 0)


def coo(rows, step=3):
    return thinned(rows, step).to_sparse()


def csr(rows, step=3):
    return thinned(rows, step).to_sparse_csr()


def dense_reference(function):
    """Return the function with dense tensors in place of sparse ones, for what the CPU lacks."""
    return lambda rows: function(rows, lambda dense, *_: dense)


def products(rows, compress):
    found = []
    for step in (2, 40):
        matrix = compress(thinned(rows, step))
        found += [matrix @ rows[:, :count] for count in (1, 5, 70)]
        found += [torch.addmm(rows, matrix, rows.mT, beta=2, alpha=0.5), matrix @ rows[0]]
    return found


def block_products(rows, compress):
    blocked = [compress(thinned(rows), (size, size)) for size in (2, 3, 4, 6, 12)]
    return [[matrix @ rows[:, :5], matrix @ rows[:, :40], matrix @ rows[0]] for matrix in blocked]


def sparse_products(rows, compress):
    steps = (3, len(rows) // 8 + 3)
    return [compress(thinned(rows, step)) @ compress(thinned(rows.mT, step)) for step in steps]


def sums(rows, compress):
    return [
        torch.add(compress(thinned(rows, step)), compress(thinned(rows, 5)), alpha=2)
        for step in (2, 40)
    ]


def triangular(rows, compress):
    lower = thinned(rows).tril() / len(rows) + torch.eye(len(rows)).to(rows)
    solve = partial(torch.triangular_solve, A=compress(lower), upper=False)
    return [solve(rows[:, :count].contiguous()).solution for count in (1, 5)]


def in_blocks(rows):
    return rows.to_sparse_bsr((3, 3))


def sampled(rows):
    return torch.sparse.sampled_addmm(csr(rows), rows[:, :9], rows[:9], beta=0.5)


def conversions(rows):
    compressed = csr(rows)
    return [
        compressed.to_dense(),
        compressed.to_sparse_coo(),
        coo(rows).to_sparse_csr(),
        compressed.to_sparse_csc(),
        compressed.to_sparse_bsr((2, 2)),
    ]


def compressed_reductions(rows):
    return [csr(rows).sum(dim, keepdim=True) for dim in (0, 1)]


def arithmetic(rows):
    first, second, hybrid = coo(rows), coo(rows, 2), thinned(rows).to_sparse(1)
    found = [first + second, first * second, rows + first, rows + hybrid, first * rows]
    return [found, rows.sparse_mask(first), first.index_select(0, places(rows, len(rows), 20))]


def softmax(rows):
    return [
        function(coo(rows), dim)
        for function in (torch.sparse.softmax, torch.sparse.log_softmax)
        for dim in (0, 1)
    ]


def batched(rows):
    stack = torch.stack([rows, rows.mT])
    return torch.bmm(coo(stack), stack[..., :9].contiguous())


for name, function, compress, dtypes in (
    ("coo_mm", products, torch.Tensor.to_sparse, TYPES),
    ("csr_mm", products, torch.Tensor.to_sparse_csr, TYPES),
    ("bsr_mm", block_products, torch.Tensor.to_sparse_bsr, TYPES),
    ("coo_by_coo", sparse_products, torch.Tensor.to_sparse, (FLOAT, DOUBLE)),
    ("csr_by_csr", sparse_products, torch.Tensor.to_sparse_csr, TYPES),
    ("csr_add", sums, torch.Tensor.to_sparse_csr, TYPES),
    ("csr_solve", triangular, torch.Tensor.to_sparse_csr, TYPES),
    ("bsr_solve", triangular, in_blocks, TYPES),
):
    options = {"backward": False, "reference": dense_reference(function)}
    add_table({name: partial(function, compress=compress)}, SQUARES, dtypes[:1], **options)
    add_table({name: partial(function, compress=compress)}, SQUARES[1:2], dtypes[1:], **options)
add_table({"sampled_addmm": sampled}, SQUARES[:2], TYPES, backward=False)
add_table(
    {
        "conversions": conversions,
        "csr_sum": compressed_reductions,
        "arithmetic": arithmetic,
        "bmm": batched,
    },
    SQUARES,
    backward=False,
)
add_table({"softmax": softmax, "sum": lambda rows: torch.sparse.sum(coo(rows), 0)}, SQUARES[:2])


@case(count=[100, 1023, 1025, 4097, 20_000])
def coalesce(count):
    """Thrust's merges went wrong from about 1,024 entries, when the compiler dropped a clamp."""

    def merged(where, values):
        found = torch.sparse_coo_tensor(where, values, (60, 60, *values.shape[1:])).coalesce()
        return [found.indices(), found.values()]

    torch.manual_seed(0)
    for shape in ((count,), (count, 5), (count // 20, 300)):
        on_both(merged, torch.randint(60, (2, shape[0])), numbers(shape), backward=False)


@case()
def empty_product():
    left, right = torch.zeros(2, 4, 4)
    left[0, 0] = right[1, 1] = 1
    on_both(
        lambda first, second: first.to_sparse_csr() @ second.to_sparse_csr(),
        left,
        right,
        backward=False,
        reference=torch.mm,
    )


def pieces(values):
    return [values[0], values[1, :3], values[2, :-1]]


def padded(values):
    ragged = [piece[..., number:] for number, piece in enumerate(pieces(values))]
    return torch.nested.nested_tensor(ragged).to_padded_tensor(7)


def unpadded(values):
    sizes = torch.tensor([piece.shape for piece in pieces(values)])
    return torch._nested_from_padded(values, sizes).unbind()


def with_dense(values, copy=False):
    nested, dense = torch.nested.nested_tensor(pieces(values)), fixed(values)[:, :1]
    dense = dense.contiguous() if copy else dense
    return [(nested + dense).unbind(), (nested * dense).unbind()]


def with_dense_piecewise(values):
    pairs = list(zip(pieces(values), fixed(values)[:, :1], strict=True))
    return [[piece + dense for piece, dense in pairs], [piece * dense for piece, dense in pairs]]


def jagged(values):
    starts = torch.tensor([0, 5, 5, len(values)], device=values.device)
    dense = torch.ops.aten._jagged_to_padded_dense_forward(values, [starts], [len(values)], 7.0)
    return [dense, torch.ops.aten._padded_dense_to_jagged_forward(dense, [starts], len(values))]


nested_table = partial(add_table, dtypes=(FLOAT, HALF), backward=False)
nested_table({"nested_to_padded": padded}, [(3, 700), (3, 30, 40), (3, 9, 10, 11)])
nested_table({"nested_from_padded": unpadded}, [(3, 30, 40)])
nested_table(
    {"nested_with_dense": partial(with_dense, copy=True)},
    [(3, 30, 300)],
    reference=with_dense_piecewise,
)
nested_table({"nested_with_slice": with_dense}, [(3, 30, 300)], reference=with_dense_piecewise)
nested_table({"jagged": jagged}, [(70, 5), (70, 64)])
