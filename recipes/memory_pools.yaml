# What `run --emulate --bounds` sets, so that the software GPU knows where each array ends. A
# framework's pool takes large blocks from HIP and cuts arrays out of them, so it is switched off.
format: 1

env:
  # HIP waits for each kernel, so that a traceback shows the line that launched it.
  AMD_SERIALIZE_KERNEL: 3
  # PyTorch, whose sources spell it the second way in some releases once they are converted to HIP.
  PYTORCH_NO_CUDA_MEMORY_CACHING: 1
  PYTORCH_NO_HIP_MEMORY_CACHING: 1

# For a pool without such a variable: Python that runs in a module once that has been imported.
after_import:
  cupy: cuda.set_allocator(None)
