"""The kernels of patches/llama-cpp-float-kernels at the sizes of an 8B model, against NumPy.

They round nothing but activations to eight bits. These activations survive that, so the limits are
those of floats, a thousand times tighter than ggml's own.
"""

import functools

import gguf
import numpy as np
from ggml import LIBRARIES, TYPES, call, on_gpu, quantised
from rocmbuild_full import Skip, case, close, equal

KINDS = ["Q4_0", "Q5_1", "Q8_0", "Q2_K", "Q3_K", "Q4_K", "Q5_K", "Q6_K", "IQ4_XS", "MXFP4"]
COMMON = ["Q4_K", "Q6_K", "Q8_0"]


@functools.cache
def has_upstream_kernels():
    return b"mul_mat_q_case" in (LIBRARIES / "libggml-hip.so").read_bytes()


def floats_on_gpu():
    if has_upstream_kernels():
        raise Skip("only a build for gfx803 and gfx101x alone has these kernels")
    return on_gpu()


def weights(graph, name, shape):
    """Return a tensor and its values. Quantising is slow, so its blocks are drawn from a few."""
    kind = TYPES[name]
    blocks = quantised(kind, np.random.normal(0, 0.02, (256, 256)))
    drawn = np.random.randint(len(blocks), size=np.prod(shape) // gguf.GGML_QUANT_SIZES[kind][0])
    values = gguf.dequantize(blocks, kind)[drawn].reshape(shape)
    return graph.tensor(kind, shape, blocks[drawn]), values


def activations(*shape):
    values = np.random.randint(-60, 61, shape).astype(np.float32)
    values[..., 5::32] = 127
    return values


def agree(found, expected):
    close(found, expected, rtol=0, atol=2e-5 * np.abs(expected).max())


def product(kind, rows, depth, columns):
    with floats_on_gpu() as graph:
        matrix, values = weights(graph, kind, (rows, depth))
        found = graph.compute((len(columns), rows), "mul_mat", matrix, graph.array(columns))
    agree(found, columns @ values.T)


# A wave takes four rows where they divide the matrix. Up to 32 tokens go in groups of eight.
@case(kind=KINDS, rows=[256, 255], tokens=[1, 7, 19, 33])
def each_path(kind, rows, tokens):
    product(kind, rows, 2304, activations(tokens, 2304))


@case(kind=["Q4_1", "IQ1_S", "IQ2_XXS", "IQ2_XS", "IQ2_S", "IQ3_XXS", "IQ3_S", "NVFP4"])
def rarer_weights(kind):
    product(kind, 130, 1024, activations(33, 1024))


@case(kind=COMMON, shape={"up": (14336, 4096), "down": (4096, 14336)})
def generation(kind, shape):
    product(kind, *shape, activations(1, shape[1]))


# The weights are expanded in slices of 64 MiB, and the last slice of each is short.
@case(kind=COMMON, shape={"wide": (4099, 4096, 512), "deep": (1300, 14336, 70)})
def prompt(kind, shape):
    rows, depth, tokens = shape
    product(kind, rows, depth, np.random.normal(size=(tokens, depth)).astype(np.float32))


@case()
def prompt_beyond_the_range_of_halves():
    product("Q4_K", 256, 1024, np.random.normal(0, 1e6, (64, 1024)).astype(np.float32))


# For Q2_K, some cards take rows in pairs even for one token.
@case(kind=["Q4_K", "Q2_K"], rows=[256, 255])
def gate_fused_with_its_product(kind, rows):
    column = activations(1, 2304) / 64
    with floats_on_gpu() as graph:
        matrices, values = zip(*(weights(graph, kind, (rows, 2304)) for _ in "gu"), strict=True)
        vector = graph.array(column)
        products = [call("mul_mat", graph.context, matrix, vector) for matrix in matrices]
        found = graph.compute((1, rows), "swiglu_split", *products)
    gate, up = (column @ matrix.T for matrix in values)
    agree(found, gate / (1 + np.exp(-gate)) * up)


@case(matrix={"even": ("Q4_K", 768), "odd": ("Q2_K", 255)}, tokens=[1, 3, 40, 200])
def experts(matrix, tokens):
    kind, rows = matrix
    chosen = np.random.rand(tokens, 8).argsort()[:, :2].astype(np.int32)
    chosen[0] = 7, 2  # The last expert's rows end the buffer.
    columns = activations(tokens, 1, 2048)
    with floats_on_gpu() as graph:
        matrices, values = weights(graph, kind, (8, rows, 2048))
        inputs = (matrices, graph.array(columns), graph.array(chosen))
        found = graph.compute((tokens, 2, rows), "mul_mat_id", *inputs)
    of_all = (columns[:, 0] @ values.transpose(0, 2, 1)).transpose(1, 0, 2)
    agree(found, np.take_along_axis(of_all, chosen[..., None], axis=1))


@case()
def more_rows_than_a_grid_has():
    rows, bias = activations(66_000, 256), activations(1, 256)
    with on_gpu() as graph:
        found = graph.compute(rows.shape, "add", graph.array(rows), graph.array(bias))
    equal(found, rows + bias)


# Each has the size of a head, the heads that share their keys, the tokens, and the context.
@case(
    shape={
        "prompt": (128, 4, 512, 768),
        "generation": (128, 4, 1, 8192),
        "unshared": (128, 1, 37, 301),
        "unshared-generation": (128, 1, 1, 512),
        "long-prompt": (64, 2, 1024, 1024),
        "small-heads": (64, 3, 70, 512),
        "large-heads": (256, 2, 70, 512),
    }
)
def attention(shape):
    size, group, tokens, context = shape
    queries = np.random.normal(size=(2, group, tokens, size)).astype(np.float32)
    keys, values = np.random.normal(size=(2, 2, 1, context, size)).astype(np.float16)
    mask = np.triu(np.full((tokens, context), -np.inf, np.float16), context - tokens + 1)
    with floats_on_gpu() as graph:
        inputs = (queries.reshape(-1, tokens, size), keys[:, 0], values[:, 0], mask)
        arguments = (*map(graph.array, inputs), size**-0.5, 0.0, 0.0)
        found = graph.compute((tokens, 2 * group, size), "flash_attn_ext", *arguments)
    scores = np.exp(queries @ keys.astype(np.float32).swapaxes(2, 3) * size**-0.5 + mask)
    expected = scores / scores.sum(-1, keepdims=True) @ values.astype(np.float32)
    agree(found, expected.reshape(-1, tokens, size).swapaxes(0, 1))


@case()
def attention_to_a_whole_quantised_cache():
    queries = np.random.normal(size=(40, 128)).astype(np.float32)
    with floats_on_gpu() as graph:
        tensors, arrays = zip(*(weights(graph, "Q8_0", (512, 128)) for _ in "kv"), strict=True)
        arguments = (graph.array(queries), *tensors, None, 4.0, 0.0, 0.0)
        found = graph.compute(queries.shape, "flash_attn_ext", *arguments)
    # The cache is expanded to halves.
    keys, values = (array.astype(np.float16).astype(np.float32) for array in arrays)
    scores = np.exp(queries @ keys.T * 4)
    agree(found, scores / scores.sum(-1, keepdims=True) @ values)
