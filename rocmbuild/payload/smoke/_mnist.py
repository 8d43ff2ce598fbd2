"""Read MNIST's IDX files: the bundled subset, or the full set from a folder."""

import gzip
import os
import struct
import zlib
from typing import NamedTuple, Optional

import numpy as np

from ._interface import Array

_BUNDLED = os.path.join(os.path.dirname(__file__), "mnist")


class BadDataError(Exception):
    """The folder does not hold MNIST."""


class Data(NamedTuple):
    images: Array
    labels: Array
    test_images: Array
    test_labels: Array
    least_accuracy: float


def _find(folder: str, name: str) -> str:
    # Some unpackers turn the dash into a dot, and torchvision keeps the files in MNIST/raw.
    for below in ("", "raw", "MNIST/raw"):
        for spelling in (name, name.replace("-idx", ".idx")):
            for suffix in ("", ".gz"):
                path = os.path.join(folder, below, spelling + suffix)
                if os.path.isfile(path):
                    return path
    raise BadDataError(f"The data folder holds neither {name} nor {name}.gz.")


def _read(folder: str, name: str, *shape: int) -> Array:
    path = _find(folder, name)
    header = struct.pack(f">{len(shape) + 1}I", 0x800 + len(shape), *shape)
    size = len(header) + int(np.prod(shape))
    try:
        with open(path, "rb") as file:
            # Browsers unpack a download and keep its name, so the contents decide.
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            content = gzip.GzipFile(fileobj=file).read(size + 1) if packed else file.read(size + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BadDataError(f"{name} cannot be read: {error}.") from error
    if len(content) != size or not content.startswith(header):
        raise BadDataError(f"{name} is not MNIST's file of {shape[0]} entries, or is cut short.")
    return np.frombuffer(content, np.uint8, offset=len(header))


def load(folder: Optional[str]) -> Data:
    train, test, least_accuracy = (5000, 1000, 0.87) if folder is None else (60000, 10000, 0.97)
    folder = _BUNDLED if folder is None else folder
    arrays = []
    for part, count in (("train", train), ("t10k", test)):
        images = _read(folder, f"{part}-images-idx3-ubyte", count, 28, 28).reshape(count, 784)
        labels = _read(folder, f"{part}-labels-idx1-ubyte", count)
        if labels.max() > 9:
            raise BadDataError(f"{part}-labels-idx1-ubyte holds labels that are not digits.")
        arrays += [images, labels]
    return Data(arrays[0], arrays[1], arrays[2], arrays[3], least_accuracy)
