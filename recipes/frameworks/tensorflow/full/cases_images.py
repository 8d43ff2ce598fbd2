"""Resizing, colours, boxes, and the layers for images that have kernels of their own."""

from functools import partial

import numpy as np
import tensorflow as tf
from devices import FLOATS, agree, compare, determinism, distinct, normal, on, table, with_gradients
from rocmbuild_full import case

RAW = tf.raw_ops
IMAGES = (3, 40, 33, 5)


def boxes(count):
    corners = np.random.rand(count, 2) * 200
    return np.float32(np.hstack([corners, corners + 4 + np.random.rand(count, 2) * 40]))


def in_layout(layout, function):
    """Return a function of channels last, which computes in that layout. The CPU has only one."""

    def convert(images, *others):
        if layout == "NHWC":
            return function(images, *others, data_format=layout)
        axes = list(range(2, images.shape.rank))
        first = tf.transpose(images, [0, axes[-1], *(axis - 1 for axis in axes)])
        return tf.transpose(function(first, *others, data_format=layout), [0, *axes, 1])

    return convert


def compare_layouts(layout, function, *arrays, wrap=with_gradients):
    reference = wrap(in_layout("NHWC", function))
    compare(wrap(in_layout(layout, function)), *arrays, reference=reference)


@case(
    resize={"bilinear": RAW.ResizeBilinear, "nearest": RAW.ResizeNearestNeighbor},
    centred=[True, False],
    channels=[4, 5],
    size=[(71, 50), (13, 20)],
)
def resize(resize, centred, channels, size):
    function = with_gradients(lambda x: resize(images=x, size=size, half_pixel_centers=centred))
    compare(function, normal(*IMAGES[:3], channels))


@case()
def deterministic_resize():
    with determinism(True):
        compare(with_gradients(lambda x: tf.image.resize(x, (71, 50))), normal(*IMAGES))


@case(method=["bilinear", "nearest"])
def crop_and_resize(method):
    owners = np.random.randint(0, 3, 50, np.int32)
    crop = partial(tf.image.crop_and_resize, box_indices=owners, crop_size=(7, 9), method=method)
    compare(with_gradients(crop), normal(*IMAGES), boxes(50) / 230)


table(
    {
        "hue": lambda x: tf.image.adjust_hue(x, 0.3),
        "saturation": lambda x: tf.image.adjust_saturation(x, 0.4),
        "contrast": lambda x: tf.image.adjust_contrast(x, 1.7),
        "hsv": lambda x: tf.image.hsv_to_rgb(tf.image.rgb_to_hsv(x)),
        "patches": lambda x: tf.image.extract_patches(
            x, [1, 3, 2, 1], [1, 2, 2, 1], [1] * 4, "SAME"
        ),
    },
    [[(3, 40, 33, 3)]],
    dtypes=[np.float32],
    make=distinct,
)


@case()
def non_max_suppression():
    compare(lambda *a: tf.image.non_max_suppression(*a, 900, 0.4), boxes(1500), distinct(1500))


@case()
def box_proposals():
    """The CPU lacks this operation, so its steps are written out."""
    anchors, scores = boxes(16 * 16 * 6), distinct(1, 16, 16, 6)
    deltas = normal(len(anchors), 4) / 10
    sizes = anchors[:, 2:] - anchors[:, :2]
    centres = anchors[:, :2] + sizes * (0.5 + deltas[:, :2])
    half = sizes * np.exp(deltas[:, 2:]) / 2
    moved = np.hstack([centres - half, centres + half]).clip(0, 256)
    suppress = partial(tf.image.non_max_suppression, max_output_size=300, iou_threshold=0.5)
    (best,) = on("CPU:0", suppress, moved, scores.ravel())

    def propose(*arrays):
        return tf.image.generate_bounding_box_proposals(*arrays, 0.5, len(anchors), 1.0, 300)

    image = np.float32([[256, 256, 1, 256, 256]])
    arrays = scores, deltas.reshape(1, 16, 16, 24), image, anchors.reshape(16, 16, 24)
    found, found_scores = on("GPU:0", propose, *arrays)
    agree(found_scores[0], scores.ravel()[best])
    agree(found[0], moved[best])


LAYOUTS = ["NHWC", "NCHW"]


# Up to 32 rows and columns, with a stride and a multiplier of 1, there are kernels of their own.
@case(
    layout=LAYOUTS,
    dtype=FLOATS,
    kind=[
        (9, 10, 3, 1, 1),
        (32, 32, 3, 1, 1),
        (14, 15, 5, 1, 1),
        (16, 8, 2, 1, 1),
        (7, 7, 3, 1, 1),
        (33, 20, 3, 1, 1),
        (17, 20, 2, 2, 2),
    ],
)
def depthwise(layout, dtype, kind):
    rows, columns, window, stride, multiplier = kind

    def convolve(images, filters, data_format):
        strides = [stride if axis in "HW" else 1 for axis in data_format]
        return tf.nn.depthwise_conv2d(images, filters, strides, "SAME", data_format)

    images = normal(2, rows, columns, 11, dtype=dtype)
    compare_layouts(layout, convolve, images, normal(window, window, 11, multiplier, dtype=dtype))


@case(layout=LAYOUTS, dtype=FLOATS[:2], window=[1, 2, 3], stride=[1, 2])
def convolution(layout, dtype, window, stride):
    convolve = partial(tf.nn.conv2d, strides=stride, padding="SAME")
    arrays = normal(3, 20, 23, 19, dtype=dtype), normal(window, window, 19, 70, dtype=dtype)
    compare_layouts(layout, convolve, *arrays)


@case(window=[1, 3])
def convolution_of_integers(window):
    arrays = normal(2, 20, 23, 9, dtype=np.int32), normal(window, window, 9, 7, dtype=np.int32)
    compare(partial(tf.nn.conv2d, strides=1, padding="SAME"), *arrays)


@case(layout=LAYOUTS, dtype=FLOATS, channels=[7, 1000, 20_000])
def bias(layout, dtype, channels):
    shape = (2, 3, 2, channels) if channels > 7 else (3, 40, 33, channels)
    compare_layouts(
        layout, tf.nn.bias_add, normal(*shape, dtype=dtype), normal(channels, dtype=dtype)
    )


@case(layout=LAYOUTS, dtype=FLOATS[:2], relu=[False, True])
def batch_norm_for_inference(layout, dtype, relu):
    def normalize(images, *parameters, data_format):
        options = {"data_format": data_format, "is_training": False}
        result, _, _ = tf.compat.v1.nn.fused_batch_norm(images, *parameters, **options)
        return tf.nn.relu(result) * 2 if relu else result

    scale, offset, mean, variance = normal(4, 24)
    arrays = normal(4, 20, 23, 24, dtype=dtype), scale, offset, mean, variance**2 + 0.1
    compare_layouts(layout, normalize, *arrays, wrap=tf.function)


@case(layout=LAYOUTS, dtype=FLOATS[:2], training=[False, True])
def batch_norm_with_gradients(layout, dtype, training):
    mean, variance = normal(24), normal(24) ** 2 + 0.1

    def normalize(*arrays, data_format):
        options = {"data_format": data_format, "is_training": training}
        return tf.compat.v1.nn.fused_batch_norm(*arrays, mean, variance, **options)[0]

    compare_layouts(layout, normalize, normal(4, 20, 23, 24, dtype=dtype), *normal(2, 24))


@case(layout=LAYOUTS, pool=[tf.nn.max_pool2d, tf.nn.avg_pool2d], window=[2, 3])
def pooling(layout, pool, window):
    compare_layouts(
        layout, partial(pool, ksize=window, strides=2, padding="SAME"), distinct(*IMAGES)
    )


@case(layout=LAYOUTS, rank=[2, 3])
def second_gradient_of_max_pooling(layout, rank):
    def second(images, slope, data_format):
        if rank == 3:
            data_format = data_format.replace("HW", "DHW")
        if data_format[1] == "C":
            slope = tf.transpose(slope, [0, rank + 1, *range(1, rank + 1)])
        sizes = [2 if axis in "DHW" else 1 for axis in data_format]
        options = {"ksize": sizes, "strides": sizes, "padding": "VALID", "data_format": data_format}
        pool, operation = [
            (RAW.MaxPool, RAW.MaxPoolGradGrad),
            (RAW.MaxPool3D, RAW.MaxPool3DGradGrad),
        ][rank - 2]
        pooled = pool(input=images, **options)
        return operation(orig_input=images, orig_output=pooled, grad=slope, **options)

    shape = IMAGES if rank == 2 else (2, 8, 10, 13, 5)
    compare_layouts(layout, second, distinct(*shape), normal(*shape), wrap=lambda same: same)


@case()
def max_pooling_with_places():
    options = {"ksize": [1, 3, 2, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}

    def pool(images):
        pooled, places = RAW.MaxPoolWithArgmax(input=images, **options)
        return (
            pooled,
            places,
            RAW.MaxPoolGradWithArgmax(input=images, grad=pooled, argmax=places, **options),
        )

    images, slope = distinct(*IMAGES), normal(*IMAGES)
    compare(pool, images)
    places = on("CPU:0", pool, images)[1]
    (found,) = on(
        "GPU:0",
        lambda x, y: RAW.MaxPoolGradGradWithArgmax(input=x, grad=y, argmax=places, **options),
        images,
        slope,
    )
    wanted = np.take_along_axis(slope.reshape(3, -1), places.reshape(3, -1), 1)
    agree(found, wanted.reshape(places.shape))


table(
    {"dilation": lambda x, y: tf.nn.dilation2d(x, y, [1, 2, 1, 1], "SAME", "NHWC", [1, 1, 2, 1])},
    [[IMAGES, (3, 2, 5)]],
    dtypes=[np.float32, np.float64],
    backward=True,
)


# Blocks of up to 4 have kernels of their own.
@case(layout=LAYOUTS, move=[tf.nn.space_to_depth, tf.nn.depth_to_space], block=[2, 3, 4, 5])
def depth_and_space(layout, move, block):
    images = normal(2, 7 * block, 5 * block, 3 * block**2)
    compare_layouts(layout, partial(move, block_size=block), images)


table(
    {"space_to_batch": lambda x: tf.space_to_batch(x, [3, 2], [[1, 1], [0, 1]])},
    [[IMAGES]],
    backward=True,
)
