"""Tests the bound against the speeds that AMD measured on an R9 Nano and left in rocBLAS's index.

    python ci/benchmarks/emulator_bounds.py IMAGE INDEX

IMAGE is a gfx803 image of 5.7-debian. INDEX is the untrimmed TensileLibrary.dat of Debian 13's
librocblas0, which `dpkg -x` unpacks. It exits with 1 if any speed beats its bound.

Debian's build of these kernels has v_fma_f32, which gfx803 runs at a quarter of the rate. AMD's
speeds reach 91% of the peak, so its own build cannot have had that. It counts as v_mac_f32 here.
"""

import argparse
import json
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import msgspec

from rocmbuild import _engine, emulator

CARD = emulator.reference_card("R9 Nano")
SAMPLE = 4
INDEX_IN_IMAGE = "/usr/lib/x86_64-linux-gnu/rocblas/2.47.0/library/TensileLibrary.dat"
PRODUCTS = Path(__file__).resolve().with_name("emulator_bounds_products.py")


class Row(msgspec.Struct):
    predicate: dict
    library: msgspec.Raw


class Library(msgspec.Struct):
    rows: list[Row]


class Solution(msgspec.Struct):
    index: int
    name: str


class Index(msgspec.Struct):
    library: Library
    solutions: list[Solution]


def table_entries(node):
    yield from node.get("table", ())
    for row in node.get("rows", ()):
        yield from table_entries(row["library"])


def measured_products(path):
    """Return each product that has a speed on gfx803, with the kernel that reached it."""
    index = msgspec.msgpack.decode(path.read_bytes(), type=Index)
    names = {solution.index: solution.name for solution in index.solutions}
    (row,) = (row for row in index.library.rows if "gfx803" in str(row.predicate))
    return [
        {
            "transposed": ["_Alik_" in operation, "_Bjlk_" in operation],
            "sizes": entry["key"],
            "gflops": entry["speed"],
            "solution": names[entry["index"]],
        }
        for operation, node in msgspec.msgpack.decode(row.library)["map"].items()
        for entry in table_entries(node)
        if entry["speed"] > 0
    ]


def count(image, index, products):
    """Return the launches of each product, by its number."""
    shapes = [(product["transposed"], product["sizes"]) for product in products]
    container = _engine.Container(
        image=image,
        command=["python3", "/products.py", json.dumps(shapes)],
        mounts=[
            _engine.Mount(PRODUCTS, "/products.py", read_only=True),
            _engine.Mount(index, INDEX_IN_IMAGE, read_only=True),
        ],
        network="none",
        env=[f"ROCMBUILD_EMULATE_COMPUTE_UNITS={CARD.compute_units}"],
    )
    container = emulator.attach(container, CARD.target, emulator.library())
    # These kernels break the rule stale-cache, which does not hold for this release.
    container = replace(container, env=[*container.env, "ROCMBUILD_EMULATE_ROCM=3.5"])
    launches = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        done = _engine.run_container(emulator.counting(container, Path(folder), SAMPLE))
        if done.returncode:
            sys.exit(done.stderr[-4000:])
        for launch in emulator.read_counts(Path(folder)):
            launches[launch.label].append(with_mac(launch))
    return launches


def with_mac(launch):
    opcodes = dict(launch.opcodes)
    opcodes["v_mac_f32"] = opcodes.get("v_mac_f32", 0) + opcodes.pop("v_fma_f32", 0)
    return msgspec.structs.replace(launch, opcodes=opcodes)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("image")
    parser.add_argument("index", type=Path)
    options = parser.parse_args()
    products = measured_products(options.index)
    launches = count(options.image, options.index.resolve(), products)

    shares = defaultdict(list)
    beaten = 0
    for number, product in enumerate(products):
        own = launches[str(number)]
        # A kernel's name is its solution's, with more settings spelled out.
        tile = next(part for part in product["solution"].split("_") if part.startswith("MT"))
        if not any(f"_{tile}_" in launch.kernel for launch in own):
            sys.exit(f"{product} ran other kernels: {[launch.kernel for launch in own]}")
        m, n, k = product["sizes"]
        seconds = 2 * m * n * k / (product["gflops"] * 1e9)
        bound = emulator.bound(own, CARD)
        share = bound.least_seconds / seconds
        length = "above 1 ms" if seconds > 1e-3 else "below 0.1 ms" if seconds < 1e-4 else "between"
        shares[length].append(share)
        if share > 1:
            beaten += 1
            print(f"beaten {share:.2f} times, at the {bound.limited_by}: {product}")

    print(f"{'products':<14}{'count':>6}  speed as a share of the bound: lowest, median, highest")
    for length, values in sorted(shares.items()):
        figures = (min(values), statistics.median(values), max(values))
        print(f"{length:<14}{len(values):>6}  " + "  ".join(f"{value:.2f}" for value in figures))
    print(f"{'MISSED' if beaten else 'met'}: {beaten} of {len(products)} speeds beat their bound")
    return 1 if beaten or not products else 0


if __name__ == "__main__":
    sys.exit(main())
