"""Trains a convolutional network on MNIST with Keras. See docs/training.md."""

import keras
from keras_mnist import train

layers = [
    keras.layers.Reshape((28, 28, 1)),
    keras.layers.Conv2D(8, 3, activation="relu"),
    keras.layers.MaxPooling2D(),
    keras.layers.Conv2D(16, 3),
    keras.layers.BatchNormalization(momentum=0.9),
    keras.layers.ReLU(),
    keras.layers.MaxPooling2D(),
    keras.layers.Flatten(),
    keras.layers.Dense(10),
]
train(layers, __doc__)
