"""Share out the cases of a job between workers.

The job's folder holds ``job.json`` and ``cases/``. This adds ``inventory.json``, ``names.json``
with the names of all cases, and a line in ``results.jsonl`` for each that has none yet.
"""

import json
import os
import tempfile
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Deque, Dict, List, Tuple

from ._inventory import Inventory
from ._process import Worker

_File = Dict[str, Any]


def _matches(name: str, glob: str) -> bool:
    """Match a glob in which brackets stand for themselves, since names hold them."""
    return fnmatchcase(name, glob.replace("[", "[[]"))


class _Run:
    def __init__(self, folder: Path) -> None:
        self.folder, self.results = folder, folder / "results.jsonl"
        self.job = json.loads((folder / "job.json").read_text("utf-8"))
        self.done = {json.loads(line)["name"] for line in self.results.read_bytes().splitlines()}
        self.names: List[str] = []
        self.waiting: Deque[Tuple[_File, str]] = deque()
        self.lock = threading.Lock()

    def record(self, name: str, answer: Dict[str, Any]) -> None:
        with self.lock, self.results.open("a") as results:
            results.write(json.dumps({"name": name, **answer}) + "\n")

    def ask(self, worker: Worker, file: _File, **request: str) -> Dict[str, Any]:
        path = [Path(__file__).parents[1], self.folder / "cases", *file["path"]]
        path += filter(None, [os.environ.get("PYTHONPATH")])
        env = {"PYTHONPATH": os.pathsep.join(map(str, path)), **file["env"]}
        return worker.ask({"file": file["name"], **request}, env, file["timeout"])

    def list_cases(self, worker: Worker, file: _File) -> None:
        """Queue the file's cases. One that is skipped or cannot be imported is a single case."""
        globs = self.job["only"] or ["*"]
        skipped = {"outcome": "skipped", "message": file["skip"]}
        answer = skipped if file["skip"] else self.ask(worker, file)
        if answer["outcome"] != "passed":
            self.names.append(f"{file['name']}::import")
            if self.names[-1] not in self.done:
                self.record(self.names[-1], answer)
            return
        names = [name for name in answer["names"] if any(_matches(name, glob) for glob in globs)]
        self.names += names
        self.waiting += ((file, name) for name in names if name not in self.done)

    def work(self, worker: Worker) -> None:
        try:
            while True:
                with self.lock:
                    if not self.waiting:
                        return
                    file, name = self.waiting.popleft()
                self.record(name, self.ask(worker, file, name=name))
        finally:
            worker.stop()


def _write(path: Path, value: object) -> None:
    scratch = path.with_suffix(".partial")
    scratch.write_text(json.dumps(value))
    scratch.replace(path)


def supervise(folder: Path) -> None:
    run, inventory = _Run(folder), None
    if run.job["inventory"]:
        inventory = Inventory(**run.job["inventory"])
        _write(folder / "inventory.json", inventory.summary())
    workers = [Worker(Path(tempfile.mkdtemp()), inventory) for _ in range(run.job["jobs"])]
    for file in run.job["files"]:
        run.list_cases(workers[0], file)
    _write(folder / "names.json", run.names)
    with ThreadPoolExecutor(len(workers)) as pool:
        list(pool.map(run.work, workers))
