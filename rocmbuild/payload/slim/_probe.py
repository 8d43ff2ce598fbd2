"""Load the library that the argument names, and follow the wrappers' pointers in memory.

Standard input lists each pointer's address, with the address and header of its bundle.
"""

import ctypes
import json
import os
import resource
import sys

_RTLD_DI_LINKMAP = 2


def probe(path: str) -> str:
    expected = json.load(sys.stdin)
    try:
        library = ctypes.CDLL(path, os.RTLD_NOW)
    except OSError as error:
        return str(error)
    # The first field of a link map is the address at which the library was loaded.
    link_map = ctypes.POINTER(ctypes.c_uint64)()
    handle = ctypes.c_void_p(library._handle)
    if ctypes.CDLL("libdl.so.2").dlinfo(handle, _RTLD_DI_LINKMAP, ctypes.byref(link_map)):
        return "the loader does not say where it put the library"
    base = link_map[0]
    for slot, address, header in expected:
        pointer = ctypes.c_uint64.from_address(base + slot).value
        if pointer != base + address or ctypes.string_at(pointer, len(header) // 2).hex() != header:
            return f"in memory, the pointer at {slot:#x} misses its bundle"
    return ""


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core file would end up in the image.
    failure = probe(sys.argv[1])
    os.write(2 if failure else 1, os.fsencode("\n" + (failure or "loaded")))
    os._exit(bool(failure))  # Destructors may look for a GPU, and are not what is being checked.
