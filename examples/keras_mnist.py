"""Trains the network of TensorFlow's tutorial for beginners on MNIST. See docs/training.md."""

import argparse
import gzip
from pathlib import Path

import keras
import numpy as np


def read(folder, part):
    images = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28)
    return pixels.astype(np.float32) / 255, np.frombuffer(labels, np.uint8, offset=8)


def sees_gpu():
    if keras.backend.backend() == "torch":
        import torch

        return torch.cuda.is_available()
    import tensorflow as tf

    return bool(tf.config.list_physical_devices("GPU"))


def train(layers, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with MNIST's four .gz files")
    parser.add_argument("--epochs", type=int, default=5)
    arguments = parser.parse_args()
    if not sees_gpu():
        parser.exit(3, "Keras sees no GPU.\n")

    keras.utils.set_random_seed(0)
    model = keras.Sequential(layers)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(optimizer="adam", loss=loss, metrics=["accuracy"])
    model.fit(*read(arguments.data, "train"), epochs=arguments.epochs, verbose=2)
    _, accuracy = model.evaluate(*read(arguments.data, "t10k"), verbose=0)
    print(f"{accuracy:.1%} of the test images are right")


if __name__ == "__main__":
    layers = [
        keras.layers.Flatten(),
        keras.layers.Dense(128, activation="relu"),
        keras.layers.Dropout(0.2),
        keras.layers.Dense(10),
    ]
    train(layers, __doc__)
