"""Quantised tensors, and the operators that imitate them in training."""

import torch
from both import add_table, fixed, numbers, on_both, places
from rocmbuild_full import case

# With a power of two, both devices round the same products.
STEP = 1 / 32


def quantized(rows):
    return torch.quantize_per_tensor(rows.float(), STEP, 3, torch.qint8)


def steps(rows):
    return 2.0 ** -(3 + places(rows, 3, len(rows))).float()


def conversions(rows):
    zeros = places(rows, 9, len(rows))
    by_row = torch.quantize_per_channel(rows.float(), steps(rows), zeros, 0, torch.qint8)
    return [[found.int_repr(), found.dequantize()] for found in (quantized(rows), by_row)]


def put(rows):
    """Only a deterministic put sorts its indices."""
    target, chosen = quantized(rows), torch.tensor([2, 0], device=rows.device)
    torch.use_deterministic_algorithms(True)
    try:
        target.index_put_((chosen,), fixed(rows)[:2].float())
    finally:
        torch.use_deterministic_algorithms(False)
    return target.int_repr()


def imitated(rows):
    zeros = places(rows, 9, len(rows)).int()
    by_row = torch.fake_quantize_per_channel_affine(rows.float(), steps(rows), zeros, 0, -20, 20)
    return [by_row, torch.fake_quantize_per_tensor_affine(rows.float(), STEP, 3, -20, 20)]


add_table({"conversions": conversions, "put": put}, [(5, 7), (30, 300)], backward=False)
add_table({"fake_quantize": imitated}, [(5, 7), (30, 300)])


@case()
def observer():
    def observed(rows):
        layer = torch.ao.quantization.FusedMovingAvgObsFakeQuantize().to(rows.device)
        layer(rows.float() / 2)
        # A value near the middle between two steps may go to either.
        near = (layer(rows.float()) - rows.clamp(-1, 1)).abs() < 0.02
        return [near.all(), layer.scale, layer.activation_post_process.max_val]

    torch.manual_seed(0)
    on_both(observed, numbers((30, 300)), backward=False)


@case(bits=["byte", "4bit"])
def embedding_bag(bits):
    torch.manual_seed(0)
    table = getattr(torch.ops.quantized, f"embedding_bag_{bits}_prepack")(numbers((50, 64)))
    look_up = getattr(torch.ops.quantized, f"embedding_bag_{bits}_rowwise_offsets")
    chosen, starts = torch.randint(50, (300,)).int(), torch.tensor([0, 1, 90]).int()
    on_both(look_up, table, chosen, starts, backward=False)
