"""Converts a real model from its Hugging Face release, and runs it with a llama.cpp image.

    python -m ci.proofs.llama_cpp IMAGE [--operators]

The command line and the server must give the same text on the software GPU as on the CPU.
"""

import argparse
import sys
import tempfile

from ci.online import online_flags
from ci.proofs.applications import rocmbuild

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "What is the capital of France?"
DEVICES = (["--device", "ROCm0", "-ngl", "99"], ["--device", "none"])
# Every test of the other operators, and a quarter of flash attention's, which take longest.
CASES = r"^(?!hsk=)|nr23=\[1,1\],kv=512"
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
    next(line for line in server.stdout if b"listening on" in line)
    chat = {"messages": [{"role": "user", "content": question}]}
    answer = request("POST", "/v1/chat/completions", json.dumps(chat))
    server.kill()
print(answer["choices"][0]["message"]["content"])
"""


def compare_operators(image):
    said = rocmbuild("run", image, "--emulate", "--", "test-backend-ops", "-p", CASES)
    # Its own total takes the cases that a backend does not support for passes.
    passed = sum("): " in line and "OK" in line for line in said.splitlines())
    print(f"{passed} cases agree with the CPU.")
    if not passed:
        sys.exit("No case ran.")


def compare_text(image):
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


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("image")
    parser.add_argument("--operators", action="store_true", help="run ggml's own tests instead")
    options = parser.parse_args()
    (compare_operators if options.operators else compare_text)(options.image)


if __name__ == "__main__":
    main()
