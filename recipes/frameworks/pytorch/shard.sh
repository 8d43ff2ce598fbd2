#!/bin/bash
# shard.sh I/N JOBS: compiles one of N shares of the objects. Every machine finds the same shares.
set -euo pipefail

# Seconds of PyTorch 2.6's slowest files on a 2 GHz core. Other kernels take about 30, host code 10.
# The first is a fifth of the whole, so equal numbers of files would not be equal shares.
slowest="
SortStable.hip 3180  cub-RadixSortKeys.hip 350  Sort.hip 320  ReduceNormKernel.hip 240
ForeachUnaryOp.hip 230  RegisterCUDA.cpp 220  SparseCsrTensorMath.hip 220
TensorModeKernel.hip 210  Indexing.hip 200  cub-RadixSortPairs.hip 190  Unique.hip 190
LogcumsumexpKernel.hip 180  PointwiseOpsKernel.hip 160  IndexKernel.hip 160
ReduceMaxValuesKernel.hip 150  ForeachBinaryOpScalarList.hip 150  TensorCompare.hip 140
StepKernel.hip 140  group_norm_kernel.hip 130  PowKernel.hip 130  ForeachBinaryOpList.hip 120
BinaryRemainderKernel.hip 110  MaxMinElementwiseKernel.hip 100  Distributions.hip 100
ReduceLogicKernel.hip 90  Normalization.hip 90"

with_seconds() {
    awk -v table="${slowest//$'\n'/ }" '
        BEGIN { for (at = split(table, word); at; at -= 2) seconds[word[at - 1] ".o"] = word[at] }
        { file = $0; sub(/.*(\/|_generated_)/, "", file) }
        { print file in seconds ? seconds[file] : file ~ /[.]hip[.]o$/ ? 30 : 10, $0 }'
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
