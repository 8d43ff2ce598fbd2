"""Cuts Tensile's index down to the rows of some GPUs, and the portable row that serves any.

The index is MessagePack: a list of `solutions`, and a `library` whose `rows` each have a predicate
on the GPU. rocBLAS takes the first row that matches the GPU and has a solution for the problem.
"""

import argparse
import importlib
import importlib.util
import subprocess
import sys
from pathlib import Path

PACKAGE = "python3-msgpack"


def mappings(node):
    """Every mapping in the tree."""
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from mappings(child)


def processors(row):
    return {node["value"] for node in mappings(row["predicate"]) if node.get("type") == "Processor"}


def solutions_named(rows):
    """Sizes and strides have an `index` too, and always a type other than Single."""
    leaves = (node for node in mappings(rows) if node.get("type", "Single") == "Single")
    return {leaf["index"] for leaf in leaves if "index" in leaf}


def read_library(stream, tuned):
    library = {}
    for _ in range(stream.read_map_header()):
        key = stream.unpack()
        if key == "rows":
            rows = (stream.unpack() for _ in range(stream.read_array_header()))
            library[key] = [row for row in rows if not processors(row) or processors(row) & tuned]
        else:
            library[key] = stream.unpack()
    return library


def read_solutions(stream, wanted):
    solutions = (stream.unpack() for _ in range(stream.read_array_header()))
    return [solution for solution in solutions if solution["index"] in wanted]


def read_part(msgpack, path, name, read):
    """One of the index's two parts, piece by piece: whole, it would take gigabytes."""
    with path.open("rb") as file:
        stream = msgpack.Unpacker(file, strict_map_key=False, max_buffer_size=0)
        if stream.read_map_header() != 2:
            sys.exit(f"{path} holds more than solutions and a library.")
        while stream.unpack() != name:
            stream.skip()
        return read(stream)


def trim(msgpack, path, tuned):
    library = read_part(msgpack, path, "library", lambda stream: read_library(stream, tuned))
    portable = [row for row in library["rows"] if row["predicate"] == {"type": "TruePred"}]
    if library["type"] != "Hardware" or not portable:
        sys.exit(f"{path} has no portable row.")
    wanted = solutions_named(library["rows"])
    solutions = read_part(msgpack, path, "solutions", lambda stream: read_solutions(stream, wanted))
    if len(solutions) != len(wanted):
        sys.exit(f"{path} names {len(wanted)} solutions, and holds {len(solutions)} of them.")
    in_portable = solutions_named(portable)
    for solution in solutions:
        if solution["index"] in in_portable and not solution["sizeMapping"]["sourceKernel"]:
            sys.exit(f"The portable row of {path} names the assembly kernel {solution['name']}.")
    before = path.stat().st_size
    path.write_bytes(msgpack.packb({"solutions": solutions, "library": library}))
    kept = sorted(name for row in library["rows"] for name in processors(row))
    print(
        f"{path}: {before / 1e6:.1f} MB to {path.stat().st_size / 1e6:.1f} MB, "
        f"{len(solutions)} solutions, in the rows {', '.join([*kept, 'portable'])}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where rocBLAS is installed")
    parser.add_argument("--targets", required=True, help="the GPUs to serve, joined by commas")
    parser.add_argument("--portable", default="", help="those whose own row is faulty")
    options = parser.parse_args()
    tuned = set(options.targets.split(",")) - set(options.portable.split(","))
    indexes = sorted(options.folder.glob("*/rocblas/*/library/TensileLibrary.dat"))
    if not indexes:
        if any(options.folder.glob("*/librocblas.so*")):
            sys.exit(f"rocBLAS is in {options.folder}, but its index is not.")
        print("The image has no rocBLAS.")
        return
    borrowed = importlib.util.find_spec("msgpack") is None
    if borrowed:
        subprocess.run(["apt-do", "install", PACKAGE], check=True)
        importlib.invalidate_caches()
    for path in indexes:
        trim(importlib.import_module("msgpack"), path, tuned)
    if borrowed:
        subprocess.run(["dpkg", "--purge", PACKAGE], check=True)


if __name__ == "__main__":
    main()
