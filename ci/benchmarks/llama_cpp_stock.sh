#!/bin/bash
# Compiles upstream's own kernels for the target $2, into a library that goes in front of the one in
# the folder $1. They are the fixed source without its switch, cut down to what is launched.
set -euo pipefail

cp -R ggml /tmp/ggml
cd /tmp/ggml/src/ggml-cuda
sed -Ezi 's/case GGML_TYPE_(Q4_K|Q6_K|Q8_0):/case (GGML_TYPE_\1):/g
          s/case GGML_TYPE_\w+:\s+mul_mat_vec_q_switch_ncols_dst<[^;]*;\s+break;//g' mmvq.cu
sed -Ezi 's/case +(8|16|24|32|40):\s+launch_mul_mat_q<[^;]*;\s+break;//g
          s/constexpr bool fallback = true;[^;]*;/GGML_ABORT("left out");/' mmq.cuh
sed -Ei 's/(launch_fattn_tile_switch)_ncols2<DKQ, DV, use_logit_softcap>/\1_ncols1<DKQ, DV, 4, false>/' fattn-tile.cuh
for file in {mmid,mmq,mmvq,quantize}.cu template-instances/{mmq-instance-q{4_k,6_k,8_0},fattn-tile-instance-dkq128-dv128}.cu; do
    ccache "$HIPCXX" -x hip --offload-arch="$2" -std=gnu++17 -O3 -DNDEBUG -fPIC -w -DGGML_USE_HIP -DGGML_HIP_NO_VMM \
        -I.. -I../../include -c "$file" -o "$(basename "$file").o"
done
"$HIPCXX" -shared ./*.o -o "$1/lib/libstock.so" -L"$1/lib" -lggml-hip -lamdhip64 -Wl,-z,lazy
