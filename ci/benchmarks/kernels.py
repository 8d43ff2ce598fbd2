"""The bounds of our products and convolutions, beside those of rocBLAS's own kernels. A bound is
counted on the software GPU, and is no measured speed. It takes about a CPU-minute."""

import argparse
import json
import os
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from rocmbuild import _engine, emulator

WORKLOADS = Path(__file__).resolve().with_name("kernels_workloads.py")
LAYOUTS = ("NN", "NT", "TN", "TT")
TYPES = ("float", "half")
SAMPLED_GROUPS = 8
# Images, their channels before and after, and their side.
DIFFUSION = [(2, 320, 320, 64), (2, 640, 640, 32), (2, 1280, 1280, 16), (1, 256, 256, 256)]
SMALL = [(128, 32, 64, 32)]


@dataclass(frozen=True)
class Row:
    title: str
    target: float
    # Each is a function of the workloads and its arguments.
    cases: list
    measure: str = "share"


def products(shapes):
    return [("product", type, *shape) for shape in shapes for type in TYPES]


def convolutions(names, shapes):
    return [
        ("convolution", type, name, *shape) for shape in shapes for name in names for type in TYPES
    ]


def sweep():
    chance = random.Random(0)
    types = [*TYPES, "bfloat16"] * 8
    shapes = [(type, [int(2 ** chance.uniform(0, 12.5)) for _ in "mnk"]) for type in types]
    return [("product", type, layout, *sizes) for type, sizes in shapes for layout in LAYOUTS]


ROWS = [
    Row(
        "Products from 2,048 cubed",
        0.9,
        products((layout, *[size] * 3) for size in (2048, 3000, 4096) for layout in LAYOUTS),
    ),
    Row(
        "A transformer's and Stable Diffusion's products",
        0.8,
        products(
            [
                ("TN", 4096, 512, 4096),
                ("TN", 11008, 512, 4096),
                ("TN", 3072, 2048, 768),
                ("NN", 768, 2048, 3072),
                ("NT", 768, 3072, 2048),
                ("NN", 4096, 320, 2880),
                ("TN", 320, 8192, 320),
                ("TN", 2560, 8192, 320),
                ("TN", 1280, 512, 1280),
            ]
        ),
    ),
    Row(
        "Stable Diffusion's attention products",
        0.5,
        products([("NN", 40, 4096, 4096, 16), ("TN", 4096, 4096, 40, 16)]),
    ),
    Row("A seeded sweep, of the shape's best layout", 0.5, sweep(), "layouts"),
    # These are the calls that CuPy makes of `a @ v` and `v @ a`.
    Row(
        "A matrix times a vector, of the bandwidth",
        0.8,
        products(
            shape
            for size in (4096, 10_000)
            for shape in [("NN", 1, size, size), ("NN", size, 1, size)]
        ),
        "bandwidth",
    ),
    Row(
        "3x3 convolutions of Stable Diffusion",
        0.75,
        convolutions(["Forward"], DIFFUSION),
    ),
    Row(
        "128 small images, forward and both gradients",
        0.6,
        convolutions(["Forward", "BackwardData", "BackwardWeights"], SMALL),
    ),
]


def layers(names, shapes):
    return [("layer", *case[1:]) for case in convolutions(names, shapes)]


# With --pytorch. The stock way is PyTorch's own, with columns or all scores, and our products.
PYTORCH_ROWS = [
    Row("3x3 convolutions of Stable Diffusion", 0.75, layers(["forward"], DIFFUSION)),
    Row("128 small images, forward and both gradients", 0.6, layers(["training"], SMALL)),
    Row(
        "Stable Diffusion's attention",
        0.5,
        [
            ("attention", type, "forward", 16, *shape)
            for shape in [(4096, 40), (1024, 80)]
            for type in TYPES
        ],
    ),
]


def flops(kernels, case):
    if case[0] == "attention":
        heads, length, size = case[3:]
        return 4 * heads * length**2 * size
    if case[0] == "product":
        m, n, k, batches = [*case[3:], 1][:4]
        return 2 * m * n * k * batches
    images, inputs, outputs, size = case[3:]
    if case[0] == "layer":
        images *= 3 if case[2] == "training" else 1
    elif kernels == "stock":
        images = 1
    return 2 * images * 9 * inputs * outputs * size**2


def count(options, card, wanted):
    """Return the bound of each pair of a choice of kernels and a case."""
    jobs = [
        (str(number), case[0], kernels, *case[1:]) for number, (kernels, case) in enumerate(wanted)
    ]
    mounts, env = [_engine.Mount(WORKLOADS, "/workloads.py", read_only=True)], []
    if options.libraries:
        mounts.append(_engine.Mount(options.libraries.resolve(), "/libraries", read_only=True))
        env.append("LD_LIBRARY_PATH=/libraries")
    container = _engine.Container(
        image=options.image,
        command=["python", "/workloads.py", json.dumps(jobs)],
        mounts=mounts,
        user=str(os.getuid()),
        env=env,
        network="none",
    )
    with tempfile.TemporaryDirectory() as folder:
        container = emulator.attach(container, options.gfx, emulator.library())
        container = emulator.counting(container, Path(folder), sample=SAMPLED_GROUPS)
        done = _engine.run_container(container, timeout=3600)
        if done.returncode:
            sys.exit(done.stderr[-4000:])
        launches = list(emulator.read_counts(Path(folder)))
    return {
        pair: emulator.bound(
            [launch for launch in launches if launch.label == str(number)], card, flops(*pair)
        )
        for number, pair in enumerate(wanted)
    }


def figure(row, card, bounds, kernels, case):
    if row.measure == "share":
        return bounds[kernels, case].share
    if row.measure == "bandwidth":
        # The matrix is far larger than the cache, so all of it comes from memory.
        size = flops(kernels, case) / 2 * (4 if case[1] == "float" else 2)
        return min(size / (card.memory_gb_s * 1e9) / bounds[kernels, case].least_seconds, 1)
    best = max(bounds[kernels, (*case[:2], layout, *case[3:])].share for layout in LAYOUTS)
    return bounds[kernels, case].share / best


def report(row, card, bounds, choices, is_verbose):
    figures = {
        kernels: [figure(row, card, bounds, kernels, case) for case in row.cases]
        for kernels in choices
    }
    spans = [f"{name} {min(values):.0%} to {max(values):.0%}" for name, values in figures.items()]
    verdict = "met" if min(figures["own"]) >= row.target else "MISSED"
    print(f"{row.title}: {', '.join(spans)}; {verdict}: at least {row.target:.0%}")
    for number, case in enumerate(row.cases):
        if is_verbose or figures["own"][number] < row.target:
            own = bounds["own", case]
            print(
                f"    {' '.join(map(str, case[1:])):<42}",
                *(f"{name} {values[number]:6.1%}" for name, values in figures.items()),
                f"({own.share:.1%} of the peak, by {own.limited_by};",
                f"{own.waves_per_simd:.2g} waves)",
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", help="one with both libraries, such as TensorFlow's on 5.7-debian")
    parser.add_argument("--gfx", default="gfx803", help="the image's target")
    parser.add_argument("--libraries", type=Path, help="a folder of libraries to load first")
    parser.add_argument("--pytorch", action="store_true", help="run layers in PyTorch's image")
    parser.add_argument("--own", action="store_true", help="leave out the stock kernels")
    parser.add_argument("--verbose", action="store_true", help="print each case")
    parser.add_argument("--rows", default="", help="only the rows with this in their title")
    options = parser.parse_args()
    rows = [row for row in (PYTORCH_ROWS if options.pytorch else ROWS) if options.rows in row.title]
    choices = ["own"] if options.own else ["stock", "own"]
    wanted = [(kernels, case) for row in rows for case in row.cases for kernels in choices]
    card = emulator.reference_card(options.gfx)
    bounds = count(options, card, wanted)
    print(f"Bounds on the {card.name}, as shares of its peak")
    for row in rows:
        report(row, card, bounds, choices, options.verbose)


if __name__ == "__main__":
    main()
