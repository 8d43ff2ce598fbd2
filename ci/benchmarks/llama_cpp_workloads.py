"""Runs two layers of Llama 3 8B on the software GPU, with weights of zero, and labels the launches.

It prints the layers' weights, by number and in bytes.
"""

import ctypes
import json
import sys

import gguf
import llama_cpp
import numpy as np

GPU = ctypes.CDLL(None)
WIDTH, HIDDEN, HEADS, KEY_HEADS, LAYERS = 4096, 14336, 32, 8, 2
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
TOKENS += [f"token{number}" for number in range(512 - len(TOKENS))]
MATRICES = {
    "attn_q": (WIDTH, WIDTH),
    "attn_k": (WIDTH // HEADS * KEY_HEADS, WIDTH),
    "attn_v": (WIDTH // HEADS * KEY_HEADS, WIDTH),
    "attn_output": (WIDTH, WIDTH),
    "ffn_gate": (HIDDEN, WIDTH),
    "ffn_up": (HIDDEN, WIDTH),
    "ffn_down": (WIDTH, HIDDEN),
}


def add_matrix(writer, name, shape, kind):
    kind = gguf.GGMLQuantizationType[kind]
    data = np.zeros(gguf.quant_shape_to_byte_shape(shape, kind), np.uint8)
    writer.add_tensor(f"{name}.weight", data, raw_dtype=kind)
    return data.size


def write_model(path, weights):
    """Return the bytes of the layers' matrices."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_block_count(LAYERS)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KEY_HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(TOKENS)
    size, usual = 0, weights.removesuffix("_M")
    add_matrix(writer, "token_embd", (len(TOKENS), WIDTH), usual)
    writer.add_tensor("output_norm.weight", np.ones(WIDTH, np.float32))
    for layer in range(LAYERS):
        for name in ("attn_norm", "ffn_norm"):
            writer.add_tensor(f"blk.{layer}.{name}.weight", np.ones(WIDTH, np.float32))
        for name, shape in MATRICES.items():
            # Q4_K_M gives these more bits in half of the layers.
            is_finer = weights == "Q4_K_M" and layer % 2 and name in ("attn_v", "ffn_down")
            size += add_matrix(writer, f"blk.{layer}.{name}", shape, "Q6_K" if is_finer else usual)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return size


def main():
    weights, prompt = sys.argv[1], int(sys.argv[2])
    size = write_model("/tmp/model.gguf", weights)
    # Without logits for every token, the last layer would skip most of a prompt.
    options = {"n_gpu_layers": -1, "flash_attn": True, "logits_all": True, "verbose": False}
    model = llama_cpp.Llama("/tmp/model.gguf", n_ctx=2 * prompt, **options)
    for label, tokens in (("prompt", prompt), ("generation", 1)):
        GPU.rocmbuild_gpu_label(label.encode())
        model.eval([3] * tokens)
    model.close()
    print(json.dumps([LAYERS * sum(rows * depth for rows, depth in MATRICES.values()), size]))


main()
