"""Converts a real model from its Hugging Face release, and runs it with a llama.cpp image.

    python -m ci.proofs.llama_cpp IMAGE

The command line and the server must give the same text on the software GPU as on the CPU.
"""

import sys
import tempfile

from ci.online import online_flags
from ci.proofs.applications import rocmbuild

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "What is the capital of France?"
DEVICES = (["--device", "ROCm0", "-ngl", "99"], ["--device", "none"])
CONVERT = """
python -m venv /tmp/converter && . /tmp/converter/bin/activate
pip install --quiet --no-cache-dir --no-compile torch 'transformers<5' mistral-common sentencepiece
hf download "$1" --local-dir /tmp/model --include '*.json' '*.safetensors' '*.txt'
convert_hf_to_gguf.py /tmp/model --outfile /models/F16.gguf
llama-quantize /models/F16.gguf /models/Q4_K_M.gguf Q4_K_M
"""
# On a socket file, so that no port of the host is taken.
ASK_SERVER = """
import http.client, json, socket, subprocess, sys

def request(*what):
    connection = http.client.HTTPConnection("localhost")
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.connect("/tmp/llama.sock")
    connection.request(*what)
    return json.load(connection.getresponse())

question, *options = sys.argv[1:]
command = ["llama-server", "--host", "/tmp/llama.sock", *options]
with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
    next(line for line in server.stdout if b"starting the main loop" in line)
    chat = {"messages": [{"role": "user", "content": question}]}
    answer = request("POST", "/v1/chat/completions", json.dumps(chat))
    server.kill()
print(answer["choices"][0]["message"]["content"])
"""


def main():
    (image,) = sys.argv[1:]
    with tempfile.TemporaryDirectory() as models:
        run = ["run", image, "--emulate", *online_flags(), f"--volume={models}:/models", "--"]
        rocmbuild(*run, "bash", "-euc", CONVERT, "bash", MODEL)
        cli = ["llama-cli", "-p", QUESTION, "--single-turn", "--no-display-prompt"]
        for program, weights in ((cli, "F16"), (["python", "-c", ASK_SERVER, QUESTION], "Q4_K_M")):
            ask = [*run, *program, "-m", f"/models/{weights}.gguf", "-c", "256", "-n", "8"]
            ask += ["--temp", "0", "--no-warmup"]
            on_gpu, on_cpu = (rocmbuild(*ask, *device) for device in DEVICES)
            if not on_gpu.strip() or on_gpu != on_cpu:
                sys.exit(f"With {weights} weights, the answers differ.")


if __name__ == "__main__":
    main()
