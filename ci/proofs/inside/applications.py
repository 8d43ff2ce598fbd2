"""applications.py [NAME ...]: runs applications on the GPU and the CPU, and compares them."""

import copy
import os
import sys
import tempfile
from functools import partial

import torch

os.environ |= {"HF_HUB_OFFLINE": "1", "KERAS_BACKEND": "torch"}
GPU = "cuda"
SMALL = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
}
TOKENS = torch.arange(3, 27).view(2, 12)
close = partial(torch.testing.assert_close, atol=1e-3, rtol=1e-3, check_device=False)


@torch.no_grad()
def compare(model, call, *inputs):
    expected = call(model, *inputs)
    found = call(copy.deepcopy(model).to(GPU), *(tensor.to(GPU) for tensor in inputs))
    assert found.device.type == GPU
    close(found, expected)


def small_llama():
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    return LlamaForCausalLM(LlamaConfig(**SMALL)).eval()


def diffusion():
    from diffusers import StableDiffusionPipeline, UNet2DConditionModel  # noqa: F401

    unet = UNet2DConditionModel(
        block_out_channels=(32, 64),
        layers_per_block=1,
        cross_attention_dim=32,
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
    )
    inputs = torch.randn(1, 4, 16, 16), torch.randn(1, 8, 32)
    compare(unet, lambda model, latents, prompt: model(latents, 10, prompt).sample, *inputs)


def speech():
    import whisper

    def transcribe(model, sound, tokens):
        return model(whisper.log_mel_spectrogram(sound)[None], tokens)

    model = whisper.Whisper(whisper.ModelDimensions(80, 50, 64, 2, 2, 100, 8, 64, 2, 2))
    torch.nn.init.normal_(model.decoder.positional_embedding)
    compare(model, transcribe, torch.randn(16000), torch.arange(8)[None])


def comfy_rope():
    from comfy_kitchen import apply_rope1

    values, rotations = torch.randn(1, 2, 8, 16), torch.randn(1, 1, 8, 8, 2, 2)
    close(apply_rope1(values.to(GPU), rotations.to(GPU)), apply_rope1(values, rotations))


def comfy_int8():
    from comfy_kitchen.tensor import QuantizedTensor

    values, weights = torch.randn(40, 256), torch.randn(64, 256)
    quantized = QuantizedTensor.from_float(weights.to(GPU), "TensorWiseINT8Layout")
    found, exact = torch.nn.functional.linear(values.to(GPU), quantized), values @ weights.t()
    assert (found.cpu() - exact).norm() < 0.03 * exact.norm()


def lora_training():
    """Train two steps, and the second again from the first one's checkpoint."""
    from peft import LoraConfig, get_peft_model
    from transformers import Trainer, TrainingArguments

    def train(device, folder, checkpoint=None):
        model = get_peft_model(small_llama(), LoraConfig(task_type="CAUSAL_LM"))
        arguments = TrainingArguments(
            folder, max_steps=2, save_steps=1, learning_rate=0.01, use_cpu=device == "cpu"
        )
        rows = [{"input_ids": row, "labels": row} for row in TOKENS]
        Trainer(model, arguments, train_dataset=rows).train(checkpoint)
        assert model.device.type == device
        return model(TOKENS.to(device)).logits

    with tempfile.TemporaryDirectory() as folder:
        trained = train(GPU, folder)
        close(train(GPU, f"{folder}/again", f"{folder}/checkpoint-1"), trained)
        close(trained, train("cpu", f"{folder}/cpu"))
    assert (trained.cpu() - small_llama()(TOKENS).logits).abs().max() > 0.005


def keras_training():
    import keras

    inputs = torch.randn(64, 8).numpy()

    def losses(device):
        keras.utils.set_random_seed(0)
        with keras.device(device):
            # Constant weights, since each device has random numbers of its own.
            model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="zeros")])
            model.compile(keras.optimizers.SGD(0.1), "mse")
            fitted = model.fit(inputs, inputs.sum(1), epochs=3, shuffle=False, verbose=0)
        assert model.weights[0].value.device.type == device
        return fitted.history["loss"]

    found = losses(GPU)
    close(found, losses("cpu"))
    assert found[-1] < found[0] / 2


@torch.no_grad()
def loading_onto_the_gpu():
    from transformers import AutoModelForCausalLM, pipeline  # noqa: F401

    with tempfile.TemporaryDirectory() as folder:
        small_llama().save_pretrained(folder)
        model = AutoModelForCausalLM.from_pretrained(folder, device_map="auto")
        assert model.device.type == GPU
        close(model(TOKENS.to(GPU)).logits, small_llama()(TOKENS).logits)


def mixture_of_experts():
    from transformers import Qwen3MoeConfig, Qwen3MoeForCausalLM

    sizes = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
    model = Qwen3MoeForCausalLM(Qwen3MoeConfig(**SMALL, **sizes)).eval()
    compare(model, lambda model, tokens: model(tokens).logits, TOKENS)


def static_cache():
    options = {"max_new_tokens": 4, "do_sample": False, "cache_implementation": "static"}
    compare(small_llama(), lambda model, tokens: model.generate(tokens, **options), TOKENS[:1])


def hip_extension():
    from torch.utils.cpp_extension import load_inline

    declaration = "void twice(torch::Tensor values)"
    source = f"""
        __global__ void kernel(float *values) {{ values[threadIdx.x] *= 2; }}
        {declaration} {{ kernel<<<1, values.numel()>>>(values.data_ptr<float>()); }}
    """
    with tempfile.TemporaryDirectory() as folder:
        module = load_inline("twice", f"{declaration};", source, ["twice"], build_directory=folder)
    values = torch.arange(100.0, device=GPU)
    module.twice(values)
    close(values, torch.arange(100.0) * 2)


CASES = (
    diffusion,
    speech,
    comfy_rope,
    comfy_int8,
    lora_training,
    keras_training,
    loading_onto_the_gpu,
    mixture_of_experts,
    static_cache,
    hip_extension,
)

if __name__ == "__main__":
    cases = {case.__name__: case for case in CASES}
    for name in sys.argv[1:] or cases:
        torch.manual_seed(0)
        cases[name]()
        print(name, "gives the CPU's result", flush=True)
