format: 2
title: Take PyTorch's CPU half from Debian's binary of the same source
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  More than half of the compile would go into libtorch_cpu and libc10, which hold no GPU code.
  Debian's were built without ROCm and with Kineto, so four things must be made to agree with them.
  Otherwise the first copy to the GPU crashes, torch::cuda::synchronize calls the wrong virtual
  function, DLPack labels the GPU as NVIDIA's, and the profiler cannot save a trace.
links: [https://sources.debian.org/src/pytorch/2.6.0%2Bdfsg-7/debian/rules/]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - edit:
      files: [CMakeLists.txt]
      pattern: '^add_subdirectory\(c10\)$'
      before: |
        # A target that is linked from nothing, and then replaced by Debian's library. That gets the
        # names of a wheel's libraries, so that extensions link as usual. It holds another LLVM than
        # HIP's, whose symbols would take the place of those that HIP compiles its own kernels with.
        function(add_debian_library name)
          file(TOUCH ${CMAKE_BINARY_DIR}/${name}_placeholder.cpp)
          add_library(${name} ${CMAKE_BINARY_DIR}/${name}_placeholder.cpp)
          set_target_properties(${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
          set(library $<TARGET_FILE:${name}>)
          set(debian /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
          set(symbols "nm --dynamic --defined-only --just-symbols --without-symbol-versions")
          set(clashes "comm -12 <(${symbols} $0 | sort -u) <(${symbols} $1 | sort -u)")
          add_custom_command(TARGET ${name} POST_BUILD VERBATIM
            COMMAND cp ${debian}/lib${name}.so.2.6 ${library}
            COMMAND bash -c "${clashes} | sed 's/.*/& torch_&/' >${name}.names" ${library} ${debian}/libLLVM-17.so.1
            COMMAND patchelf --rename-dynamic-symbols ${name}.names ${library}
            COMMAND patchelf --set-soname lib${name}.so ${library}
            COMMAND patchelf --replace-needed libc10.so.2.6 libc10.so ${library}
            COMMAND patchelf --set-rpath $ORIGIN ${library})
        endfunction()
  - edit:
      files: &targets [c10/CMakeLists.txt, caffe2/CMakeLists.txt]
      pattern: &compiled 'add_library\((c10|torch_cpu) \$.*'
      replace: 'add_debian_library(\1)'
  - edit:
      files: [caffe2/CMakeLists.txt]
      find: "add_debian_library(torch_cpu)\n"
      after: "add_dependencies(torch_cpu generate-torch-sources)\n"
  - edit: {files: [caffe2/CMakeLists.txt], find: "  add_subdirectory(perfkernels)\n", replace: ""}
  # The virtual function that only ROCm has goes last, so that the others keep their places.
  - edit:
      files: &hooks [aten/src/ATen/detail/CUDAHooksInterface.h]
      pattern: '^(#ifdef USE_ROCM\n.*isGPUArch[\s\S]*?^#endif\n)([\s\S]*?)^(?=\};)'
      replace: '\2\1'
  # The binding's own copy of the DLPack converter comes first in its search for symbols.
  - edit:
      files: &binding [torch/CMakeLists.txt]
      pattern: '^add_library\(torch_python .*\n'
      after: |
        target_sources(torch_python PRIVATE ${TORCH_ROOT}/aten/src/ATen/DLConvertor.cpp)
        target_compile_definitions(torch_python PRIVATE USE_KINETO LIBKINETO_NOCUPTI LIBKINETO_NOROCTRACER)
  # As Debian has them: both show in the headers.
  - build_env: {ATEN_THREADING: OMP, USE_NUMA: "1"}
  - check_step: {name: Check what Debian built, file: check.py, run: [python, "{{file}}"]}
checks:
  - {files: *targets, lacks: *compiled}
  - {files: *hooks, contains: 'isGPUArch.*\n.*\n  \}\n#endif\n\};'}
  - {files: *binding, contains: DLConvertor}
