"""Time and memory of `rocmbuild diagnose` as a log grows from 50 to 500 MB.

Each log is piped in and ends with one fault, which must be found.
"""

import json
import os
import subprocess
import sys

SIZES_MB = (50, 500)
FAULT = b" RuntimeError: HIP error: invalid device function"
BUILD_LINE = (
    "#12 {n}.5 [{n}/9000] /opt/rocm/bin/hipcc -O3 --offload-arch=gfx803 -I/src/include "
    "-o CMakeFiles/rocblas.dir/kernel_{n}.cpp.o -c /src/library/kernel_{n}.cpp\n"
)
LINES = {
    "build log": BUILD_LINE,
    "no line ends": BUILD_LINE.rstrip(),
    "coloured": "\x1b[32m" + BUILD_LINE.replace("] ", "]\x1b[0m "),
    # The beginnings of many rules, which never end as a fault would.
    "near misses": "loss {n} Cannot read ImportError failed to allocate /dev/kfd RX 580 Error ld: ",
}


def measure(line: str, megabytes: int) -> tuple[float, int]:
    """CPU seconds, and the peak of memory in MB."""
    block = "".join(line.format(n=n) for n in range(20000)).encode()[:1_000_000]
    command = [sys.executable, "-m", "rocmbuild", "diagnose", "--json"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    for _ in range(megabytes):
        process.stdin.write(block)
    process.stdin.write(FAULT)
    process.stdin.close()
    found = [finding["id"] for finding in json.load(process.stdout)["findings"]]
    if found != ["no-binary-for-gpu"]:
        sys.exit(f"Found {found}.")
    usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def main() -> None:
    print("| Log | 50 MB | 500 MB | Time ratio | Memory ratio |\n|---|---|---|---|---|")
    for name, line in LINES.items():
        small, large = (measure(line, size) for size in SIZES_MB)
        cells = [f"{seconds:.1f} s, {memory} MB" for seconds, memory in (small, large)]
        ratios = [f"{after / before:.1f}" for before, after in zip(small, large, strict=True)]
        print(f"| {' | '.join([name, *cells, *ratios])} |", flush=True)


if __name__ == "__main__":
    main()
