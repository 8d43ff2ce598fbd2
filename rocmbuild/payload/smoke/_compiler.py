"""Check the run-time compiler against the known cases. It needs neither a framework nor NumPy."""

import functools
import os
import struct
from typing import Any, Dict, List, Optional, Sequence, Set

from ._hip import CompileError, Hip
from ._interface import SkippedError, WrongResultError
from ._known_cases import CASES, CLAMP, TYPES, Case, Kernel
from ._runner import Runner

# A ROCm recipe lists here the cases that its compiler is not fixed for.
UNFIXED = "ROCMBUILD_SMOKE_UNFIXED"
_TYPE_NAMES = "".join(f"typedef {name} {short};\n" for short, (name, _) in TYPES.items())
# Without HIP's headers, which early releases of hipRTC do not include by themselves.
_KERNEL = """extern "C" __attribute__((global)) void {name}({0}* as, {1}* bs, {2}* out) {{
  u32 i = __builtin_amdgcn_workitem_id_x();
  {0} a = as[i];
  {1} b = bs[i];
  {body}
}}
"""
_EMPTY = 'extern "C" __attribute__((global)) void empty() {}'


def unfixed_cases() -> Set[str]:
    names = set(os.environ.get(UNFIXED, "").replace(",", " ").split())
    allowed = [case.name for case in CASES if case is not CLAMP]
    refused = sorted(names - set(allowed))
    if refused:
        raise ValueError(f"{UNFIXED} names {refused[0]}, but takes only {', '.join(allowed)}.")
    return names


def _kernels(case: Case) -> Dict[str, Kernel]:
    """Return the case's kernels by their names in the program, with the control first."""
    kernels = filter(None, (case.control, *case.kernels))
    prefix = "case_" + case.name.replace("-", "_")
    return {f"{prefix}_{number}": kernel for number, kernel in enumerate(kernels)}


def _source(cases: Sequence[Case]) -> str:
    parts = [_TYPE_NAMES]
    for case in cases:
        parts.append(case.definitions)
        for name, kernel in _kernels(case).items():
            parts.append(_KERNEL.format(*kernel.types.split(), name=name, body=kernel.body))
    return "\n".join(parts)


class _Program:
    """Several cases in one module, since each compile takes a second."""

    def __init__(self, cases: Sequence[Case], may_lack_compiler: bool) -> None:
        self._hip = Hip()
        try:
            self.code = self._hip.compile(_source(cases))
        except CompileError:
            if may_lack_compiler:
                self._require_compiler()
            raise
        self._module = self._hip.load(self.code)

    def _require_compiler(self) -> None:
        try:
            self._hip.compile(_EMPTY)
        except CompileError as error:
            raise SkippedError(f"hipRTC cannot compile even an empty kernel: {error}") from error

    def mismatch(self, name: str, kernel: Kernel, on_host: bool) -> Optional[str]:
        """Describe the first wrong lane. Bits are compared, so the sign of a zero counts."""
        lanes = len(kernel.inputs)
        layouts = [f"<{lanes}{TYPES[short][1]}" for short in kernel.types.split()]
        columns: List[Sequence[Any]] = [*zip(*kernel.inputs), [1] * lanes]
        arrays = [struct.pack(layout, *column) for layout, column in zip(layouts, columns)]
        results = self._hip.run(self._module, name, lanes, arrays, on_host)
        for (a, b), got in zip(kernel.inputs, struct.unpack(layouts[2], results)):
            expected = kernel.meaning(a, b)
            if repr(got) != repr(expected):
                return f"{kernel.what} gives {got}, not {expected}, for a = {a} and b = {b}"
        return None


class _KnownCases:
    def __init__(self) -> None:
        self._unfixed = unfixed_cases()
        self._programs: Dict[str, _Program] = {}
        self._no_compiler: Optional[SkippedError] = None

    def _compiled(self, case: Case) -> _Program:
        if self._no_compiler:
            raise self._no_compiler
        if case.name not in self._programs:
            shared = [
                other for other in CASES if not other.alone and other.name not in self._unfixed
            ]
            cases = [case] if case.alone else shared
            try:
                # A fixed compiler must work. Other releases may have no usable hipRTC.
                program = _Program(cases, may_lack_compiler=bool(self._unfixed))
            except SkippedError as error:
                self._no_compiler = error
                raise
            self._programs.update((other.name, program) for other in cases)
        return self._programs[case.name]

    def check(self, case: Case) -> str:
        if case.name in self._unfixed:
            raise SkippedError(f"it is not fixed in this ROCm release, says {UNFIXED}")
        program = self._compiled(case)
        for fault, instructions in case.wrong_code:
            if instructions in program.code:
                raise WrongResultError(fault)
        for name, kernel in _kernels(case).items():
            mismatch = program.mismatch(name, kernel, case.on_host)
            if mismatch:
                raise (SkippedError if kernel is case.control else WrongResultError)(mismatch)
        return f"{sum(len(kernel.inputs) for kernel in case.kernels)} values, all exact"


def run_known_cases(runner: Runner) -> None:
    known = _KnownCases()
    for case in CASES:
        runner.run(f"compiler case {case.name}", case.library, functools.partial(known.check, case))
