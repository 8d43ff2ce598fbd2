# What `rocmbuild diagnose` knows. The first of a cause's `clues` that holds gives its line: one of
# its `lines` matches, in a log with every sign of `needs`, one of `any_of` and none of `unless`.
# The causes under `explains` are then not reported. A sign is a list of patterns under `signs`, the
# target of a card in the log, or one of these:
# - wrong-override: the log sets an override that is not known to be safe for a card that it names;
#   foreign-override: that override is also for another family of instruction sets
# - known-gpu, only-discrete, only-integrated, only-nvidia: which kinds of GPU the log names
# - integrated-chosen: it names a card, but the GPU that is used is integrated
# - pin-within-offered, pin-beyond-offered: a version that pip cannot find lies among those that it
#   lists, or to one side of them
# - other-version-present: a missing library is also named with another version
# - same-version-present: the missing HIP runtime is also listed under a path
# A wrong cause is worse than none. So give a new cause logs in tests/diagnose/samples.py, with one
# in NO_KNOWN_CAUSE that comes close but is something else, and add its id to docs/reference.md.
# Patterns are RE2 and ignore case. A space stands for any white space, so write none inside [...].
# Within one severity, causes are reported in this order: the host, the installation, the build.
# In a remedy, {gfx} becomes the --gfx option for the GPU in the log.
format: 1

signs:
  # Each of these captures a value, from which the derived signs are worked out.
  card:
    - '\b((?:RX|WX)[\s_-]?\d{3,4}[MS]?)(?:XT|\b)'
    - '\b(Vega (?:56|64)|Radeon (?:Pro )?VII|R9 (?:Fury|Nano)|MI(?:25|50|60|100|210|250|300)|W[567][5-9]00|R9700)\b'
    - 'Radeon (RX Vega)[,)\r\n]'
    - '\b(Ellesmere|Baffin|Polaris|Fiji)(?:\s?\d\d)?\b'
  pci-id:
    - '\b1002:(?:0x)?([0-9a-f]{4})\b'
  stated-target:
    - '\b(?:ISA|Name|gcnArchName|GPU arch|AMD arch|AMDGPU version|compute|gpu_type|gfx_target|results on)[\s:=\x22\x27]{1,30}(?:amdgcn-amd-amdhsa--)?(gfx(?:1\d|[6-9])\d[0-9a-f])'
    - '\bDevice \d+:.{0,60}, (gfx(?:1\d|[6-9])\d[0-9a-f])'
  failing-target:
    - '(?:for GPU arch|for agent|Devices:)[\s:]{1,30}(?:\S+\.cpp.{0,100}\s)?(?:amdgcn-amd-amdhsa--)?(gfx(?:1\d|[6-9])\d[0-9a-f])'
    - 'amdgcn-amd-amdhsa--(gfx(?:1\d|[6-9])\d[0-9a-f])\S* - \[Not Found\]'
  device-in-use:
    - '\b(?:cuda:0|device 0|using device|device name)\W{1,6}(?:AMD )?(?:Radeon(?:\(TM\))? )?((?:RX|WX|Pro W)\s?\d{3,4}[MS]?|\d{3}M|80[456]0S|VII|Instinct MI\d+)'
    - '\bDevice 0:.{0,60}, (gfx(?:1\d|[6-9])\d[0-9a-f])'
  pin: ['satisfies the requirement \S+?==(\d[\w.+]*)']
  offered-version:
    - '\(from versions: (\d[\w.+]*)'
    - '\(from versions: [^)]*, (\d[\w.+]*)\)'
  mentioned-target:
    - '\b(gfx[0-9a-f]{3,4})\b'
  override:
    - 'HSA_OVERRIDE_GFX_VERSION\W{1,8}(\d{1,2}\.\d\.\d{1,2})'
  missing-library: &missing-library
    - '(lib(?:amdhip|amd_comgr|hip|hsa|hc_am|mcwamp|roc|rccl|miopen|cxlactivity)[\w-]*\.so(?:\.\d+)?)[.\d]*(?:: cannot open shared object| => not found)'
  library:
    - '(lib(?:amdhip|amd_comgr|hip|hsa|roc|rccl|miopen)[\w-]*\.so\.\d+)'
  installed-library:
    - '/(lib(?:amdhip64|hip_hcc)\.so(?:\.\d+)?)[.\d]*\s'

  nameless-device-in-use:
    - '\b(?:cuda:0|device 0|using device|device name)\W{1,6}AMD (?:Radeon(?:\(TM\))? (?:Vega \d+ )?Graphics|Ryzen)'
  names-card: ['\b(?:RX|Pro W)\s?[5-9]\d{3}']
  devices-chosen: ['(?:HIP|ROCR|CUDA)_VISIBLE_DEVICES\W{1,4}(?:\d|GPU-)']
  amd: ['rocm', '\bhip', 'radeon', 'amdgpu', '\bgfx\d']
  nvidia-card: ['GeForce|\b[GR]TX\s?\d{4}|\bTesla [A-Z]\d|NVIDIA [AHLB]\d\d|NVIDIA-SMI \d|\bsm_\d\d|nvidia/cuda:']
  old-card:
    - '\b(?:Tahiti|Pitcairn|Curacao|Cape Verde|Oland|Hainan|Bonaire|Kaveri|Kabini|Mullins|Topaz|Carrizo|Stoney|Caicos|Turks|Cayman)\b'
    - '\bR[579] M?(?:2[2-7]\d|280|3[3-7]\d|4[3-6]\d)X?\b|Radeon HD [2-8]\d{3}|\bgfx(?:60\d|70[02-5]|801|810)\b'
    - '\b1002:(?:0x)?(?:66[0-6]|67\d|68[0-3]|690)[0-9a-f]\b'
  kfd-has-gpu: ['kfd.{0,30}added device|Add (?:dGPU|APU) node|Device Type: GPU']
  apu-name: ['Radeon(?:\(TM\))? (?:RX )?(?:Vega (?:\d\d? |Mobile )?)?(?:Graphics|Gfx)|Radeon(?:\(TM\))? [678]\d0M\b|\biGPU\b']
  vega-apu:
    - '\bVega (?:[35-9]|11)\b|Ryzen \d (?:PRO )?[2-5]\d[025][05][GUH]'
    - 'HSA_OVERRIDE_GFX_VERSION\W{1,8}9\.0\.0\b'
  # No card that ROCm serves has less than 1 GiB.
  tiny-memory:
    - '\b\d{2,3}\.\d+ MiB total capacity|total capac\w+ of \d{2,3}\.\d+ MiB'
    - 'Total VRAM\W{1,3}\d{2,3} Mi?B|total_memory=\d{2,3}MB'
  small-memory:
    - '\b(?:[1-3]\.\d+|4\.00) GiB total capacity|total capac\w+ of (?:[1-3]\.\d+|4\.00) GiB|1024\.00 MiB total|capac\w+ of 1024\.00 MiB'
    - 'Total VRAM\W{1,3}[1-4]\d{3} Mi?B|\b(?:256|512|1024|2048)M of VRAM memory ready'
    - 'GPU:0 with \d{2,3} MB memory|totalMemory: \d{3}\.\d+MiB|deviceMemorySize: \d{3}\.\d+MiB'
    - 'ROCm0\b.{0,60}\b\d{2,3} MiB free|\btotal\W{1,3}(?:\d{3}\.\d MiB|[12]\.0 GiB)|\bVRAM: \d{3}\s?M'
  large-memory: ['\b(?:[5-9]|\d{2,3})\.\d+ GiB total capacity|total capac\w+ of (?:[5-9]|\d{2,3})\.\d+ GiB']
  torch: ['torch']
  rocm-torch:
    - '\b(?:py)?torch(?:\.__version__| version)?\W{1,6}\d[\w.]*\+rocm|(?m)^\W{0,3}\d\.\d[\w.]*\+rocm'
    - 'ROCM used to build PyTorch: \d|torch\.version\.hip[\s:=\x22\x27]{1,8}\d|cuda:0 AMD|\d\+git\w+ (?:AMD|Radeon)'
  torch-starting: ['from torch\._C import \*|_load_global_deps|torch\._C\._cuda_(?:init|getDeviceCount)|THCGeneral']
  torchaudio-frame: ['torchaudio[/\\](?:__init__|_extension|_internal|lib)|import torchaudio']
  cuda-package-frame:
    - '(?:ctranslate2|faster.whisper|bitsandbytes|onnxruntime|tensorrt|pycuda|numba[/\\]cuda|cupy_backends|flash_attn|auto_gptq|exllama\w*|deepspeed|paddle|llama_cpp)[/\\.]'
  ctranslate2-error: &ctranslate2-error
    - 'CUDA failed with error (?:CUDA driver version is insufficient|no CUDA-capable device)'
    - 'CTranslate2 package was not compiled with CUDA support'
    - 'Library libcu\w+\.so[.\d]* is not found or cannot be loaded|Unable to load any of \{libcudnn'
  hip-torch-absent: &hip-torch-absent ['lib(?:torch|c10)_hip\.so: cannot open shared object']
  rocm-bitsandbytes: ['libbitsandbytes_(?:rocm|hip)']
  triton: ['triton']
  tensors-on-cpu: ['device=cpu \(supported']
  numpy-2: ['numpy(?:\.__version__| version)?\W{1,6}2\.\d']
  llama-cpp: ['ggml|llama']
  miopen: ['miopen']
  products-right: ['matrix products: ok']
  tensile: ['tensile|rocblas|hipblaslt|hipsparselt|MessagePack\.[ch]pp']
  tensorflow-build: ['local_config_rocm|rocm_configure|find_rocm_config|crosstool_wrapper']
  tensorflow-kernel-build: ['kernel_gen/\w+_to_kernel']
  nvidia-compiler: ['libdevice|ptxas']
  cmake-error: ['CMake Error|Configuring incomplete']
  assembler-error: ['not a valid operand|cannot compile inline asm|invalid operand for instruction']
  torchvision-frame: ['torchvision[/\\]_meta_registrations']
  tensorflow-has-gpu: ['Created (?:TensorFlow )?device .{0,60}GPU:0']
  ollama-has-gpu: ['inference compute.{0,120}library=(?:rocm|cuda)']
  ollama-rocm: ['ollama[/\\]rocm|library=rocm']
  hcc-installed: ['(?:\.info/version(?:-dev)? |/opt/rocm-)(?:2\.\d|3\.[0-3]\.)']
  rocm-before-7: ['(?:\.info/version(?:-dev)? |rocm(?: version)?[\s:=_/-]{0,3})[3-6]\.\d']
  rocm-6-installed: ['(?:\.info/version(?:-dev)? |/opt/rocm-)[6-9]\.\d']
  rocm-7:
    - '(?:\.info/version(?:-dev)? |(?:rocm|hip)(?:-core|-runtime| version| runtime version)?[\s:=_/-]{0,3}v?)(?:7|10)\.\d'
    - 'libamdhip64\.so\.7|rocm-rel-7\.'
  rocm-6-0:
    - '(?:\.info/version(?:-dev)? |(?:rocm|hip)(?:-core|-runtime| version)?[\s:=_/-]{0,3}v?)6\.0\b|rocm_v6000\d|\.so\.[\d.]+\.6000\d'
  other-rocm:
    - '(?:\.info/version(?:-dev)? |(?:rocm|hip)(?:-core|-runtime| version)?[\s:=_/-]{0,3}v?)(?:[3-57]\.\d|6\.[1-9])|rocm_v(?:[57]|60[1-9])'
  sdma-off: ['HSA_ENABLE_SDMA\W{1,5}0']
  invalid-argument: ['invalid argument|hipErrorInvalidValue']
  stalled: ['\bhang(?:s|ing)?\b|\bhung\b|\bstuck\b|never returns|timed out|\^C|KeyboardInterrupt|SIGINT|Signal::Wait(?:Relaxed|Acquire)']
  bad-parameter: ['amdgpu\.(?:cwsr_enable=0|noretry=1)\b']
  emulator-failed: ['rocmbuild-gpu: failed:|failed: The software GPU stopped']
  bar-unassigned: ['BAR \d+.{0,60}(?:no space|failed to assign|can\W{1,3}t assign)|Problem resizing BAR0']
  other-probe-error: ['probe .{0,30}failed with error -(?:[02-9]|1[013-9]|1\b)']
  low-accuracy: ['accuracy: 0\.[0-8]']
  nightly-pin: &nightly-pin
    - '(?:satisfies the requirement|No matching distribution found for|there is no version of) \S+[=<~]=[\w.+]*(?:dev\d{6}|(?:a|rc)20\d{6})'
  offers-nightlies: ['\(from versions: \d[\w.+]*(?:dev|a|rc)20\d{6}']
  # pytorch.org removes the Triton that an old torch pins.
  triton-pin: &triton-pin ['(?:satisfies the requirement|No matching distribution found for) pytorch.triton.rocm==']
  names-python: ['\bpython\s?3\.\d', '\bcp3\d+\b', 'different python version|Requires-Python']
  no-devices: ['Could not initialize Tensile host: No devices found']
  hipblaslt-error: &hipblaslt-error
    - '(?:rocblaslt|hipblaslt) (?:error|warning): (?:Cannot read|Could not (?:load|initialize)|No paths matched|Heuristic Fetch Failed)'
    - '(?:Cannot|Could not|Failed to|Unable to) (?:read|load|open|find)\W{1,3}\S*hipblaslt[/\\]\S*Tensile'
    - 'hipblaslt[/\\]library\S*Tensile\S*\W{1,4}(?:No such file|Illegal seek|not found)'
  renamed-hip: ['libamdhip64']
  kfd-opens: ['\bAble to open /dev/kfd']
  lsmod-absent: &lsmod-absent
    - 'lsmod\W{1,4}(?:command )?not found'
    - '(?:command not found|No such file or directory)\W{1,4}(?:/s?bin/)?lsmod'
    - 'lsmod\W{1,4}No such file'
  kfd-absent: &kfd-absent
    - '/dev/kfd\W+(?:(?:read-write|failed|error|device|is|was|O_\w+|\d+)\W+)*(?:no such file|no such device|ENOENT|not found|does not exist|not a device node)'
    - '(?:No such file or directory|ENOENT)\W{1,4}/dev/kfd'
  gpu-illegal-instruction:
    - 'an illegal instruction was encountered'
    - 'illegal instruction (?:in command stream|detected)'
    - 'HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION'
  queue-lost-otherwise:
    - 'MES(?:\(\d\))? failed to respon|hardware queue (?:from|to) MES'
    - 'out of memory|hipErrorOutOfMemory|No more SDMA queue|create new usermode queue because'
  offline:
    - 'Temporary failure in name resolution|Name or service not known|Network is unreachable'
    - 'Could not fetch URL|Retrying \(Retry\(total=0'

causes:
  above-4g-decoding:
    severity: fatal
    message: The board cannot map the card's memory, so the driver cannot start it.
    remedy: Turn on Above 4G Decoding in the BIOS; that may need CSM to be off. No rebuild can help.
    explains: [pcie-atomics, kfd-missing, rocm7-rejects-gfx803, no-gpu-visible, ollama-skips-card]
    clues:
      - lines:
          - 'amdgpu: probe of \S+ failed with error -12\b'
          - 'probe with driver amdgpu failed with error -12\b'
      - needs: [bar-unassigned]
        unless: [other-probe-error]
        lines: ['Fatal error during GPU init']

  pcie-atomics:
    severity: fatal
    message: The CPU, the board or the slot gives this GPU no PCIe atomics, and the driver or the
      runtime needs them.
    remedy: Move the card to a PCIe 3.0 slot that is wired to the CPU, not to the chipset, and check
      with `rocmbuild doctor`. No rebuild can help a card that the driver skips.
    explains: [kfd-missing, rocm7-rejects-gfx803, no-gpu-visible]
    clues:
      - lines:
          - 'PCI rejects atomics'
          - 'PCIe? atomics (?:are )?not (?:enabled|supported|available)'
          - 'hostcall not supported'

  card-too-old:
    severity: fatal
    message: The card is of a generation on which the driver does not compute, or which ROCm's
      libraries never served.
    remedy: No rebuild can help. Try a program's Vulkan or OpenCL back end, or use a newer card.
    explains: [kfd-missing, no-gpu-visible, ollama-skips-card, no-binary-for-gpu, wrong-gfx-override]
    clues:
      - unless: [kfd-has-gpu]
        lines: ['\b(?:TAHITI|PITCAIRN|VERDE|OLAND|HAINAN|BONAIRE|KAVERI|KABINI|MULLINS|TOPAZ|CARRIZO|STONEY) not supported in kfd']
      - needs: [old-card]
        unless: [known-gpu, apu-name]
        lines:
          - 'kfd not supported on this ASIC|kgd2kfd_probe failed|amdgpu too old gfx|amdgpu is not supported'
          - 'Unable to open /dev/kfd read-write: (?:Cannot allocate memory|Invalid argument|Bad address|Resource temp)'
          - 'Call returned (?:4104|HSA_STATUS_ERROR_OUT_OF_RESOURCES)|ROCk module is NOT loaded'
          - 'No HIP GPUs are available|no ROCm-capable device is detected|hipErrorNo(?:Device|BinaryForGpu)'

  kfd-permission:
    severity: fatal
    message: The GPU's device files exist, but this user may not open them.
    remedy: Join their group (`sudo usermod -aG render,video $USER`) and log in again. A container
      needs the host's group numbers, which `rocmbuild run` passes. A rootless engine drops your
      groups, so there use `sudo setfacl -m u:$USER:rw /dev/kfd /dev/dri/renderD*` or a udev rule.
    explains: [kfd-missing, rocm7-rejects-gfx803, no-gpu-visible]
    clues:
      - lines:
          - '/dev/(?:kfd|dri/renderD\d+)\W+(?:(?:read-write|failed|error|errno|device|O_\w+|\d+)\W+)*(?:Permission denied|Operation not permitted|EACCES)'
          - '(?:Permission denied|no permission)\W+(?:(?:to|open|opening|access|accessing|on|for|when)\W+)*/dev/(?:kfd|dri/renderD)'
          - 'permissions? not set up.{0,120}/dev/kfd'
          - 'kfd driver loaded but permission denied'
      - lines: ['is not (?:a )?member of \W{0,3}(?:video|render|nogroup)\W{0,3} group']
        unless: [kfd-absent, kfd-opens]

  kfd-missing:
    severity: fatal
    message: There is no /dev/kfd. Either the host is not Linux with the amdgpu driver loaded, or the
      container was not given the device, or it runs in Docker Desktop, which has none.
    remedy: Run `rocmbuild doctor` on the host. `rocmbuild run` starts a container with the devices
      (--device=/dev/kfd --device=/dev/dri).
    explains: [rocm7-rejects-gfx803, no-gpu-visible]
    clues:
      - lines: *kfd-absent
      - lines:
          - 'ROCk module is NOT (?:loaded|live)'
          - 'amdgpu not found in modules'
          - 'Module amdgpu not found'
        unless: [lsmod-absent]

  docker-group-unknown:
    severity: fatal
    message: Docker looks a --group-add name up inside the image, which has no such group.
      `keep-groups` is Podman's.
    remedy: Pass the host's group numbers, as in `--group-add "$(stat -c %g /dev/kfd)"`.
      `rocmbuild run` does so.
    clues:
      - lines: ['unable to find group \W?[\w-]+', 'no matching entries in group file']

  rocm7-rejects-gfx803:
    severity: fatal
    message: ROCm 7's runtime does not start where a gfx803 card is present, and then serves no other
      card in the machine either.
    remedy: Use a stack that `rocmbuild list --gfx gfx803` names. To use another card with ROCm 7,
      keep this one's render node out of the container.
    explains: [no-gpu-visible]
    clues:
      - lines: ['uses a deprecated doorbell type']
      - needs: [gfx803, rocm-7]
        lines:
          - &generic-hsa-error 'HSA_STATUS_ERROR\W{1,4}A generic error|Call returned HSA_STATUS_ERROR\b'
          - 'hsa_init\W{0,3} failed|Failed to initialize HSA|HSA_STATUS_ERROR \(0x1000\)'
          - 'No HIP GPUs are available|no ROCm-capable device is detected|hipErrorNoDevice'
      - needs: [gfx803]
        unless: [rocm-before-7]
        lines: [*generic-hsa-error]

  queue-refused:
    severity: fatal
    message: The kernel's driver did not give the runtime a queue. From 6.12 on, Linux refuses every
      queue of ROCm before 5.2, and its first releases of that kind also those of gfx803 cards.
    remedy: Run `rocmbuild doctor`, which knows both cases. Images that `rocmbuild build {gfx}` makes
      today have the fix for the first. Linux 6.11 and earlier have neither fault.
    explains: [emulator-stop]
    clues:
      - lines: ['Linux 6\.12 and later refuse this queue']
      - unless: [queue-lost-otherwise]
        lines:
          - 'hsa_queue_create failed!'
          - 'Queue create failed at hsaKmtCreateQueue'

  apu-scheduler-hang:
    severity: fatal
    message: The driver's scheduler (MES) hangs, as it is known to on gfx1103 and similar integrated
      GPUs, with or without an override.
    remedy: The fault is the kernel's or the firmware's, so no rebuild can help. Try a newer kernel and
      firmware package.
    explains: [wrong-gfx-override]
    clues:
      - unless: [only-discrete]
        lines:
          - 'MES(?:\(\d\))? failed to respon(?:d|se)'
          - 'failed to (?:remove|add) hardware queue (?:from|to) MES'
          - 'MES might be in unrecoverable state'
      - needs: [gfx1103]
        unless: [foreign-override, names-card]
        lines: ['HW Exception by GPU node.{0,80}GPU Hang']

  gfx900-sdma:
    severity: fatal
    message: ROCm 6.0's copies hang or fail on the DMA engines of Vega 10 cards and Vega APUs.
    remedy: Set HSA_ENABLE_SDMA=0, as the images of `rocmbuild build {gfx}` do on that release, or use
      ROCm 5.7 or 6.1.
    clues:
      - needs: [rocm-6-0, invalid-argument]
        any_of: &vega [gfx900, gfx902, gfx909, gfx90c, vega-apu]
        unless: [sdma-off, names-card]
        lines: ['hipMemGetInfo|mem_get_info']
      - needs: [rocm-6-0, stalled]
        any_of: *vega
        unless: [sdma-off, names-card]
        lines: ['hipMemcpy|hsa_amd_memory_async_copy|HSA Async Copy|\.(?:to\(\W?(?:cuda|device)|cuda\(\)|cpu\(\))']
      - needs: [rocm-6-0]
        any_of: *vega
        unless: [sdma-off, names-card]
        lines:
          - 'HSA copy.{0,40}failed with code|hsa_amd_memory_async_copy\S* failed|ring sdma\d timeout'
          - 'timed out waiting for llama runner'
      # Ollama brought its own ROCm 6.0, and its log need not say so.
      - needs: [gfx900, invalid-argument]
        unless: [sdma-off, other-rocm]
        lines: ['hipMemGetInfo\(free, total\)']

  gfx803-host-setting:
    severity: fatal
    message: The gfx803 card hung or was reset on a host that was booted with amdgpu.cwsr_enable=0 or
      amdgpu.noretry=1. Owners report that both cause this.
    remedy: Remove that parameter and reboot. `rocmbuild doctor` also checks the memory's clock and PCIe
      power saving.
    clues:
      - needs: [gfx803, bad-parameter]
        lines: ['GPU reset begin|GPU Hang|qcm fence wait loop timeout|ring \w[\w.]* timeout']

  integrated-gpu-chosen:
    severity: fatal
    message: The program seems to be using the processor's integrated GPU, not the card beside it.
    remedy: Choose the card with HIP_VISIBLE_DEVICES, or with `rocmbuild run --gpu N`. If the error
      stays, `rocmbuild audit PATH {gfx}` tells whether the card's own code is there.
    explains: [no-binary-for-gpu, tensile-library-missing, wrong-gfx-override, gpu-memory-taken]
    clues:
      - needs: [integrated-chosen]
        lines:
          - 'invalid device function|no kernel image is available|hipErrorNoBinaryForGpu'
          - 'hipErrorInvalidDeviceFunction|shared object initialization failed'
          - 'rocBLAS error: (?:Cannot read|Could not load)'
          - 'Memory access fault|Segmentation fault|HSA_STATUS_ERROR_(?:MEMORY_|INVALID_ISA)'
      - needs: [card, tiny-memory]
        unless: [large-memory]
        lines: &out-of-memory
          - '\b(?:HIP|ROCm|CUDA) (?:error: )?out of memory|hipErrorOutOfMemory|hipErrorMemoryAllocation|HIP_ERROR_OutOfMemory'
          - 'OutOfMemoryError|OOM when allocating tensor|(?:cuda|hip)Malloc failed|failed to allocate.{0,80}from device'

  wrong-gfx-override:
    severity: fatal
    message: HSA_OVERRIDE_GFX_VERSION makes this GPU run code for another instruction set.
    remedy: Unset it, and build for the real card with `rocmbuild build {gfx}`. `rocmbuild run` sets
      an override only where it is safe.
    explains: [cpu-lacks-avx]
    clues:
      - needs: [wrong-override]
        lines:
          - 'HSA_STATUS_ERROR_(?:MEMORY_|ILLEGAL_INSTRUCTION|INVALID_ISA|EXCEPTION)'
          - 'Memory access fault|illegal memory access|hipErrorIllegalAddress|hipErrorLaunchFailure'
          - 'HW Exception|GPU Hang|GPU reset|ring \w[\w.]* timeout|illegal instruction'
      - needs: [foreign-override]
        lines: ['Segmentation fault|segfault|SIGSEGV|SIGABRT|core dumped']

  cpu-lacks-avx:
    severity: fatal
    message: The program uses CPU instructions, usually AVX or AVX2, that this processor lacks. The
      GPU is not involved.
    remedy: "`rocmbuild build {gfx} --cpu-level x86-64` makes a wheel for any 64-bit processor."
    clues:
      - lines:
          - 'compiled to use [\w.]+ instructions, but these aren'
          - 'built using AVX instructions, which your CPU'
          - 'trap invalid opcode'
          - '\bSIGILL\b[^,=]|exit code:? 132\b|Exited \(132\)'
      - lines: ['Illegal (?:hardware )?instruction']
        unless: [gpu-illegal-instruction]

  exec-stack-refused:
    severity: fatal
    message: The library asks for an executable stack, which glibc 2.41 and later refuse.
    remedy: Run `patchelf --clear-execstack` on that library and on libhiprtc.so beside it, or use
      `rocmbuild run`, whose images hold a glibc that suits their ROCm.
    clues:
      - lines: ['cannot enable executable stack']

  rocm-soname-mismatch:
    severity: fatal
    message: The wheel was built against another ROCm release than the one that is installed.
    remedy: Build it for the installed release with `rocmbuild build {gfx} --rocm VERSION`, or use
      `rocmbuild run`, whose images hold the ROCm that their wheel was built on. If the very file that
      it asks for is installed, put its folder on LD_LIBRARY_PATH instead.
    explains: [rocm-library-not-found]
    clues:
      - lines: *missing-library
        needs: [other-version-present]
      # No ROCm lacks its HIP runtime, whose number changes with each major release.
      - lines: ['lib(?:amdhip64|hip_hcc)\.so\.\d[.\d]*(?:: cannot open shared object| => not found)']
        unless: [same-version-present]
      - lines: ['libhip_hcc\.so: cannot open shared object']
        needs: [renamed-hip]
      # These went with the hcc compiler, in ROCm 3.5.
      - lines: ['lib(?:mcwamp|hc_am)\w*\.so[.\d]*(?:: cannot open shared object| => not found)']
        unless: [hcc-installed]
      - lines: ['lib(?:rocblas\.so\.[03]|hipblas\.so\.[01]|hipsparse\.so\.0|hiprtc\.so\.5)(?:: cannot open shared object| => not found)']
        needs: [rocm-6-installed]
      - lines:
          - 'undefined symbol: _Z(?:NK?(?:8hip_impl|2hc\d|6Kalmar|3hip\d)|\d+(?:hip[A-Z]|roc(?:blas|sparse|rand)_))'
          - 'version \W{0,3}(?:hip|ROCR|amd_comgr)_\d[\d.]*\W{0,3} not found'
          - '\.so[.\d]*: undefined symbol: (?:hip[A-Za-z]|hsa_|roc(?:blas|sparse|solver|fft|rand|tracer)_|miopen|amd_comgr_)'
          - 'Cannot find rocm library hip_hcc'

  rocm-library-not-found:
    severity: fatal
    message: A ROCm library is not installed, or the loader does not see it.
    remedy: Install its package, and run `sudo ldconfig` or put its folder on LD_LIBRARY_PATH. If only
      another version of it is there, the wheel was made for another ROCm. `rocmbuild run` avoids both.
    explains: [no-gpu-visible]
    clues:
      - lines: *missing-library
      - lines: ['Could not (?:load dynamic|dlopen) library \W{0,3}lib(?:amdhip|hip|roc|rccl|miopen)']

  protobuf-too-new:
    severity: fatal
    message: The installed protobuf is too new for this TensorFlow or this Python.
    remedy: Run `pip install 'protobuf<3.20'`. The images of `rocmbuild build` pin a version that fits.
    explains: [python-abi-mismatch]
    clues:
      - lines:
          - 'Descriptors can\s?not (?:not )?be created directly'
          - 'generated code is out of date and must be regenerated'
          - 'Downgrade the protobuf package to 3\.20'
          - 'protobuf\W{0,3} requires (?:a different )?Python'

  numpy-too-new:
    severity: fatal
    message: The installed NumPy is too new for the framework, or for another compiled package.
    remedy: Run `pip install 'numpy<2'`, or `'numpy<1.24'` where np.object or the like is missing.
    clues:
      - lines:
          - 'compiled using NumPy 1\.x cannot be run in|_ARRAY_API not found'
          - 'numpy\.dtype size changed.{0,80}Expected 96 from C header, got 88'
          - 'against ABI version 0x10+9 but this version of numpy is 0x2'
          - 'was removed in the NumPy 2\.\d release'
          - 'module \Wnumpy\W has no attribute \W(?:object|bool|int|float|typeDict|bool8)\W'
          - '(?:tensorflow|torch|cupy)\S* \S+ requires numpy<\S+ but you have numpy 2'
      - needs: [numpy-2]
        lines: ['RuntimeError: Numpy is not available|numpy\.core\.(?:multiarray|umath|_multiarray_umath) failed to import']

  pip-version-gone:
    severity: fatal
    message: The index does not have the pinned version; nightly builds are removed after some weeks.
      The Python is not at fault.
    remedy: Pin a version that the index lists. `rocmbuild build {gfx}` makes a wheel that you can keep.
    clues:
      - lines: *nightly-pin
        unless: [offline]
      - lines: *triton-pin
        unless: [offline]
      - lines: ['satisfies the requirement \S+==']
        any_of: [pin-within-offered, offers-nightlies]
      - lines: ['HTTP error 40[34] while getting \S+(?:dev|a|rc)20\d{6}']

  python-abi-mismatch:
    severity: fatal
    message: The wheel does not fit this Python, or none was published for it.
    remedy: Use a Python that it was built for (3.6 means 3.6.1 or later), or build one for yours with
      `rocmbuild build {gfx} --python VERSION`.
    clues:
      - lines:
          - '\.so[.\d]*: undefined symbol: _?Py[A-Za-z]*_\w'
          - 'ImportError.{0,300}undefined symbol: _?Py'
          - 'is not a supported wheel on this platform'
          - 'Package \S+ requires a different Python'
          - 'compiled for Python \d[\d.]*, but the interpreter'
          - 'libpython\d[\w.]*: cannot open shared object'
          - 'no wheels with a matching Python (?:ABI|version|implementation) tag'
      - lines: &no-wheel
          - '(?:No matching distribution found for|version that satisfies the requirement) (?:tensorflow|tf.nightly|torch|pytorch|cupy|jaxlib)'
        unless: [offline, nightly-pin, triton-pin, pin-within-offered, pin-beyond-offered]
      # The versions on offer all lie to one side of the pin, as they do for too new or old a Python.
      - lines: *no-wheel
        needs: [pin-beyond-offered, names-python]
        unless: [nightly-pin, triton-pin, offers-nightlies]

  torchvision-mismatch:
    severity: fatal
    message: This torchvision was built for another torch.
    remedy: Install the pair that was built together. `rocmbuild build {gfx} --framework pytorch` makes
      one.
    explains: [torch-too-old]
    clues:
      - lines:
          - 'operator torchvision::\w+ does not exist|No such operator torchvision::'
          - 'Couldn\W{1,3}t load custom C\+\+ ops'
          - 'PyTorch and torchvision were compiled with different'
          - 'Could not run \Wtorchvision::\w+\W with arguments from the \W(?:CUDA|HIP)'
          - 'partially initialized module \Wtorchvision\W has no attribute \Wextension'
          - 'torchvision[/\\]_C\S*\.so: undefined symbol: _ZNK?(?:3c10|2at|5torch)'
          - 'torchvision \S+ (?:requires|has requirement) torch==\S+ but you'
      - needs: [torchvision-frame]
        lines: ['module \Wtorch[\w.]*\W has no attribute']

  torchaudio-mismatch:
    severity: fatal
    message: This torchaudio was built for CUDA, or for another torch. PyTorch itself is not the cause.
    remedy: Install a torchaudio that was built against this torch. `rocmbuild build {gfx} --framework
      pytorch --rocm 5.7-debian` makes both.
    explains: [torch-too-old]
    clues:
      - lines:
          - 'PyTorch and TorchAudio were compiled with different'
          - '(?:lib|_)torchaudio[\w.-]*\.so: undefined symbol: (?:_ZN?K?T?[VI]?N?(?:3c10|2at|5torch)|aoti_|torch_)'
          - 'torchaudio \S+ (?:requires|has requirement) torch==\S+ but you'
      - needs: [torchaudio-frame]
        unless: [torch-starting]
        lines: ['lib(?:c10_cuda|torch_cuda\w*|cudart)\.so[.\d]*: cannot open shared object']
      - unless: [missing-library, hip-torch-absent]
        lines: ['Could not load this library: \S*(?:lib|_)torchaudio(?:\.abi3)?\.so']

  torch-lacks-distributed:
    severity: fatal
    message: This PyTorch was built without torch.distributed, and a package uses it without checking.
    remedy: Use a release of that package which checks torch.distributed.is_available() first; the
      traceback names it. For Transformers and Keras on one GPU, `rocmbuild build {gfx} --framework
      pytorch --rocm 5.7-debian` has a fix.
    explains: [torch-too-old]
    clues:
      - lines:
          - 'No module named \Wtorch\._C\._distributed_c10d|module \Wtorch\._C\W has no attribute \W_(?:distributed_c10d|c10d_init)'
          - 'module \Wtorch\.distributed\W has no attribute \W(?:is_initialized|init_process_group|get_rank|get_world_size|ReduceOp|group|ProcessGroup|Store|Backend|barrier|all_reduce)\b'
          - 'cannot import name \W(?:is_initialized|init_process_group|get_rank|ReduceOp|group|ProcessGroup|\w*Store|Backend)\W from \Wtorch\.distributed[^.\w]'

  torch-too-old:
    severity: fatal
    message: The application needs a newer PyTorch.
    remedy: "`rocmbuild list {gfx} --framework pytorch` shows the versions that can be built for the
      card. ComfyUI asks for 2.7; rocmbuild's 2.6 has a fix for it (docs/frameworks.md)."
    clues:
      - lines:
          - 'infer_schema\(func\): Parameter \w+ has unsupported type list\['
          # Names that PyTorch gained from 2.0 on. Any other missing name may be a typo, or removed.
          - 'module \Wtorch[\w.]*\W has no attribute \W(?:custom_op|register_fake|register_autograd|impl_abstract|infer_schema|float[48]_e\w+|uint(?:16|32|64)|compiler?|is_compiling|xpu|mps|accelerator|RMSNorm|rms_norm|(?:add_)?safe_globals|scaled_dot_product_attention|register_pytree_node|[gs]et_default_device|GradScaler|OutOfMemoryError|attention)\b'
          - 'No module named \Wtorch\.(?:nn\.attention|_dynamo|_inductor|compiler|_custom_ops|distributed\.(?:tensor|device_mesh))\b'
          - 'cannot import name \W(?:custom_op|register_fake|RMSNorm|GradScaler|SDPBackend|sdpa_kernel|DTensor|add_safe_globals)\W from \Wtorch'
          - 'scaled_dot_product_attention\(\) got an unexpected keyword argument \W(?:scale|enable_gqa)'
          - 'requires torch>=?\d\S* but you have torch'
          - '(?:Py)?Torch\s?>=\s?\d[\d.]* is required'
          - '(?:requires?|needs?) (?:Py)?Torch (?:version )?v?\d[\d.]* or (?:later|newer|higher|above)'
          - 'upgrade (?:Py)?torch to at least|(?:py)?torch version (?:\S+ )?is too old'

  torch-not-rocm-build:
    severity: fatal
    message: This PyTorch is the build for NVIDIA cards or for the CPU.
    remedy: Replace it with a ROCm build, in which torch.version.hip is not None.
      `rocmbuild build {gfx} --framework pytorch` makes one.
    explains: [no-gpu-visible]
    clues:
      - lines:
          - 'Torch not compiled with (?:CUDA|ROCm) enabled'
          - 'Found no NVIDIA driver on your system'
          - 'NVIDIA driver on your system is too old'
          - 'torch\.version\.hip\W{1,8}(?:is )?None'
          - 'ROCM used to build PyTorch: N/A'
      - lines: *hip-torch-absent
        unless: [only-nvidia, rocm-torch]
      - needs: [torch]
        lines: ['\d\+(?:cu\d+|cpu)\W{1,4}False']
      - needs: [torch]
        unless: [rocm-torch, cuda-package-frame, torchaudio-frame, ctranslate2-error]
        lines: &needs-cuda
          - 'CUDA driver version is insufficient'
          - 'no CUDA-capable device is detected'
          - 'No CUDA GPUs are available'
          - '(?:Error|Exception).{0,80}lib(?:cuda|cudart|cudnn\w*|cublas\w*|nvrtc|nvinfer)\.so[.\d]*: cannot open'
      - needs: [torch-starting]
        lines: *needs-cuda

  cuda-only-package:
    severity: fatal
    message: A package with its own GPU code is the build for NVIDIA's CUDA, as the stock CTranslate2 of
      faster-whisper and WhisperX is. A ROCm PyTorch beside it does not help it.
    remedy: Run that package on the CPU, or replace it with one that computes through PyTorch. For
      Whisper, `rocmbuild plan {gfx} --framework whisper` says how.
    clues:
      - lines: *ctranslate2-error
        unless: [only-nvidia]
      - needs: [amd]
        unless: [rocm-bitsandbytes]
        lines:
          - 'CUDA Setup failed despite (?:GPU|CUDA) being available'
          - 'libonnxruntime_providers_(?:cuda|tensorrt)\.so with error: lib(?:cu|nv)'
      - needs: [rocm-torch]
        lines: ['flash_attn was requested, but nvcc was not found']
      - any_of: [rocm-torch, cuda-package-frame]
        unless: [only-nvidia, torch-starting, torchaudio-frame]
        lines: *needs-cuda

  triton-lacks-target:
    severity: fatal
    message: This Triton has no back end for the card.
    remedy: Turn off the program's Triton kernels and torch.compile (TORCHDYNAMO_DISABLE=1), or use a
      fork of Triton for this card. Rebuilding PyTorch does not help.
    clues:
      - lines: ['error: unsupported target: \W{1,3}gfx']
      - needs: [triton]
        lines:
          - 'unsupported (?:AMD(?:GPU)? )?(?:target|ISA family|arch(?:itecture)?)\W{1,5}gfx'
          - 'gfx\w+\W{1,3} is not a recognized processor'
          - 'LLVM ERROR: Cannot select: intrinsic %llvm\.amdgcn'
          - 'Found (?:AMD|Radeon).{0,60}too old to be supported by the triton'

  xformers-lacks-card:
    severity: fatal
    message: xFormers has no attention kernel for this card, or for this data type on it.
    remedy: Run `pip uninstall xformers`, and let the program use PyTorch's own attention
      (scaled_dot_product_attention).
    clues:
      - unless: [only-nvidia, tensors-on-cpu]
        lines:
          - 'No operator found for \W{0,3}memory_efficient_attention'
          - 'No such operator xformers::efficient_attention|Could not run \Wxformers::efficient_attention'

  gfx-not-in-allow-list:
    severity: fatal
    message: TensorFlow sees the GPU, refuses it because its own list of targets lacks it, and runs on
      the CPU.
    remedy: "`rocmbuild build {gfx} --framework tensorflow` makes one that accepts the card. For an
      RX 6400 to 6750, HSA_OVERRIDE_GFX_VERSION=10.3.0 is enough."
    explains: [no-gpu-visible]
    clues:
      - lines:
          - 'Ignoring visible gpu device.{0,300}with AMDGPU'
          - 'The supported AMDGPU versions are'
          - 'minimum required AMDGPU (?:ISA|version)'
        unless: [tensorflow-has-gpu]

  ollama-skips-card:
    severity: fatal
    message: Ollama found no rocBLAS kernels for the card, and does not use it through ROCm.
    remedy: Give Ollama a rocBLAS that holds the target (`rocmbuild build {gfx} --library rocblas`), set
      an override where `rocmbuild plan {gfx}` names a safe one, or use Ollama's Vulkan back end.
    explains: [tensile-library-missing, integrated-gpu-chosen, no-gpu-visible]
    clues:
      - unless: [ollama-has-gpu]
        lines:
          - 'amdgpu is not supported(?: \(supported types|\W{1,3} (?:gpu|library|supported_types))'
          - 'amdgpu too old gfx|no rocblas support for gfx target'
      - needs: [ollama-rocm]
        unless: [ollama-has-gpu, kfd-absent]
        lines: ['filtering device which didn\W{1,3}t fully initialize|removing unsupported or overlapping GPU']

  tensile-library-missing:
    severity: fatal
    message: This rocBLAS has no matrix kernels for the GPU.
    remedy: "`rocmbuild build {gfx}` rebuilds rocBLAS for it along with the framework; add
      `--library rocblas` for the library alone."
    clues:
      - lines: ['rocBLAS (?:error|warning): (?:Cannot read|Could not load|No paths matched)']
      - unless: [hipblaslt-error, no-devices]
        lines:
          - '(?:Cannot|Could not|Failed to|Unable to) (?:read|load|open|find)\b.{0,400}TensileLibrary'
          - 'TensileLibrary[\w.-]*\W{1,4}(?:No such file|Illegal seek|not found)'
          - 'Could not initialize Tensile (?:host|library)'
          - 'List of available TensileLibrary Files'

  no-binary-for-gpu:
    severity: fatal
    message: The framework, or a ROCm library that it loads, holds no machine code for this GPU.
    remedy: "`rocmbuild audit PATH {gfx}` names the files that lack it, and `rocmbuild build {gfx}`
      makes a wheel and an image that have it."
    clues:
      - lines:
          - 'hipErrorNoBinaryForGpu|HIP_ERROR_NoBinaryForGpu|hipErrorInvalidDeviceFunction'
          - 'No device code (?:available )?for (?:function|agent)'
          - 'Unable to find code object for all current devices'
          - 'find binary for current devices'
          - 'No compatible code objects? found'
          - 'HSA_STATUS_ERROR_INVALID_ISA|hipErrorSharedObjectInitFailed'
      - needs: [amd]
        lines:
          - 'invalid device function'
          - 'no kernel image is available'
          - 'device kernel image is invalid'
          - 'shared object initialization failed'

  miopen-batchnorm-assembly:
    severity: fatal
    message: MIOpen's batch-norm kernels use an instruction that RDNA lacks, on targets that MIOpen does
      not recognise.
    remedy: rocmbuild's images for gfx101x have the fix miopen-navi-batch-norm. Elsewhere, keep batch norm
      off MIOpen (`torch.backends.cudnn.enabled = False`), or use a newer MIOpen.
      An RX 6400 to 6750 can use HSA_OVERRIDE_GFX_VERSION=10.3.0.
    explains: [wrong-gfx-override]
    clues:
      - needs: [assembler-error]
        lines: ['v_add_f32 \S+ \S+ \S+ row_bcast:(?:15|31)']

  device-bitcode-missing:
    severity: fatal
    message: The compiler cannot find ROCm's device libraries.
    remedy: Run `export ROCM_PATH=/opt/rocm`, with the folder where ROCm is, and check that
      rocm-device-libs is installed.
    explains: [tf-kernel-compile-failed]
    clues:
      - lines:
          - 'bitcode module (?:not found|is required)'
          - 'cannot find ROCm device librar'
          - '(?:ocml|ockl|opencl|oclc_\w+)(?:\.amdgcn)?\.bc\W{1,4}(?:No such file|not found|was not found)'

  tf-kernel-compile-failed:
    severity: fatal
    message: TensorFlow could not compile a kernel at run time, which needs ROCm's linker and its
      device libraries.
    remedy: Check that llvm/bin/ld.lld and amdgcn/bitcode are in ROCm's folder, and that ROCM_PATH names
      it. AMD's wheels may ignore that variable and look in /opt/rocm-X.Y.0; make that a link to yours.
    clues:
      - lines: ['unable to find ld\.lld in PATH']
      - unless: [tensorflow-kernel-build]
        lines: ['Failure when generating HSACO']
      - needs: [amd]
        unless: [nvidia-compiler]
        lines: ['JIT compilation failed']

  libstdcxx-headers-missing:
    severity: fatal
    message: ROCm's clang picked a GCC whose C++ headers are not installed.
    remedy: Install them for the newest GCC in /usr/lib/gcc; on Ubuntu 22.04,
      `sudo apt install libstdc++-12-dev`.
    clues:
      - lines:
          - '[^\w/](?:cmath|cstdlib|cstddef|cstdint|cstdio|cstring|cassert|climits|limits|type_traits|utility|algorithm|iostream|vector|string|memory|new|array|atomic|functional|initializer_list|bits/c\+\+config\.h)\W{1,3} file not found'
          - 'Could not find standard C\+\+ header'
          - '(?:unable to find library|cannot find) -lstdc\+\+'

  apu-memory-small:
    severity: fatal
    message: The integrated GPU has only the little memory that the firmware reserves for it.
    remedy: Raise the UMA frame buffer size in the BIOS, or boot Linux 6.10 or later, which lends it
      main memory.
    explains: [gpu-memory-taken]
    clues:
      - needs: [tiny-memory]
        unless: [card, only-nvidia, large-memory]
        lines: *out-of-memory
      - needs: [small-memory]
        any_of: [only-integrated, apu-name]
        unless: [card, large-memory]
        lines: *out-of-memory
      - unless: [card, ollama-has-gpu]
        lines: ['unsupported Radeon iGPU detected skipping']

  gpu-memory-taken:
    severity: fatal
    message: The GPU has no memory left. Often another process holds it; TensorFlow claims nearly all
      of it on every GPU that it sees.
    remedy: "`rocmbuild doctor` shows the memory in use. Stop the other process, or give each its own
      card with `rocmbuild run --gpu N`. If there is none, use smaller batches."
    clues:
      - lines:
          - 'failed to allocate.{0,80}from device: (?:hip|rocm)'
          - 'hipErrorOutOfMemory|hipErrorMemoryAllocation|HIP_ERROR_OutOfMemory'
          - '\b(?:HIP|ROCm) (?:error: )?out of memory'
          - 'HSA_STATUS_ERROR_OUT_OF_RESOURCES.{0,300}Available Free mem'
          - 'cupy\.cuda\.memory\.OutOfMemoryError'
      - needs: [amd]
        lines: ['OOM when allocating tensor.{0,200}GPU', '(?:cuda|hip)Malloc failed: out of memory']

  compiler-killed-oom:
    severity: fatal
    message: The machine ran out of memory, and the compiler or linker was killed.
    remedy: Run fewer jobs (`rocmbuild build {gfx} --jobs 1`), or add swap.
    clues:
      - lines:
          - 'Killed signal terminated program'
          - '(?:unable to execute command|internal compiler error|failed): \(?Killed'
          - 'terminated with signal 9|\[code=137\]|\] (?:Killed|Error 137)\s'
          - 'LLVM ERROR: out of memory|virtual memory exhausted|cc1(?:plus)?: out of memory'
          - '\bld(?:\.\w+)?: .{0,200}(?:memory exhausted|Cannot allocate memory)'
          - 'Killed process \d+ \((?:cc1|clang|l?ld|lto|llc|hipcc|java|bazel|Tensile)'
          - '\d Killed \S*(?:clang|hipcc|\+\+|\blld|link|llc)'
          - 'Server terminated abruptly \(error code: 14|java\.lang\.OutOfMemoryError'
          - 'exit codes of the workers are \{SIGKILL'
      - lines:
          - '(?:did not complete successfully|executor failed running.{0,400}): (?:exit code: 137|cannot allocate memory)'
          - 'returned a non-zero code: 137'

  rocm35-ldexp:
    severity: fatal
    message: ROCm 3.5's headers lack the device function ldexp(float, int).
    remedy: "`rocmbuild build {gfx} --rocm 3.5` adds it to the header. ROCm 3.7 and later have it."
    clues:
      - lines: ['undefined (?:hidden |protected )?(?:symbol|reference to)\W{1,4}(?:ldexp\(float,\s?int\)|_Z5ldexpfi)']

  bazel-undeclared-inclusion:
    severity: fatal
    message: TensorFlow's list of ROCm header folders lacks this ROCm's real path or its clang version.
    remedy: Set ROCM_PATH to the versioned folder, and build the TensorFlow branch made for this ROCm,
      as `rocmbuild build {gfx} --framework tensorflow` does; or add the folder to
      third_party/gpus/rocm_configure.bzl.
    clues:
      - lines:
          - 'undeclared inclusion\(s\)'
          - 'rule is missing dependency declarations for the following files'
          - 'absolute path inclusion\(s\) found in rule'

  tf-rocm-headers-moved:
    severity: fatal
    message: ROCm 5.2 moved its headers, and this TensorFlow looks in the old place.
    remedy: Build AMD's TensorFlow branch for this ROCm release; `rocmbuild list {gfx} --framework
      tensorflow` shows the pairs.
    clues:
      - lines: ['#define \W{0,2}(?:ROC|HIP|MIOPEN)\w*VERSION\w*\W{0,2} is either']
      - needs: [tensorflow-build]
        lines:
          - '\b(?:roc(?:blas|rand|fft|solver|tracer)|hip(?:fft|sparse|solver|\sRuntime)|MIOpen) version file (?:\S+ )?not found'
          - 'generated file \Wrocm/include/\S+ in rule \S+ conflicts with existing'
          - 'error: \W?This file is deprecated\. Use the header file from'

  ck-lacks-target:
    severity: fatal
    message: Composable Kernel, of which PyTorch holds a copy, does not know this target.
    remedy: "`rocmbuild build {gfx} --framework pytorch` builds without it. Elsewhere, leave it out or
      add the target to its ck.hpp."
    clues:
      - lines:
          - 'undeclared identifier \W{1,3}CK_BUFFER_RESOURCE_3RD_DWORD'
          - 'CK_BUFFER_RESOURCE_3RD_DWORD\W{1,3} (?:was not declared|undeclared)'
          - 'error\W{1,4}Need to define \(only\) one GPU target'

  rocm-too-old:
    severity: fatal
    message: This source needs a newer ROCm than the one that is installed.
    remedy: Use a newer ROCm, or an older release of the program. For llama.cpp, `rocmbuild build {gfx}
      --framework llama.cpp` builds a pair that fits. If a newer ROCm is in /opt, check that your
      distribution's older headers in /usr/include/hip do not hide it.
    clues:
      - lines:
          - 'At least ROCM/HIP V\d[\d.]* is required'
          - '(?:unknown type name|undeclared identifier) \W{1,3}__hip_fp8_e[45]m[23]\b'
      - needs: [llama-cpp]
        lines:
          - 'no matching function for call to \W{1,3}__shfl_xor\b'
          - 'hip/hip_(?:fp8|fp4|bf16)\.h\W{1,3} (?:file not found|No such file)'
          - '(?:unknown type name|undeclared identifier) \W{1,3}(?:hipblasComputeType_t|HIPBLAS_COMPUTE_\d\d|__hip_bfloat16|__hip_fp8|__hip_cvt_\w*fp8)'

  index-copied-with-auto:
    severity: fatal
    message: A kernel adds to a copy of threadIdx.x, blockIdx.x or their kin. In HIP 5.7 that would
      do nothing, so rocmbuild's header refuses it.
    remedy: Give the variable a type, as in `unsigned i = threadIdx.x`, in place of `auto`.
    clues:
      - lines: ['= delete; // avoid auto\.']

  cmake-too-new:
    severity: fatal
    message: CMake 4 refuses projects that ask for a CMake older than 3.5.
    remedy: Use CMake 3 (`pip install 'cmake<4'`), or set CMAKE_POLICY_VERSION_MINIMUM=3.5.
    clues:
      - lines:
          - 'Compatibility with CMake (?:<|&lt;) 3\.5 has been removed'
          - 'add -DCMAKE_POLICY_VERSION_MINIMUM=3\.5 to try'
          - 'Policy CMP00[0-6]\d may not be set to OLD behavior'

  tensile-msgpack-missing:
    severity: fatal
    message: Tensile needs msgpack's C++ headers; the Python package is not enough.
    remedy: Install the distribution's package of them (libmsgpack-cxx-dev, libmsgpack-dev or
      msgpack-cxx). `rocmbuild build {gfx} --library rocblas` does so.
    clues:
      - needs: [tensile]
        lines: ['msgpack\.hpp\W{1,3} (?:file not found|No such file)']
      - needs: [tensile, cmake-error]
        lines:
          - 'provided by \W{1,3}msgpack[\w-]*\W{1,3}(?:,| with)'
          - 'Could NOT find msgpack|By not providing \W{1,3}Findmsgpack'

  invalid-dpp:
    severity: fatal
    message: This release of rocPRIM or rocSPARSE uses an instruction that RDNA cards lack.
    remedy: "`rocmbuild list {gfx}` shows the releases that can be built for the card."
    clues:
      - lines: ['Invalid dpp_ctrl value']

  rocm-key-expired:
    severity: fatal
    message: The copy of AMD's signing key on this system has expired.
    remedy: Fetch it again from https://repo.radeon.com/rocm/rocm.gpg.key.
    clues:
      - lines: ['EXPKEYSIG (?:CA8BB4727A47B4D09B4EE896)?9386B48A1A693C5C']

  disk-full:
    severity: fatal
    message: The disk is full.
    remedy: "`rocmbuild cache` shows and frees what rocmbuild keeps; `docker system df` shows the rest."
    clues:
      - lines: ['No space left on device|Disk quota exceeded', "You don't have enough free space"]

  emulator-bad-access:
    severity: fatal
    message: The software GPU stopped a kernel that read or wrote outside its memory.
    remedy: Check the indices at the line and thread that the stop names; compile with -g to get the
      line. See "A wrong result" in docs/debugging.md. If the kernel is not yours, do not trust this build.
    explains: [emulator-stop]
    clues:
      - needs: [emulator-failed]
        lines: ['made a wild access|broke the rule bounds']

  emulator-race:
    severity: fatal
    message: The software GPU stopped a kernel in which two waves race for one address.
    remedy: Put a barrier between the two accesses, or use atomics. See "A race" in docs/debugging.md.
      If the kernel is not yours, do not trust this build.
    explains: [emulator-stop]
    clues:
      - needs: [emulator-failed]
        lines: ['broke the rule (?:lds|global)-race']

  emulator-stop:
    severity: fatal
    message: The software GPU stopped the program at something that would fail, hang or go wrong on a card.
    remedy: The line says what. docs/debugging.md shows how to find its source, and docs/emulator.md
      explains each rule. If the kernel is not yours, do not trust this build.
    clues:
      - lines: ['rocmbuild-gpu: failed:']

  emulator-inconclusive:
    severity: fatal
    message: The software GPU cannot emulate something that the program does. That is no sign of a fault
      in the program.
    remedy: Unless the line names a setting to correct, run it on a card, and please report the line.
      docs/debugging.md says what the software GPU can find.
    clues:
      - lines: ['rocmbuild-gpu: inconclusive:']

  no-gpu-visible:
    severity: fatal
    message: The ROCm runtime finds no GPU.
    remedy: "`rocmbuild doctor`, on the host, says why."
    clues:
      - lines:
          - 'No HIP GPUs are available'
          - 'no ROCm-capable device is detected'
          - 'Unable to open /dev/kfd read-write: (?:Cannot allocate memory|Invalid argument|Bad address)'
          - 'Could not initialize Tensile host: No devices found'
          - '(?:Error|failed call to hipInit|finds no GPU): (?:hipErrorNoDevice|HIP_ERROR_NoDevice)'
      - lines: ['not supported in kfd']
        unless: [kfd-has-gpu]

  gfx803-nan-loss:
    severity: wrong-results
    message: The numbers are wrong on a gfx803 card. From ROCm 3.7 on, rocBLAS's assembly kernels for
      it are faulty.
    remedy: "`rocmbuild build --gfx gfx803` applies the known fixes, and `rocmbuild smoke` compares the
      card with the CPU. ROCm 3.5.1 predates the fault. If the smoke test passes, suspect the model."
    clues:
      - needs: [gfx803]
        lines:
          - 'loss(?:es)?[^\w\n]{1,8}(?:(?:is|was|became|becomes|tensor)\W{1,4})?nan(?:\b|\d|epoch)|- (?:val_)?loss: (?:-?inf|-?\d{15})'
          - '\bnan loss|NanLoss|Loss.{0,40}is (?:inf or )?nan|Invalid loss, terminating'
          - 'Tensor had NaN values|tensor with all NaNs|returned nan values'
          - 'Wrong results on .{0,80}from (?:compiler case [^.]*, )?matrix products'
          # A float's bits, read as an index.
          - 'indices\[[\d,]+\] = -?\d{9,} is not in \['
      # That image trains to too low an accuracy on this card, and says nothing.
      - needs: [gfx803, low-accuracy]
        lines: ['rocm/tensorflow:rocm2\.5-tf2\.0-beta']

  compiler-known-fault:
    severity: wrong-results
    message: ROCm's compiler, or HIP's headers, made wrong code for a known case. Any kernel that they
      compiled may be wrong as well; a lost clamp breaks sorts.
    remedy: Build again with `rocmbuild build {gfx} --rocm 5.7-debian`, which fixes them, and leave none
      of its fixes out. If a recipe of yours omits a fix on purpose, name the case in
      ROCMBUILD_SMOKE_UNFIXED; the clamp cannot be named.
    explains: [merge-sort-wrong, emulator-bad-access, emulator-race, emulator-stop]
    clues:
      - lines:
          - 'compiler case [\w-]+: WRONG'
          - 'Wrong results on .{0,80}from compiler case'
          - 'failed: The software GPU stopped while checking compiler case'
          - 'crashed with \w+ while checking compiler case'

  merge-sort-wrong:
    severity: wrong-results
    message: Sorts are wrong on gfx803. A compiler that loses the clamp of a saturating subtraction
      breaks rocPRIM's merge sort so, and the framework keeps that code when the compiler is replaced.
    remedy: Compile the framework again, with `rocmbuild build {gfx} --rocm 5.7-debian` and all its fixes.
    explains: &stops [emulator-bad-access, emulator-race, emulator-stop]
    clues:
      - needs: [gfx803]
        lines:
          - '(?:sorting|unique) rows: WRONG'
          - 'failed: The software GPU stopped while checking (?:sorting|unique) rows'

  rocsolver-lu-race:
    severity: wrong-results
    message: Stacks of matrices are solved wrongly, while products are right. rocSOLVER's LU, unless it
      is fixed, has races between waves.
    remedy: Build again with `rocmbuild build {gfx} --rocm 5.7-debian`, which fixes rocSOLVER, and leave
      none of its fixes out.
    explains: *stops
    clues:
      - needs: [products-right]
        lines:
          - '(?:solving|inverting) a stack: WRONG'
          - 'failed: The software GPU stopped while checking (?:solving|inverting) a stack'

  stale-gpu-memory:
    severity: wrong-results
    message: Results are wrong in memory that has just held other values. On gfx803, rocBLAS's assembly
      kernels leave old lines in the card's caches. One owner also blames the driver's reuse of freed
      addresses, which any ROCm's runtime can meet, Debian's too.
    remedy: Build again with `rocmbuild build {gfx}`, and leave none of rocBLAS's fixes out. If it
      remains, undo any overclocking of the card's memory, and please report it with the kernel's version.
    explains: *stops
    clues:
      - needs: [products-right]
        lines:
          - '(?:freed|reused) memory: WRONG'
          - 'failed: The software GPU stopped while checking (?:freed|reused) memory'

  profiler-events-dropped:
    severity: wrong-results
    message: The profiler dropped events, so the profile is incomplete. Training is unaffected, and
      "Invalid GPU compute capability" can be ignored.
    remedy: A few drops among thousands do not matter. For a whole profile use TensorFlow 2.3 or later
      (`rocmbuild list {gfx} --framework tensorflow`).
    clues:
      - lines:
          - 'Rocm(?:Tracer|Trace\w*)\s?Events?(?:\(s\))? (?:were )?dropped'
          - '(?:rocm_tracer|device_tracer_rocm|rocm_collector)\.\w+:\d+\].{0,120}events?(?:\(s\))? (?:were )?dropped(?:\s*\([1-9]|\s*:\s*[a-z1-9])'
          - 'Activity event encountered before a corresponding API event'

  hipblaslt-kernels-missing:
    severity: warning
    message: hipBLASLt, not rocBLAS, has no kernels for this GPU. Some programs fall back and go on;
      others stop.
    remedy: Turn hipBLASLt off in the program, as TORCH_BLAS_PREFER_HIPBLASLT=0 does in PyTorch.
      Rebuilding rocBLAS does not help.
    clues:
      - lines: *hipblaslt-error
      - lines:
          - 'Attempting to use hipBLASLt on an? unsupported architecture'
          - 'hipBlasLT failed, falling back to tensile'
          - 'HIPBLAS_STATUS_NOT_SUPPORTED when calling \W{0,3}hipblasLtMatmulAlgoGetHeuristic'

  miopen-db-missing:
    severity: harmless
    message: MIOpen has no ready-made kernels for this GPU, and compiles them on first use.
    remedy: Nothing; the first run is slower. `rocmbuild run` keeps the compiled kernels.
    clues:
      - lines: ['(?:Missing|Unable to read) system database file']
      - needs: [miopen]
        lines:
          - 'Warning \[\w+\].{0,200}(?:unable to open database file|File is unreadable|database not found)'

  miopen-first-run-tuning:
    severity: harmless
    message: MIOpen is compiling and timing convolution kernels, which it does once.
    remedy: Nothing. `rocmbuild run` keeps the results (~/.cache/miopen) between runs.
    clues:
      - lines:
          - 'running auto-?tune for (?:Backward|Forward|Conv)'
          - 'MIOpen.{0,80}Searching the best solution'

  numa-node-negative:
    severity: harmless
    message: The firmware names no NUMA node for the GPU, so TensorFlow uses node 0.
    remedy: Nothing. A line about exceeding 10% of free system memory is only a warning too.
    clues:
      - lines:
          - 'NUMA node read from SysFS had negative value'
          - 'could not open file to read NUMA node|Could not identify NUMA node'

  lsmod-missing:
    severity: harmless
    message: There is no lsmod here, so rocminfo wrongly says that the driver is not loaded.
    remedy: Nothing, unless rocminfo stops there; then install kmod (`apt install kmod`).
    clues:
      - lines: *lsmod-absent

# Why a step of `rocmbuild build` failed, where the machine or the build's inputs are the cause. The
# first that fits the step's output wins: by a `cause` above, by `lines` that have this meaning only
# within a build, or because the step named the id itself. {host} is what a line's group captured.
build_errors:
  no-disk:
    blame: machine
    cause: disk-full
    message: The disk is full.
    remedy: Free some space; `rocmbuild cache` shows what rocmbuild holds. Then run it again.
  compiler-killed-oom:
    blame: build
    cause: compiler-killed-oom
    lines:
      - '(?m)^Killed$|\d Killed\s\s|\(Killed\)'
      - '(?m)exit (?:status|code:) 137$'
      - 'Server terminated abruptly'
    message: A compiler was killed, which nearly always means that memory ran out.
    remedy: Add swap or close other programs, and run it again; finished files are cached.
  untrusted-certificate:
    blame: machine
    lines:
      - 'CERTIFICATE_VERIFY_FAILED'
      - 'certificate verification failed'
      - 'invalid peer certificate'
      - 'unable to find valid certification path'
    message: A server's certificate is not trusted inside the build.
    remedy: Behind a proxy that inspects TLS, set SSL_CERT_FILE to a bundle that holds its CA.
  unreachable-host:
    blame: machine
    lines:
      - "(?:Temporary failure resolving|Could not resolve) '([^']+)'"
      - '(?:Could not connect to|Unable to connect to|Cannot initiate the connection to) ([\w.:-]*\w)'
      - '(?:Could not resolve host:|Failed to connect to) ([\w.-]*\w)'
      - "Connection(?:Pool)?\\(host='([^']+)'.*(?:Max retries exceeded|Failed to establish|timed out)"
      - 'UnknownHostException:? ([\w.-]*\w)'
    message: The build cannot reach {host}.
    remedy: Check the network and the proxy variables. If only containers cannot reach it, try
      `--network host`; `--mirror FROM=TO` and `--source NAME=PATH` avoid it.
  unreachable-index:
    blame: machine
    lines: ['(?s)Retrying \(Retry\(total=0.*after connection broken']
    message: The build cannot reach pip's package index.
    remedy: Check the network and the proxy variables, or try `--network host` or `--mirror pypi=URL`.
  outdated-index:
    blame: machine
    lines: ['Release file for \w+://(?:\S*@)?([^/\s]+)\S* is (?:expired|not valid yet)']
    message: By this machine's clock, the package index of {host} is not current.
    remedy: Check the clock. If it is right, the mirror or proxy is stale; `--mirror FROM=TO` selects another.
  expired-key:
    blame: machine
    lines: ['\b(?:EXPKEYSIG|KEYEXPIRED) [0-9a-f]{8}', 'Signing key on [0-9a-f]+ is not bound(?s:.{0,400})Expired on']
    message: The signing key of a package repository has expired, as the build holds it.
    remedy: Run it again with `--refresh`, which fetches the key anew. If that fails too, check the
      clock; otherwise the repository's owner has yet to renew the key.
  wrong-checksum:
    blame: build
    remedy: Nothing was cached. If a mirror is in use, try without it; if the file has really changed,
      find out why before you change the recipe.
  fix-failed:
    blame: build
    remedy: Nothing has been compiled. Make the fix fit this source, or narrow its scope.
  wrong-key:
    blame: build
    remedy: Check the mirror or proxy; do not change the fingerprint without asking its owner.
  unknown-revision:
    blame: input
    remedy: Check the value of --ref.
  bad-archive:
    blame: input
    remedy: Give --source a tar or zip archive, or a folder.
  download-failed:
    blame: build
    remedy: Use `--mirror FROM=TO` or `--source NAME=PATH` to download it from elsewhere.
