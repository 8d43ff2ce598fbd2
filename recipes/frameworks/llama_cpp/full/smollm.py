"""Makes GGUF files of SmolLM2-135M-Instruct, without the PyTorch that the converter needs."""

import fcntl
import json
import os
import struct
from urllib.request import urlopen

import gguf
import numpy as np
from rocmbuild_full import CACHE, run

HUB = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def download(name):
    with urlopen(f"{HUB}/{MODEL}/resolve/main/{name}", timeout=300) as response:
        return response.read()


def tensors():
    data = download("model.safetensors")
    start = 8 + struct.unpack_from("<Q", data)[0]
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, end = entry["data_offsets"]
            bits = np.frombuffer(data[start + first : start + end], np.uint16)
            yield name, (bits.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def add_tokenizer(writer):
    tokenizer = json.loads(download("tokenizer.json"))
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if word in special else kinds.NORMAL for word in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(vocabulary["<|im_start|>"])
    writer.add_eos_token_id(vocabulary["<|im_end|>"])
    writer.add_chat_template(json.loads(download("tokenizer_config.json"))["chat_template"])


def convert(path):
    config = json.loads(download("config.json"))
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, values in tensors():
        shape = values.shape
        if "q_proj" in name or "k_proj" in name:
            # ggml rotates neighbours, where the release pairs a head's two halves.
            values = values.reshape(-1, 2, half_head, shape[1]).swapaxes(1, 2).reshape(shape)
        stored = values.astype(np.float16) if len(shape) == 2 else values
        writer.add_tensor(names.get_name(name, [".weight"]), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def model(weights):
    path = CACHE / f"SmolLM2-{weights}.gguf"
    source = None if weights == "F16" else model("F16")
    with open(CACHE / "SmolLM2.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            partial = path.with_suffix(".partial")
            if source:
                run(["llama-quantize", source, partial, weights])
            else:
                convert(partial)
            partial.rename(path)
    return path
