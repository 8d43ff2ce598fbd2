"""What upstream gets wrong on the CPU too, so each device is compared with a formula."""

import torch
from both import COMPLEX, DOUBLE, FLOAT, agree
from rocmbuild_full import case
from torch import linalg
from torch.func import jacfwd, jacrev, jvp, vmap

DEVICES = ["cpu", "cuda"]
TYPES = {"float": FLOAT, "double": DOUBLE, "complex": COMPLEX}


def by_minors(matrices):
    """Return the determinants, from products and sums alone."""
    if matrices.shape[-1] == 1:
        return matrices[..., 0, 0]
    rest, total = matrices[..., 1:, :], 0
    for column in range(matrices.shape[-1]):
        minor = torch.cat([rest[..., :column], rest[..., column + 1 :]], -1)
        total = total + (-1) ** column * matrices[..., 0, column] * by_minors(minor)
    return total


def first_derivatives(function, matrices, direction):
    matrices = matrices.clone().requires_grad_()
    weights = direction[..., 0, 0]
    gradients = [
        torch.autograd.grad(form(matrices), matrices, weights)
        for form in (function, vmap(function))
    ]
    return gradients, jvp(function, (matrices.detach(),), (direction,))


@case(device=DEVICES, dtype=TYPES, order=[1, 2, 5])
def det_of_singular_matrices(device, dtype, order):
    torch.manual_seed(0)
    matrices, direction = torch.randn(2, 5, order, order, dtype=dtype)
    matrices[1, 0] = matrices[2, :, -1] = matrices[3, :2] = 0
    # Every pivot is 0, and yet one cofactor is not.
    matrices[4] = torch.ones(order - 1).diag(1)
    got = first_derivatives(linalg.det, matrices.to(device), direction.to(device))
    agree(got, first_derivatives(by_minors, matrices, direction), 1e-4)


@case(
    device=DEVICES,
    functions={
        "det": (linalg.det, by_minors),
        "slogdet": (lambda x: x.slogdet().logabsdet, lambda x: by_minors(x).abs().log()),
        "solve": (lambda x: linalg.solve(x, x[0].sin()), lambda x: x.inverse() @ x[0].sin()),
    },
)
def second_derivatives_of_tangents(device, functions):
    function, formula = functions
    torch.manual_seed(0)
    matrices = torch.randn(3, 3, 3, dtype=DOUBLE)
    want = vmap(jacrev(jacrev(formula)))(matrices)
    for outer in (jacfwd, jacrev):
        agree(vmap(outer(jacfwd(function)))(matrices.to(device)), want, 1e-9)


def broadcast(factor, solve, device, order, stack):
    torch.manual_seed(0)
    matrices = torch.randn(2, order, order, dtype=DOUBLE)
    matrices = matrices + matrices.mT
    sides = torch.randn(2, stack, order, 2, dtype=DOUBLE)
    factors, pivots = factor(matrices.to(device))
    got = solve(factors[:, None], pivots[:, None], sides.to(device))
    agree(got, matrices.inverse()[:, None] @ sides, 1e-9)


# The GPU loops over few large matrices, as the CPU always does.
@case(device=DEVICES, order=[4, 70, 600], stack=[1, 3])
def broadcast_lu_factors(device, order, stack):
    broadcast(linalg.lu_factor, linalg.lu_solve, device, order, stack)


@case(stack=[1, 3])
def broadcast_ldl_factors(stack):
    broadcast(linalg.ldl_factor, linalg.ldl_solve, "cpu", 5, stack)
