"""Adapt TensorFlow, from 1.10 on. Only a session can refuse to fall back on the CPU in every
release, so the checks run as graphs. Keras, which users train with, has its losses compared as
well."""

import contextlib
import functools
import importlib
import os
import re
from pathlib import Path
from typing import Any, Callable, Iterator, List

from ._interface import (
    BATCH,
    BATCH_NORM_EPSILON,
    CPU,
    LAYER_CHECKS,
    LEARNING_RATE,
    MOMENTUM,
    SHARED_LIBRARIES,
    Array,
    BaseBackend,
    BaseTrainer,
    Device,
    NoGpuError,
    SkippedError,
    import_framework,
)

# Left alone, TensorFlow claims nearly all of the memory, also on the card that draws the desktop.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
tf = import_framework("tensorflow")
v1 = getattr(tf.compat, "v1", tf)
_RELEASE = tuple(map(int, tf.__version__.split(".")[:2]))
_NO_KERNEL = re.compile(r"no supported kernel for \w+ devices|No OpKernel was registered")


def _is_built_with_rocm() -> bool:
    if _RELEASE >= (1, 15):
        return bool(tf.test.is_built_with_rocm())
    return "libhip_hcc" in Path("/proc/self/maps").read_text()


def _first_gpu() -> Device:
    devices = importlib.import_module("tensorflow.python.client.device_lib").list_local_devices()
    gpus = [device.physical_device_desc for device in devices if device.device_type == "GPU"]
    rocm = _is_built_with_rocm()
    if not gpus:
        raise NoGpuError("TensorFlow finds no GPU." + ("" if rocm else " It is not a ROCm build."))
    found = re.search(r"name: (.*), pci bus id: ([\w:.]+)", gpus[0])
    name, pci = (found.group(1), found.group(2).lower()) if found else (gpus[0], None)
    return Device("amd" if rocm else "nvidia", name, None, pci)


class Backend(BaseBackend):
    has_half = has_layers = True

    def __init__(self, cpu: bool) -> None:
        self.framework = f"TensorFlow {tf.__version__}"
        self.device = CPU if cpu else _first_gpu()
        self.place = "/device:CPU:0" if cpu else "/device:GPU:0"
        self.rocm_libraries = {**SHARED_LIBRARIES, **dict.fromkeys(LAYER_CHECKS, "MIOpen")}
        self.trainers = {"first losses": functools.partial(_GraphTrainer, self)}
        if _RELEASE >= (1, 15):
            self.trainers["first losses in Keras"] = functools.partial(_KerasTrainer, self.place)
        self.profile = self._profile
        if _RELEASE >= (2, 4):
            tf.config.experimental.enable_tensor_float_32_execution(False)

    @contextlib.contextmanager
    def new_session(self) -> Iterator[Any]:
        """Yield a session that outlives the block, whose operations run on the device or not at
        all."""
        with tf.Graph().as_default(), tf.device(self.place):
            config = v1.ConfigProto(allow_soft_placement=False, gpu_options={"allow_growth": True})
            yield v1.Session(config=config)

    def _profile(self) -> List[str]:
        """Return the kernels in the GPU's streams, which only the device tracer fills."""
        trace, options = v1.RunMetadata(), v1.RunOptions(trace_level=v1.RunOptions.FULL_TRACE)
        with self.new_session() as session, contextlib.closing(session):
            square = v1.placeholder(tf.float32, (64, 64))
            session.run(tf.matmul(square, square), {square: [[1] * 64] * 64}, options, trace)
        streams = (
            device for device in trace.step_stats.dev_stats if device.device.endswith("/stream:all")
        )
        names = (node.node_name for stream in streams for node in stream.node_stats)
        return [name for name in names if "memcpy" not in name.lower()]

    def _run(self, function: Callable[..., Any], *arrays: Array) -> Any:
        # Constants would be folded on the CPU, so every input is fed.
        with self.new_session() as session, contextlib.closing(session):
            inputs = [v1.placeholder(array.dtype, array.shape) for array in arrays]
            return session.run(function(*inputs), dict(zip(inputs, arrays)))

    def matmul(self, a: Array, b: Array, transpose_a: bool, transpose_b: bool) -> Array:
        return self._run(lambda a, b: tf.matmul(a, b, transpose_a, transpose_b), a, b)

    def convolve(self, images: Array, filters: Array, upstream: Array) -> List[Array]:
        def with_gradients(images: Any, filters: Any, upstream: Any) -> List[Any]:
            output = tf.nn.conv2d(images, filters, [1, 1, 1, 1], "VALID")
            return [output, *tf.gradients(output, [images, filters], upstream)]

        output, d_images, d_filters = self._run(
            with_gradients,
            images.transpose(0, 2, 3, 1),
            filters.transpose(2, 3, 1, 0),
            upstream.transpose(0, 2, 3, 1),
        )
        return [
            output.transpose(0, 3, 1, 2),
            d_images.transpose(0, 3, 1, 2),
            d_filters.transpose(3, 2, 0, 1),
        ]

    def batch_norm(
        self, images: Array, scale: Array, offset: Array, upstream: Array
    ) -> List[Array]:
        def with_gradients(images: Any, scale: Any, offset: Any, upstream: Any) -> List[Any]:
            output = v1.nn.fused_batch_norm(images, scale, offset, epsilon=BATCH_NORM_EPSILON)[0]
            return [output, *tf.gradients(output, [images, scale, offset], upstream)]

        images, upstream = images.transpose(0, 2, 3, 1), upstream.transpose(0, 2, 3, 1)
        output, d_images, *rest = self._run(with_gradients, images, scale, offset, upstream)
        return [output.transpose(0, 3, 1, 2), d_images.transpose(0, 3, 1, 2), *rest]

    def softmax(self, rows: Array) -> Array:
        return self._run(tf.nn.softmax, rows)

    def reduce(self, operation: str, values: Array, axis: int) -> Array:
        return self._run(lambda values: getattr(tf, f"reduce_{operation}")(values, axis), values)

    def _run_if_supported(self, name: str, function: Callable[..., Any], *arrays: Array) -> Any:
        try:
            return self._run(function, *arrays)
        except tf.errors.InvalidArgumentError as error:
            if _NO_KERNEL.search(str(error)):
                reason = f"{self.framework} has no kernel of {name} for {self.device.device}"
                raise SkippedError(reason) from error
            raise

    def sort_rows(self, table: Array) -> List[Array]:
        # tf.sort and tf.argsort are this operator, and the first releases lack them.
        falling = self._run_if_supported(
            "top_k", lambda rows: tf.nn.top_k(rows, table.shape[1]), table
        )
        return [part[:, ::-1] for part in falling]

    def solve(self, matrices: Array, sides: Array) -> Array:
        return self._run_if_supported("solve", tf.linalg.solve, matrices, sides)

    def invert(self, matrices: Array) -> Array:
        return self._run_if_supported("inv", tf.linalg.inv, matrices)

    def uniform(self, count: int) -> Array:
        return self._run(lambda: v1.random_uniform([count]))

    def normal(self, count: int) -> Array:
        return self._run(lambda: v1.random_normal([count]))


def _variable(value: Array) -> Any:
    return v1.Variable(value, **({"use_resource": True} if _RELEASE >= (1, 13) else {}))


class _GraphTrainer(BaseTrainer):
    def __init__(self, backend: Backend, weights: List[Array]) -> None:
        with backend.new_session() as self.session:
            w1, b1, w2, b2 = map(_variable, weights)

            def forward(images: Any) -> Any:
                hidden = tf.nn.relu(tf.nn.bias_add(tf.matmul(images, w1), b1))
                return tf.nn.bias_add(tf.matmul(hidden, w2), b2)

            # With fixed shapes the gradients need no integer operations, which a GPU may lack.
            self.batch = [v1.placeholder(tf.float32, (BATCH, width)) for width in (784, 10)]
            entropy = -tf.nn.log_softmax(forward(self.batch[0])) * self.batch[1]
            self.loss = tf.reduce_sum(entropy, [0, 1]) * (1 / BATCH)
            self.update = v1.train.MomentumOptimizer(LEARNING_RATE, MOMENTUM).minimize(self.loss)
            self.images = v1.placeholder(tf.float32, (None, 784))
            self.output = forward(self.images)
            self.session.run(v1.global_variables_initializer())

    def step(self, images: Array, one_hot: Array) -> float:
        feed = dict(zip(self.batch, (images, one_hot)))
        return float(self.session.run([self.loss, self.update], feed)[0])

    def logits(self, images: Array) -> Array:
        return self.session.run(self.output, {self.images: images})


class _KerasTrainer(BaseTrainer):
    def __init__(self, place: str, weights: List[Array]) -> None:
        keras = tf.keras
        self.place = place
        with tf.device(place):
            images = keras.Input((784,))
            hidden = keras.layers.Dense(len(weights[1]), activation="relu")(images)
            self.model = keras.Model(images, keras.layers.Dense(10)(hidden))
            self.model.set_weights(weights)
            self.model.compile(
                keras.optimizers.SGD(LEARNING_RATE, MOMENTUM),
                keras.losses.CategoricalCrossentropy(from_logits=True),
            )

    def step(self, images: Array, one_hot: Array) -> float:
        with tf.device(self.place):
            # Keras 3 would return the mean of all the losses so far.
            self.model.reset_metrics()
            return float(self.model.train_on_batch(images, one_hot))

    def logits(self, images: Array) -> Array:
        with tf.device(self.place):
            return self.model.predict(images, verbose=0)
