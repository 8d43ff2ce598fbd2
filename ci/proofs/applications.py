"""Adds real applications to a PyTorch image, and runs each on the software GPU.

    python -m ci.proofs.applications IMAGE

Each must give the CPU's result. The language model is a real one, from Hugging Face; the others
are small, with random weights.
"""

import subprocess
import sys
from pathlib import Path

from ci.online import online_flags

ROOT = Path(__file__).resolve().parents[2]
TAG = "rocmbuild-tests/applications"
PACKAGES = "accelerate comfy-kitchen diffusers keras openai-whisper packaging peft transformers"


def rocmbuild(*arguments):
    command = [sys.executable, "-m", "rocmbuild", *arguments]
    said = subprocess.check_output(command, cwd=ROOT, stdin=subprocess.DEVNULL, text=True)
    print(said, flush=True)
    return said


def main():
    (image,) = sys.argv[1:]
    rocmbuild(
        "extend", image, f"--tag={TAG}", "--dev", *(f"--pip={name}" for name in PACKAGES.split())
    )
    run = ["run", TAG, "--emulate", *online_flags(), "--", "python"]
    rocmbuild(*run, "ci/proofs/inside/applications.py")
    ask = [*run, "examples/generate.py", "What is the capital of France?", "--tokens=8"]
    on_gpu = rocmbuild(*ask)
    if not on_gpu.strip() or on_gpu != rocmbuild(*ask, "--device=cpu"):
        sys.exit("The language model's answers differ.")


if __name__ == "__main__":
    main()
