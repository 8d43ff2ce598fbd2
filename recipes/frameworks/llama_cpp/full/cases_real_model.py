"""A trained model, through the binding, the command line and the server."""

import http.client
import json
import socket
import subprocess
import time

import numpy as np
from rocmbuild_full import case, expect, run
from smollm import model

QUESTION, ANSWER = "What is the capital of France?", "The capital of France is Paris."
TEXT = (
    "A graphics card has thousands of small cores, which all run the same program on different "
    "numbers. That suits a language model, because nearly all of its work is to multiply large "
    "matrices, and each result can be worked out without waiting for the others."
)
GENERATED = 4
ON_CPU = {"n_gpu_layers": 0, "offload_kqv": False, "op_offload": False}
ON_GPU = {"n_gpu_layers": -1}
OPTIONS = ["--device", "ROCm0", "-ngl", "99", "-c", "256", "-n", "12", "--temp", "0", "--no-warmup"]


def log_chances(path, **options):
    import llama_cpp

    llama = llama_cpp.Llama(
        str(path), n_ctx=256, logits_all=True, flash_attn=True, verbose=False, **options
    )
    tokens = llama.tokenize(TEXT.encode())
    llama.eval(tokens[:-GENERATED])
    for token in tokens[-GENERATED:]:
        llama.eval([token])
    llama.close()
    logits = llama.scores[: len(tokens)].astype(np.float64)
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


# With quantised weights the CPU rounds activations to eight bits, and the GPU may not.
@case(weights={"F16": ("F16", 1e-3), "Q8_0": ("Q8_0", 0.02), "Q4_K_M": ("Q4_K_M", 0.05)})
def next_tokens(weights):
    name, limit = weights
    expected, found = (log_chances(model(name), **device) for device in (ON_CPU, ON_GPU))
    divergence = (np.exp(expected) * (expected - found)).sum(axis=1).max()
    print(f"The largest Kullback-Leibler divergence is {divergence:.1e}.")
    expect(
        0 < divergence <= limit, f"The divergence from the CPU is {divergence}, not 0 to {limit}."
    )


@case()
def command_line():
    said = run(["llama-cli", "-m", model("Q8_0"), *OPTIONS, "-p", QUESTION, "--single-turn"])
    expect(ANSWER in said, said[-2000:])


def request(*what):
    # On a socket file, so that no port of the host is taken.
    connection = http.client.HTTPConnection("localhost")
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.connect("llama.sock")
    connection.request(*what)
    response = connection.getresponse()
    return response.status, response.read().decode()


def is_ready():
    try:
        return request("GET", "/health")[0] == 200
    except OSError:
        return False


@case()
def server():
    command = ["llama-server", "-m", model("Q4_K_M"), *OPTIONS, "--host", "llama.sock"]
    chat = json.dumps({"messages": [{"role": "user", "content": QUESTION}]})
    with subprocess.Popen(command) as process:
        try:
            while not is_ready():
                expect(process.poll() is None, "The server has ended.")
                time.sleep(0.5)
            _, page = request("GET", "/")
            _, answer = request("POST", "/v1/chat/completions", chat)
        finally:
            process.terminate()
    expect("<html" in page, f"The server has no web page: {page[:200]}")
    expect(ANSWER in answer, answer)
