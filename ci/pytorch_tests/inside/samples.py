"""PyTorch's own samples of operators (OpInfo) and layers (ModuleInfo), on the GPU and the CPU."""

import copy
import itertools
from functools import partial
from unittest import SkipTest

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

MOST_SAMPLES = 16
# Float32's is that of PyTorch's own comparison of the two devices.
TOLERANCES = {torch.float32: 1e-3, torch.float16: 2e-2, torch.int64: 0}
# Unmarked, but random, or with samples or code for only one device.
NOT_ON_BOTH = ("randn", "randint", "jiterator", "sparse.mm", "_softmax_backward_data")
# The coarser types have ties, whose places are not unique.
WITH_PLACES = ("sort", "topk", "kthvalue", "median", "nanmedian")
# In half precision only the GPU finds these coordinates in single.
COARSE_ON_CPU = ("grid_sampler_2d", "nn.functional.grid_sample")
RANDOM_LAYERS = ("nn.RReLU", "nn.FractionalMaxPool2d", "nn.FractionalMaxPool3d")


def spread(samples):
    """Samples come sorted by kind, so they are taken from all over the list."""
    samples = list(itertools.islice(samples, 20 * MOST_SAMPLES))
    return samples[:: -(-len(samples) // MOST_SAMPLES) or 1]


def on_cpu(value):
    if isinstance(value, torch.Tensor):
        return value.detach().cpu().requires_grad_(value.requires_grad)
    return "cpu" if isinstance(value, str | torch.device) and "cuda" in str(value) else value


def all_on_cpu(tree):
    """A tensor that is given twice stays one."""
    copies = {id(leaf): on_cpu(leaf) for leaf in tree_leaves(tree)}
    return tree_map(lambda leaf: copies[id(leaf)], tree)


def differentiable(tree):
    return [
        leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor) and leaf.requires_grad
    ]


def gradients(outputs, inputs):
    """Under weights that differ by element, so that a gradient in the wrong place shows."""
    outputs = [output.to_dense() for output in differentiable(outputs)]
    if not outputs or not inputs:
        return []
    weights = [
        torch.linspace(0.5, 1.5, output.numel()).view(output.shape).to(output) for output in outputs
    ]
    return list(torch.autograd.grad(outputs, inputs, weights, allow_unused=True))


def agree(got, expected, dtype):
    tolerance = TOLERANCES[dtype] or TOLERANCES[torch.float32]
    for value, other in zip(tree_leaves(got), tree_leaves(expected), strict=True):
        if isinstance(other, torch.Tensor):
            allowed = tolerance if other.is_floating_point() or other.is_complex() else 0
            value, other = value.detach().cpu().to_dense(), other.detach().to_dense()
            scale = 1.0
            # A sum in half precision is as coarse as its largest term, and the GPU keeps the
            # statistics of norms in single precision.
            if other.dtype == torch.float16:
                value, scale = (
                    value.half(),
                    max([1, *other.nan_to_num(0, 0, 0).abs().flatten().tolist()]),
                )
            torch.testing.assert_close(
                value, other, rtol=allowed, atol=allowed * scale, equal_nan=True
            )
        elif isinstance(other, float):
            torch.testing.assert_close(value, other, rtol=tolerance, atol=tolerance, equal_nan=True)
        else:
            assert value == other, f"{value} is not {other}"


def is_not_compared(op):
    """PyTorch marks the operators whose results are random, uninitialised or not unique."""
    marks = [mark for mark in op.decorators if getattr(mark, "test_name", "") == "test_compare_cpu"]
    return op.name.startswith(NOT_ON_BOTH) or any(
        mark.active_if and mark.device_type in (None, "cuda") for mark in marks
    )


def compare_operator(op, dtype):
    if is_not_compared(op):
        raise SkipTest("PyTorch does not compare this operator with the CPU")
    backward = op.supports_autograd and dtype == torch.float32
    backward &= all(dtype in op.supported_backward_dtypes(device) for device in ("cpu", "cuda"))
    torch.manual_seed(0)
    samples = spread(op.sample_inputs("cuda", dtype, requires_grad=backward))
    if not samples:
        raise SkipTest("it has no samples")
    for sample in samples:
        given = (sample.input, sample.args, sample.kwargs)
        results = []
        for first, args, kwargs in (given, all_on_cpu(given)):
            if results and op.name in COARSE_ON_CPU:
                first, args = tree_map_only(torch.Tensor, torch.Tensor.float, (first, args))
            output = sample.output_process_fn_grad(op(first, *args, **kwargs))
            if op.name in COARSE_ON_CPU:
                output = output.to(dtype)
            if op.name in WITH_PLACES and isinstance(output, tuple) and dtype != torch.float32:
                output = output[0]
            inputs = differentiable((first, args, kwargs))
            results.append([output, gradients(output, inputs)])
        agree(*results, dtype)


def compare_layer(layer, training):
    torch.manual_seed(0)
    made = layer.module_inputs_func(
        layer, device="cuda", dtype=torch.float32, requires_grad=True, training=training
    )
    for sample in (sample for sample in made if sample.forward_input):
        making = sample.constructor_input
        gpu = layer.module_cls(*making.args, **making.kwargs).to("cuda").train(training)
        given = (sample.forward_input.args, sample.forward_input.kwargs)
        if layer.is_lazy:
            gpu(*given[0], **given[1])
        cpu = copy.deepcopy(gpu).cpu()
        results = []
        for module, (args, kwargs) in ((gpu, given), (cpu, all_on_cpu(given))):
            output = module(*args, **kwargs)
            inputs = differentiable((args, kwargs, list(module.parameters())))
            results.append([output, gradients(output, inputs), list(module.buffers())])
        agree(*results, torch.float32)


def tests():
    for layer in module_db:
        if layer.name not in RANDOM_LAYERS:
            for training in (True, False) if layer.train_and_eval_differ else (True,):
                mode = "training" if training else "evaluation"
                yield f"layer::{layer.name}::{mode}", partial(compare_layer, layer, training)
    for dtype in TOLERANCES:
        for op in op_db:
            if all(dtype in op.supported_dtypes(device) for device in ("cpu", "cuda")):
                name = f"operator::{op.full_name}::{str(dtype).removeprefix('torch.')}"
                yield name, partial(compare_operator, op, dtype)
