"""find_code.py LIBRARY ISA...: what ROCm and LLVM find behind each wrapper, as JSON.

It shares no code with the program under test. Like the HIP runtime, it follows the pointers in
memory, finds their file offsets in /proc/self/maps, and asks the code object manager.
"""

import ctypes
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile

LLVM = "/usr/lib/llvm-17/bin/"
FATBIN_KIND = 0x10
comgr = ctypes.CDLL("libamd_comgr.so.2")
u64 = ctypes.c_uint64


class Query(ctypes.Structure):
    _fields_ = (("isa", ctypes.c_char_p), ("size", ctypes.c_size_t), ("offset", u64))


def llvm(tool, *arguments):
    done = subprocess.run([LLVM + tool, *arguments], capture_output=True, text=True, check=True)
    assert not done.stderr, done.stderr
    return done.stdout


def look_up(file, offset, isa):
    data, query = u64(), Query(f"amdgcn-amd-amdhsa--{isa}".encode())
    size = min(4096, os.fstat(file.fileno()).st_size - offset)
    assert not comgr.amd_comgr_create_data(FATBIN_KIND, ctypes.byref(data))
    assert not comgr.amd_comgr_set_data_from_file_slice(data, file.fileno(), u64(offset), u64(size))
    assert not comgr.amd_comgr_lookup_code_object(data, ctypes.byref(query), u64(1))
    comgr.amd_comgr_release_data(data)
    return query


def unbundle(bundle):
    """The digest of each entry, by clang-offload-bundler."""
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/bundle", "wb") as file:
            file.write(bundle)
        bundler = ("clang-offload-bundler", "--type=o", f"--input={folder}/bundle")
        digests = {}
        for name in llvm(*bundler, "--list").split():
            if "gfx" in name:
                llvm(*bundler, "--unbundle", f"--targets={name}", f"--output={folder}/code")
                with open(f"{folder}/code", "rb") as file:
                    digests[name.partition("--")[2]] = hashlib.sha256(file.read()).hexdigest()
        return digests


def main(path, *isas):
    path = os.path.realpath(path)
    tables = llvm("llvm-readelf", "--wide", "-S", "-l", "-r", "-s", "-d", "-n", path)

    def section(name):
        found = re.search(rf"{name} +PROGBITS +(\w+) \w+ (\w+)", tables)
        return int(found[1], 16), int(found[2], 16)

    ctypes.CDLL(path)
    with open("/proc/self/maps") as file:
        rows = [line.split() for line in file if line.endswith(path + "\n")]
    maps = [(*(int(end, 16) for end in row[0].split("-")), int(row[2], 16)) for row in rows]
    base = maps[0][0]
    start, size = section(".hipFatBinSegment")
    pointers = [u64.from_address(base + start + at + 8).value for at in range(0, size, 24)]
    ends = sorted({*pointers, base + sum(section(".hip_fatbin"))})
    found = []
    with open(path, "rb") as file:
        for pointer in pointers:
            (offset,) = [at + pointer - low for low, high, at in maps if low <= pointer < high]
            by_comgr = {}
            for isa in isas:
                query = look_up(file, offset, isa)
                if query.size:
                    assert (pointer + query.offset) % 4096 == 0
                    code = ctypes.string_at(pointer + query.offset, query.size)
                    assert code == os.pread(file.fileno(), query.size, offset + query.offset)
                    by_comgr[isa] = hashlib.sha256(code).hexdigest()
            bundle = ctypes.string_at(pointer, ends[ends.index(pointer) + 1] - pointer)
            found.append({"comgr": by_comgr, "llvm": unbundle(bundle)})
    return found


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
