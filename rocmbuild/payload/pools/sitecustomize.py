"""Switches frameworks' memory pools off as they are imported, for `run --emulate --bounds`.

It is mounted into images, so it is in no digest. recipes/memory_pools.yaml says what to run.
"""

import importlib.machinery
import importlib.util
import json
import os
import sys
from typing import Any, Dict


class AfterImport:
    """Finds modules as Python would, and runs a statement in each once it has loaded."""

    def __init__(self, statements: Dict[str, str]) -> None:
        self.statements = statements

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in self.statements:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec: Any = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        if spec is None or spec.loader is None:
            return spec
        load = spec.loader.exec_module

        def load_and_run(module: Any) -> None:
            load(module)
            if module.__name__ == name:
                exec(self.statements[name], vars(module))

        spec.loader.exec_module = load_and_run
        return spec


def run_hidden_sitecustomize() -> None:
    """Run the image's own module of this name, which this one hides."""
    folders = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec(__name__, folders)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sys.meta_path.insert(0, AfterImport(json.loads(os.environ.get("ROCMBUILD_AFTER_IMPORT", "{}"))))
run_hidden_sitecustomize()
