"""The least of a GPU runtime: it talks to the software GPU by ioctls and packets, without ROCm."""

import atexit
import ctypes
import mmap
import os
import struct
from dataclasses import dataclass

from tests.emulator import llvm

CREATE_QUEUE, DESTROY_QUEUE = 0x02, 0x03
CREATE_EVENT, SET_EVENT, WAIT_EVENTS = 0x08, 0x0A, 0x0C
ALLOCATE, FREE, MAP, UNMAP, AVAILABLE_MEMORY = 0x16, 0x17, 0x18, 0x19, 0x23
VRAM, USERPTR, COHERENT, EXECUTABLE, WRITABLE = 1, 4, 1 << 26, 1 << 30, 1 << 31
INVALID, DISPATCH, BARRIER_AND, BARRIER_OR = 1, 2, 3, 5
RING_PACKETS = 64
SCRATCH_BYTES = 64
LDS_BYTES = 32768
GPU_ID = 0x5EED
CODE_OBJECT_HEAD = 512
# What Linux asks of each card: the control stack, the save area as stated, and as mapped.
SAVE_AREAS = {
    "gfx803": (0x3000, 0xBF7000, 0xC03000),
    "gfx900": (0x5000, 0x1545000, 0x1555000),
    "gfx906": (0x5000, 0x13F1000, 0x1401000),
    "gfx1010": (0x4000, 0xD4C000, 0xD56000),
    "gfx1030": (0x7000, 0x1A97000, 0x1AAB000),
}


@dataclass
class Buffer:
    address: int
    handle: int
    bytes: mmap.mmap

    def put(self, layout, offset, *values):
        struct.pack_into("<" + layout, self.bytes, offset, *values)

    def get(self, layout, offset=0):
        return struct.unpack_from("<" + layout, self.bytes, offset)[0]


def host_address(memory):
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


class Gpu:
    def __init__(self, library):
        self.library = ctypes.CDLL(str(library), use_errno=True)
        self.file = self.library.open(b"/dev/kfd", os.O_RDWR)
        self.next_address = 0x12_0000_0000
        self.buffers = []

    def ioctl(self, number, layout, *values, kind="K"):
        argument = ctypes.create_string_buffer(struct.pack("<" + layout, *values))
        request = 3 << 30 | struct.calcsize("<" + layout) << 16 | ord(kind) << 8 | number
        if self.library.ioctl(self.file, ctypes.c_ulong(request), argument):
            raise OSError(ctypes.get_errno(), f"ioctl {number:#x}")
        return struct.unpack_from("<" + layout, argument)

    def allocate(self, size, flags=WRITABLE | EXECUTABLE):
        """Memory whose address differs between host and GPU, with a gap behind it."""
        memory = mmap.mmap(-1, size + -size % mmap.PAGESIZE)
        address = self.next_address
        self.next_address += len(memory) + (1 << 20)
        request = (address, len(memory), 0, host_address(memory), 0, USERPTR | flags)
        handle = self.ioctl(ALLOCATE, "QQQQII", *request)[2]
        self.ioctl(MAP, "QQII", handle, 0, 1, 0)
        self.buffers.append(Buffer(address, handle, memory))
        return self.buffers[-1]

    def load(self, code):
        buffer = self.allocate(len(code) + 256)
        buffer.bytes[: len(code)] = code
        return buffer

    def create_event(self):
        """The first event, and the address of its mailbox."""
        page = self.allocate(8 * 4096)
        *_, event, slot = self.ioctl(CREATE_EVENT, "Q6I", page.handle, 0, 0, 1, 0, 0, 0)
        return event, page.address + 8 * slot

    def wait_for_event(self, event, milliseconds, age=0):
        awaited = ctypes.create_string_buffer(struct.pack("<Q32xII", age, event, 0))
        request = (ctypes.addressof(awaited), 1, 1, milliseconds, 0)
        return self.ioctl(WAIT_EVENTS, "Q4I", *request)[-1] == 0

    def signal(self, value=1):
        buffer = self.allocate(64)
        buffer.put("qq", 0, 1, value)
        return buffer

    def wait(self, signal, seconds=60):
        """Whether the signal fell below 1 in time."""
        wait = self.library.hsa_signal_wait_scacquire
        wait.restype = ctypes.c_int64
        handle, timeout = host_address(signal.bytes), int(seconds * 1e9)
        return wait(ctypes.c_void_p(handle), 2, ctypes.c_int64(1), ctypes.c_uint64(timeout), 0) < 1


class Queue:
    WRITE_INDEX, READ_INDEX = 56, 128

    def __init__(self, gpu, **changes):
        """``changes`` replace fields of the request, or how much of the save area is ``mapped``."""
        self.gpu = gpu
        self.ring, self.record = gpu.allocate(64 * RING_PACKETS), gpu.allocate(256)
        self.done = gpu.signal()
        for slot in range(RING_PACKETS):
            self.ring.put("I", 64 * slot, INVALID)
        pointers = (self.record.address + self.WRITE_INDEX, self.record.address + self.READ_INDEX)
        size = 64 * RING_PACKETS * (2 if os.environ["ROCMBUILD_EMULATE"] == "gfx803" else 1)
        stack, stated, mapped = SAVE_AREAS[os.environ["ROCMBUILD_EMULATE"]]
        self.save_area = gpu.allocate(changes.pop("mapped", mapped))
        fields = {"ring": self.ring.address, "write_index": pointers[0], "read_index": pointers[1]}
        fields |= {"doorbell": 0, "ring_size": size, "gpu": GPU_ID, "type": 2, "percentage": 100}
        fields |= {"priority": 7, "id": 0, "eop": gpu.allocate(4096).address, "eop_size": 4096}
        fields |= {"save_area": self.save_area.address, "stated": stated, "stack": stack}
        answer = gpu.ioctl(CREATE_QUEUE, "4Q6I3Q2I", *(fields | changes).values())
        self.doorbell_offset, self.id = answer[3], answer[9]
        # As in ROCm 2.7, the queue's record is filled in only now.
        self.record.put("QQI", 8, self.ring.address, 0, RING_PACKETS)
        self.record.put("QI", self.READ_INDEX, 0, self.READ_INDEX)
        # The GPU reads a queue's memory for as long as the queue exists.
        atexit.register(self.destroy)

    def destroy(self):
        atexit.unregister(self.destroy)
        self.gpu.ioctl(DESTROY_QUEUE, "II", self.id, 0)

    def submit(self, packet):
        index = self.record.get("Q", self.WRITE_INDEX)
        start = 64 * (index % RING_PACKETS)
        self.ring.bytes[start : start + 64] = packet.ljust(64, b"\0")
        self.record.put("Q", self.WRITE_INDEX, index + 1)

    def run(self, kernel_address, arguments_address, items, workgroup, scratch=SCRATCH_BYTES):
        self.done.put("q", 8, 1)
        shape = (workgroup, 1, 1, 0, items, 1, 1, scratch, LDS_BYTES)
        addresses = (kernel_address, arguments_address, 0, self.done.address)
        self.submit(struct.pack("<6H5I4Q", DISPATCH, 1, *shape, *addresses))
        assert self.gpu.wait(self.done)


def kernel(code, wave32=False, float_mode=0xF0, ieee=True, vgprs=32, sgprs=96, wgp=False):
    """A descriptor with its code behind it. The kernel starts with the scratch descriptor in
    s[0:3], its arguments' address in s[4:5], the flat scratch values in s[6:7], its work-group in
    s8 and its wave's scratch offset in s9."""
    registers = vgprs // (8 if wave32 else 4) - 1 | sgprs // 8 - 1 << 6
    settings = registers | float_mode << 12 | 1 << 21 | ieee << 23 | wgp << 29
    inputs = 1 | 8 << 1 | 1 << 7
    properties = 1 | 1 << 3 | 1 << 5 | wave32 << 10
    head = struct.pack("<IIIIq", LDS_BYTES, SCRATCH_BYTES, 512, 0, 256)
    descriptor = head.ljust(48, b"\0") + struct.pack("<IIH", settings, inputs, properties)
    return descriptor.ljust(256, b"\0") + code + bytes(-len(code) % 256)


def code_object(name, kernel):
    """Returns the least of a loaded code object that names the kernel, at CODE_OBJECT_HEAD."""
    segments, dynamic, hashes, symbols, names = 64, 128, 192, 208, 256
    header = b"\x7fELF".ljust(32, b"\0") + struct.pack("<Q16xH", segments, 1)
    head = header.ljust(segments, b"\0") + struct.pack("<I12xQ", 2, dynamic)
    head = head.ljust(dynamic, b"\0") + struct.pack("<6Q", 4, hashes, 6, symbols, 5, names)
    head = head.ljust(hashes, b"\0") + struct.pack("<II", 0, 2)
    head = head.ljust(symbols + 24, b"\0") + struct.pack("<I4xQ", 0, CODE_OBJECT_HEAD)
    head = head.ljust(names, b"\0") + f"{name}.kd".encode()
    return head.ljust(CODE_OBJECT_HEAD, b"\0") + kernel


def barrier(kind, signals, completion):
    addresses = [signal.address for signal in signals] + [0] * (6 - len(signals))
    return struct.pack("<8Q", kind, *addresses, completion.address)


def assembled(lines):
    """Returns the machine code of the lines. ``.word N`` stands for itself."""
    target = os.environ["ROCMBUILD_EMULATE"]
    known = llvm.assemble(target, [line for line in lines if not line.startswith(".word")])
    return b"".join(
        struct.pack("<I", int(line.split()[1], 0)) if line.startswith(".word") else known[line].code
        for line in lines
    )


def run_code(gpu, lines, arguments=None, workgroup=64, items=64, scratch=SCRATCH_BYTES, **layout):
    """Assembles the lines and runs them. ``layout`` goes to ``kernel``."""
    arguments = arguments or gpu.allocate(64)
    code = gpu.load(kernel(assembled(lines), **layout))
    Queue(gpu).run(code.address, arguments.address, items, workgroup, scratch)


def pointing(address):
    """Returns the lines that put the address in v[2:3]."""
    high, low = divmod(address, 1 << 32)
    return [f"v_mov_b32 v2, {low}", f"v_mov_b32 v3, {high}"]
