"""A sample of TensorFlow's own tests, with a case for each file. The fork may have changed a
kernel's meaning and kept its name."""

import json
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import yaml
from rocmbuild_full import CACHE, SOURCE, Skip, add, expect, run

SAMPLE = yaml.safe_load(Path(__file__).with_name("upstream_sample.yaml").read_text())
# HIP then logs each launch.
SETTINGS = {"AMD_LOG_LEVEL": "3", "AMD_LOG_MASK": "128"}


def sample(path, group):
    limits = {key: SAMPLE[key] for key in ("timeout", "left_out")}
    limits |= {"only": "", "flags": [], "env": {}} | group
    run(
        [sys.executable, "-m", "upstream_sample", path, json.dumps(limits)],
        SETTINGS | limits["env"],
    )
    lines = map(json.loads, Path("results.jsonl").read_text().splitlines())
    results = {line["test"]: line for line in lines}.values()
    counts = Counter(result["outcome"] for result in results)
    with (CACHE / "upstream.log").open("a") as log:
        print(path.relative_to(SOURCE), dict(counts), file=log)
    failures = [
        f"{item['test']}: {item['message']}" for item in results if item["outcome"] == "failed"
    ]
    expect(not failures, "\n".join(failures))
    if not counts["passed on the GPU"]:
        raise Skip("No test of the sample launched a kernel and ended in time.")


GROUPS = {}
for group in SAMPLE["groups"]:
    for name in group.pop("files"):
        GROUPS.setdefault(name, group)
for name, group in GROUPS.items():
    add(name, partial(sample, SOURCE / "tensorflow" / name, group))
