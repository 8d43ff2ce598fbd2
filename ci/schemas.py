"""Writes schemas/ from the models that rocmbuild reads its files with."""

import json
from pathlib import Path

import msgspec

from rocmbuild._config import Config
from rocmbuild.catalog._fixes import Fix
from rocmbuild.catalog._gpus import GpuFile
from rocmbuild.catalog._recipes import Framework, Library, Rocm
from rocmbuild.matrix._file import MatrixFile

MODELS = {
    "config": Config,
    "fix": Fix,
    "framework": Framework,
    "gpus": GpuFile,
    "library": Library,
    "matrix": MatrixFile,
    "rocm": Rocm,
}


def schema_text(name):
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(schema | msgspec.json.schema(MODELS[name]), indent=1) + "\n"


if __name__ == "__main__":
    for name in MODELS:
        (Path(__file__).parent.parent / "schemas" / f"{name}.json").write_text(schema_text(name))
