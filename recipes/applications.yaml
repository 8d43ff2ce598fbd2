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
  ollama:
    title: Ollama
    framework: llama.cpp
    note: >-
      rocmbuild does not build Ollama itself. llama.cpp's server runs GGUF models too, and Ollama's
      own Vulkan back end needs no ROCm.
  transformers:
    title: Transformers
    framework: pytorch
    pip: [transformers]
  diffusers:
    title: Diffusers
    aliases: [stable-diffusion]
    framework: pytorch
    pip: [diffusers, transformers, accelerate]
  comfyui:
    title: ComfyUI
    aliases: [comfy]
    framework: pytorch
    note: >-
      Add its requirements.txt with `rocmbuild extend`. Its current releases ask for PyTorch 2.7, so
      check the version that the plan gives.
  whisper:
    title: Whisper
    aliases: [openai-whisper]
    framework: pytorch
    pip: [transformers]
    apt: [ffmpeg]
    note: Transformers runs Whisper's models.
  keras:
    title: Keras
    framework: tensorflow
    note: The image has it as tf.keras.
