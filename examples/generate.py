"""Answers a question with a small language model, on the GPU. It needs PyTorch and transformers."""

import argparse

from transformers import AutoModelForCausalLM, AutoTokenizer, TextStreamer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--tokens", type=int, default=40)
    parser.add_argument("--device", default="cuda", help="ROCm's GPUs go by this name too")
    options = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(options.model)
    # These cards have no bfloat16 of their own, which most models are saved in.
    model = AutoModelForCausalLM.from_pretrained(options.model).float().to(options.device)
    chat = [{"role": "user", "content": options.question}]
    prompt = tokenizer.apply_chat_template(
        chat, add_generation_prompt=True, return_dict=True, return_tensors="pt"
    )
    streamer = TextStreamer(tokenizer, skip_prompt=True, skip_special_tokens=True)
    model.generate(
        **prompt.to(options.device),
        max_new_tokens=options.tokens,
        do_sample=False,
        streamer=streamer,
    )


if __name__ == "__main__":
    main()
