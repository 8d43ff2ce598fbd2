"""The script that splits PyTorch's compile, with the real ninja."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "recipes/frameworks/pytorch/shard.sh"
QUICK = [f"kernels/{number}.hip.o" for number in range(20)]


def shares(folder, objects, count):
    rules = ["rule compile", "  command = echo $out >> ../made"]
    rules += [f"build {name}: compile" for name in objects]
    rules += [f"build library.so: compile {' '.join(objects)}", "build all: phony library.so", ""]
    (folder / "build").mkdir()
    (folder / "build/build.ninja").write_text("\n".join(rules))
    for number in range(1, count + 1):
        (folder / "made").write_text("")
        subprocess.run(["bash", SCRIPT, f"{number}/{count}", "2"], cwd=folder, check=True)
        yield (folder / "made").read_text().split()


@pytest.mark.parametrize("count", [1, 2, 3, 40])
def test_each_object_is_in_one_share_and_nothing_is_linked(tmp_path, count):
    made = list(shares(tmp_path, QUICK, count))
    assert sorted(name for share in made for name in share) == sorted(QUICK)
    assert max(map(len, made)) - min(map(len, made)) <= 1


@pytest.mark.parametrize("prefix", ["", "torch_hip_generated_"])
def test_a_slow_file_counts_for_many(tmp_path, prefix):
    slow = f"kernels/{prefix}SortStable.hip.o"
    first, second = shares(tmp_path, [*QUICK, slow], 2)
    assert (first, sorted(second)) == ([slow], sorted(QUICK))


def test_a_kernel_file_counts_for_two_of_host_code(tmp_path):
    host = [f"host/{number}.cpp.o" for number in range(2)]
    first, second = shares(tmp_path, [*host, QUICK[0]], 2)
    assert (first, sorted(second)) == ([QUICK[0]], host)
