"""Checks that TensorFlow imports, and is a build for ROCm."""

import sys
from pathlib import Path

import tensorflow as tf

MAPS = Path("/proc/self/maps")

# Before 1.15 it does not say, and links HIP.
if not getattr(tf.test, "is_built_with_rocm", lambda: "libhip_hcc" in MAPS.read_text())():
    sys.exit("error: this TensorFlow was built without ROCm")
print("TensorFlow", tf.__version__, "imports, and was built with ROCm")
