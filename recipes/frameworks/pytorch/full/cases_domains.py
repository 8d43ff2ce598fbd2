"""torchvision's operators, torchaudio's transforms, and a whole network."""

from functools import partial

import torch
import torchvision
from both import DOUBLE, FLOAT, agree, numbers, on_both
from rocmbuild_full import Skip, case
from torchvision import ops

TYPES = {"float32": FLOAT, "float64": DOUBLE}


def boxes(count, dtype):
    """Return corners on a grid of eighths, so that no rounding moves one across a pixel's edge."""
    corners = torch.randint(80, (count, 2)) / 8
    return torch.cat([corners, corners + 2 + torch.randint(3, (count, 2)) * 2], 1).to(dtype)


@case(dtype=TYPES)
def nms(dtype):
    torch.manual_seed(0)
    for count in (60, 65, 700):
        on_both(
            partial(ops.nms, iou_threshold=0.4321), boxes(count, dtype), numbers((count,), dtype)
        )


@case(pool=[ops.roi_align, ops.roi_pool, ops.ps_roi_align, ops.ps_roi_pool], dtype=TYPES)
def regions(pool, dtype):
    torch.manual_seed(0)
    chosen = [boxes(40, dtype), boxes(30, dtype)]
    on_both(
        lambda images: pool(images, [part.to(images) for part in chosen], 2),
        numbers((2, 8, 18, 18), dtype),
    )


@case(dtype=TYPES)
def deformable_convolution(dtype):
    torch.manual_seed(0)
    shapes = ((2, 4, 16, 16), (2, 18, 14, 14), (6, 4, 3, 3), (2, 9, 14, 14))
    on_both(
        lambda *given: ops.deform_conv2d(*given[:3], mask=given[3]),
        *(numbers(shape, dtype) for shape in shapes),
    )


@case()
def audio_transforms():
    try:
        from torchaudio import transforms
    except ModuleNotFoundError:
        raise Skip("The image has no torchaudio.") from None
    torch.manual_seed(0)
    for transform in (transforms.MFCC(), transforms.Resample(16000, 8000)):
        on_both(lambda layer, sound: layer(sound), transform, numbers((1, 2000)), backward=False)


def small_resnet():
    torch.manual_seed(0)
    block = torchvision.models.resnet.BasicBlock
    return torchvision.models.ResNet(block, [1, 1, 1, 1], num_classes=10)


@case()
def resnet():
    on_both(
        lambda model, images: model(images), small_resnet(), torch.randn(4, 3, 64, 64), looser=20
    )


@case()
@torch.no_grad()
def resnet_in_half_precision():
    model, images = small_resnet().eval(), torch.randn(2, 3, 32, 32)
    want = model(images)
    with torch.autocast("cuda"):
        got = model.cuda()(images.cuda())
    assert got.dtype == torch.float16
    agree(got, want, 0.01)
