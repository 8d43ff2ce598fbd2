"""Runs one operator on the GPU, through ggml's C interface."""

import ctypes
import functools
import os
from contextlib import contextmanager
from ctypes import c_bool, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import gguf
import numpy as np

LIBRARIES = Path(os.environ["LLAMA_CPP_LIB_PATH"])
TYPES = gguf.GGMLQuantizationType


class Parameters(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("buffer", c_void_p), ("no_alloc", c_bool))


@functools.cache
def library():
    return ctypes.CDLL(LIBRARIES / "libggml.so")


def call(name, *arguments, returns=c_void_p):
    function = getattr(library(), f"ggml_{name}")
    function.restype = returns
    result = function(*(c_float(word) if type(word) is float else word for word in arguments))
    return c_void_p(result) if returns is c_void_p else result


def quantised(kind, values):
    """Return the blocks of a matrix of floats, as a row of bytes for each."""
    values = np.ascontiguousarray(values, np.float32)
    block, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = np.empty((values.size // block, size), np.uint8)
    sizes = map(c_int64, (0, *values.shape))
    importance = np.ones(values.shape[1], np.float32)
    call("quantize_chunk", kind.value, values.ctypes, blocks.ctypes, *sizes, importance.ctypes)
    return blocks


class Graph:
    def __init__(self, context, backend):
        self.context, self.backend, self.buffers = context, backend, []

    def allocate(self):
        # Each tensor gets a buffer of its own, so that the software GPU can tell its end.
        self.buffers.append(call("backend_alloc_ctx_tensors", self.context, self.backend))

    def tensor(self, kind, shape, data):
        sizes = (c_int64 * len(shape))(*reversed(shape))
        tensor = call("new_tensor", self.context, kind.value, len(shape), sizes)
        self.allocate()
        data = np.ascontiguousarray(data)
        call("backend_tensor_set", tensor, data.ctypes, c_size_t(0), c_size_t(data.nbytes))
        return tensor

    def array(self, values):
        kind = {"float32": TYPES.F32, "float16": TYPES.F16, "int32": TYPES.I32}[values.dtype.name]
        return self.tensor(kind, values.shape, values)

    def compute(self, shape, operator, *arguments):
        result = call(operator, self.context, *arguments)
        if not call("backend_supports_op", self.backend, result, returns=c_bool):
            raise RuntimeError(f"The GPU's back end refuses this {operator}.")
        graph = call("new_graph", self.context)
        call("build_forward_expand", graph, result)
        self.allocate()
        if status := call("backend_graph_compute", self.backend, graph, returns=c_int):
            raise RuntimeError(f"{operator} ended with the status {status}.")
        found = np.empty(shape, np.float32)
        call("backend_tensor_get", result, found.ctypes, c_size_t(0), c_size_t(found.nbytes))
        return found


@contextmanager
def on_gpu():
    backend = call("backend_init_by_name", b"ROCm0", None)
    if not backend:
        raise RuntimeError("ggml finds no GPU.")
    graph = Graph(call("init", Parameters(1 << 20, None, True)), backend)
    try:
        yield graph
    finally:
        for buffer in graph.buffers:
            call("backend_buffer_free", buffer)
        call("free", graph.context)
        call("backend_free", backend)
