"""Saves a checkpoint with random weights, which ComfyUI takes for Stable Diffusion 1.5.

Run it in ComfyUI's folder. The text encoder and the VAE are whole, and the UNet has one level.
"""

# ruff: noqa: E402
import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

sys.path.insert(0, ".")
from comfy.cli_args import args

# The imports below would look for a GPU.
args.cpu = True
from comfy import ops
from comfy.clip_model import CLIPTextModel
from comfy.ldm.models.autoencoder import AutoencoderKL
from comfy.ldm.modules.diffusionmodules.openaimodel import UNetModel

unet = UNetModel(
    image_size=32,
    in_channels=4,
    model_channels=320,
    out_channels=4,
    num_res_blocks=[1],
    channel_mult=[1],
    num_heads=8,
    use_spatial_transformer=True,
    transformer_depth=[1],
    transformer_depth_output=[1, 1],
    transformer_depth_middle=1,
    context_dim=768,
    legacy=False,
)
layout = {"double_z": True, "z_channels": 4, "resolution": 256, "in_channels": 3, "out_ch": 3}
layout |= {"ch": 128, "ch_mult": [1, 2, 4, 4], "num_res_blocks": 2, "attn_resolutions": []}
text = json.loads(Path("comfy/sd1_clip_config.json").read_text())
parts = {
    "model.diffusion_model": unet,
    "first_stage_model": AutoencoderKL(ddconfig=layout, embed_dim=4),
    "cond_stage_model.transformer": CLIPTextModel(text, torch.half, "cpu", ops.manual_cast),
}


def random_like(name, tensor):
    """Return values that keep the size of what passes through the layer."""
    if tensor.dim() > 1:
        return torch.randn(tensor.shape) / tensor[0].numel() ** 0.5
    return torch.randn(tensor.shape) / 20 + name.endswith("weight")


torch.manual_seed(0)
weights = {
    f"{prefix}.{name}": random_like(name, tensor).half()
    for prefix, part in parts.items()
    for name, tensor in part.state_dict().items()
}
save_file(weights, "models/checkpoints/small.safetensors")
