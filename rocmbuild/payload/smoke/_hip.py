"""Compile and run kernels through the HIP that this process has loaded, without a framework."""

import contextlib
import ctypes
import glob
import os
import re
from typing import Any, Iterator, List, Optional

from ._interface import SkippedError

_COHERENT_HOST_MEMORY = 0x40000000
_COPY_TO_DEVICE, _COPY_TO_HOST = 1, 2
# The marks in the last argument of hipModuleLaunchKernel.
_ARGUMENTS, _ARGUMENTS_SIZE, _END = 1, 2, 3
_DYNAMIC_LDS_BYTES = 1024
_MOST_PROPERTY_BYTES = 1 << 14


class CompileError(Exception):
    """hipRTC refused a program."""


def _loaded_hip() -> Optional[str]:
    """Return the path of the HIP in use, since a wheel may bring another than the system's."""
    with open("/proc/self/maps", errors="surrogateescape") as maps:
        found = re.search(r" (/.*/libamdhip64[^/\n]*\.so[.\d]*)$", maps.read(), re.MULTILINE)
    return found.group(1) if found else None


def _call(library: ctypes.CDLL, name: str, *arguments: Any) -> None:
    status = getattr(library, name)(*arguments)
    if status:
        raise RuntimeError(f"{name} gave the error {status}")


class Hip:
    """Raises SkippedError where there is no run-time compiler."""

    def __init__(self) -> None:
        path = _loaded_hip()
        if path is None:
            raise SkippedError("there is no run-time compiler: libamdhip64 is not in use")
        self._hip = self._rtc = ctypes.CDLL(path)
        if not hasattr(self._hip, "hiprtcCompileProgram"):
            beside = glob.glob(f"{glob.escape(os.path.dirname(path))}/libhiprtc.so*")
            if not beside:
                raise SkippedError("there is no run-time compiler: HIP comes without hipRTC")
            self._rtc = ctypes.CDLL(min(beside))

    def _options(self) -> List[bytes]:
        """Name the target if HIP does: hipRTC finds it only where HIP's development link is."""
        # The structure's layout changes between releases, so it is searched.
        properties = ctypes.create_string_buffer(_MOST_PROPERTY_BYTES)
        _call(self._hip, "hipGetDeviceProperties", properties, 0)
        targets = re.findall(rb"gfx[0-9a-f]{3,4}(?::[a-z]+[+-])*", properties.raw)
        return [b"-O3", *(b"--gpu-architecture=" + target for target in targets[-1:])]

    def compile(self, source: str) -> bytes:
        """Return the code object for the first GPU."""
        program, options = ctypes.c_void_p(), self._options()
        no_headers = (0, None, None)
        text = source.encode()
        _call(self._rtc, "hiprtcCreateProgram", ctypes.byref(program), text, b"a.cu", *no_headers)
        try:
            words = (ctypes.c_char_p * len(options))(*options)
            status = self._rtc.hiprtcCompileProgram(program, len(words), words)
            if status:
                log = self._output(program, "ProgramLog").decode(errors="replace").strip("\0")
                errors = [line for line in log.splitlines() if "error" in line.lower()]
                raise CompileError(errors[0] if errors else f"hipRTC gave the error {status}")
            return self._output(program, "Code")
        finally:
            self._rtc.hiprtcDestroyProgram(ctypes.byref(program))

    def _output(self, program: ctypes.c_void_p, kind: str) -> bytes:
        size = ctypes.c_size_t()
        _call(self._rtc, f"hiprtcGet{kind}Size", program, ctypes.byref(size))
        output = ctypes.create_string_buffer(size.value + 1)
        if size.value:
            _call(self._rtc, f"hiprtcGet{kind}", program, output)
        return output.raw

    def load(self, code: bytes) -> ctypes.c_void_p:
        """Return the module. HIP may read ``code`` later, so the caller keeps it."""
        module = ctypes.c_void_p()
        _call(self._hip, "hipModuleLoadData", ctypes.byref(module), code)
        return module

    @contextlib.contextmanager
    def _memory(self, content: bytes, on_host: bool) -> Iterator[ctypes.c_void_p]:
        address, size = ctypes.c_void_p(), ctypes.c_size_t(len(content))
        if on_host:
            _call(self._hip, "hipHostMalloc", ctypes.byref(address), size, _COHERENT_HOST_MEMORY)
            ctypes.memmove(address, content, len(content))
        else:
            _call(self._hip, "hipMalloc", ctypes.byref(address), size)
            _call(self._hip, "hipMemcpy", address, content, size, _COPY_TO_DEVICE)
        try:
            yield address
        finally:
            (self._hip.hipHostFree if on_host else self._hip.hipFree)(address)

    def run(
        self, module: ctypes.c_void_p, name: str, lanes: int, arrays: List[bytes], on_host: bool
    ) -> bytes:
        """Run one work-group of a kernel that takes the arrays, and return the last of them."""
        kernel = ctypes.c_void_p()
        _call(self._hip, "hipModuleGetFunction", ctypes.byref(kernel), module, name.encode())
        with contextlib.ExitStack() as stack:
            places = [stack.enter_context(self._memory(array, on_host)) for array in arrays]
            arguments = (ctypes.c_void_p * len(places))(*places)
            size = ctypes.c_size_t(ctypes.sizeof(arguments))
            extra = (ctypes.c_void_p * 5)(
                _ARGUMENTS,
                ctypes.addressof(arguments),
                _ARGUMENTS_SIZE,
                ctypes.addressof(size),
                _END,
            )
            shape = (1, 1, 1, lanes, 1, 1, _DYNAMIC_LDS_BYTES)
            _call(self._hip, "hipModuleLaunchKernel", kernel, *shape, None, None, extra)
            _call(self._hip, "hipDeviceSynchronize")
            if on_host:
                return ctypes.string_at(places[-1], len(arrays[-1]))
            result = ctypes.create_string_buffer(len(arrays[-1]))
            length = ctypes.c_size_t(len(result))
            _call(self._hip, "hipMemcpy", result, places[-1], length, _COPY_TO_HOST)
            return result.raw
