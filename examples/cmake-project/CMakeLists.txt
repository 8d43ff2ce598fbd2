cmake_minimum_required(VERSION 3.21)
project(histogram LANGUAGES CXX HIP)

add_library(histogram SHARED histogram.hip)
install(TARGETS histogram)

enable_testing()
add_executable(histogram_test histogram_test.cpp)
target_link_libraries(histogram_test PRIVATE histogram)
foreach(size 1 257 1000003)
  add_test(NAME ${size}-bytes COMMAND histogram_test ${size})
endforeach()
