"""Trains the network of TensorFlow's tutorial for beginners on MNIST. See docs/frameworks.md."""

import argparse
import gzip
from pathlib import Path

import numpy as np
import tensorflow as tf


def read(folder, part):
    images = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28)
    return pixels.astype(np.float32) / 255, np.frombuffer(labels, np.uint8, offset=8)


def train(layers, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with MNIST's four .gz files")
    parser.add_argument("--epochs", type=int, default=5)
    arguments = parser.parse_args()
    if not tf.config.list_physical_devices("GPU"):
        parser.exit(3, "TensorFlow sees no GPU.\n")

    tf.keras.utils.set_random_seed(0)
    model = tf.keras.Sequential(layers)
    loss = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(optimizer="adam", loss=loss, metrics=["accuracy"])
    model.fit(*read(arguments.data, "train"), epochs=arguments.epochs, verbose=2)
    _, accuracy = model.evaluate(*read(arguments.data, "t10k"), verbose=0)
    print(f"{accuracy:.1%} of the test images are right")


if __name__ == "__main__":
    layers = [
        tf.keras.layers.Flatten(),
        tf.keras.layers.Dense(128, activation="relu"),
        tf.keras.layers.Dropout(0.2),
        tf.keras.layers.Dense(10),
    ]
    train(layers, __doc__)
