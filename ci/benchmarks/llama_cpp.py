"""The bounds of llama.cpp's prompt and generation in layers of an 8B model, beside upstream's own
kernels. A bound is counted on the software GPU, and is no measured speed.

It builds llama.cpp with some of upstream's kernels added. After the ordinary build for the target,
that takes a few CPU-minutes.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from rocmbuild import _engine, emulator
from rocmbuild.build import Options, build
from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve
from tests.stack import write_files

WORKLOADS = Path(__file__).resolve().with_name("llama_cpp_workloads.py")
STOCK = WORKLOADS.with_name("llama_cpp_stock.sh")
PROMPT, TARGET = 512, 0.7
SAMPLED_GROUPS = 8


def build_with_stock(options, folder):
    command = ["bash", "{{file}}", "{{programs}}", "{{gfx}}"]
    step = {"name": "Compile upstream's kernels", "file": STOCK.name, "run": command}
    recipe = {
        "format": 2,
        "name": "llama.cpp",
        "extends": "llama.cpp",
        "build": [{"steps": [step]}],
    }
    files = {"frameworks/stock.yaml": recipe, f"frameworks/{STOCK.name}": STOCK.read_text()}
    catalog = load_catalog([write_files(folder / "own", files)])
    request = Request(rocm="5.7-debian", gfx=options.gfx, framework="llama.cpp==0.3.38")
    how = Options(out=folder / "dist", smoke=False, jobs=options.jobs)
    return build(resolve(request, catalog), how).image


def count(image, gfx, kernels, weights):
    """Return the launches, and the layers' weights by number and in bytes."""
    preload = ":/opt/programs/lib/libstock.so" if kernels == "stock" else ""
    script = f'LD_PRELOAD="$LD_PRELOAD{preload}" exec python /workloads.py "$@"'
    container = _engine.Container(
        image=image,
        command=["sh", "-c", script, "sh", weights, str(PROMPT)],
        mounts=[_engine.Mount(WORKLOADS, "/workloads.py", read_only=True)],
        user=str(os.getuid()),
        network="none",
    )
    with tempfile.TemporaryDirectory() as folder:
        container = emulator.attach(container, gfx, emulator.library())
        container = emulator.counting(container, Path(folder), sample=SAMPLED_GROUPS)
        done = _engine.run_container(container, timeout=3600)
        if done.returncode:
            sys.exit(done.stderr[-4000:])
        return list(emulator.read_counts(Path(folder))), *json.loads(done.stdout)


def prompt_row(launches, card, number, _size):
    """Only the products with the weights count as work, but every launch counts as time."""
    share = emulator.bound(launches, card, 2 * number * PROMPT).share
    scratch = max(launch.scratch_size for launch in launches)
    text = f"{share:.0%} of the peak, {scratch} bytes spilled"
    return text, share >= TARGET and not scratch


def generation_row(launches, card, _number, size):
    """A whole model is far larger than the cache, so all its weights come from memory."""
    reading = size / (card.memory_gb_s * 1e9)
    bounds = [emulator.bound([launch], card).seconds_by_limit for launch in launches]
    computing = sum(max(parts[name] for name in parts if name != "memory") for parts in bounds)
    return f"instructions take {computing / reading:.0%} of memory's time", computing < reading


def report(image, options):
    card = emulator.reference_card(options.gfx)
    print(f"Bounds on the {card.name}")
    for weights in ("Q4_K_M", "Q8_0"):
        for kernels in ("stock", "own"):
            everything, *sizes = count(image, options.gfx, kernels, weights)
            for label, row in (("prompt", prompt_row), ("generation", generation_row)):
                launches = [launch for launch in everything if launch.label == label]
                text, is_met = row(launches, card, *sizes)
                verdict = ("; met" if is_met else "; MISSED") if kernels == "own" else ""
                print(f"{weights} {label}, {kernels}: {text}{verdict}")
                if options.verbose:
                    print_kernels(launches, card)


def print_kernels(launches, card):
    bounds, _ = emulator.bounds_by_kernel(launches, card)
    for name, bound in bounds.items():
        print(
            f"    {bound.least_seconds * 1e6:9.0f} us, by {bound.limited_by},",
            f"{bound.waves_per_simd:.2g} waves: {name[:70]}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gfx", default="gfx803", help="gfx803 or gfx1010")
    parser.add_argument("--jobs", type=int, help="parallel compiles")
    parser.add_argument("--verbose", action="store_true", help="print each kernel")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROCMBUILD_STATE_DIR"] = f"{folder}/state"
        image = build_with_stock(options, Path(folder))
        try:
            report(image, options)
        finally:
            _engine.untag(image)


if __name__ == "__main__":
    main()
