"""Attention on rocmbuild's fused kernels, and what those leave to PyTorch's formula."""

import sys
from functools import partial
from unittest import TestCase

import torch
from both import (
    BRAIN,
    DOUBLE,
    FLOAT,
    HALF,
    TOLERANCES,
    agree,
    fixed,
    name_of,
    on_both,
    results,
    seeded,
)
from rocmbuild_full import case, expect, run
from torch import nn
from torch.autograd import forward_ad
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention as attention
from watching import operators, peak_bytes, refusal

TYPES = {name_of(dtype): dtype for dtype in (FLOAT, HALF, BRAIN)}
FUSED = "_scaled_dot_product_efficient_attention"


def made(dtype=FLOAT, batch=2, heads=2, queries=37, keys=70, size=16, values=None, shared=1):
    """Return a query, key and value, split into heads as diffusers and transformers do it."""
    torch.manual_seed(0)
    shapes = [
        (queries, heads, size),
        (keys, heads // shared, size),
        (keys, heads // shared, values or size),
    ]
    return [torch.randn(batch, *shape, dtype=dtype).transpose(1, 2) for shape in shapes]


def by_formula(function):
    return sdpa_kernel(SDPBackend.MATH)(function)


def check(function, inputs, is_fused=True, **options):
    """Compare with the CPU's formula, and see which way the GPU took."""
    with operators() as names:
        on_both(function, *inputs, reference=by_formula(function), **options)
    expect((FUSED in names) == is_fused, f"it ran {sorted(names)}")


def seen(like, *shape):
    """Return a mask under which the second query sees nothing, and the third only the last keys."""
    mask = torch.rand(shape, generator=seeded()) < 0.7
    mask[..., 1:2, :] = mask[..., 2:3, :64] = False
    return mask.to(like.device)


def added(like, *shape, hidden=-torch.inf):
    return fixed(like, *shape).masked_fill(~seen(like, *shape), hidden)


EDGES = {
    "single": ({"batch": 1, "heads": 1, "queries": 1, "keys": 1, "size": 4}, {}),
    "next_token": ({"queries": 1, "keys": 129, "size": 64}, {}),
    "causal": ({"queries": 129, "keys": 129}, {"is_causal": True}),
    "causal_more_queries": ({"queries": 130}, {"is_causal": True}),
    "causal_more_keys": ({}, {"is_causal": True, "scale": -0.5}),
    "grouped": ({"heads": 6, "shared": 3, "values": 24}, {"enable_gqa": True, "scale": 0.1}),
    "one_head_of_keys": ({"heads": 3, "shared": 3}, {}),
    **{f"size_{size}": ({"batch": 1, "size": size}, {}) for size in (40, 80, 160, 512)},
}
REAL = {
    "stable_diffusion": (partial(made, HALF, 1, 2, 1024, 1024, 40), {}),
    "its_text": (partial(made, HALF, 2, 8, 1024, 77, 80), {}),
    "its_decoder": (partial(made, FLOAT, 1, 1, 400, 400, 512), {}),
    "language_model": (
        partial(made, BRAIN, 1, 4, 513, 513, 128, shared=4),
        {"is_causal": True, "enable_gqa": True},
    ),
}
MASKS = {
    "bool": lambda like: seen(like, 2, 2, 37, 70),
    "bool_matrix": lambda like: seen(like, 37, 70),
    "bool_padding": lambda like: seen(like, 2, 1, 1, 70),
    "bool_keys": lambda like: seen(like, 1, 70)[0],
    "bool_queries": lambda like: seen(like, 37, 1),
    "added": lambda like: added(like, 2, 1, 37, 70),
    "added_heads": lambda like: added(like, 2, 37, 70),
    "added_aligned": lambda like: added(like, 1, 1, 37, 72)[..., 1:71],
    "added_transposed": lambda like: fixed(like, 70, 37).T,
    "added_expanded": lambda like: added(like, 2, 1, 1, 70).expand(2, 2, 37, 70),
    "added_float": lambda like: added(like.float() if like.is_cuda else like, 37, 70),
}
# Each is made on the device, since a copy to the GPU would close the gaps.
LAYOUTS = {
    "contiguous": torch.Tensor.contiguous,
    "rows_first": lambda heads: heads.movedim(2, 0).contiguous().movedim(0, 2),
    "features_apart": lambda heads: heads.mT.contiguous().mT,
    "unaligned": lambda heads: torch.cat([heads[..., :1], heads], 3)[..., 1:],
    "repeated": lambda heads: heads[:1].expand_as(heads),
}


@case(name=list(EDGES), dtype=TYPES)
def edge(name, dtype):
    sizes, options = EDGES[name]
    check(partial(attention, **options), made(dtype, **sizes))


@case(name=list(REAL))
def real_size(name):
    make, options = REAL[name]
    check(partial(attention, **options), make())


@case(mask=MASKS, dtype={"float32": FLOAT, "float16": HALF})
def masked(mask, dtype):
    check(lambda *heads: attention(*heads, mask(heads[0])), made(dtype))


@case()
def masked_with_the_least_float():
    """As transformers does it. A query that sees nothing then weighs all keys alike."""
    least = torch.finfo(FLOAT).min
    check(lambda *heads: attention(*heads, added(heads[0], 37, 70, hidden=least)), made())


@case()
def causal_from_the_lower_right():
    check(lambda *heads: attention(*heads, causal_lower_right(37, 70)), made())


@case(layout=LAYOUTS, dtype={"float32": FLOAT, "float16": HALF})
def strides(layout, dtype):
    check(lambda *heads: layout(attention(*map(layout, heads))), made(dtype))


@case()
def gradient_of_a_sum_and_of_one_input():
    inputs = made()
    for place in range(3):

        def total(heads, place=place):
            others = [other.to(heads) for other in inputs]
            return attention(*others[:place], heads, *others[place + 1 :]).sum(3)

        check(total, [inputs[place]])


@case(is_training=[True, False])
def multihead_attention(is_training):
    """Without gradients, it takes another way to the kernel."""
    torch.manual_seed(0)
    layer = nn.MultiheadAttention(64, 4, batch_first=not is_training).train(is_training)

    def itself(module, x):
        padding = ~seen(x, 1, 3).expand(70, 3) & (torch.arange(3, device=x.device) > 0)
        return module(x, x, x, padding if is_training else None, need_weights=False)[0]

    check(itself, [layer, torch.randn(3, 70, 64)], backward=is_training)


@case()
def autocast():
    function = torch.autocast("cuda", HALF)(partial(attention, is_causal=True))
    check(function, made(), looser=TOLERANCES[HALF] / TOLERANCES[FLOAT])


@case()
def on_a_stream_with_checkpoints():
    from torch.utils.checkpoint import checkpoint

    def run(query, *rest):
        # The CPU's backward pass comes after its choice of the formula has ended.
        again = partial(checkpoint, attention, use_reentrant=False) if query.is_cuda else attention
        return again(query.sin(), *rest)

    with torch.cuda.stream(torch.cuda.Stream()):
        check(run, made())


class Model(nn.Module):
    def forward(self, x, filters):
        x = nn.functional.conv2d(x, filters, padding=1)
        return attention(x, x, x, is_causal=True).transpose(1, 2).flatten(2)


@case(
    prepare={
        "inference_mode": lambda model, _: torch.inference_mode()(model),
        "trace": torch.jit.trace,
        "export": lambda model, inputs: torch.export.export(model, inputs).module(),
        "compile": lambda model, _: torch.compile(model, backend="aot_eager"),
    }
)
def after_a_convolution(prepare):
    inputs = made()[0].contiguous(memory_format=torch.channels_last), torch.randn(3, 2, 3, 3) / 4
    on_both(lambda *x: prepare(Model(), x)(*x), *inputs, backward=False, reference=Model())


@case(is_causal=[True, False])
def second_derivatives(is_causal):
    def slopes(*heads):
        mask = None if is_causal else seen(heads[0], 37, 70)
        output = attention(*heads, mask, is_causal=is_causal, enable_gqa=True)
        return torch.autograd.grad(output.square().sum(), heads, create_graph=True)

    check(slopes, made(heads=4, shared=2))


@case()
def batched_gradients():
    jacobian = partial(torch.autograd.functional.jacobian, attention, vectorize=True)
    inputs = made(batch=1, heads=1, queries=2, keys=3, size=4)
    check(lambda *heads: jacobian(heads), inputs, backward=False)


@case()
def memory_grows_with_the_length():
    def taken(length):
        heads = [values.cuda() for values in made(HALF, 1, 1, length, length, 8)]
        return peak_bytes(lambda: results(partial(attention, is_causal=True), heads, True))

    short, long = taken(512), taken(2048)
    # One byte for each score would be 4 MiB.
    expect(long <= 4 * short < 1 << 20, f"it took {short} and {long} bytes")


def along_a_direction(query, *rest):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(attention(forward_ad.make_dual(query, fixed(query)), *rest))[
            1
        ]


def nested(*heads):
    ragged = [torch.nested.as_nested_tensor([part[0], part[1, :, :9]]) for part in heads]
    return attention(*ragged).unbind()


LEFT = {
    "double": (attention, partial(made, DOUBLE)),
    "odd_size": (attention, partial(made, size=6)),
    "odd_values": (attention, partial(made, values=5)),
    "no_queries": (attention, partial(made, queries=0)),
    "no_batch": (attention, partial(made, batch=0)),
    "three_dimensions": (lambda *heads: attention(*(part[0] for part in heads)), made),
    "broadcast_batch": (lambda q, k, v: attention(q, k[:1], v[:1]), made),
    "learnt_mask": (attention, lambda: [*made(), torch.randn(2, 37, 70)]),
    "mapped": (lambda *heads: torch.vmap(attention)(*(part[:, None] for part in heads)), made),
}


@case(name=list(LEFT))
def left_to_the_formula(name):
    function, make = LEFT[name]
    check(function, make(), is_fused=False)


@case(function=[nested, along_a_direction])
def left_to_the_formula_forwards(function):
    check(function, made(), is_fused=False, backward=False)


@case()
def dropout():
    """With values of 1, an output is the share of the weights that are kept, over their odds."""
    query, key, value = (heads.cuda() for heads in made(queries=200))
    output = attention(query * 0, key, torch.ones_like(value), dropout_p=0.5)
    expect(abs(output.mean().item() - 1) < 0.03, "the mean changed")
    expect(output.std().item() > 0.05, "nothing was dropped")


@case()
def chosen_by_name():
    inputs = made(HALF)
    heads = [values.cuda() for values in inputs]
    refused = partial(TestCase().assertRaisesRegex, RuntimeError, "No available kernel")
    with sdpa_kernel(SDPBackend.EFFICIENT_ATTENTION):
        output = attention(*heads)
        with TestCase().assertWarns(UserWarning) as caught, refused():
            attention(*heads, dropout_p=0.5)
    expect(any("has no dropout" in str(item.message) for item in caught.warnings), "no reason")
    agree(output, attention(*(values.double() for values in inputs)), TOLERANCES[HALF])
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION), refused():
        attention(*heads)
    check(by_formula(attention), inputs, is_fused=False)


@case()
def bad_arguments_are_refused():
    q, k, v = (heads.cuda() for heads in made(heads=4, shared=2))
    for call in (
        lambda: attention(q, k, v),
        lambda: attention(q[:, :3], k, v, enable_gqa=True),
        lambda: attention(q, k, v[:, :, 1:], enable_gqa=True),
        lambda: attention(q, k, v, seen(q, 37, 69), enable_gqa=True),
        lambda: attention(q, k, v, seen(q, 37, 70).cpu(), enable_gqa=True),
        lambda: getattr(torch, FUSED)(q, k, v, None, False, 0.5),
    ):
        refusal(call)


@case()
def no_warning():
    """In a process of its own, since PyTorch would warn only once."""
    program = "import torch; x = torch.ones(1, 1, 8, 8).cuda()\nfor heads in x, x.double(): "
    program += "torch.nn.functional.scaled_dot_product_attention(heads, heads, heads)"
    output = run([sys.executable, "-c", program])
    expect("attention" not in output.lower(), output)
