"""Keras's layers and their gradients, against the CPU."""

import numpy as np
import tensorflow as tf
from devices import agree, normal
from rocmbuild_full import case, expect

L = tf.keras.layers
SERIES, IMAGES, VOLUMES = (3, 9, 6), (2, 9, 10, 4), (2, 5, 6, 7, 4)
LAYERS = {
    "dense": (lambda: L.Dense(7, "gelu"), SERIES),
    "einsum": (lambda: L.EinsumDense("abc,cd->abd", (9, 5), "swish", "d"), SERIES),
    "conv1d": (lambda: L.Conv1D(5, 3, padding="causal", dilation_rate=2), SERIES),
    "conv2d": (lambda: L.Conv2D(5, 3, 2, "same", activation="relu"), IMAGES),
    "conv2d_1x1": (lambda: L.Conv2D(5, 1), IMAGES),
    "conv2d_half": (lambda: L.Conv2D(5, 3, dtype="mixed_float16"), IMAGES),
    "conv2d_transposed": (lambda: L.Conv2DTranspose(3, 3, 2), IMAGES),
    "conv3d": (lambda: L.Conv3D(3, 2, (1, 2, 1)), VOLUMES),
    "conv3d_transposed": (lambda: L.Conv3DTranspose(3, 2, 2), VOLUMES),
    "separable": (lambda: L.SeparableConv2D(5, 3, depth_multiplier=2), IMAGES),
    "depthwise": (lambda: L.DepthwiseConv2D(3, 2), IMAGES),
    "max_pool1d": (lambda: L.MaxPool1D(2), SERIES),
    "max_pool2d": (lambda: L.MaxPool2D(3, 2, "same"), IMAGES),
    "max_pool3d": (lambda: L.MaxPool3D(2), VOLUMES),
    "average_pool2d": (lambda: L.AvgPool2D(3, 2, "same"), IMAGES),
    "average_pool3d": (lambda: L.AvgPool3D(2), VOLUMES),
    "global_max_pool": (L.GlobalMaxPool2D, IMAGES),
    "batch_norm": (L.BatchNormalization, IMAGES),
    "batch_norm_series": (L.BatchNormalization, SERIES),
    "layer_norm": (L.LayerNormalization, SERIES),
    "group_norm": (lambda: L.GroupNormalization(2), IMAGES),
    "lrn": (lambda: L.Lambda(lambda x: tf.nn.lrn(x, 1, 1, 0.5)), IMAGES),
    "prelu": (L.PReLU, SERIES),
    "softmax": (L.Softmax, SERIES),
    "upsampling": (lambda: L.UpSampling2D(2, interpolation="bilinear"), IMAGES),
    "padding": (lambda: L.ZeroPadding2D(2), IMAGES),
    "simple_rnn": (lambda: L.SimpleRNN(5), SERIES),
    "lstm": (lambda: L.LSTM(5, return_sequences=True), SERIES),
    "gru": (lambda: L.GRU(5), SERIES),
    "bidirectional": (lambda: L.Bidirectional(L.LSTM(5)), SERIES),
    "masked_lstm": (lambda: tf.keras.Sequential([L.Masking(), L.LSTM(5)]), SERIES),
    "masked_gru": (lambda: tf.keras.Sequential([L.Masking(), L.GRU(5, go_backwards=True)]), SERIES),
    "conv_lstm": (lambda: L.ConvLSTM2D(2, 2), VOLUMES),
    # The gradient of the keys' bias is zero, so it would hold only rounding errors.
    "attention": (lambda: SelfAttention(2, 4, use_bias=False), SERIES),
    "additive_attention": (lambda: applied_twice(L.AdditiveAttention()), SERIES),
    "dot_attention": (lambda: applied_twice(L.Attention(use_scale=True)), SERIES),
    "dot": (lambda: applied_twice(L.Dot(2, normalize=True)), SERIES),
    "concatenate": (lambda: applied_twice(L.Concatenate(1)), SERIES),
    "maximum": (lambda: applied_twice(L.Maximum()), SERIES),
    "conv1d_transposed": (lambda: L.Conv1DTranspose(4, 3, 2, "same"), SERIES),
    "conv2d_dilated": (lambda: L.Conv2D(5, 3, dilation_rate=(2, 3), padding="same"), IMAGES),
    "conv2d_bfloat16": (lambda: L.Conv2D(5, 3, dtype="mixed_bfloat16"), IMAGES),
    "conv2d_grouped": (lambda: L.Conv2D(6, 3, groups=2), IMAGES),
    "depthwise1d": (lambda: L.DepthwiseConv1D(3, depth_multiplier=2), SERIES),
    "separable1d": (lambda: L.SeparableConv1D(5, 3, 2), SERIES),
    "locally_connected": (lambda: L.LocallyConnected1D(3, 2), SERIES),
    "average_pool1d": (lambda: L.AvgPool1D(3, 2, "same"), SERIES),
    "global_average_pool": (L.GlobalAvgPool3D, VOLUMES),
    "batch_norm_volumes": (L.BatchNormalization, VOLUMES),
    "batch_norm_half": (lambda: L.BatchNormalization(dtype="mixed_float16"), IMAGES),
    "unit_norm": (L.UnitNormalization, SERIES),
    "spectral_norm": (lambda: L.SpectralNormalization(L.Dense(5)), SERIES),
    "elu": (L.ELU, SERIES),
    "leaky_relu": (L.LeakyReLU, SERIES),
    "relu6": (lambda: L.ReLU(0.6), SERIES),
    "mish": (lambda: L.Activation("mish"), SERIES),
    "cropping": (lambda: L.Cropping3D(1), VOLUMES),
    "permute": (lambda: L.Permute((3, 1, 4, 2)), VOLUMES),
    "upsampling_nearest": (L.UpSampling2D, IMAGES),
    "upsampling3d": (L.UpSampling3D, VOLUMES),
    "resizing": (lambda: L.Resizing(5, 13), IMAGES),
    "time_distributed": (lambda: L.TimeDistributed(L.Conv2D(3, 2)), VOLUMES),
    "gru_reset_before": (lambda: L.GRU(5, reset_after=False), SERIES),
    "lstm_half": (lambda: L.LSTM(5, dtype="mixed_float16"), SERIES),
    "stacked_cells": (lambda: L.RNN([L.LSTMCell(4), L.GRUCell(3)]), SERIES),
    "conv_lstm1d": (lambda: L.ConvLSTM1D(2, 2), IMAGES),
}


class SelfAttention(L.MultiHeadAttention):
    def call(self, inputs):
        return super().call(inputs, inputs, use_causal_mask=True)


def applied_twice(layer):
    """Return a model that gives a layer of two inputs a series and its cosine."""
    series = tf.keras.Input(SERIES[1:])
    return tf.keras.Model(series, layer([series, tf.cos(series)]))


def results(device, make, inputs, weights):
    """Return the layer's first weights, and its result and gradients."""
    with tf.device(device):
        layer, inputs = make(), tf.constant(inputs)
        tf.config.set_soft_device_placement(True)
        layer(inputs)
        weights = weights or layer.get_weights()
        layer.set_weights(weights)
        tf.config.set_soft_device_placement(False)
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            output = layer(inputs, training=True)
            loss = tf.reduce_sum(tf.sin(output + 1))
        gradients = tape.gradient(loss, [inputs, *layer.trainable_weights])
        return weights, [output, *gradients]


@case(kind=LAYERS)
def layer(kind):
    make, shape = kind
    inputs = normal(*shape)
    tf.keras.utils.set_random_seed(0)
    weights, found = results("GPU:0", make, inputs, None)
    _, wanted = results("CPU:0", make, inputs, weights)
    for ours, theirs in zip(found, wanted, strict=True):
        agree(tf.cast(ours, found[0].dtype), tf.convert_to_tensor(theirs))


@case(name=["LSTM", "GRU"], mask_zero=[False, True])
def recurrent_layers_learn(name, mask_zero):
    tf.config.set_soft_device_placement(True)
    tf.keras.utils.set_random_seed(0)
    words = np.random.randint(1, 5, (64, 4))
    embedding = L.Embedding(5, 8, mask_zero=mask_zero)
    model = tf.keras.Sequential([embedding, getattr(L, name)(8), L.Dense(5, "softmax")])
    model.compile(tf.keras.optimizers.legacy.Adam(0.1), "sparse_categorical_crossentropy")
    losses = model.fit(words, words[:, 0], batch_size=64, epochs=25, verbose=0).history["loss"]
    expect(losses[-1] < losses[0] / 3, f"The loss went from {losses[0]} to {losses[-1]}.")
