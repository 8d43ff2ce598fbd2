# Stands in for a ROCm library's CMakeLists.txt: checks its options, and installs the files that the
# source tree holds for the target.
cmake_minimum_required(VERSION 3.16)
project(stand_in NONE)

if(NOT EXISTS "$ENV{CXX}" OR NOT CMAKE_BUILD_TYPE STREQUAL Release
   OR NOT GPU_TARGETS STREQUAL AMDGPU_TARGETS)
  message(FATAL_ERROR "The compiler, the build type or the targets are wrong")
endif()
find_package(Git REQUIRED)
if(EXISTS "${CMAKE_SOURCE_DIR}/tensile_tag.txt")
  execute_process(COMMAND env python3 -c "import joblib, msgpack, yaml" RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Tensile's scripts would not start")
  endif()
  if(NOT EXISTS "${Tensile_TEST_LOCAL_PATH}/Tensile" OR NOT Tensile_CPU_THREADS GREATER 0)
    message(FATAL_ERROR "Tensile would be downloaded, or would take every core")
  endif()
endif()
install(DIRECTORY "built/${GPU_TARGETS}/" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
