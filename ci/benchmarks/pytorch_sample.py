"""Runs in a configured source tree: compiles a seeded sample of its files, and prints as JSON each
part's number of files with the CPU-seconds of those that were taken."""

import json
import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

# By the path of an object, with how many are taken. The kernels' times spread the most.
PARTS = {
    "kernels": (r"_generated_.*\.(hip|cu)\.o$", 14),
    "CPU library": (r"/(torch_cpu|c10|Caffe2_perfkernels\w*)\.dir/", 24),
    "host code and binding": ("", 6),
}
GENERATED = ("ATEN_CPU_FILES_GEN_TARGET", "ATEN_CUDA_FILES_GEN_TARGET", "generate-torch-sources")


def ninja(*arguments):
    return subprocess.check_output(["ninja", *arguments], text=True)


def cpu_seconds(target):
    os.makedirs(os.path.dirname(target), exist_ok=True)
    compiler = subprocess.Popen(ninja("-t", "commands", "-s", target), shell=True, stdout=2)
    _, status, usage = os.wait4(compiler.pid, 0)
    assert status == 0, target
    return round(usage.ru_utime + usage.ru_stime, 1)


def main():
    os.chdir("build")
    ninja(*GENERATED)
    left = sorted({one for one in ninja("-t", "inputs", "all").split() if one.endswith(".o")})
    generator, parts = random.Random(0), {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, (pattern, count) in PARTS.items():
            objects = [one for one in left if re.search(pattern, one)]
            left = [one for one in left if one not in objects]
            parts[name] = len(objects), pool.map(cpu_seconds, generator.sample(objects, count))
        print(json.dumps({name: (total, list(times)) for name, (total, times) in parts.items()}))


if __name__ == "__main__":
    main()
