format: 2
title: Compile PyTorch's kernels straight with clang, and name the headers that all files share
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  FindHIP preprocesses every kernel again on each build, past the compiler cache, and holds back all
  host code, with its errors, until the last kernel is done. Each file also parses the same headers
  anew, which the recipe's launcher can spare it only if they come first.
links: [https://github.com/ROCm/HIP/blob/rocm-5.7.1/cmake/FindHIP/run_hipcc.cmake]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - edit:
      files: [CMakeLists.txt]
      pattern: '^include\(cmake/Dependencies\.cmake\)\n'
      after: |
        function(include_first target)
          set(file ${CMAKE_BINARY_DIR}/${target}.prefix.h)
          list(TRANSFORM ARGN REPLACE ".+" "#include <\\0>\n" OUTPUT_VARIABLE lines)
          string(JOIN "" content "#pragma once\n" ${lines})
          file(GENERATE OUTPUT ${file} CONTENT "${content}")
          target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include ${file}>")
        endfunction()
  - edit:
      files: &libraries [c10/hip/CMakeLists.txt, caffe2/CMakeLists.txt]
      pattern: '^  hip_add_library\((c10_hip)'
      replace: '  add_library(\1'
  # The options are those that hipcc adds.
  - edit:
      files: [caffe2/CMakeLists.txt]
      find: "  hip_add_library(torch_hip ${Caffe2_HIP_SRCS})\n"
      replace: |2
          list(REMOVE_ITEM Caffe2_HIP_SRCS ${__caffe2_hip_srcs_cpp})
          set_source_files_properties(${__caffe2_hip_srcs_cpp} PROPERTIES LANGUAGE CXX)
          add_library(torch_kernels OBJECT ${__caffe2_hip_srcs_cpp})
          add_dependencies(torch_kernels torch_cpu c10_hip ATEN_CUDA_FILES_GEN_TARGET)
          target_include_directories(torch_kernels PRIVATE $<TARGET_PROPERTY:torch_hip,INCLUDE_DIRECTORIES>)
          target_compile_definitions(torch_kernels PRIVATE $<TARGET_PROPERTY:torch_hip,COMPILE_DEFINITIONS>)
          target_compile_options(torch_kernels PRIVATE "SHELL:-x hip" ${HIP_CLANG_FLAGS} -O3 -w
            "SHELL:-mllvm -amdgpu-early-inline-all=true" "SHELL:-mllvm -amdgpu-function-calls=false")
          add_library(torch_hip ${Caffe2_HIP_SRCS} $<TARGET_OBJECTS:torch_kernels>)
          set(shared_headers ATen/core/Tensor.h ATen/AccumulateType.h ATen/Context.h ATen/Dispatch.h
            ATen/TensorIterator.h ATen/TensorUtils.h ATen/native/DispatchStub.h)
          include_first(torch_hip ${shared_headers})
          include_first(torch_kernels ${shared_headers} ATen/hip/HIPContext.h)
  - edit:
      files: &binding [torch/CMakeLists.txt]
      pattern: '^torch_compile_options\(torch_python\).*\n'
      after: |
        include_first(torch_python torch/csrc/python_headers.h ATen/ATen.h torch/csrc/utils/pybind.h
          torch/csrc/utils/python_arg_parser.h torch/csrc/jit/api/module.h)
        add_custom_target(host_code DEPENDS $<TARGET_OBJECTS:torch_hip> $<TARGET_OBJECTS:torch_python>)
  # HIP's options reach the C files too, where GCC only warns of this one and clang stops.
  - edit:
      files: [caffe2/CMakeLists.txt]
      find: "  target_compile_options(torch_hip PUBLIC ${HIP_CXX_FLAGS})"
      before: |2
          list(TRANSFORM HIP_CXX_FLAGS REPLACE "^-std=.*" "$<$<COMPILE_LANGUAGE:CXX>:\\0>")
  # The shared headers have already used this function, so it is too late to specialise it.
  - edit:
      files: [torch/csrc/utils/object_ptr.cpp]
      find: "template <>\nvoid THPPointer<PyObject>::free()"
      replace: "template <class T>\nvoid THPPointer<T>::free()"
checks:
  - {files: *libraries, lacks: '^ *hip_add_library'}
  - {files: *binding, contains: host_code}
