#!/bin/bash
# compile_objects.sh FOLDER: real GPU code, as objects that the stand-in libraries are linked from.
set -euo pipefail
cd "$1"

cat >kernel.hip <<'END'
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
__attribute__((global)) void twice(float *value) { *value *= 2; }
END

while read -r name version targets; do
    clang-17 -x hip -O2 -fPIC -nogpuinc -nogpulib "-mcode-object-version=$version" \
        "--offload-arch=$targets" -c kernel.hip -o "$name.o"
done <<'END'
stock-3 3 gfx803,gfx900
gfx803 3 gfx803
stock-7 5 gfx1030,gfx1100
gfx900 5 gfx900
gfx1100 5 gfx1100
END
clang-17 -x hip -O2 -nogpuinc -nogpulib --offload-arch=gfx900 --cuda-device-only \
    --no-gpu-bundle-output -c kernel.hip -o gfx900.hsaco
