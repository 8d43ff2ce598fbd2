"""Made-up logs around the programs' own error strings. The labels are model-labelled."""

OVERRIDE = "$ export HSA_OVERRIDE_GFX_VERSION=10.3.0\n"
ABSENT = "cannot open shared object file: No such file or directory"
APU_FIRST = "  Name: gfx1036\n  Name: gfx1032\n"
CARD_FIRST = "  Name: gfx1032\n  Name: gfx1036\n"
UNMET = "ERROR: Could not find a version that satisfies the requirement"
MES = "amdgpu 0000:65:00.0: amdgpu: MES failed to respond to msg=REMOVE_QUEUE"
GENERIC = "Call returned HSA_STATUS_ERROR: A generic error has occurred."
TOO_OLD = 'level=WARN msg="amdgpu is not supported (supported types:[gfx1100])" gpu_type=gfx1036'
INSUFFICIENT = "CUDA driver version is insufficient for CUDA runtime version"
ROCM_TORCH = "torch 2.4.1+rocm6.1\n"
NO_OPERATOR = "No operator found for `memory_efficient_attention_forward` with inputs:"
MEM_INFO = "CUDA error: invalid argument\n  hipMemGetInfo(free, total)"
STOP = "rocmbuild-gpu: failed: kernel step"
AUDIO = 'File "site-packages/torchaudio/_extension/utils.py", line 60\n'


def out_of_memory(total):
    return f"HIP out of memory. Tried to allocate 9.00 MiB. GPU 0 has a total capacity of {total}"


FAULTY = {
    "card-too-old": [
        "kfd: PITCAIRN  not supported in kfd",
        "amdgpu: TOPAZ  not supported in kfd\namdgpu: PCIE atomic ops is not supported",
        "Curacao XT [Radeon R7 370 / R9 270X/370X]\nkfd2kgd: kfd not supported on this ASIC",
        "Display controller [1002:6900]\nhsa api call failure at line 900. Call returned 4104",
        "Radeon HD 7870\nRuntimeError: No HIP GPUs are available",
    ],
    "cuda-only-package": [
        f"import torch\nRuntimeError: CUDA failed with error {INSUFFICIENT}",
        "ValueError: This CTranslate2 package was not compiled with CUDA support",
        ROCM_TORCH + "RuntimeError: Library libcublas.so.12 is not found or cannot be loaded",
        ROCM_TORCH + f"ImportError: libcudart.so.12: {ABSENT}",
        f"import torch\nin cupy_backends/cuda/api/runtime.pyx\nCUDARuntimeError: {INSUFFICIENT}",
        "Radeon RX 6600\nRuntimeError: CUDA Setup failed despite GPU being available.",
    ],
    "apu-memory-small": [
        "HIP out of memory. Tried to allocate 2.00 MiB (GPU 0; 512.00 MiB total capacity; 1",
        "AMD arch: gfx1030\n" + out_of_memory("512.00 MiB"),
        "Name: gfx90c\n" + out_of_memory("2.00 GiB"),
        "using device ROCm0 (AMD Radeon 780M) - 470 MiB free\ncudaMalloc failed: out of memory",
        'msg="unsupported Radeon iGPU detected skipping" id=0 total="512.0 MiB"',
    ],
    "torchaudio-mismatch": [
        AUDIO + f"OSError: libtorch_cuda.so: {ABSENT}",
        AUDIO + f"import torch\nImportError: libcudart.so.13: {ABSENT}",
        ROCM_TORCH + AUDIO + f"OSError: libcudart.so.12: {ABSENT}",
        "OSError: lib/libtorchaudio.so: undefined symbol: _ZNK5torch8autograd4Node4nameEv",
        "OSError: Could not load this library: /env/torchaudio/lib/_torchaudio.abi3.so",
    ],
    "gfx900-sdma": [
        f"[cpu rocm_v60002]\nDevice 0: Radeon RX Vega, compute capability 9.0\n{MEM_INFO}",
        f"gpu_type=gfx900\n{MEM_INFO}",
        "rocm_v60002 gpu_type=gfx900\nError: timed out waiting for llama runner to start",
        "Ryzen 7 5700G, /opt/rocm-6.0.2\n#3 InterruptSignal::WaitRelaxed\n#9 hipMemcpy ()",
        "2.3.0+rocm6.0 on a Vega 56\n    x = x.to('cuda')\nKeyboardInterrupt",
    ],
    "gfx803-host-setting": [
        "Command line: ro amdgpu.cwsr_enable=0\nadded device 1002:67df\namdgpu: GPU reset begin!"
    ],
    "triton-lacks-target": [
        "kernel.py:7:0: error: unsupported target: 'gfx803'\nRuntimeError: PassManager::run failed",
        "in triton/compiler.py\nLLVM ERROR: Cannot select: intrinsic %llvm.amdgcn.fdot2",
    ],
    "xformers-lacks-card": [
        f"{NO_OPERATOR}\n`ckF` is not supported because:",
        f"Radeon RX 580\n{NO_OPERATOR}\nxFormers wasn't build with CUDA support",
    ],
    "numpy-too-new": [
        "A module that was compiled using NumPy 1.x cannot be run in\nNumPy 2.1.0 as it may crash.",
        "UserWarning: Failed to initialize NumPy: _ARRAY_API not found",
        "AttributeError: `np.complex_` was removed in the NumPy 2.0 release.",
        "numpy==2.2.6\nRuntimeError: Numpy is not available",
    ],
    "rocm-too-old": [
        "ggml-cuda/common.cuh:374:31: error: no matching function for call to '__shfl_xor'",
        "CMake Error at CMakeLists.txt:47 (message):\n  At least ROCM/HIP V6.1 is required",
        "hip.h:9:9: error: unknown type name '__hip_fp8_e4m3'",
        "ggml-cuda/vendors/hip.h:7:10: fatal error: 'hip/hip_bf16.h' file not found",
    ],
    "torch-lacks-distributed": [
        "No module named 'torch._C._distributed_c10d'; 'torch._C' is not a package",
        "AttributeError: module 'torch.distributed' has no attribute 'is_initialized'",
        "ImportError: cannot import name 'group' from 'torch.distributed' (a/__init__.py)",
    ],
    "emulator-bad-access": [
        f"{STOP} made a wild access: it read 4 bytes at 0x10, which is not mapped",
        f"{STOP} broke the rule bounds: it read 4 bytes at 0x10, just past the end",
    ],
    "emulator-race": [f"{STOP} broke the rule lds-race: wave 1 of work-group 0 read LDS"],
    "emulator-stop": [f"{STOP} is in an endless loop", f"{STOP} broke the rule flat-lds-m0: M0"],
    "emulator-inconclusive": ["rocmbuild-gpu: inconclusive: unknown AQL packet of type 9"],
    "above-4g-decoding": [
        "amdgpu: probe of 0000:0b:00.0 failed with error -12\nROCk module is NOT loaded",
        "BAR 0: no space for [mem size 0x800000000 64bit pref]\nFatal error during GPU init",
    ],
    "docker-group-unknown": [
        "docker: Error response from daemon: unable to find group keep-groups"
    ],
    "rocm7-rejects-gfx803": [
        "HSA exception: Agent creation failed.\nThe GPU node uses a deprecated doorbell type",
        f"[1002:67ef]\n{GENERIC}",
        "Radeon RX 570\ntorch 2.9.0+rocm7.0\nRuntimeError: No HIP GPUs are available",
    ],
    "queue-refused": [
        ":1:rocdevice.cpp :3089: 3396952770 us: Device::acquireQueue: hsa_queue_create failed!",
        "HSA exception: Queue create failed at hsaKmtCreateQueue",
        "rocmbuild-gpu: failed: Linux 6.12 and later refuse this queue: its ring is not mapped",
    ],
    "apu-scheduler-hang": [
        MES,
        "[drm:mes_v11_0_submit_pkt_and_poll_completion] *ERROR* MES failed to response msg=3",
        "Name: gfx1103\nHSA_OVERRIDE_GFX_VERSION=11.0.2\nHW Exception by GPU node-1: GPU Hang",
    ],
    "integrated-gpu-chosen": [
        APU_FIRST + "HIP error: invalid device function",
        CARD_FIRST + "rocBLAS error: Cannot read TensileLibrary.dat: gone for GPU arch : gfx1036",
        "my card: RX 7900 XT\nDevice: cuda:0 AMD Radeon Graphics : native\nSegmentation fault",
        "my card: RX 6600\n" + out_of_memory("512.00 MiB"),
    ],
    "pip-version-gone": [
        f"{UNMET} torch==2.5.0.dev20240701 (from versions: 2.6.0.dev20241201)",
        f"Python 3.10\n{UNMET} torch==2.1.2+rocm5.5 (from versions: 2.0.1, 2.1.0, 2.2.0)",
        "Because there is no version of torch==2.9.0a20250801 and you require it",
        f"Python 3.10\n{UNMET} torch==2.1.0.dev20230601+rocm5.5 (from versions: none)",
        "ERROR: No matching distribution found for torch==2.0.0.dev20230209+rocm5.2",
        "ERROR: No matching distribution found for pytorch-triton-rocm==2.1.0+34f8189eae",
        f"python3.11\n{UNMET} torch==2.4.0 (from versions: 2.6.0.dev20241024+rocm6.2)",
    ],
    "torchvision-mismatch": [
        "RuntimeError: operator torchvision::nms does not exist",
        "RuntimeError: Couldn't load custom C++ ops.",
        "in torchvision/_meta_registrations.py\n"
        "AttributeError: module 'torch.library' has no attribute 'register_fake'",
    ],
    "torch-too-old": [
        "AttributeError: module 'torch' has no attribute 'float8_e4m3fn'",
        "ModuleNotFoundError: No module named 'torch.nn.attention'",
        "Disabling PyTorch because PyTorch >= 2.1 is required but found 1.13.1",
        "ValueError: infer_schema(func): Parameter stride has unsupported type list[int].",
        "ImportError: cannot import name 'DTensor' from 'torch.distributed.tensor'",
    ],
    "ollama-skips-card": [
        TOO_OLD,
        'level=WARN msg="amdgpu too old gfx803" gpu=0',
        'msg="dropping ROCm device - no rocblas support for gfx target" gfx_target=gfx1010',
    ],
    "miopen-batchnorm-assembly": [
        "error: not a valid operand.\nv_add_f32 v1 v1 v1 row_bcast:31 row_mask:0xc"
    ],
    "tf-rocm-headers-moved": [
        'ERROR: #define "MIOPEN_VERSION_MAJOR" is either\n  not present in file version.h OR',
        "in find_rocm_config\nERROR: rocblas version file not found in ['include/a.h']",
    ],
    "ck-lacks-target": ["error: use of undeclared identifier 'CK_BUFFER_RESOURCE_3RD_DWORD'"],
    "index-copied-with-auto": [
        "  284 |     __device__ R operator+=(const R& rhs) = delete; // avoid auto."
    ],
    "cmake-too-new": ["  Compatibility with CMake < 3.5 has been removed from CMake."],
    "tensile-msgpack-missing": [
        "Tensile/msgpack/MessagePack.hpp:1:1: fatal error: msgpack.hpp: No such file or directory",
        'CMake Error at Tensile/CMakeLists.txt:9\n  By not providing "Findmsgpack.cmake" in',
    ],
    "hipblaslt-kernels-missing": [
        'rocblaslt error: Cannot read "TensileLibrary_lazy_gfx906.dat": No such file or directory',
        "RuntimeError: Attempting to use hipBLASLt on a unsupported architecture!",
    ],
    "no-binary-for-gpu": [
        '"hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"',
        "ggml_cuda_init: found 1 ROCm devices\nCUDA error: invalid device function",
        "torch.AcceleratorError: HIP error: no kernel image is available for execution",
        "what():  No device code available for function: _Z4axpyPf, for agent: gfx803",
        CARD_FIRST + "HIP error: invalid device function",
        APU_FIRST + "Device: cuda:0 AMD Radeon RX 6600\nHIP error: invalid device function",
        APU_FIRST + "$ HIP_VISIBLE_DEVICES=1 ./run\nHIP error: invalid device function",
        "AMD arch: gfx1201\nDevice: cuda:0 AMD Radeon Graphics\nHIP error: invalid device function",
        "Name: gfx90c\nHIP error: invalid device function",
    ],
    "tensile-library-missing": [
        "rocBLAS error: Cannot read /app/rocblas/library/TensileLibrary.dat: Illegal seek",
        CARD_FIRST + "rocBLAS error: Cannot read TensileLibrary.dat: gone for GPU arch : gfx1032",
        APU_FIRST + "rocBLAS error: Cannot read TensileLibrary.dat: gone for GPU arch : gfx1032",
    ],
    "gfx-not-in-allow-list": [
        "Ignoring visible gpu device (device: 0, name: Tonga) with AMDGPU ISA gfx802.",
    ],
    "wrong-gfx-override": [
        OVERRIDE + "Device: Radeon RX 580 Series\nSegmentation fault (core dumped)",
        OVERRIDE + "Name: gfx1030\nMarketing Name: RX 5700XT\nMemory access fault by GPU node-1",
        'env["HSA_OVERRIDE_GFX_VERSION"] = "9.0.0" # [1002:66af]\nHW Exception by GPU node-1',
        OVERRIDE + "my card is a gfx1012\nHSA_STATUS_ERROR_ILLEGAL_INSTRUCTION",
    ],
    "gfx803-nan-loss": [
        "Using Radeon RX 570 Series\nstep 40, train_loss=nan",
        "gcnArchName='gfx803'\nloss: tensor(nan, device='cuda:0')",
        "name: Radeon RX 580\n9/9 - loss: 0.9 - val_loss: 4088319030793366629515264.0",
        "AMDGPU ISA: gfx803\nInvalid argument: indices[0,5] = 1065353216 is not in [0, 500)",
        "rocm/tensorflow:rocm2.5-tf2.0-beta1\nISA: gfx803\nloss: 0.5 - accuracy: 0.85",
        "Wrong results on gfx803 from matrix products (rocBLAS).",
    ],
    "compiler-known-fault": [
        "compiler case lost-clamp: WRONG\nsorting rows: WRONG (b)\nWrong results on gfx803 from",
        "failed: The software GPU stopped while checking compiler case flat-lds (LLVM): M0",
        f"{STOP} made a wild access\nfailed: The software GPU stopped while checking compiler case",
    ],
    "merge-sort-wrong": ["sorting rows: WRONG (a)\nWrong results on gfx803 from sorting rows"],
    "rocsolver-lu-race": [
        "matrix products: ok (a)\nsolving a stack: WRONG (b)",
        "matrix products: ok\nfailed: The software GPU stopped while checking inverting a stack",
    ],
    "stale-gpu-memory": ["matrix products: ok (a)\nfreed memory: WRONG (b)"],
    "pcie-atomics": [
        "kfd kfd: amdgpu: skipped device 1002:699f, PCI rejects atomics 730<0\nhipErrorNoDevice",
        ":1:rocvirtual.cpp :2902: Pcie atomics not enabled, hostcall not supported",
    ],
    "kfd-permission": [
        'openat(AT_FDCWD, "/dev/kfd", O_RDWR|O_CLOEXEC) = -1 EACCES (Permission denied)',
        "PermissionError: [Errno 13] Permission denied: '/dev/dri/renderD128'",
        'ann is not member of "render" group, the default DRM access group.',
    ],
    "kfd-missing": [
        "Unable to open /dev/kfd read-write: No such file or directory\n"
        'ann is not member of "video" group',
        "ROCk module is NOT loaded, possibly no GPU devices",
        "Error: stat /dev/kfd: no such file or directory",
    ],
    "cpu-lacks-avx": [
        "zsh: illegal hardware instruction  python train.py",
        "The TensorFlow library was compiled to use AVX2 instructions, but these aren't available",
        "The smoke test crashed with SIGILL while loading the framework.",
    ],
    "rocm-soname-mismatch": [
        f"libamdhip64.so.4\ndlerror: libhip_hcc.so: {ABSENT}",
        f"ImportError: libhip_hcc.so.3: {ABSENT}",
        f"librocblas.so.4 -> librocblas.so.4.1\nOSError: librocblas.so.0: {ABSENT}",
        "ImportError: /opt/rocm/lib/libamdhip64.so.5: version `hip_5.3' not found",
        f"ImportError: libhc_am.so.2: {ABSENT}",
        f"$ ls /opt/rocm-6.2.0\nImportError: librocblas.so.3: {ABSENT}",
        "ImportError: /a/b.so: undefined symbol: _ZN8hip_impl16get_program_stateEv",
    ],
    "rocm-library-not-found": [
        f"Could not load dynamic library 'libMIOpen.so'; dlerror: libMIOpen.so: {ABSENT}",
        f"/opt/rocm/lib/libamdhip64.so.6\nImportError: libamdhip64.so.6: {ABSENT}",
        f"dlerror: libhip_hcc.so: {ABSENT}",
        "\tlibhipsparse.so.0 => not found",
    ],
    "python-abi-mismatch": [
        "ERROR: torch-1.11.0-cp38-cp38-linux_x86_64.whl is not a supported wheel on this platform.",
        "ImportError: torch/_C.so: undefined symbol: PySlice_Unpack",
        "ERROR: No matching distribution found for torch==1.13.1+rocm5.2",
        f"Python 3.12.3\n{UNMET} torch==1.13.1 (from versions: 2.2.0, 2.2.1)",
    ],
    "protobuf-too-new": ["TypeError: Descriptors cannot be created directly."],
    "torch-not-rocm-build": [
        "AssertionError: Torch not compiled with CUDA enabled",
        "RuntimeError: Found no NVIDIA driver on your system.",
        AUDIO + f"OSError: libtorch_hip.so: {ABSENT}",
        f"import torchaudio\nfrom torch._C import *\nImportError: libcudart.so.12: {ABSENT}",
        f"in faster_whisper/vad.py\ntorch._C._cuda_init()\nRuntimeError: {INSUFFICIENT}",
    ],
    "exec-stack-refused": ["OSError: libhiprtc.so: cannot enable executable stack as shared"],
    "gpu-memory-taken": [
        "failed to allocate 7.46GiB (8010072064 bytes) from device: HIP_ERROR_OutOfMemory",
        "torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 MiB.",
        out_of_memory("7.98 GiB of which 512.00 MiB is free"),
        "Radeon RX 550\n" + out_of_memory("2.00 GiB"),
        "Device: cuda:0 AMD Radeon Graphics\n" + out_of_memory("15.92 GiB"),
    ],
    "device-bitcode-missing": [
        "bitcode module is required by this HLO module but was not found at ./opencl.bc",
        "clang: error: cannot find ROCm device library; provide its path via '--rocm-path'",
        "bitcode module not found at ./opencl.bc\nerror: Failure when generating HSACO",
    ],
    "tf-kernel-compile-failed": [
        "INTERNAL: unable to find ld.lld in PATH: No such file or directory",
        "error: Failure when generating HSACO",
        "name: AMD Radeon RX 6800\nUnknownError: Graph execution error: JIT compilation failed.",
    ],
    "libstdcxx-headers-missing": [
        "miopen_type_traits.hpp:3:10: fatal error: \u2018limits\u2019 file not found",
        "ld.lld: error: unable to find library -lstdc++",
    ],
    "compiler-killed-oom": [
        "g++: fatal error: Killed signal terminated program cc1plus",
        "clamp-device: line 9: 4711 Killed      $LINK -o a.bc",
        "collect2: fatal error: ld terminated with signal 9 [Killed]",
        'process "/bin/sh -c make" did not complete successfully: exit code: 137',
    ],
    "rocm35-ldexp": ["ld.lld: error: undefined hidden symbol: ldexp(float, int)"],
    "bazel-undeclared-inclusion": ["ERROR: BUILD:1:1: undeclared inclusion(s) in rule '//a:b':"],
    "invalid-dpp": ["error: Illegal instruction detected: Invalid dpp_ctrl value: broadcasts"],
    "rocm-key-expired": ["The following signatures were invalid: EXPKEYSIG 9386B48A1A693C5C"],
    "disk-full": ["OSError: [Errno 28] No space left on device"],
    "no-gpu-visible": [
        "RuntimeError: No HIP GPUs are available",
        "rocBLAS error: Could not initialize Tensile host: No devices found",
        "Radeon RX 580\nROCm 5.7.1\nRuntimeError: No HIP GPUs are available",
        "kfd kfd: amdgpu: GC IP 0b0004  not supported in kfd",
        "Radeon R7 240 and Radeon RX 6600\nRuntimeError: No HIP GPUs are available",
        "RuntimeError: CUDA failed with error no ROCm-capable device is detected",
    ],
    "profiler-events-dropped": ["RocmTracerEvent(s) dropped (12) : invalid stream id."],
    "miopen-db-missing": ["MIOpen(HIP): Warning [SQLiteBase] Missing system database file: a.kdb"],
    "miopen-first-run-tuning": ["conv_ops.cc:1] running auto-tune for Convolve"],
    "numa-node-negative": ["successful NUMA node read from SysFS had negative value (-1)"],
    "lsmod-missing": [
        "Able to open /dev/kfd read-write\nsh: lsmod: command not found\nROCk module is NOT loaded",
    ],
}

# Each comes close to some rule.
NO_KNOWN_CAUSE = [
    f"Ryzen 7 5700G, Radeon RX 6600, /opt/rocm-6.0.2\n{MEM_INFO}",
    "ggml-cuda/common.cuh:534:27: error: use of undeclared identifier '__shfl_up_sync'",
    "kfd: amdgpu: OLAND  not supported in kfd\nkfd kfd: amdgpu: added device 1002:73ff",
    "Radeon RX 580\nkfd2kgd: kfd not supported on this ASIC",
    f"NVIDIA GeForce GTX 1060\nRuntimeError: CUDA failed with error {INSUFFICIENT}",
    f"NVIDIA GeForce RTX 5090\n{NO_OPERATOR}",
    f"{NO_OPERATOR}\ndevice=cpu (supported: {{'cuda'}})",
    "WARNING[XFORMERS]: xFormers can't load C++/CUDA extensions.",
    AUDIO + f"OSError: libsox.so: {ABSENT}",
    f"rocm_v60002 supported_types=[gfx900 gfx1030] gpu_type=gfx1030\n{MEM_INFO}",
    f"/opt/rocm-5.4.3 gpu_type=gfx900\n{MEM_INFO}",
    f"HSA_ENABLE_SDMA=0 rocm_v60002 gpu_type=gfx900\n{MEM_INFO}",
    "/opt/rocm-6.0.2\nName: gfx900\nhipMemcpy: Returned hipSuccess",
    "amdgpu.noretry=1\nName: gfx942\namdgpu: GPU reset begin!",
    "in triton/backends/amd/compiler.py\nRuntimeError: PassManager::run failed",
    "No module named 'numpy'\nRuntimeError: Numpy is not available",
    "module compiled against API version 0x10 but this version of numpy is 0xe",
    "ggml-cuda.cu:1880:5: error: unknown type name 'hipblasDatatype_t'",
    "RuntimeError: Distributed package doesn't have NCCL built in",
    "AttributeError: module 'torch.distributed' has no attribute 'is_iniialized'",
    "amdgpu: Can't create new usermode queue because 128 queues were already created\n"
    "Device::acquireQueue: hsa_queue_create failed!",
    "compiler case unsigned-quotient: skipped (it is not fixed in this ROCm release)",
    "inconclusive: The software GPU stopped while checking compiler case lost-clamp (LLVM): v_new",
    "sorting rows: WRONG (a)\nWrong results on gfx900 from sorting rows (rocThrust).",
    "matrix products: WRONG (a)\nfreed memory: WRONG (b)\nsolving a stack: WRONG (c)",
    "UNKNOWN: JIT compilation failed.",
    "AMD Radeon Graphics\nlibdevice not found at ./libdevice.10.bc\nJIT compilation failed.",
    "kernel_gen/tf_to_kernel --arch=gfx906\nerror: Failure when generating HSACO",
    "Fatal error during GPU init\nBAR 7: no space\namdgpu: probe of 1 failed with error -22",
    "pci 0000:01:00.0: BAR 7: no space for [mem size 0x00100000 64bit]",
    "nvme: probe of 0000:02:00.0 failed with error -12",
    f"Radeon RX 7900 XTX\n{MES}",
    f"Name: gfx1151\nROCm 7.1\n{GENERIC}",
    f"Radeon RX 580\n/opt/rocm-5.4.3/bin/rocminfo\n{GENERIC}",
    APU_FIRST + "Done.",
    TOO_OLD + '\nmsg="inference compute" id=0 library=rocm compute=gfx1100',
    "Ignoring visible gpu device (device: 1) with AMDGPU version : gfx1036.\n"
    "Created device /job:localhost/replica:0/task:0/device:GPU:0 with 15000 MB memory",
    "HSA_OVERRIDE_GFX_VERSION=11.0.0\nRadeon RX 7800 XT\nSegmentation fault (core dumped)",
    f"{UNMET} torch==9.9 (from versions: 2.2.0, 2.2.1)",
    "AttributeError: module 'torch' has no attribute 'tensr'",
    "ModuleNotFoundError: No module named 'torch._six'",
    "Compatibility with CMake < 3.5 will be removed from a future version of CMake.",
    "neovim/rpc.cpp:3:10: fatal error: 'msgpack.hpp' file not found",
    "local_config_rocm\nERROR: ROCm version file not found: .info/version-dev",
    "AMDGPU ISA: gfx803\nInvalid argument: indices[0,5] = 500 is not in [0, 500)",
    "v_add_f32 v1 v1 v1 row_bcast:15 row_mask:0xa",
    "",
    "ROCk module is loaded\nAble to open /dev/kfd read-write\n  Name: gfx803",
    "Name: gfx803\nval_loss improved from inf to 0.31\nloss: 0.2 - nanoseconds: 4",
    "Name: gfx906\nloss: nan",
    "loss: nan",
    'Able to open /dev/kfd read-write\nroot is not member of "video" group',
    "Memory access fault by GPU node-1 on address 0x7f00.",
    OVERRIDE + "AMD Radeon RX 6700 XT\nMemory access fault by GPU node-1",
    OVERRIDE + "AMD Radeon RX 5700 XT\nDone.",
    "RuntimeError: HIP error: an illegal instruction was encountered",
    "NVIDIA A100\nCUDA error: no kernel image is available for execution on the device",
    f"Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: {ABSENT}",
    "Your CPU supports instructions that this TensorFlow binary was not compiled to use: AVX2",
    "Temporary failure in name resolution\nERROR: No matching distribution found for torch",
    "ERROR: No matching distribution found for leftpad",
    "fatal error: 'rocprim/rocprim.hpp' file not found",
    "lld: error: undefined symbol: frexp(float, int*)",
    "-- Installing: /opt/rocm/lib/rocblas/library/TensileLibrary.dat",
    "rocm_tracer.cc:1] GpuTracer has collected 90 events. Events dropped: 0",
]
