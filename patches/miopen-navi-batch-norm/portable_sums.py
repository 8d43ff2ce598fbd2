"""portable_sums.py LIBRARY: MIOpen holds its kernels as source text, and compiles them at run time.
One digit there selects the sums that it uses on later RDNA cards, so no rebuild is needed."""

import mmap
import re
import sys

SWITCH = rb"(?<=#define MIOPEN_USE_AMDGCN )1\b"

with open(sys.argv[1], "r+b") as file, mmap.mmap(file.fileno(), 0) as library:
    places = [found.start() for found in re.finditer(SWITCH, library)]
    for place in places:
        library[place] = ord("0")
# An image without batch norm is still of use, and its smoke test names the fault.
print(f"Switched {len(places)} kernels" if places else "warning: this MIOpen has no such switch")
