"""Makes a picture from a description, with Stable Diffusion. See docs/pictures.md."""

import argparse

import torch
from diffusers import AutoPipelineForText2Image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description")
    parser.add_argument("--model", default="stable-diffusion-v1-5/stable-diffusion-v1-5")
    parser.add_argument("--size", type=int, help="pixels on each side; by default, the model's own")
    parser.add_argument("--steps", type=int, default=25)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dtype", choices=["float16", "float32"], default="float16")
    parser.add_argument("--device", default="cuda", help="ROCm's GPUs go by this name too")
    parser.add_argument("--out", default="picture.png")
    options = parser.parse_args()
    if options.device != "cpu" and not torch.cuda.is_available():
        parser.exit(3, "PyTorch sees no GPU.\n")

    dtype = getattr(torch, options.dtype)
    pipeline = AutoPipelineForText2Image.from_pretrained(options.model, dtype=dtype)
    if options.device != "cpu":
        # Only the part that is at work stays on the card, which saves its memory.
        pipeline.enable_model_cpu_offload(device=options.device)
    (picture,) = pipeline(
        options.description,
        height=options.size,
        width=options.size,
        num_inference_steps=options.steps,
        # With the CPU's random numbers, a seed means the same on every device.
        generator=torch.Generator("cpu").manual_seed(options.seed),
    ).images
    picture.save(options.out)
    print(f"saved {options.out}")


if __name__ == "__main__":
    main()
