"""Uses the HSA runtime as HIP does: makes queues, and copies through the GPU with its kernels."""

import ctypes
import os

hsa = ctypes.CDLL("libhsa-runtime64.so.1")
Handle = ctypes.c_uint64
SIZE = 1 << 16


def call(name, *arguments):
    status = getattr(hsa, name)(*arguments)
    assert status == 0, f"{name} gave {status:#x}"


def listed(name, *owner):
    found = []
    note = ctypes.CFUNCTYPE(ctypes.c_int, Handle, ctypes.c_void_p)
    call(name, *owner, note(lambda handle, _: found.append(Handle(handle)) or 0), None)
    return found


def new_queue():
    queue = ctypes.c_void_p()
    call("hsa_queue_create", gpu, 1024, 0, None, None, 0, 0, ctypes.byref(queue))
    return queue


call("hsa_init")
gpu = listed("hsa_iterate_agents")[-1]
queues = [new_queue() for _ in range(3)]

vram, sent, received = ctypes.c_void_p(), os.urandom(SIZE), ctypes.create_string_buffer(SIZE)
pool = listed("hsa_amd_agent_iterate_memory_pools", gpu)[0]
call("hsa_amd_memory_pool_allocate", pool, ctypes.c_size_t(SIZE), 0, ctypes.byref(vram))
call("hsa_memory_copy", vram, sent, ctypes.c_size_t(SIZE))
call("hsa_memory_copy", received, vram, ctypes.c_size_t(SIZE))
assert received.raw == sent
print("ok", flush=True)
# Fixed or not, ROCm 2.7 now and then hangs while it destroys a queue.
os._exit(0)
