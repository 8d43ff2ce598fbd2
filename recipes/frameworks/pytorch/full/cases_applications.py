"""Libraries that people use with PyTorch. Most fail on its Debian build without our fixes."""

import copy
import os
import shutil

import torch
from both import BRAIN, FLOAT, HALF, agree, name_of
from rocmbuild_full import Skip, case, equal, expect, run

SMALL = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
}
TOKENS = torch.arange(3, 27).view(2, 12)
TOLERANCES = {FLOAT: 2e-4, HALF: 1e-2, BRAIN: 8e-2}
DTYPES = {name_of(dtype): dtype for dtype in TOLERANCES}


@torch.no_grad()
def compare(model, call, *inputs, dtype=FLOAT):
    """Run the model in this type on the GPU, and in floats on the CPU."""
    moved = [value.to("cuda", dtype if value.is_floating_point() else None) for value in inputs]
    got = call(copy.deepcopy(model).to("cuda", dtype), *moved)
    expect(got.is_cuda, "The result was not made on the GPU.")
    agree(got, call(model, *inputs), TOLERANCES[dtype])


def small_llama():
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    return LlamaForCausalLM(LlamaConfig(**SMALL)).eval()


@case()
def diffusers_imports_first():
    """It names parts of torch.distributed that other libraries happen to load."""
    script = "from diffusers import StableDiffusionPipeline as found; print(found.__name__)"
    equal(run(["python", "-c", script]).split()[-1], "StableDiffusionPipeline")


@case(dtype=DTYPES)
def diffusion(dtype):
    from diffusers import UNet2DConditionModel

    torch.manual_seed(0)
    unet = UNet2DConditionModel(
        block_out_channels=(32, 64),
        layers_per_block=1,
        cross_attention_dim=32,
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
    )
    inputs = torch.randn(1, 4, 16, 16), torch.randn(1, 8, 32)
    compare(unet, lambda model, image, text: model(image, 10, text).sample, *inputs, dtype=dtype)


@case()
def speech():
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    def listen(model, sound, tokens):
        return model(sound, decoder_input_ids=tokens).logits

    torch.manual_seed(0)
    config = WhisperConfig(d_model=96, encoder_layers=1, decoder_layers=1, max_source_positions=50)
    model = WhisperForConditionalGeneration(config).eval()
    compare(model, listen, torch.randn(2, 80, 100), TOKENS)


@case()
def comfy_rope():
    from comfy_kitchen import apply_rope1

    torch.manual_seed(0)
    values, rotations = torch.randn(1, 2, 8, 16), torch.randn(1, 1, 8, 8, 2, 2)
    agree(apply_rope1(values.cuda(), rotations.cuda()), apply_rope1(values, rotations), 1e-5)


@case(layout=["TensorWiseINT8Layout", "TensorCoreFP8Layout", "TensorCoreNVFP4Layout"])
def comfy_quantized(layout):
    from comfy_kitchen.tensor import QuantizedTensor

    torch.manual_seed(0)
    values, weights = torch.randn(40, 1280), torch.randn(64, 1280)
    quantized = QuantizedTensor.from_float(weights.cuda(), layout)
    restored = quantized.dequantize().cpu()
    # Even with four bits, no weight is further off than this.
    agree(restored, weights, 0.2, "the weights")
    # With bytes, the values are rounded too.
    agree(torch.nn.functional.linear(values.cuda(), quantized), values @ restored.t(), 0.02)


@case(precision=["float", "fp16", "bf16"])
def lora_training(precision):
    """Train two steps, and the second again from the first one's checkpoint."""
    from peft import LoraConfig, get_peft_model
    from transformers import Trainer, TrainingArguments

    def learnt(device, folder, checkpoint=None):
        model = get_peft_model(small_llama(), LoraConfig(task_type="CAUSAL_LM"))
        options = {"use_cpu": True} if device == "cpu" else {precision: True}
        options.pop("float", None)
        # Adam would give a gradient that is mere rounding a whole step.
        arguments = TrainingArguments(
            folder, max_steps=2, save_steps=1, optim="sgd", learning_rate=10, **options
        )
        rows = [{"input_ids": row, "labels": row} for row in TOKENS]
        Trainer(model, arguments, train_dataset=rows).train(checkpoint)
        equal(model.device.type, device)
        # These start as zeros.
        return [weight for name, weight in model.named_parameters() if "lora_B" in name]

    want = learnt("cpu", "cpu")
    expect(want and all(weight.any() for weight in want), "Nothing was learnt.")
    tolerance = TOLERANCES[{"float": FLOAT, "fp16": HALF, "bf16": BRAIN}[precision]]
    agree(learnt("cuda", "gpu"), want, tolerance)
    agree(learnt("cuda", "again", "gpu/checkpoint-1"), want, tolerance, "resumed")


@case()
def keras_training():
    import keras

    torch.manual_seed(0)
    inputs = torch.randn(64, 8).numpy()

    def losses(device):
        with keras.device(device):
            # Constant weights, since each device has random numbers of its own.
            model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="zeros")])
            model.compile(keras.optimizers.SGD(0.1), "mse")
            fitted = model.fit(inputs, inputs.sum(1), epochs=3, shuffle=False, verbose=0)
        equal(model.weights[0].value.device.type, device)
        return torch.tensor(fitted.history["loss"])

    got = losses("cuda")
    agree(got, losses("cpu"), 1e-4)
    expect(got[-1] < got[0] / 2, "The loss did not fall.")


@case()
def loading_onto_the_gpu_offline():
    model = small_llama()
    model.save_pretrained("model")
    script = f"""
import torch, transformers
model = transformers.AutoModelForCausalLM.from_pretrained("model", device_map="auto")
torch.save(model(torch.tensor({TOKENS.tolist()}).cuda()).logits, "logits.pt")
"""
    run(["python", "-c", script], env={"HF_HUB_OFFLINE": "1"})
    agree(torch.load("logits.pt"), model(TOKENS).logits, TOLERANCES[FLOAT])


@case()
def mixture_of_experts():
    from transformers import Qwen3MoeConfig, Qwen3MoeForCausalLM

    torch.manual_seed(0)
    sizes = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
    model = Qwen3MoeForCausalLM(Qwen3MoeConfig(**SMALL, **sizes)).eval()
    compare(model, lambda model, tokens: model(tokens).logits, TOKENS)


@case()
def static_cache():
    options = {"max_new_tokens": 4, "do_sample": False, "cache_implementation": "static"}
    compare(small_llama(), lambda model, tokens: model.generate(tokens, **options), TOKENS[:1])


@case()
def trained_language_model():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    tokens = AutoTokenizer.from_pretrained(name)("The capital of France is", return_tensors="pt")
    model = AutoModelForCausalLM.from_pretrained(name, dtype=FLOAT)
    compare(model, lambda model, tokens: model(tokens).logits, tokens["input_ids"])


@case()
def hip_extension():
    from torch.utils.cpp_extension import load_inline

    if not shutil.which("ninja"):
        raise Skip("It needs an image from `extend --dev`.")
    declaration = "void twice(torch::Tensor values)"
    source = f"""
        __global__ void kernel(float *values) {{ values[threadIdx.x] *= 2; }}
        {declaration} {{ kernel<<<1, values.numel()>>>(values.data_ptr<float>()); }}
    """
    module = load_inline("twice", f"{declaration};", source, ["twice"], build_directory=os.getcwd())
    values = torch.arange(100.0).cuda()
    module.twice(values)
    agree(values, torch.arange(100.0) * 2, 0)
