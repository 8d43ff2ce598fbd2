"""Train on the device. A broken product can still reach the usual accuracy, so the first losses are
compared with the CPU's too; later ones part even on a sound GPU."""

import functools
import itertools
import math
import time
from typing import Callable, Iterator, List, Tuple

import numpy as np

from . import _arrays
from ._interface import BATCH, Array, BaseBackend, BaseTrainer, Checks, WrongResultError
from ._mnist import Data

EPOCHS = 5
COMPARED_STEPS = 10
MOST_DRIFT = 1e-4

MakeTrainer = Callable[[List[Array]], BaseTrainer]


def _first_weights() -> List[Array]:
    random = np.random.RandomState(0)
    weights = []
    for inputs, outputs in ((784, 128), (128, 10)):
        weights += [random.standard_normal((inputs, outputs)) / inputs**0.5, np.zeros(outputs)]
    return [weight.astype(np.float32) for weight in weights]


def _pixels(images: Array) -> Array:
    return images.astype(np.float32) / 255


def _batches(data: Data) -> Iterator[Tuple[Array, Array]]:
    random = np.random.RandomState(1)
    one_hot = np.eye(10, dtype=np.float32)
    for _ in range(EPOCHS):
        for batch in random.permutation(len(data.labels)).reshape(-1, BATCH):
            yield _pixels(data.images[batch]), one_hot[data.labels[batch]]


def _loss(trainer: BaseTrainer, step: int, batch: Tuple[Array, Array]) -> float:
    loss = trainer.step(*batch)
    if not math.isfinite(loss):
        raise WrongResultError(f"the loss is {loss} at step {step}")
    return loss


def first_losses(make: MakeTrainer, data: Data, record: Callable[[float], None]) -> str:
    trainer = make(_first_weights())
    reference = _arrays.Trainer(np, np.asarray, [w.astype(np.float64) for w in _first_weights()])
    drift = max(
        abs(_loss(trainer, step, batch) / reference.step(*batch) - 1)
        for step, batch in enumerate(itertools.islice(_batches(data), COMPARED_STEPS), 1)
    )
    record(drift)
    detail = f"{COMPARED_STEPS} losses drift from the CPU's by {drift:.1e}"
    if drift > MOST_DRIFT:
        raise WrongResultError(f"{detail}; the limit is {MOST_DRIFT:.0e}")
    return detail


def training(make: MakeTrainer, data: Data, tell: Callable[..., None]) -> str:
    trainer = make(_first_weights())
    batches = _batches(data)
    # The first step compiles kernels, so it is not timed.
    _loss(trainer, 1, next(batches))
    start, step = time.monotonic(), 1
    for step, batch in enumerate(batches, 2):
        _loss(trainer, step, batch)
        if step % 100 == 0:
            tell()  # a sign of life
    speed = (step - 1) * BATCH / (time.monotonic() - start)
    guesses = trainer.logits(_pixels(data.test_images)).argmax(axis=1)
    accuracy = float((guesses == data.test_labels).mean())
    tell(accuracy=accuracy, images_per_second=round(speed))
    detail = f"{accuracy:.2%} right after {EPOCHS} epochs on {len(data.labels)} images"
    if accuracy < data.least_accuracy:
        raise WrongResultError(f"{detail}; a sound device reaches {data.least_accuracy:.0%}")
    return detail


def checks(backend: BaseBackend, data: Data, tell: Callable[..., None]) -> Checks:
    drifts = []

    def record(drift: float) -> None:
        drifts.append(drift)
        tell(drift=max(drifts))

    found: Checks = [
        (name, functools.partial(first_losses, make, data, record))
        for name, make in backend.trainers.items()
    ]
    main_trainer = next(iter(backend.trainers.values()))
    return [*found, ("training", functools.partial(training, main_trainer, data, tell))]
