#!/bin/bash
# shard.sh I/N JOBS: compiles one of N shares of the objects. Every machine finds the same shares.
set -euo pipefail

# Seconds of PyTorch 2.6's slowest files, for one target on a Zen 5 core. Other kernels take about
# 12, and host code 6.
slowest="
SortStable.hip 250  cub-RadixSortKeys.hip 205  cub-RadixSortPairs.hip 140  ForeachUnaryOp.hip 120
LogcumsumexpKernel.hip 115  Indexing.hip 110  Sort.hip 110  ReduceNormKernel.hip 100
ForeachBinaryOpList.hip 80  RegisterCUDA.cpp 70  script_init.cpp 70  Distributions.hip 60
CompareEQKernel.hip 55  group_norm_kernel.hip 55  PowKernel.hip 55  BinaryRemainderKernel.hip 55
SparseCsrTensorMath.hip 50  Unique.hip 50  TensorModeKernel.hip 50"

with_seconds() {
    awk -v table="${slowest//$'\n'/ }" '
        BEGIN { for (at = split(table, word); at; at -= 2) seconds[word[at - 1] ".o"] = word[at] }
        { file = $0; sub(/.*(\/|_generated_)/, "", file) }
        { print file in seconds ? seconds[file] : file ~ /[.]hip[.]o$/ ? 12 : 6, $0 }'
}

# Each object joins the share that is smallest so far.
share() {
    awk -v mine="${1%/*}" -v shares="${1#*/}" '{
        least = 1
        for (one = 2; one <= shares; one++) if (sum[one] + 0 < sum[least] + 0) least = one
        sum[least] += $1
        if (least == mine) print $2
    }'
}

ninja -C build -t inputs all | grep '\.o$' | sort -u | with_seconds | sort -k1,1nr | share "$1" |
    xargs --no-run-if-empty ninja -C build -j "$2"
