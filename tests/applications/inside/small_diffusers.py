"""small_diffusers.py FOLDER: saves a Stable Diffusion that is small and has random weights."""

import string
import sys

import torch
from diffusers import AutoencoderKL, PNDMScheduler, StableDiffusionPipeline, UNet2DConditionModel
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

torch.manual_seed(0)
words = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
words += ["<|startoftext|>", "<|endoftext|>"]
text = CLIPTextConfig(
    vocab_size=len(words),
    hidden_size=64,
    intermediate_size=128,
    num_hidden_layers=2,
    num_attention_heads=2,
    bos_token_id=len(words) - 2,
    eos_token_id=len(words) - 1,
)
StableDiffusionPipeline(
    tokenizer=CLIPTokenizer({word: n for n, word in enumerate(words)}, [], model_max_length=77),
    text_encoder=CLIPTextModel(text),
    # Two heads of 40 and 80 values, which are the sizes of the real model's.
    unet=UNet2DConditionModel(
        sample_size=16,
        block_out_channels=(80, 160),
        layers_per_block=1,
        norm_num_groups=8,
        attention_head_dim=2,
        cross_attention_dim=64,
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
    ),
    vae=AutoencoderKL(
        block_out_channels=(32, 32, 64),
        down_block_types=("DownEncoderBlock2D",) * 3,
        up_block_types=("UpDecoderBlock2D",) * 3,
    ),
    scheduler=PNDMScheduler(
        beta_start=0.00085,
        beta_end=0.012,
        beta_schedule="scaled_linear",
        skip_prk_steps=True,
        steps_offset=1,
    ),
    safety_checker=None,
    feature_extractor=None,
    requires_safety_checker=False,
).save_pretrained(sys.argv[1])
