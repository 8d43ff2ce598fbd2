"""Made-up logs around the programs' own error strings. The labels are model-labelled."""

OVERRIDE = "$ export HSA_OVERRIDE_GFX_VERSION=10.3.0\n"
ABSENT = "cannot open shared object file: No such file or directory"

FAULTY = {
    "no-binary-for-gpu": [
        '"hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"',
        "ggml_cuda_init: found 1 ROCm devices\nCUDA error: invalid device function",
        "torch.AcceleratorError: HIP error: no kernel image is available for execution",
        "what():  No device code available for function: _Z4axpyPf, for agent: gfx803",
    ],
    "tensile-library-missing": [
        "rocBLAS error: Cannot read /app/rocblas/library/TensileLibrary.dat: Illegal seek",
        "rocBLAS error: Could not initialize Tensile host: No devices found",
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
        "Wrong results on gfx803 from matrix products (rocBLAS).",
    ],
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
    ],
    "protobuf-too-new": ["TypeError: Descriptors cannot be created directly."],
    "torch-not-rocm-build": [
        "AssertionError: Torch not compiled with CUDA enabled",
        "RuntimeError: Found no NVIDIA driver on your system.",
    ],
    "exec-stack-refused": ["OSError: libhiprtc.so: cannot enable executable stack as shared"],
    "gpu-memory-taken": [
        "failed to allocate 7.46GiB (8010072064 bytes) from device: HIP_ERROR_OutOfMemory",
        "torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 MiB.",
    ],
    "device-bitcode-missing": [
        "bitcode module is required by this HLO module but was not found at ./opencl.bc",
        "clang: error: cannot find ROCm device library; provide its path via '--rocm-path'",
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
        "kfd: PITCAIRN  not supported in kfd",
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
