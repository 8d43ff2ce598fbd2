"""check.py PREFIX: what can be checked of TensorFlow without a GPU."""

import subprocess
import sys
from pathlib import Path

import tensorflow as tf

if not tf.test.is_built_with_rocm():
    sys.exit("error: this TensorFlow was built without ROCm")

# TensorFlow opens these by their plain names, and where one is missing it quietly uses the CPU.
known = subprocess.check_output(["/sbin/ldconfig", "-p"]).decode().split()
for name in ("librocblas.so", "libMIOpen.so", "librocfft.so", "librocrand.so"):
    if name not in known and not Path(sys.argv[1], "lib", name).exists():
        sys.exit(f"error: TensorFlow would not find {name}")
# XLA links each kernel with it.
linker = Path(sys.argv[1], "llvm/bin/ld.lld")
if linker.exists() and subprocess.call([str(linker), "--version"]):
    sys.exit(f"error: {linker} does not start")
print("TensorFlow", tf.__version__, "imports, and was built with ROCm")
