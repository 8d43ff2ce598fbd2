"""The convolutions that both libraries are checked with."""

from dataclasses import dataclass

import numpy as np
import reference


@dataclass
class Case:
    x: tuple
    filters: int
    window: tuple
    padding: tuple | int = 0
    stride: tuple | int = 1
    dilation: tuple | int = 1
    groups: int = 1
    type: str = "float"
    layouts: tuple = ("first",) * 3
    # More padding after the input than before it.
    extra: int = 0
    far: tuple = (0, 0, 0)

    def __post_init__(self):
        for name in ("padding", "stride", "dilation"):
            setattr(self, name, np.broadcast_to(getattr(self, name), len(self.window)).tolist())

    def shapes(self):
        reach = (np.array(self.window) - 1) * self.dilation + 1
        room = self.x[2:] + 2 * np.array(self.padding) + self.extra - reach
        w = (self.filters, self.x[1] // self.groups, *self.window)
        return self.x, w, (self.x[0], self.filters, *(room // self.stride + 1).tolist())

    def expected(self, *values):
        return reference.convolution(*values, self.padding, self.stride, self.dilation, self.groups)


LAST = ("last",) * 3
EDGES = {
    "one element": Case((1, 1, 1, 1), 1, (1, 1)),
    "no batch": Case((0, 3, 5, 5), 4, (3, 3)),
    "1-D": Case((2, 3, 70), 5, (7,), 3, 2, 3),
    "3-D": Case((2, 4, 5, 6, 7), 6, (2, 3, 2), (1, 0, 2), (1, 2, 3), (2, 1, 1), 2),
    "stride beyond the window": Case((2, 3, 11, 10), 4, (2, 1), 0, (4, 3)),
    "stride beyond the input": Case((2, 3, 2, 3), 4, (3, 3), 2, 5),
    "stride and dilation with a common factor": Case((1, 2, 23, 20), 3, (4, 3), 3, (4, 6), (6, 4)),
    "padding beyond the window": Case((1, 2, 3, 3), 2, (2, 2), 4),
    "window beyond the input": Case((3, 2, 2, 2), 3, (5, 5), 2),
    "uneven padding": Case((2, 3, 8, 8), 4, (3, 3), 0, 2, extra=1),
    "one past the tiles": Case((1, 17, 1, 257), 65, (1, 1)),
    "depth of one table": Case((1, 256, 3, 3), 3, (1, 1)),
    "depth past one table": Case((1, 257, 3, 3), 3, (1, 1)),
    "depthwise": Case((2, 6, 12, 12), 12, (3, 3), 1, groups=6),
    "channels last": Case((2, 20, 7, 6), 18, (3, 2), 1, 2, groups=2, layouts=LAST),
    "sums in parts": Case((2, 80, 20, 20), 6, (3, 3), 1, groups=2, layouts=("gaps",) * 3),
}
# Between them, these launch every kernel of a type.
TILINGS = [
    Case((1, 3, 1, 4600), 127, (1, 2)),
    Case((1, 18, 1, 4600), 127, (1, 1), layouts=LAST),
    Case((1, 3, 1, 4600), 63, (1, 2)),
    Case((1, 63, 1, 4600), 18, (1, 1), layouts=LAST),
    Case((1, 3, 48, 48), 64, (2, 2)),
    Case((1, 18, 48, 48), 64, (1, 1), layouts=LAST),
    Case((1, 2, 67, 67), 31, (2, 2)),
    Case((1, 18, 67, 67), 31, (1, 1), layouts=LAST),
]
REAL = {
    "MNIST": Case((32, 32, 13, 13), 64, (3, 3)),
    "ResNet, first": Case((1, 3, 224, 224), 64, (7, 7), 3, 2),
    "ResNet, last": Case((2, 512, 7, 7), 512, (3, 3), 1, type="half", layouts=LAST),
    "MobileNet": Case((2, 96, 56, 56), 96, (3, 3), 1, 2, groups=96),
}
LARGE = {
    "ResNet": Case((64, 64, 56, 56), 64, (3, 3), 1),
    "ResNet, strided": Case((32, 256, 56, 56), 512, (1, 1), 0, 2, type="half", layouts=LAST),
    "Stable Diffusion": Case((2, 320, 64, 64), 320, (3, 3), 1, type="half"),
    "its decoder": Case((1, 128, 512, 512), 128, (3, 3), 1, type="bfloat16"),
    "patches": Case((16, 3, 224, 224), 768, (16, 16), 0, 16),
    "3-D": Case((2, 32, 32, 48, 48), 64, (3, 3, 3), 1),
    "more work-groups than a launch": Case((1, 9_000_000, 2), 9_000_000, (2,), groups=9_000_000),
    "offsets past 2^32": Case((2, 8, 9, 9), 2, (3, 3), 1, far=(2_147_000_000,) * 3),
}
