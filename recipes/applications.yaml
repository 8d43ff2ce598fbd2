# What people want to run, and the framework to build for it.
format: 1
goals:
  chat: {title: Chat with a language model, application: llama-server}
  pictures: {title: Make pictures, application: diffusers}
  speech: {title: Transcribe speech, application: whisper}
  training: {title: Train a network, application: keras}
applications:
  llama-server:
    title: llama.cpp's server
    aliases: [gguf]
    framework: llama.cpp
    page: docs/chat.md
  ollama:
    title: Ollama
    framework: llama.cpp
    page: docs/chat.md
    note: >-
      rocmbuild does not build Ollama itself. llama.cpp's server runs GGUF models too, and Ollama's
      own Vulkan back end needs no ROCm.
  transformers:
    title: Transformers
    framework: pytorch
    page: docs/using.md#your-own-packages
    pip: [transformers]
  diffusers:
    title: Diffusers
    aliases: [stable-diffusion]
    framework: pytorch
    page: docs/pictures.md
    pip: [diffusers, transformers, accelerate]
  comfyui:
    title: ComfyUI
    aliases: [comfy]
    framework: pytorch
    page: docs/pictures.md#comfyui
    note: >-
      Then add its requirements with `rocmbuild extend --project`. It asks for PyTorch 2.7, so read
      which of its releases have run on 2.6 before you compile.
  whisper:
    title: Whisper
    aliases: [openai-whisper]
    framework: pytorch
    page: docs/speech.md
    pip: [transformers]
    apt: [ffmpeg]
    note: Transformers runs Whisper's models.
  keras:
    title: Keras
    framework: tensorflow
    page: docs/training.md
    note: That image has Keras 2. Keras 3 runs on pytorch.
