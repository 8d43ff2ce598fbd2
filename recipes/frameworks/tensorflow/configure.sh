#!/bin/bash
# configure.sh BAZEL: aims hipcc at the targets, and runs TensorFlow's configure.
set -euo pipefail

# TensorFlow's compiler wrapper drops the targets that Bazel passes, and hipcc then reads this file.
mkdir -p "$ROCM_PATH/bin" "$ROCM_PATH/.info"
tr , '\n' <<<"$TF_ROCM_AMDGPU_TARGETS" >"$ROCM_PATH/bin/target.lst"
# By this file hipcc finds its own folder where Bazel has cleared the environment.
touch "$ROCM_PATH/.info/version"

tools=${TOOLS_FOLDER:-/usr/bin}
ln -sf "$1" "$tools/bazel"
# Bazel's launchers call `python` without a PATH.
if [ ! -e "$tools/python" ]; then
    ln -s python3 "$tools/python"
fi

# The fork names the clang of its own build machines.
if [ -n "${CLANG_COMPILER_PATH:-}" ]; then
    sed -i -E "s|/usr/lib/llvm-[0-9]+/bin/clang|$CLANG_COMPILER_PATH|g" .bazelrc
fi

# Bazel unpacks itself here, and not in the layer.
TEST_TMPDIR=$(mktemp -d)
export TEST_TMPDIR
trap 'rm -rf "$TEST_TMPDIR"' EXIT
rm -f .tf_configure.bazelrc
bash ./configure < <(yes '')

# Old versions report success when they reject the Bazel.
if ! grep -qs '^build:opt' .tf_configure.bazelrc; then
    echo "error: configure stopped before it had written its settings" >&2
    exit 1
fi
# They also build their tools for this CPU, whatever CC_OPT_FLAGS says.
sed -i '/-march=native/d' .tf_configure.bazelrc
cat .tf_configure.bazelrc
