"""The software GPU: its vector lanes against its scalar ones, two threads against one, the
check for races against none, and the emulated smoke test against CuPy's cold compile. It takes
about 20 minutes on two cores, which must be otherwise idle. Run `rocmbuild setup` first."""

import argparse
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from ci.benchmarks.build import COLD, STACK, Stopwatch
from rocmbuild import _engine, emulator
from rocmbuild.build import Options, build
from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve

WORKLOADS = Path(__file__).resolve().with_name("emulator_workloads.py")
ROUNDS = 3


def measure(image, workload, kernel_cache, **settings):
    variables = [f"ROCMBUILD_EMULATE_{name.upper()}={value}" for name, value in settings.items()]
    container = _engine.Container(
        image=image,
        command=["python", "/workloads.py", workload],
        mounts=[
            _engine.Mount(WORKLOADS, "/workloads.py", read_only=True),
            _engine.Mount(kernel_cache, "/kernels"),
        ],
        user=str(os.getuid()),
        env=["CUPY_CACHE_DIR=/kernels", *variables],
        network="none",
    )
    done = _engine.run_container(emulator.attach(container, STACK["gfx"], emulator.library()))
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    return json.loads(done.stdout.splitlines()[-1])


def verdict(is_met, target):
    return f"{'met' if is_met else 'MISSED'}: {target}"


def compare_kernels(image, kernel_cache):
    settings = [{"lanes": "scalar", "threads": 1}, {"threads": 1}, {"threads": 2}]
    # The settings take turns, because a shared machine's speed drifts.
    rounds = [
        [measure(image, "kernels", kernel_cache, **setting) for setting in settings]
        for _ in range(ROUNDS)
    ]
    scalar, vector, both = (
        {name: min(run[name] for run in runs) for name in runs[0]}
        for runs in zip(*rounds, strict=True)
    )
    print(f"{'seconds':<16}{'scalar':>8}{'vector':>8}{'2 threads':>11}{'lanes':>8}{'threads':>9}")
    for name, seconds in vector.items():
        times = f"{scalar[name]:>8.3f}{seconds:>8.3f}{both[name]:>11.3f}"
        print(f"{name:<16}{times}{scalar[name] / seconds:>8.2f}{seconds / both[name]:>9.2f}")
    for case, slow, fast, target in (("lanes", scalar, vector, 5), ("threads", vector, both, 1.6)):
        ratio = statistics.geometric_mean(slow[name] / fast[name] for name in slow)
        print(
            f"{case}, geometric mean: {ratio:.2f}", verdict(ratio >= target, f"at least {target}")
        )


def compare_smoke_test(image, kernel_cache, compile_seconds):
    smoke = measure(image, "smoke", kernel_cache)
    print(f"smoke test: {smoke['seconds']:.0f} s, {smoke['cpu_seconds']:.0f} CPU-seconds")
    megabytes = smoke["bytes"] / 1e6
    print(f"memory: {megabytes:.0f} MB", verdict(megabytes < 1000, "under 1,000 MB"))
    if compile_seconds:
        ratio = smoke["seconds"] / compile_seconds
        print(f"cold compile: {compile_seconds:.0f} s")
        print(f"smoke test to compile: {ratio:.3f}", verdict(ratio <= 0.25, "at most 0.25"))


def compare_races(image, kernel_cache):
    """Prints the CPU time with the check for races and without, with all kernels compiled."""

    def cpu_seconds(races):
        smoke = measure(image, "smoke", kernel_cache, races=races)["cpu_seconds"]
        return measure(image, "kernel-cpu", kernel_cache, races=races) | {"smoke test": smoke}

    plain, checked = cpu_seconds(0), cpu_seconds(1)
    print(f"{'CPU-seconds':<16}{'plain':>8}{'races':>8}{'ratio':>8}")
    for name, seconds in plain.items():
        ratio = checked[name] / seconds
        times = f"{seconds:>8.3f}{checked[name]:>8.3f}{ratio:>8.2f}"
        print(f"{name:<16}{times}", verdict(ratio <= 2, "at most 2"))


def compile_cold(folder):
    """The image, and the seconds that its compile took with an empty cache of its own."""
    os.environ["ROCMBUILD_STATE_DIR"] = str(folder / "state")
    (folder / "recipes/frameworks").mkdir(parents=True)
    (folder / "recipes/frameworks/cold.yaml").write_text(COLD % f"benchmark-{os.urandom(4).hex()}")
    watch = Stopwatch()
    resolution = resolve(Request(**STACK), load_catalog([folder / "recipes"]))
    return build(resolution, Options(out=folder / "dist", smoke=False), watch).image, watch.seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--image", help="measure this CuPy image for gfx803, and compile nothing")
    parser.add_argument("--races", action="store_true", help="measure only the check for races")
    arguments = parser.parse_args()
    given = arguments.image
    with tempfile.TemporaryDirectory() as scratch:
        image, compile_seconds = (given, None) if given else compile_cold(Path(scratch))
        kernel_cache = Path(scratch, "kernels")
        kernel_cache.mkdir()
        try:
            # The smoke test comes first, so that it compiles all its kernels.
            compare_smoke_test(image, kernel_cache, compile_seconds)
            if not arguments.races:
                compare_kernels(image, kernel_cache)
            compare_races(image, kernel_cache)
        finally:
            if not given:
                _engine.untag(image)


if __name__ == "__main__":
    main()
