"""`extend` and `--bounds` on the PyTorch image."""

import re

import pytest

from rocmbuild import _engine
from tests.applications.conftest import own
from tests.build.test_extend import wheel

pytestmark = [pytest.mark.docker, pytest.mark.network, pytest.mark.long]

# Writes ones to each place of a tensor, and to argv[1] more.
OVERRUN = '''\
import sys
import torch
from torch.utils.cpp_extension import load_inline

source = """
#include <pybind11/pybind11.h>
__global__ void fill(float *values, int count) { if (threadIdx.x < count) values[threadIdx.x] = 1; }
void ones(long address, int count) {
    pybind11::gil_scoped_release unlocked;
    fill<<<1, 128>>>((float *)address, count);
}
"""
module = load_inline(
    "ones", "void ones(long, int);", source, ["ones"], extra_cuda_cflags=["-gline-tables-only"]
)
values = torch.zeros(100, device="cuda")
print("before")
module.ones(values.data_ptr(), 100 + int(sys.argv[1]))
print(values.sum().item())
'''


def test_an_extension_is_built_and_stopped_just_outside_its_tensor(call, cli, pytorch, tmp_path):
    call("extend", pytorch, "--tag", own("dev"), "--dev")
    (tmp_path / "overrun.py").write_text(OVERRUN)
    run, program = ["run", own("dev"), "--emulate"], ["--", "python", "overrun.py"]
    assert call(*run, "--bounds", *program, "0").out.endswith("before\n100.0\n")
    # The pool hides it, as it does on a card.
    assert call(*run, *program, "1").out.endswith("before\n100.0\n")
    stopped = cli(*run, "--bounds", *program, "1", cwd=tmp_path)
    assert (stopped.code, stopped.out.splitlines()[-1]) == (1, "before")
    assert "just past the end of an allocation of 400 bytes" in stopped.err
    assert re.search(r"thread \(100, 0, 0\) of block \(0, 0, 0\), at \S+\.hip:\d+", stopped.err)
    assert 'File "/workspace/overrun.py", line 18' in stopped.err


@pytest.mark.parametrize("name", ["torch", "torchaudio"])
def test_a_package_that_needs_another_pytorch_is_refused(name, pytorch, cli, tmp_path):
    file, content = wheel("newer", requires=[f"{name}>=2.7"])
    (tmp_path / file).write_bytes(content)
    done = cli("extend", pytorch, "--tag", own("newer"), "--pip", tmp_path / file, "--json")
    assert (done.code, done.json["error"]["id"]) == (1, "conflicts-with-gpu-build"), done.err
    assert f"the GPU build, {name}==2.6.0+rocm" in done.json["error"]["message"]
    assert _engine.inspect_image(own("newer")) is None


def test_pins_of_pytorch_are_left_out_and_a_newer_triton_does_no_harm(call, pytorch):
    pins = ["torch==2.9.1", "torchaudio==2.9.1"]
    wanted = [f"--pip={name}" for name in (*pins, "triton", "comfy-kitchen", "packaging")]
    made = call("extend", pytorch, "--tag", own("pins"), *wanted, "--json").json
    assert made["left_out"] == pins
    script = """
import comfy_kitchen, torch, torchaudio, torch._inductor.compile_fx
assert "+rocm" in torch.__version__ and torchaudio.__version__.startswith("2.6")
print(torch.compile(lambda values: values * 2)(torch.ones(3).cuda()).sum().item())
"""
    done = call("run", own("pins"), "--emulate", "--", "python", "-c", script)
    assert (done.out, done.err.count("run eagerly")) == ("6.0\n", 1)
