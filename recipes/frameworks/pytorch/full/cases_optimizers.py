"""Operators on lists of tensors, the optimizers that use them, and the scaling of gradients."""

from functools import partial

import torch
from both import DOUBLE, FLOAT, HALF, add_table, fixed, numbers, on_both
from rocmbuild_full import case

# A block takes 65,536 elements, four at a time if they are aligned. A launch takes 110 tensors.
LISTS = [[(5,), (1024,), (66_001,)], [(3,)] * 120]
UNARY = "abs neg sign exp expm1 sin cos tanh sinh cosh atan erf erfc sigmoid floor ceil round frac"
OF_POSITIVES = "sqrt rsqrt log log2 log10 log1p reciprocal lgamma"
OPTIMIZERS = {
    "SGD": partial(torch.optim.SGD, momentum=0.9, nesterov=True),
    "Adam": torch.optim.Adam,
    "Adam_amsgrad": partial(torch.optim.Adam, amsgrad=True),
    "AdamW": torch.optim.AdamW,
    "AdamW_amsgrad": partial(torch.optim.AdamW, amsgrad=True),
}
UNFUSED = ("Adadelta", "Adagrad", "Adamax", "ASGD", "NAdam", "RAdam", "RMSprop")


def foreach(name):
    return getattr(torch, f"_foreach_{name}")


def positive(tensors):
    return [tensor.abs() + 0.5 for tensor in tensors]


def unary(*tensors):
    rooted = positive(tensors)
    return [
        [foreach(name)(tensors) for name in UNARY.split()],
        [foreach(name)(rooted) for name in OF_POSITIVES.split()],
    ]


def binary(*tensors):
    bases, factors = positive(tensors), [1 + number / 64 for number in range(len(tensors))]
    names = ("add", "sub", "mul", "div", "pow", "clamp_min", "clamp_max")
    others = (1.5, factors, positive([fixed(tensor) for tensor in tensors]))
    by_tensor = torch._foreach_mul(tensors, tensors[0].new_tensor(1.5))
    return [by_tensor, [foreach(name)(bases, other) for name in names for other in others]]


def ternary(*tensors):
    others, factors = positive(tensors), [number / 128 for number in range(len(tensors))]
    found = [
        foreach(name)(tensors, tensors, others, factor)
        for name in ("addcmul", "addcdiv")
        for factor in (0.5, factors)
    ]
    return [found, [torch._foreach_lerp(tensors, others, weight) for weight in (0.25, others)]]


def copies(*tensors):
    targets = [torch.ones_like(tensor, dtype=DOUBLE) for tensor in tensors]
    torch._foreach_copy_(targets, tensors)
    torch._foreach_zero_(tensors)
    return [targets, tensors]


def norms(*tensors):
    small = [tensor / 4 for tensor in tensors]
    return [torch._foreach_norm(small, order) for order in (1, 2, float("inf"))]


def maxima(*tensors):
    return [torch._foreach_max(tensors), torch._foreach_max([tensor - 4 for tensor in tensors])]


table = partial(add_table, dtypes=(FLOAT, HALF), backward=False)
table({"foreach_unary": unary, "foreach_binary": binary}, [[(5,), (1024,), (3001,)]], looser=2)
table(
    {
        "foreach_ternary": ternary,
        "foreach_copy": copies,
        "foreach_norm": norms,
        "foreach_max": maxima,
    },
    LISTS,
)


def train(make, *weights):
    optimizer = make(weights, lr=0.1, weight_decay=0.1)
    for step in range(3):
        for weight in weights:
            weight.grad = fixed(weight) * (step + 1) + weight
        optimizer.step()
    return weights


table(
    {
        f"fused_{name}": partial(train, partial(make, fused=True))
        for name, make in OPTIMIZERS.items()
    },
    LISTS,
    dtypes=(FLOAT,),
)
table(
    {
        f"foreach_{name}": partial(train, partial(make, foreach=True))
        for name, make in {
            **OPTIMIZERS,
            **{name: getattr(torch.optim, name) for name in UNFUSED},
        }.items()
    },
    [[(5,), (1024,), (3001,)]],
    dtypes=(FLOAT,),
)


@case()
def gradient_scaler():
    """The scale grows after good steps, and a step with an infinite gradient is skipped."""

    def scaled(weight):
        weight = weight.float().detach().requires_grad_()
        scaler = torch.amp.GradScaler(weight.device.type, growth_interval=2)
        optimizer, scales = torch.optim.SGD([weight], lr=0.1), []
        for factor in (1, 1, float("inf"), 1):
            optimizer.zero_grad()
            scaler.scale((weight * weight).sum() * factor).backward()
            scaler.step(optimizer)
            scaler.update()
            scales.append(scaler.get_scale())
        return [weight, scales]

    on_both(torch.enable_grad()(scaled), numbers((70_001,)), backward=False)
