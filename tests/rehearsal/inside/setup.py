"""Stands in for PyTorch's and torchvision's setup.py: checks its environment, and hands over the
wheel that the source tree holds for the target."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

assert (os.environ["USE_ROCM"], os.environ["USE_CUDA"]) == ("1", "0")
assert int(os.environ["MAX_JOBS"]) > 0
assert os.environ["CXXFLAGS"] == "-march=x86-64"
assert Path(os.environ["ROCM_PATH"], "bin/hipcc").exists()
assert subprocess.check_output(["cmake", "--version"]).startswith(b"cmake version 3.")
(wheel,) = Path("wheels", os.environ["PYTORCH_ROCM_ARCH"]).iterdir()
if wheel.name.startswith("torchvision"):
    import torch

    assert torch.version.hip
    assert os.environ["FORCE_CUDA"] == "1"
else:
    assert Path("hipified").exists()
if sys.argv[1:] == ["build", "--cmake-only"]:
    Path("build").mkdir()
    Path("build/build.ninja").write_text("build lib/libtorch_hip.so: link\n")
else:
    assert sys.argv[1:3] == ["bdist_wheel", "--dist-dir"]
    Path(sys.argv[3]).mkdir(exist_ok=True)
    shutil.copy(wheel, sys.argv[3])
