"""`rocmbuild plan` beside `python -c pass`, on the whole catalog and on ten times the recipes."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
RUNS = 15
NAMES = re.compile(r'^(name|extends): "?([^"\s]+)"?', re.MULTILINE)


def median_seconds(*arguments):
    # As installed, with its byte code compiled.
    env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], env=env, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def write_copies(folder, copies):
    """Every recipe again under other names, and every fix."""
    for kind in ("rocm", "libraries", "frameworks"):
        (folder / kind).mkdir()
        for path in (ROOT / "recipes" / kind).iterdir():
            if path.suffix != ".yaml":
                (folder / kind / path.name).symlink_to(path)
                continue
            for number in range(copies):
                text = NAMES.sub(rf"\1: \2-copy{number}", path.read_text())
                (folder / kind / f"{number}-{path.name}").write_text(text)
    for path in (ROOT / "patches").glob("*/*"):
        for number in range(copies):
            copy = folder / "patches" / f"{path.parent.name}-{number}" / path.name
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes())


def main():
    plan = ["-m", "rocmbuild", "plan", "--gfx", "gfx803"]
    bare, shipped = median_seconds("-c", "pass"), median_seconds(*plan)
    with tempfile.TemporaryDirectory() as folder:
        write_copies(Path(folder), 9)
        tenfold = median_seconds(*plan, "--recipes", folder)
    print(f"python -c pass         {bare * 1000:6.0f} ms")
    print(f"plan                   {shipped * 1000:6.0f} ms  {shipped / bare:.1f} times that")
    print(f"plan, tenfold catalog  {tenfold * 1000:6.0f} ms  {tenfold / shipped:.1f} times plan")


if __name__ == "__main__":
    main()
