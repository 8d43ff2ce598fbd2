"""The steps of the build, in their order."""

import argparse
import sys
from pathlib import Path

from retarget import device_files, gate, generated, graft, host, inventory, pack, runtime
from retarget.places import BuildError, Places

# AMD's bundles have room for its six targets, and code for the older ones is larger.
MOST_TARGETS = 4


def run(options: argparse.Namespace, places: Places) -> None:
    targets = options.gfx.split(",")
    if len(targets) > MOST_TARGETS:
        raise BuildError(f"This wheel has room for {MOST_TARGETS} targets, not {len(targets)}.")
    if options.step == "list":
        slots = inventory.find_slots(places.wheel)
        inventory.save(slots, places.inventory)
        print(f"The wheel has {len(slots)} bundles.")
        return
    slots = inventory.load(places.inventory)
    live = [slot for slot in slots if not host.is_switched_off(slot.library, slot.name)]
    match options.step:
        case "adapt":
            runtime.add_runtime(places)
        case "generate":
            generated.generate_kernels(places, live, targets, options.jobs)
        case "compile":
            device_files.compile_files(places, live, targets, options.jobs, options.shard)
        case "graft":
            libraries = sorted({slot.library for slot in slots})
            names = {name: graft.graft(places, name, slots, targets) for name in libraries}
            host.change_host(places.wheel, names)
            gate.check(places.wheel, slots, targets)
        case "pack":
            pack.trim(places)
            print(pack.pack(places.wheel, options.version, options.out))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("list", "adapt", "generate", "compile", "graft", "pack"))
    parser.add_argument("--gfx", default="", help="the targets, joined by commas")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--shard", default="1/1", help="compile only share I/N")
    parser.add_argument("--version", help="the packed wheel's version")
    parser.add_argument("--out", type=Path, help="where the packed wheel goes")
    try:
        run(parser.parse_args(), Places())
    except BuildError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
