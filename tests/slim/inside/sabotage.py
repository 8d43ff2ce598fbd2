"""sabotage.py FAULT ARGUMENT...: runs the program with a compactor that makes one mistake."""

import errno
import os
import sys

from payload.slim import _command, _compact

write = _compact.write


def flip(out, offset):
    with open(out.name, "r+b") as file:
        file.seek(offset)
        byte = file.read(1)[0]
        file.seek(offset)
        file.write(bytes([byte ^ 1]))


def faulty_write(elf, plan, out):
    fault, layout = sys.argv[1], plan.layout
    if fault == "stale-pointers":
        plan = plan._replace(patches=[])
    if fault == "no-execute":
        segments = [each._replace(flags=each.flags & ~1) for each in layout.segments]
        plan = plan._replace(layout=layout._replace(segments=segments))
    write(elf, plan, out)
    if fault == "gpu-code":
        flip(out, plan.packed[-1].end - 1 + plan.fatbin.offset - plan.fatbin.address)
    if fault == "host-data":
        flip(out, layout.new_offset(elf.section(".eh_frame").offset))
    if fault == "full-disk":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


_compact.write = faulty_write
sys.exit(_command.main(sys.argv[2:]))
