"""Run cases as the supervisor asks: a line of JSON comes on one pipe, and its answer goes on
another. A request without a ``name`` is for the names of the file's cases."""

import contextlib
import ctypes
import faulthandler
import json
import os
import random
import sys
import tempfile
import traceback
import zlib
from typing import Any, Dict, Iterator, List, Optional
from unittest import SkipTest

from ._cases import cases_of
from ._compare import comparisons

_LONGEST_MESSAGE = 2000
_HIP_NO_DEVICE = 100
_hip: List[ctypes.CDLL] = []


def _finish_kernels() -> int:
    """Wait for the GPU, so that no kernel or fault is put down to the next case."""
    if not _hip:
        with open("/proc/self/maps") as maps:
            paths = {line.split(None, 5)[5].strip() for line in maps if "/libamdhip64" in line}
        _hip.extend(map(ctypes.CDLL, paths))
    errors = [library.hipDeviceSynchronize() for library in _hip]
    return next((int(error) for error in errors if error not in (0, _HIP_NO_DEVICE)), 0)


@contextlib.contextmanager
def _empty_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir("/")


def _seed(name: str) -> None:
    seed = zlib.crc32(name.encode())
    random.seed(seed)
    with contextlib.suppress(ImportError):
        import numpy

        numpy.random.seed(seed)


def _describe(error: BaseException) -> str:
    text = f"{type(error).__name__}: {str(error).strip()}"[:_LONGEST_MESSAGE]
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        name = os.path.basename(frame.filename)
        if name.startswith("cases_"):
            return f"{text} ({name}, line {frame.lineno})"
    return text


def _answer(file: str, name: Optional[str] = None) -> Dict[str, Any]:
    try:
        cases = cases_of(file)
        if not cases:
            return {"outcome": "failed", "message": "The file has no cases."}
        if name is None:
            return {"outcome": "passed", "names": list(cases)}
        _seed(name)
        before = comparisons()
        with _empty_folder():
            cases[name]()
        return {"outcome": "passed", "compared": comparisons() > before}
    except SkipTest as skip:
        return {"outcome": "skipped", "message": str(skip)}
    except BaseException as error:
        traceback.print_exc()
        return {"outcome": "failed", "message": _describe(error)}


def main() -> None:
    faulthandler.enable()
    pipes = [int(word) for word in sys.argv[1:]]
    del sys.argv[1:]
    for pipe in pipes:
        os.set_inheritable(pipe, False)
    spent = 0.0
    with open(pipes[0]) as requests, open(pipes[1], "w") as answers:
        for line in requests:
            request = json.loads(line)
            answer = _answer(**request)
            error = _finish_kernels() if "name" in request else 0
            if error and answer["outcome"] != "failed":
                answer = {"outcome": "failed", "message": f"It left the GPU with error {error}."}
            # The time of imports goes to the next case.
            if "name" in request:
                answer["seconds"] = round(sum(os.times()[:4]) - spent, 2)
                spent += answer["seconds"]
            print(json.dumps({**answer, "spoilt": bool(error)}), file=answers, flush=True)


if __name__ == "__main__":
    main()
