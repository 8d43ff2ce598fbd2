"""Runs a function on the GPU, and in double precision on the CPU, and compares the two."""

import copy
from functools import partial

import torch
from rocmbuild_full import add, close, equal
from torch.utils._pytree import tree_leaves, tree_map

DOUBLE, FLOAT, HALF, BRAIN = torch.float64, torch.float32, torch.float16, torch.bfloat16
COMPLEX, WIDE_COMPLEX = torch.complex64, torch.complex128
FLOATS = (FLOAT, HALF, BRAIN, DOUBLE)
INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)
# As shares of a result's largest element.
TOLERANCES = {
    DOUBLE: 1e-10,
    WIDE_COMPLEX: 1e-10,
    FLOAT: 5e-5,
    COMPLEX: 5e-5,
    HALF: 4e-3,
    BRAIN: 3e-2,
}


def name_of(dtype):
    return str(dtype).split(".")[1]


def is_inexact(value):
    return isinstance(value, torch.Tensor) and (value.is_floating_point() or value.is_complex())


def widened(value):
    if isinstance(value, torch.nn.Module):
        return copy.deepcopy(value).double()
    if is_inexact(value):
        return value.detach().to(WIDE_COMPLEX if value.is_complex() else DOUBLE, copy=True)
    return value.clone() if isinstance(value, torch.Tensor) else value


def moved(value):
    if isinstance(value, torch.nn.Module):
        return copy.deepcopy(value).cuda()
    return value.cuda() if isinstance(value, torch.Tensor) else value


def agree(got, want, tolerance, what=""):
    """Compare two trees of tensors. Integers must be equal."""
    got, want = tree_leaves(got), tree_leaves(want)
    equal(len(got), len(want), f"{what}: the number of results")
    for number, pair in enumerate(zip(got, want, strict=True)):
        label = f"{what}, result {number}"
        if not isinstance(pair[1], torch.Tensor):
            equal(*pair, label)
            continue
        ours, theirs = (widened(value.detach().cpu().to_dense()).resolve_conj() for value in pair)
        if is_inexact(theirs) and theirs.numel():
            largest = theirs.abs().nan_to_num(0, 0, 0).max().item()
            close(ours.numpy(), theirs.numpy(), tolerance, tolerance * largest, label)
        else:
            equal(ours.numpy(), theirs.numpy(), label)


def seeded():
    return torch.Generator().manual_seed(1)


def fixed(like, *shape):
    """Return random numbers that are the same on either device and in every precision."""
    return torch.randn(shape or like.shape, generator=seeded()).to(BRAIN).to(like)


def places(like, count, *shape):
    """Return random indices below a count, the same on either device."""
    return torch.randint(count, shape, generator=seeded()).to(like.device)


def differentiable(tree):
    return [leaf for leaf in tree_leaves(tree) if getattr(leaf, "requires_grad", False)]


def gradients(outputs, inputs):
    """Weigh each element differently, so that a gradient in the wrong place shows."""
    outputs = [output.to_dense() for output in differentiable(outputs)]
    if not outputs or not inputs:
        return []
    # In the output's layout, which chooses the kernel.
    weights = [torch.empty_like(output).copy_(fixed(output)) for output in outputs]
    return list(torch.autograd.grad(outputs, inputs, weights, allow_unused=True))


def results(function, inputs, backward):
    modules = [value for value in inputs if isinstance(value, torch.nn.Module)]
    if not backward:
        with torch.no_grad():
            return function(*inputs)
    leaves = [value.requires_grad_() for value in tree_leaves(inputs) if is_inexact(value)]
    leaves += [weight for module in modules for weight in module.parameters()]
    outputs = function(*inputs)
    return [outputs, gradients(outputs, leaves), [list(module.buffers()) for module in modules]]


def on_both(function, *inputs, backward=True, looser=1, reference=None):
    """Compare results and gradients. Where the CPU lacks the function, give it a reference."""
    tensors = [value for value in tree_leaves(inputs) if isinstance(value, torch.Tensor)]
    tolerance = max([TOLERANCES.get(value.dtype, 0) for value in tensors]) or TOLERANCES[FLOAT]
    want = results(reference or function, tree_map(widened, inputs), backward)
    got = results(function, tree_map(moved, inputs), backward)
    agree(got, want, tolerance * looser, str([tuple(value.shape) for value in tensors[:4]]))


def numbers(shape, dtype=FLOAT):
    """Return random numbers. Floats of 32 bits or more have no ties, and none is zero."""
    count = torch.Size(shape).numel()
    if dtype.is_complex:
        return torch.randn(shape, dtype=dtype)
    if dtype.is_floating_point:
        steps = torch.randperm(count).double() + torch.rand(count).double() / 2 + 0.25
        return (steps * 4 / count - 2).view(shape).to(dtype)
    return torch.randint(
        -100 if dtype.is_signed else 0, 2 if dtype == torch.bool else 100, shape
    ).to(dtype)


def at_each_shape(function, shapes, dtype, options):
    torch.manual_seed(0)
    for shape in shapes:
        several = shape if isinstance(shape, list) else [shape]
        on_both(function, *(numbers(size, dtype) for size in several), **options)


def add_table(functions, shapes, dtypes=(FLOAT,), **options):
    """Add a case for each function and type. A list of shapes stands for several arguments."""
    for name, function in functions.items():
        for dtype in dtypes:
            add(
                f"{name}[{name_of(dtype)}]",
                partial(at_each_shape, function, shapes, dtype, options),
            )


def with_each_layer(make, shapes, dtype, layout, looser):
    torch.manual_seed(0)
    for shape in shapes:
        layer, values = make(shape).to(dtype), numbers(shape, dtype)
        for weight in layer.parameters():
            # Norms start with weights of 1 and 0, which would hide a fault.
            if weight.dim() == 1:
                weight.data.copy_(numbers(weight.shape))
        values = values.contiguous(memory_format=layout)
        on_both(lambda module, given: module(given), layer, values, looser=looser)


def add_layers(makers, shapes, dtypes=(FLOAT,), looser=1):
    """Add cases for layers, each made from its input's shape. Images come in both layouts."""
    layouts = {"": torch.contiguous_format}
    if len(shapes[0]) in (4, 5):
        layouts["-channels_last"] = {4: torch.channels_last, 5: torch.channels_last_3d}[
            len(shapes[0])
        ]
    for name, make in makers.items():
        for dtype in dtypes:
            for suffix, layout in layouts.items():
                run = partial(with_each_layer, make, shapes, dtype, layout, looser)
                add(f"{name}[{name_of(dtype)}{suffix}]", run)


def deterministically(function):
    """Return the function as it runs when PyTorch must repeat its results, with other kernels."""

    def run(*inputs):
        torch.use_deterministic_algorithms(True)
        try:
            return function(*inputs)
        finally:
            torch.use_deterministic_algorithms(False)

    return run
