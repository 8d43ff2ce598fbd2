"""Times `rocmbuild audit` against `python -m zipfile -t`, and measures its peak memory.

    python ci/benchmarks/audit.py [--runs N] [--large LIBRARY]

The wheel is fetched by name and kept. Without --large, the large library is the wheel's own
(1.25 GB), unpacked to a scratch folder. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

WHEEL = "tensorflow_rocm-2.13.0.570-cp310-cp310-manylinux2014_x86_64.whl"
LIBRARY = "tensorflow/libtensorflow_cc.so.2"
MAX_RATIO = 0.7
MAX_MEGABYTES = 250


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: bytes


def measure(*arguments: str | Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    if status:
        sys.exit(f"{arguments} failed: {output.decode()}")
    return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output)


def audit(path: Path) -> Run:
    run = measure("rocmbuild", "audit", path, "--gfx", "gfx906", "--json")
    if not any("gfx906" in file["targets"] for file in json.loads(run.output)["files"]):
        sys.exit(f"The audit found no gfx906 code in {path}.")
    return run


def fetched_wheel() -> Path:
    folder = Path.home() / ".cache" / "rocmbuild-tests"
    if not (folder / WHEEL).exists():
        options = "-q --no-deps --only-binary=:all: --python-version 3.10"
        wanted = "--platform manylinux2014_x86_64 tensorflow-rocm==2.13.0.570"
        command = [sys.executable, "-m", "pip", "download", *f"{options} {wanted}".split()]
        subprocess.run([*command, "-d", folder], check=True)
    return folder / WHEEL


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--large", type=Path, help="a large library with gfx906 code")
    options = parser.parse_args()
    wheel = fetched_wheel()
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f} at the start")

    pairs = [(measure("zipfile", "-t", wheel), audit(wheel)) for _ in range(options.runs)]
    for name, runs in zip(("zipfile -t", "audit"), zip(*pairs, strict=True), strict=True):
        wall = statistics.median(run.wall for run in runs)
        print(f"{name}: {wall:.2f} s, {statistics.median(run.cpu for run in runs):.2f} s of CPU")
    ratios = sorted(ours.wall / theirs.wall for theirs, ours in pairs)
    ratio = statistics.median(ratios)
    print(f"wall-time ratio: {ratio:.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f}); target {MAX_RATIO}")

    peaks = {"the wheel": max(ours.megabytes for _, ours in pairs)}
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(wheel) as archive:
        large = options.large or Path(archive.extract(LIBRARY, scratch))
        peaks[f"a library of {large.stat().st_size / 1e9:.2f} GB"] = audit(large).megabytes
        with tarfile.open(Path(scratch, "large.tar"), "w", dereference=True) as stream:
            stream.add(large, large.name)
        peaks["that library in a tar stream"] = audit(Path(scratch, "large.tar")).megabytes
    for name, peak in peaks.items():
        print(f"peak memory on {name}: {peak:.0f} MB; target {MAX_MEGABYTES}")
    return int(ratio > MAX_RATIO or max(peaks.values()) >= MAX_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
