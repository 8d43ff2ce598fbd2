"""Check each piece of work against the CPU, and only then time it."""

import functools
import importlib
import os
import time
from typing import Any, Dict, List, NamedTuple, Tuple

import numpy as np

from ..smoke import _driver
from ..smoke._compare import compare, noise
from ..smoke._interface import Tell, WrongResultError
from . import _arrays
from ._work import Work


class Sizes(NamedTuple):
    side: int
    batch: int
    seconds: float


ON_A_GPU = Sizes(side=4096, batch=128, seconds=2)
ON_A_CPU = Sizes(side=256, batch=4, seconds=0.1)
# Some of rocBLAS's kernels add up thousands of half precision terms in half precision.
PRECISIONS = {"single": (np.float32, 1e-4), "half": (np.float16, 5e-2)}
CNN_TOLERANCE = 1e-2


def runs_per_second(work: Work, seconds: float) -> float:
    """Return the rate of the first series of runs that is long enough."""
    count = 1
    while True:
        start = time.perf_counter()
        for _ in range(count):
            work.run()
        work.wait()
        elapsed = time.perf_counter() - start
        if elapsed >= seconds:
            return count / elapsed
        count *= 2


def product(framework: Any, backend: Any, sizes: Sizes, precision: str) -> float:
    kind, tolerance = PRECISIONS[precision]
    a, b = noise(2, sizes.side, sizes.side).astype(kind)
    expected = a.astype(np.float32) @ b.astype(np.float32)
    work = framework.product(backend, a, b)
    work.run()
    compare("the product", work.fetch()[0], expected, tolerance)
    rate = runs_per_second(work, sizes.seconds)
    compare("the product, after it was timed,", work.fetch()[0], expected, tolerance)
    return rate * 2 * sizes.side**3 / 1e9


def cnn(framework: Any, backend: Any, sizes: Sizes) -> float:
    start = [noise(32, 3, 3, 3) / 4, noise(64, 32, 3, 3) / 12, noise(64, 10) / 8]
    images = noise(sizes.batch, 3, 32, 32)
    one_hot = np.eye(10, dtype=np.float32)[np.arange(sizes.batch) % 10]
    expected = [weight.astype(np.float64) for weight in start]
    _arrays.train(np, expected, images, one_hot)
    work = framework.cnn(backend, start, images, one_hot)
    work.run()
    for layer, (before, got, wanted) in enumerate(zip(start, work.fetch(), expected), 1):
        compare(f"the update of layer {layer}", got - before, wanted - before, CNN_TOLERANCE)
    rate = runs_per_second(work, sizes.seconds)
    if not all(np.isfinite(weight).all() for weight in work.fetch()):
        raise WrongResultError("the weights hold NaN or infinity after the timed steps")
    return rate * sizes.batch


def measure(name: str, cpu: bool, tell: Tell) -> Tuple[str, str]:
    """Return the status with its reason."""
    os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
    tell(step="loading the framework")
    backend = importlib.import_module(f"..smoke._backend_{name}", __package__).Backend(cpu)
    given = (importlib.import_module(f"._{name}", __package__), backend)
    tell(framework=backend.framework, **backend.device._asdict())
    sizes = ON_A_CPU if cpu or _driver.emulated_target() else ON_A_GPU
    jobs = {
        f"{precision} precision product": (
            functools.partial(product, *given, sizes, precision),
            precision,
        )
        for precision in PRECISIONS
        if precision == "single" or backend.has_half
    }
    jobs["CNN training"] = (functools.partial(cnn, *given, sizes), "")
    measured: List[Dict[str, Any]] = []
    wrong = []
    for title, (job, precision) in jobs.items():
        tell(step=f"measuring the {title}")
        try:
            value = job()
        except WrongResultError as error:
            ok, detail = False, str(error)
            wrong.append(title)
        else:
            ok, detail = True, "agrees with the CPU"
            unit = "GFLOPS" if precision else "images a second"
            measured.append({"name": title, "value": value, "unit": unit, "precision": precision})
        check = {"name": title, "library": backend.framework, "ok": ok, "detail": detail}
        tell(check=check, measurements=measured)
    if wrong:
        return "failed", f"Wrong results, which have no speed: {', '.join(wrong)}."
    return _driver.verdict("Every result is right", backend.device)
