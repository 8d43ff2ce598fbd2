"""Small random models, whose logits llama.cpp's own test compares with the CPU's."""

import re

from rocmbuild_full import case, expect, run

# Dense and sparse, attention and recurrence. The last three are younger than August 2025.
ARCHITECTURES = ["llama", "gpt-oss", "deepseek2", "mamba2", "qwen3next", "qwen35moe", "gemma4"]


@case(name=ARCHITECTURES)
def logits(name):
    said = run(["test-llama-archs", "--arch", name, "--backend", "ROCm0", "--seed", "1"])
    # It also ends well when it has compared nothing.
    expect(re.search(r"OK\S* +\(\d", said) and "test(s) passed" in said, said[-2000:])
