"""PyTorch's own samples of operators (OpInfo) and layers (ModuleInfo), on the GPU and the CPU."""

import copy
import importlib
import itertools
import sys
import types
import unittest
from functools import partial

import torch
from both import BRAIN, DOUBLE, FLOAT, HALF, differentiable, gradients, moved, name_of
from rocmbuild_full import Skip, add, compared
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

# The samples' modules import this package only for a base class of PyTorch's tests.
sys.modules["expecttest"] = types.SimpleNamespace(TestCase=unittest.TestCase)
operators = importlib.import_module("torch.testing._internal.common_methods_invocations")
layers = importlib.import_module("torch.testing._internal.common_modules")

MOST_SAMPLES = {FLOAT: 12, HALF: 4, torch.int64: 4}
# Float32's is that of PyTorch's own comparison of the two devices.
TOLERANCES = {FLOAT: 1e-3, HALF: 2e-2, torch.int64: 0}
# For single elements, which have no long sums.
ELEMENT_TOLERANCES = {
    FLOAT: 2e-5,
    HALF: 4e-3,
    BRAIN: 3e-2,
    DOUBLE: 1e-10,
    torch.int32: 0,
    torch.uint8: 0,
}
# Unmarked, but random, or with samples or code for only one device.
NOT_ON_BOTH = ("randn", "randint", "jiterator", "sparse.mm", "_softmax_backward_data")
# The coarser types have ties, whose places are not unique.
WITH_PLACES = ("sort", "topk", "kthvalue", "median", "nanmedian")
# In half precision only the GPU finds these coordinates in single.
COARSE_ON_CPU = ("grid_sampler_2d", "nn.functional.grid_sample")
# On every GPU, PyTorch rounds their sixth to a float, even for doubles.
WITH_FLOAT_CONSTANT = ("nn.functional.hardsigmoid",)
RANDOM_LAYERS = ("nn.RReLU", "nn.FractionalMaxPool2d", "nn.FractionalMaxPool3d")
# hipRTC compiles these for each type, which takes a second or more.
AT_RUN_TIME = (
    "special.",
    "polygamma",
    "digamma",
    "lgamma",
    "mvlgamma",
    "i0",
    "erfinv",
    "erfc",
    "sinc",
    "exp2",
    "gcd",
    "lcm",
)


def spread(samples, most):
    """Samples come sorted by kind, so they are taken from all over the list."""
    samples = list(itertools.islice(samples, 20 * most))
    return samples[:: -(-len(samples) // most) or 1]


def on_cpu(value):
    if isinstance(value, torch.Tensor):
        return value.detach().cpu().requires_grad_(value.requires_grad)
    return "cpu" if isinstance(value, str | torch.device) and "cuda" in str(value) else value


def all_on_cpu(tree):
    """A tensor that is given twice stays one."""
    copies = {id(leaf): on_cpu(leaf) for leaf in tree_leaves(tree)}
    return tree_map(lambda leaf: copies[id(leaf)], tree)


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
    compared()


def is_compared(op):
    """PyTorch marks the operators whose results are random, uninitialised or not unique."""
    marks = [mark for mark in op.decorators if getattr(mark, "test_name", "") == "test_compare_cpu"]
    return not op.name.startswith(NOT_ON_BOTH) and not any(
        mark.active_if and mark.device_type in (None, "cuda") for mark in marks
    )


def compare_operator(op, dtype):
    backward = op.supports_autograd and dtype == torch.float32
    backward &= all(dtype in op.supported_backward_dtypes(device) for device in ("cpu", "cuda"))
    torch.manual_seed(0)
    samples = spread(op.sample_inputs("cuda", dtype, requires_grad=backward), MOST_SAMPLES[dtype])
    if not samples:
        raise Skip("PyTorch has no samples of it.")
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


def compare_elements(op, dtype):
    """The samples are too short for the loop that loads several elements at once."""
    torch.manual_seed(0)
    low, high = getattr(op, "domain", (None, None))
    margin = 0.01 if dtype.is_floating_point else 0
    make = partial(torch.testing.make_tensor, 2100, dtype=dtype, device="cpu")
    if isinstance(op, operators.UnaryUfuncInfo):
        given = [
            make(
                low=None if low is None else low + margin,
                high=None if high is None else high - margin,
            )
        ]
    else:
        given = [make(**op.lhs_make_tensor_kwargs), make(**op.rhs_make_tensor_kwargs)]
        if dtype.is_floating_point:
            # The CPU's remainder is NaN where the quotient overflows.
            given[1][given[1].abs() < 1e-4] = 0.5
    options = op.sample_kwargs("cpu", dtype, given[0])[0]
    got, want = op(*tree_map(moved, given), **tree_map(moved, options)), op(*given, **options)
    tolerance = (
        ELEMENT_TOLERANCES[dtype]
        or ELEMENT_TOLERANCES[FLOAT] * tree_leaves(want)[0].is_floating_point()
    )
    if op.name in WITH_FLOAT_CONSTANT:
        tolerance = max(tolerance, 1e-7)
    torch.testing.assert_close(
        got, want, rtol=tolerance, atol=tolerance, equal_nan=True, check_device=False
    )
    compared()


def types_of(op, dtypes):
    """Return those that both devices support."""
    both = [
        dtype
        for dtype in dtypes
        if op.supports_dtype(dtype, "cpu") and op.supports_dtype(dtype, "cuda")
    ]
    return both[:1] if op.name.startswith(AT_RUN_TIME) else both


for op in filter(is_compared, operators.op_db):
    for dtype in types_of(op, TOLERANCES):
        add(f"{op.full_name}[{name_of(dtype)}]", partial(compare_operator, op, dtype))
    if isinstance(op, (operators.UnaryUfuncInfo, operators.BinaryUfuncInfo)):
        for dtype in types_of(op, ELEMENT_TOLERANCES):
            add(f"{op.full_name}[{name_of(dtype)}-long]", partial(compare_elements, op, dtype))
for layer in layers.module_db:
    if layer.name not in RANDOM_LAYERS:
        for training in (True, False) if layer.train_and_eval_differ else (True,):
            mode = "training" if training else "evaluation"
            add(f"{layer.name}[{mode}]", partial(compare_layer, layer, training))
