"""Runs in PyTorch's source tree: plays each job with a new build folder and a compiler cache of its
own, and prints as JSON what they took."""

import json
import os
import random
import re
import resource
import shutil
import subprocess
from pathlib import Path

FILES = 100
SHARDS = ("1/2", "2/2")


def run(*command):
    subprocess.run(command, stdout=2, check=True)


def configure():
    """Returns the part's objects, which are then all that ninja's `all` holds."""
    shutil.rmtree("build")
    run("python", "setup.py", "build", "--cmake-only")
    inputs = subprocess.check_output(["ninja", "-C", "build", "-t", "inputs", "all"], text=True)
    library = sorted({one for one in inputs.split() if re.search(r"/torch_hip\.dir/.*\.o$", one)})
    part = random.Random(0).sample(library, FILES)
    rules = Path("build/build.ninja")
    only = f"build all: phony {' '.join(part)}"
    rules.write_text(re.sub(r"(?m)^build all: .*", only, rules.read_text()))
    return part


def job(cache, shard=None):
    os.environ["CCACHE_DIR"] = f"/tmp/{cache}"
    run("ccache", "--zero-stats")
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    part, cores = configure(), str(os.cpu_count())
    if shard:
        run("bash", "/shard.sh", shard, cores)
    else:
        run("ninja", "-C", "build", "-j", cores, "all")
        run(os.environ["CXX"], "-shared", "-o", "part.so", *(f"build/{one}" for one in part))
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
    counts = json.loads(subprocess.check_output(["ccache", "--print-stats", "--format=json"]))
    cached = counts["direct_cache_hit"] + counts["preprocessed_cache_hit"]
    return {"seconds": seconds, "compiled": counts["cache_miss"], "cached": cached}


def main():
    jobs = {}
    for shard in SHARDS:
        jobs[f"shard {shard}"] = job(shard, shard)
        shutil.copytree(f"/tmp/{shard}", "/tmp/merged", dirs_exist_ok=True)
    jobs |= {"link": job("merged"), "whole": job("whole")}
    print(json.dumps(jobs))


if __name__ == "__main__":
    main()
