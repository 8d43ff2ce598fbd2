# What already exists for a card, without rocmbuild. `checked` is when the source was read; none of
# these has been run by this project.
format: 1
alternatives:
  - gfx: [gfx1010]
    what: AMD's own PyTorch wheels, which it builds for this card but does not test
    command: pip install --index-url https://stable.repo.amd.com/rocm/whl-next/ 'torch[device-gfx1010]'
    source: https://github.com/ROCm/TheRock/blob/main/RELEASES.md
    checked: 2026-12-25
  - gfx: [gfx906]
    what: pytorch.org's wheels for ROCm 6.3, the last that serve this card
    command: pip install --index-url https://download.pytorch.org/whl/rocm6.3 'torch==2.7.*'
    source: https://github.com/ROCm/ROCm/issues/4625
    checked: 2026-12-25
  - gfx: [gfx803]
    what: A community image with PyTorch on ROCm 6.4, and fixes that rocmbuild lacks there
    command: docker pull ghcr.io/schaka/rocm-migraphx-ort-torch-builder:rocm6.4.4-gfx803
    source: https://github.com/Schaka/rocm-gfx803
    checked: 2026-12-25
  - gfx: [gfx*]
    what: For language models, llama.cpp on Vulkan, which needs no ROCm
    command: >-
      docker run --device /dev/dri -p 127.0.0.1:8080:8080 -v "$PWD:/models"
      ghcr.io/ggml-org/llama.cpp:server-vulkan -m /models/MODEL.gguf
    source: https://github.com/ggml-org/llama.cpp/blob/master/docs/docker.md
    checked: 2026-12-29
  - gfx: [gfx*]
    what: For language models, Ollama on Vulkan
    command: OLLAMA_VULKAN=1 ollama serve
    source: https://github.com/ollama/ollama/blob/main/docs/gpu.mdx
    checked: 2026-12-29
