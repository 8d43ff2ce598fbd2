#!/bin/bash
# on_nvidia.sh LIBRARY [ARGUMENT...], for miopen, rocblas or layers. The rest go to pytest.
# Compiles the kernels with nvcc and checks them on an NVIDIA card: all sizes first, and then the
# small ones under its checkers of races, memory and barriers. It needs NumPy and pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
library=$1
shift

build=$(mktemp -d)
trap 'rm -r "$build"' EXIT
read -ra ops < <(sed -n "s/^${library}_ops :=//p" kernels/Makefile)
printf '#include "ops/%s.cpp"\n' tensor "${ops[@]}" >"$build/ops.cu"
printf '#include "%s"\n' kernels/"$library"/*.cpp >"$build/api.cu"
g++ -shared -fPIC tests/kernels/standin/rocblas.cpp -Wl,-soname,libstock.so -o "$build/libstock.so"
nvcc -O3 -std=c++17 -arch=native -lineinfo -ftz=true -shared -cudart shared -Xcompiler -fPIC \
    '-DSTOCK_FILE="libstock.so"' '-DSERVED_TARGETS=""' -L"$build" -lstock -Xlinker "-rpath=$build" \
    -I. -Ikernels -Itests/kernels/standin/cuda "$build"/*.cu -o "$build/kernels.so"

export KERNELS_LIBRARY=$build/kernels.so ROCMBUILD_PRODUCTS=own
checks=(python3 -m pytest "tests/kernels/inside/$library" "$@")
KERNELS_SWEEP=2000 "${checks[@]}" --durations 5 -m "not stock"
for tool in racecheck memcheck synccheck; do
    compute-sanitizer --tool "$tool" --error-exitcode 1 "${checks[@]}" \
        -m "not card and not long and not stock"
done
