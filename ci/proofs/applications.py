"""Adds transformers, diffusers and Whisper to a PyTorch image, and runs each on the software GPU.

    python -m ci.proofs.applications IMAGE

Each must give the CPU's result. The language model is a real one, from Hugging Face; the other two
are small, with random weights.
"""

import subprocess
import sys
from pathlib import Path

from ci.online import online_flags

ROOT = Path(__file__).resolve().parents[2]
TAG = "rocmbuild-tests/applications"
PACKAGES = ("transformers", "diffusers", "accelerate", "openai-whisper")
COMPARE = """
import torch, whisper
from diffusers import StableDiffusionPipeline, UNet2DConditionModel
from transformers import pipeline

def compare(model, call, *inputs):
    expected = call(model, *inputs)
    found = call(model.cuda(), *(tensor.cuda() for tensor in inputs))
    assert found.is_cuda
    torch.testing.assert_close(found.cpu(), expected, atol=1e-3, rtol=1e-3)
    print(type(model).__name__, "gives the CPU's result")

torch.set_grad_enabled(False)
torch.manual_seed(0)
unet = UNet2DConditionModel(
    block_out_channels=(32, 64), layers_per_block=1, cross_attention_dim=32,
    down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
    up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
)
denoise = lambda model, latents, prompt: model(latents, 10, prompt).sample
compare(unet, denoise, torch.randn(1, 4, 16, 16), torch.randn(1, 8, 32))
speech = whisper.Whisper(whisper.ModelDimensions(80, 50, 64, 2, 2, 100, 8, 64, 2, 2))
torch.nn.init.normal_(speech.decoder.positional_embedding)
hear = lambda model, sound, tokens: model(whisper.log_mel_spectrogram(sound)[None], tokens)
compare(speech, hear, torch.randn(16000), torch.arange(8)[None])
"""


def rocmbuild(*arguments):
    command = [sys.executable, "-m", "rocmbuild", *arguments]
    said = subprocess.check_output(command, cwd=ROOT, stdin=subprocess.DEVNULL, text=True)
    print(said, flush=True)
    return said


def main():
    (image,) = sys.argv[1:]
    rocmbuild("extend", image, f"--tag={TAG}", *(f"--pip={name}" for name in PACKAGES))
    run = ["run", TAG, "--emulate", *online_flags(), "--", "python"]
    rocmbuild(*run, "-c", COMPARE)
    ask = [*run, "examples/generate.py", "What is the capital of France?", "--tokens=8"]
    on_gpu = rocmbuild(*ask)
    if not on_gpu.strip() or on_gpu != rocmbuild(*ask, "--device=cpu"):
        sys.exit("The language model's answers differ.")


if __name__ == "__main__":
    main()
