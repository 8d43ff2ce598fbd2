"""Compute the mathematics, for any module with NumPy's interface. In float64 on NumPy, the
reference."""

from typing import Any, Callable, List

from ._interface import BATCH_NORM_EPSILON, LEARNING_RATE, MOMENTUM, Array, BaseTrainer


def softmax(xp: Any, rows: Array) -> Array:
    powers = xp.exp(rows - rows.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def convolve(xp: Any, images: Array, filters: Array, upstream: Array) -> List[Array]:
    output, d_images, d_filters = map(xp.zeros_like, (upstream, images, filters))
    height, width = upstream.shape[2:]
    for y in range(filters.shape[2]):
        for x in range(filters.shape[3]):
            # The axes are image, output channel, input channel, row and column.
            window = images[:, None, :, y : y + height, x : x + width]
            tap = filters[None, :, :, y, x][..., None, None]
            output += (window * tap).sum(axis=2)
            d_images[:, :, y : y + height, x : x + width] += (upstream[:, :, None] * tap).sum(1)
            d_filters[:, :, y, x] = (upstream[:, :, None] * window).sum(axis=(0, 3, 4))
    return [output, d_images, d_filters]


def batch_norm(images: Array, scale: Array, offset: Array, upstream: Array) -> List[Array]:
    axes = (0, 2, 3)
    spread = (images.var(axes, keepdims=True) + BATCH_NORM_EPSILON) ** 0.5
    normal = (images - images.mean(axes, keepdims=True)) / spread
    d_normal = upstream * scale[:, None, None]
    along = normal * (d_normal * normal).mean(axes, keepdims=True)
    return [
        normal * scale[:, None, None] + offset[:, None, None],
        (d_normal - d_normal.mean(axes, keepdims=True) - along) / spread,
        (upstream * normal).sum(axes),
        upstream.sum(axes),
    ]


class Trainer(BaseTrainer):
    def __init__(self, xp: Any, to_numpy: Callable[[Array], Array], weights: List[Array]) -> None:
        self.xp = xp
        self.to_numpy = to_numpy
        self.weights = [xp.array(weight) for weight in weights]
        self.velocities = [xp.zeros_like(weight) for weight in self.weights]

    def _forward(self, images: Array) -> List[Array]:
        w1, b1, w2, b2 = self.weights
        hidden = self.xp.maximum(self.xp.matmul(images, w1) + b1, 0)
        return [hidden, self.xp.matmul(hidden, w2) + b2]

    def step(self, images: Array, one_hot: Array) -> float:
        xp = self.xp
        images, one_hot = xp.asarray(images), xp.asarray(one_hot)
        hidden, logits = self._forward(images)
        chances = softmax(xp, logits)
        d_logits = (chances - one_hot) / len(images)
        d_hidden = xp.matmul(d_logits, self.weights[2].T) * (hidden > 0)
        gradients = [
            xp.matmul(images.T, d_hidden),
            d_hidden.sum(axis=0),
            xp.matmul(hidden.T, d_logits),
            d_logits.sum(axis=0),
        ]
        for weight, velocity, gradient in zip(self.weights, self.velocities, gradients):
            velocity *= MOMENTUM
            velocity += gradient
            weight -= LEARNING_RATE * velocity
        return float(-xp.log((chances * one_hot).sum(axis=1)).mean())

    def logits(self, images: Array) -> Array:
        return self.to_numpy(self._forward(self.xp.asarray(images))[1])
