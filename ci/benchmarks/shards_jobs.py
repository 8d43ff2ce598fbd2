"""Runs in PyTorch's source tree: runs each job with a new build folder and a compiler cache of its
own, and prints as JSON what they took."""

import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

FILES = int(sys.argv[1])
# Not 0: shard.sh has times that were taken on that part, which would flatter it.
SEED = 1
LIBRARY = re.compile(r"/torch_(hip|kernels)\.dir/.*\.o$")
SHARDS = ("1/2", "2/2")
ONLY = """\
rule link_part
  command = {compiler} -shared -o $out $in
build part.so: link_part {objects}
build all: phony part.so"""


def run(*command):
    subprocess.run(command, stdout=2, check=True)


def configure():
    """Afterwards ninja's `all` is a library of the part's objects."""
    shutil.rmtree("build")
    run("python", "setup.py", "build", "--cmake-only")
    inputs = subprocess.check_output(["ninja", "-C", "build", "-t", "inputs", "all"], text=True)
    library = sorted({one for one in inputs.split() if LIBRARY.search(one)})
    part = random.Random(SEED).sample(library, FILES)
    rules = Path("build/build.ninja")
    only = ONLY.format(compiler=os.environ["CXX"], objects=" ".join(part))
    rules.write_text(re.sub(r"(?m)^build all: .*", only, rules.read_text()))


def job(cache, shard=None):
    os.environ["CCACHE_DIR"] = f"/tmp/{cache}"
    run("ccache", "--zero-stats")
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    configure()
    cores = str(os.cpu_count())
    if shard:
        run("bash", "/shard.sh", shard, cores)
    else:
        run("ninja", "-C", "build", "-j", cores, "all")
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
