# What `rocmbuild audit` knows. A span of releases runs from `since` up to, but without, `before`.
# File patterns are shell patterns, matched against the whole path; `*` crosses folders.
format: 1

# The low byte of a code object's e_flags, in hexadecimal (LLVM's AMDGPUUsage, EF_AMDGPU_MACH).
machines: {
  20: gfx600, 21: gfx601, 3a: gfx602, 22: gfx700, 23: gfx701, 24: gfx702, 25: gfx703, 26: gfx704,
  3b: gfx705, 28: gfx801, 29: gfx802, 2a: gfx803, 3c: gfx805, 2b: gfx810, 2c: gfx900, 2d: gfx902,
  2e: gfx904, 2f: gfx906, 30: gfx908, 31: gfx909, 3f: gfx90a, 32: gfx90c, 40: gfx940, 4b: gfx941,
  4c: gfx942, 4f: gfx950, 33: gfx1010, 34: gfx1011, 35: gfx1012, 42: gfx1013, 36: gfx1030,
  37: gfx1031, 38: gfx1032, 39: gfx1033, 3e: gfx1034, 3d: gfx1035, 45: gfx1036, 41: gfx1100,
  46: gfx1101, 47: gfx1102, 44: gfx1103, 43: gfx1150, 4a: gfx1151, 55: gfx1152, 58: gfx1153,
  48: gfx1200, 4e: gfx1201, 49: gfx1250, 51: gfx9-generic, 5f: gfx9-4-generic,
  52: gfx10-1-generic, 53: gfx10-3-generic, 54: gfx11-generic, 59: gfx12-generic,
}

# The releases that the tables below describe. Others get the verdict `unknown`.
releases: {since: 1.9, before: 8}

# The library whose file name or soname dates an installation.
runtime: libamdhip64

# What the user meets when a bundle lacks the card, and whether xnack and sramecc are compared.
eras:
  - {before: 3.5, compares_features: false, symptom: No device code available for function}
  - {since: 3.5, before: 4.1, compares_features: false, symptom: hipErrorNoBinaryForGpu}
  - {since: 4.1, before: 6, symptom: hipErrorNoBinaryForGpu}
  - {since: 6, symptom: "hipErrorNoBinaryForGpu, or 'invalid device function' at the first launch"}

# `loads` is where a format is known to work, `may_load` where the first or last release is unsure.
formats:
  code object v2: {loads: {before: 3.5}, may_load: {before: 4.1}}
  code object v3: {loads: {before: 6}, may_load: {}}
  code object v4: {loads: {since: 4.1}}
  code object v5: {loads: {since: 5.2}, may_load: {since: 5}}
  code object v6: {loads: {since: 6.3}}
  compressed bundle v1: {loads: {since: 6.2}, may_load: {since: 6}}
  compressed bundle v2: {loads: {since: 6.2}, may_load: {since: 6.1}}
  compressed bundle v3: {loads: {since: 7}, may_load: {since: 6.2}}

# The releases of AMD's packages that have each soname. A library that is absent here dates nothing.
# The names were seen in published wheels and packages, except rocBLAS 3, hipBLAS 1, hipRTC and
# hipSPARSE 1 and 4; those, and the bounds within a major release, are inferred.
sonames:
  libhip_hcc.so: {before: 3.5}
  libhip_hcc.so.3: {since: 3, before: 3.5}
  libmcwamp.so.2: {before: 3}
  libmcwamp.so.3: {since: 3, before: 3.5}
  libamdhip64.so.3: {since: 3.5, before: 4}
  libamdhip64.so.4: {since: 4, before: 5}
  libamdhip64.so.5: {since: 5, before: 6}
  libamdhip64.so.6: {since: 6, before: 7}
  libamdhip64.so.7: {since: 7}
  libhiprtc.so.5: {since: 5, before: 6}
  libhiprtc.so.6: {since: 6, before: 7}
  libhiprtc.so.7: {since: 7}
  librocblas.so.0: {before: 5.6}
  librocblas.so.3: {since: 5.6, before: 6}
  librocblas.so.4: {since: 6, before: 7}
  librocblas.so.5: {since: 7}
  libhipblas.so.0: {before: 5.6}
  libhipblas.so.1: {since: 5.6, before: 6}
  libhipblas.so.2: {since: 6, before: 7}
  libhipblas.so.3: {since: 7}
  libhipsparse.so.0: {before: 6}
  libhipsparse.so.1: {since: 6, before: 7}
  libhipsparse.so.4: {since: 7}

# Distributions that mix releases, named by the suffix in `--rocm 5.7-debian`.
distributions:
  5.7-debian:
    # The overlay of rocBLAS asks for the stock copy by the name of its file.
    has: [librocblas.so.0, librocblas.so.0.1, libhipblas.so.0]
    lacks: [librocblas.so.3, libhipblas.so.1, libMIOpen.so.1]
    # Debian patches HIP, the HSA runtime and rocBLAS to take this code on those cards
    # (0026-extend-hip-isa-compatibility-check.patch in rocm-hipamd).
    falls_back:
      gfx900: [gfx902, gfx906, gfx909, gfx90c]
      gfx1010: [gfx1011, gfx1012, gfx1013]
      gfx1030: [gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036]

# Libraries that hand their work to others, in every release. Recipes add to this with `needs`.
wrappers: {hipblas: [rocblas], hipfft: [rocfft], hiprand: [rocrand], hipsolver: [rocsolver],
           hipsparse: [rocsparse], miopen: [rocblas], rocsolver: [rocblas]}

# Sonames that belong to ROCm: a file that needs one is part of the GPU stack.
rocm_sonames: [libamdhip64*, libhip*, libhsa-runtime64*, libmcwamp*, "libroc[bfrst]*", librccl*,
               libMIOpen*, libamd_comgr*]

# Sonames that only optional modules ask for; they need not resolve.
optional_sonames: [libcuda*, libcublas*, libcudnn*, libcufft*, libcurand*, libcusolver*,
                   libcusparse*, libcutensor*, libcupti*, libcufile*, libnccl*, libnv*]

# Folders that hold copies for compiling against. A library there that no search path reaches is stray.
never_loaded: ["*/include/*"]

# Files that embed code objects for their own use and choose among them at run time.
chooses_own_code: ["*/libhsa-runtime64*", "*/libamdhip64*", "*/libamdocl64*", "*/libamd_comgr*",
                   "*/libhsa-ext-*", "*/libhsa-amd-aqlprofile*", "*/librocprofiler*",
                   "*/librocm-dbgapi*"]

# Profilers, and accelerators for a few cards, which callers do without on the rest. Beside other
# GPU code, a missing target here is a warning.
optional_code: ["*/libhipblaslt*", "*/hipblaslt/*", "*/libhipsparselt*", "*/hipsparselt/*",
                "*/libaotriton*", "*/aotriton.images/*", "*/libMIOpenCK*", "*/librocprofiler*",
                "*/rocprofiler*/*", "*/roctracer/lib*_tool*", "*/libroctracer_tool*"]

# Back ends whose package catches the error if they do not load. Any problem here is a warning.
optional_backends: ["*/comfy_kitchen/backends/*"]

# A regular expression for libraries that come in one copy for each vendor and release, of which
# the package opens one. For ROCm it takes the nearest that is not newer, in the same major release.
release_variants: '(?P<family>.*/lib\w+)_(?P<vendor>rocm|cuda|xpu)(?P<major>\d)(?P<minor>\d{1,3})\.so'

# GPU code in wrappings that the audit does not open.
opaque_code: ["*.kpack", "*.aks2", "*.hsaco.gz", "*.hsaco.xz", "*.hsaco.zst", "*.hsaco.bz2",
              "*.co.gz", "*.co.zst", "*.co.zlib"]

# The options of `rocmbuild build` that remake a file. The first match counts.
rebuilds:
  - {files: ["*/librocblas*", "*/rocblas/*"], options: --library rocblas}
  - {files: ["*/librocrand*"], options: --library rocrand}
  - {files: ["*/librocsparse*"], options: --library rocsparse}
  - {files: ["*/librocsolver*"], options: --library rocsolver}
  - {files: ["*/librocfft*"], options: --library rocfft}
  - {files: ["*/librccl*"], options: --library rccl}
  - {files: ["*/tensorflow/*", "*/tensorflow_core/*", "*/libtensorflow*"],
     options: --framework tensorflow}
  - {files: ["*/torch/*", "*/libtorch*"], options: --framework pytorch}
  - {files: ["*/cupy/*", "*/cupyx/*", "*/cupy_backends/*"], options: --framework cupy}

# Libraries that are opened at run time, with no DT_NEEDED entry. Any version of each will do.
opened_at_run_time:
  - files: ["*/libtensorflow_framework.so*"]
    opens: [librocblas.so, libMIOpen.so, librocfft.so, librocrand.so]
  - files: ["*/libamdhip64.so*"]
    opens: [libamd_comgr.so]

# A library that holds `marker` reads its kernels from a Tensile folder, which the variable of
# that name can move. `folders` are relative to the library.
tensile:
  files: ["*/librocblas*.so*"]
  marker: ROCBLAS_TENSILE_LIBPATH
  folders: [rocblas/library, rocblas/*/library, library, ../rocblas/lib/library]
  symptom: "rocBLAS error: Cannot read TensileLibrary.dat"

# Lists of targets that a framework checks at start-up. They are read from the header that ships
# with it, after one of the `declarations`. A library that holds `marker` has such a list.
allow_lists:
  - name: TensorFlow
    headers: ["*/tensorflow*/stream_executor/device_description.h",
              "*/tensorflow*/stream_executor/rocm/rocm_compute_capability.h"]
    declarations: ['\bsupported_gfx_versions\(\)\s*(?:const\s*)?\{\s*return\s*\{',
                   '\bkSupportedGfxVersions\s*\[\s*\]\s*=?\s*\{']
    files: ["*/libtensorflow_framework.so*"]
    marker: The supported AMDGPU versions are
    symptom: Ignoring visible gpu device

# Start-up functions that abort unless the CPU has each feature whose number they pass in edi.
# `first` is the number that is always checked, which tells the checking call from other calls.
cpu_guards:
  - files: ["*/libtensorflow_framework.so*"]
    function: _GLOBAL__sub_I_cpu_feature_guard.cc
    first: 1
    features: {12: avx, 14: avx2, 15: fma}
