"""Every generated kernel, against the CPU. AMD's host code picks the grid, and the source's BUILD
file the tiles, so each runs on several tiles, and for each way of broadcasting."""

import mmap
import re
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf
from devices import agree, on
from rocmbuild_full import add
from tensorflow.core.framework import types_pb2
from tensorflow.python.framework import op_def_registry

# Equal shapes, a scalar on either side, and broadcasts that fold to ranks 2 to 5.
SHAPES = [((5003,), (5003,)), ((), (5003,)), ((5003,), ()), ((1, 5003), (5003,))]
SHAPES += [((3, 1, 5, 1, 211)[-rank:], (1, 2, 1, 3, 1)[-rank:]) for rank in (2, 3, 4, 5)]


def generated():
    with (Path(tf.__file__).parent / "libtensorflow_cc.so.2").open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    found, at = set(), 0
    while (at := content.find(b"_kernel.kd\0", at + 1)) > 0:
        name = content[at - 80 : at].rpartition(b"\0")[2].decode(errors="replace")
        if parts := re.fullmatch(r"(\w+)_GPU_(DT_\w+)_(DT_\w+)", name):
            found.add(parts.groups())
    return sorted(found)


def values(shape, dtype, operation, position):
    random = np.random.default_rng(position)
    if dtype.is_bool:
        return np.asarray(random.random(shape) < 0.5)
    if dtype.is_integer:
        is_small = position == 1 and operation in ("Pow", "LeftShift", "RightShift")
        least = 0 if dtype.is_unsigned or is_small else -100
        numbers = random.integers(least, 7 if is_small else 100, shape)
        return np.where(numbers == 0, 3, numbers).astype(dtype.as_numpy_dtype)
    numbers = random.uniform(0.1 if operation == "Cast" else -2.5, 3, shape)
    if operation in ("Polygamma", "Zeta"):
        numbers = np.abs(numbers) + 2 if position else np.round(np.abs(numbers)) + 2
    if dtype.is_complex:
        numbers = numbers + 1j * random.uniform(-2, 2, shape)
    return np.asarray(numbers).astype(dtype.as_numpy_dtype)


def reference(function, arrays):
    """The CPU lacks some narrow types."""
    try:
        return on("CPU:0", function, *arrays)[0]
    except (tf.errors.NotFoundError, tf.errors.InvalidArgumentError):
        wide = {"f": np.float64, "i": np.int64, "u": np.int64}
        wider = [array.astype(wide.get(array.dtype.kind, array.dtype)) for array in arrays]
        return on("CPU:0", function, *wider)[0]


def check(operation, *types):
    dtype, output = (tf.as_dtype(types_pb2.DataType.Value(name)) for name in types)
    definition = op_def_registry.get(operation)
    names = [argument.name for argument in definition.input_arg]
    options = {key.name: output for key in definition.attr if key.name in ("DstT", "Tout")}

    def function(*inputs):
        return getattr(tf.raw_ops, operation)(**dict(zip(names, inputs, strict=True)), **options)

    for shapes in SHAPES if len(names) > 1 else SHAPES[:1]:
        kinds = [tf.bool if name == "condition" else dtype for name in names]
        arrays = [values(shapes[at % 2], kind, operation, at) for at, kind in enumerate(kinds)]
        (found,) = on("GPU:0", function, *arrays)
        agree(found, reference(function, arrays).astype(output.as_numpy_dtype), str(shapes))


for parts in generated():
    add(f"{parts[0]}[{parts[1]}-{parts[2]}]", partial(check, *parts))
