"""Compares a small random Llama's logits on the GPU with the CPU's, in common weight formats."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np

WIDTH, HIDDEN, HEADS, KEY_HEADS, LAYERS = 256, 512, 4, 2, 2
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
# A prompt goes through the kernels for matrices, and each later token through those for vectors.
PROMPT, LATER = 24, 3
# Each format, with the largest error that is allowed, relative to the logits' norm. Rounding alone
# makes up to half of it: the GPU adds F16 products in half precision, and multiplies 4-bit weights
# by 8-bit activations before it takes off their offset.
FORMATS = {"F32": 0.005, "F16": 0.03, "BF16": 0.03, "Q8_0": 0.05, "Q4_0": 0.15, "Q4_K_M": 0.15}
ON_CPU = {"n_gpu_layers": 0, "offload_kqv": False, "op_offload": False}
ON_GPU = {"n_gpu_layers": -1}
NO_GPU = 3


def write_model(path: Path) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(256)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_block_count(LAYERS)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KEY_HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(TOKENS)

    keys = WIDTH // HEADS * KEY_HEADS
    layer = {
        "attn_norm": (WIDTH,),
        "attn_q": (WIDTH, WIDTH),
        "attn_k": (keys, WIDTH),
        "attn_v": (keys, WIDTH),
        "attn_output": (WIDTH, WIDTH),
        "ffn_norm": (WIDTH,),
        "ffn_gate": (HIDDEN, WIDTH),
        "ffn_up": (HIDDEN, WIDTH),
        "ffn_down": (WIDTH, HIDDEN),
    }
    table = (len(TOKENS), WIDTH)
    shapes = {"token_embd": table, "output_norm": (WIDTH,), "output": table}
    shapes |= {f"blk.{at}.{name}": shape for at in range(LAYERS) for name, shape in layer.items()}
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        mean = 1 if name.endswith("norm") else 0
        weights = random.normal(mean, shape[-1] ** -0.5, shape)
        writer.add_tensor(f"{name}.weight", weights.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def logits(path: Path, **options: Any) -> Any:
    tokens = np.random.default_rng(1).integers(len(TOKENS), size=PROMPT + LATER).tolist()
    model = llama_cpp.Llama(str(path), n_ctx=256, logits_all=True, verbose=False, **options)
    model.eval(tokens[:PROMPT])
    for token in tokens[PROMPT:]:
        model.eval([token])
    model.close()
    return model.scores[: len(tokens)]


def compare(name: str, path: Path, limit: float, **options: Any) -> None:
    expected, found = logits(path, **ON_CPU, **options), logits(path, **ON_GPU, **options)
    error = np.max(np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1))
    print(f"{name}: the logits differ by {error:.1e}; the limit is {limit}", flush=True)
    # Written so that NaN fails.
    if not error <= limit:
        sys.exit(f"With {name}, the GPU's logits differ from the CPU's by {error:.1e}.")
    if error == 0:
        sys.exit(f"With {name}, the logits are the CPU's to the last bit, so the GPU was not used.")


def main() -> None:
    if "ROCm0" not in subprocess.check_output(["llama-cli", "--list-devices"], text=True):
        print("llama.cpp finds no GPU.")
        sys.exit(NO_GPU)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source.gguf")
        write_model(source)
        for name, limit in FORMATS.items():
            path = Path(folder, f"{name}.gguf")
            subprocess.run(["llama-quantize", source, path, name], check=True, capture_output=True)
            compare(f"{name} weights", path, limit)
        compare("flash attention", source, FORMATS["F32"], flash_attn=True)
        compare("a quantised cache", source, FORMATS["F16"], type_k=llama_cpp.GGML_TYPE_Q5_1)
    print("The GPU gives the CPU's logits.")


if __name__ == "__main__":
    main()
