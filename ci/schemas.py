"""Write schemas/ and the recipe reference from the models that rocmbuild reads its files with."""

import json
import sys
from pathlib import Path

import msgspec

sys.path.insert(0, str(Path(__file__).parent.parent))

from ci import recipe_reference
from ci.field_docs import field_docs, models_in
from rocmbuild._config import Config
from rocmbuild.catalog._fixes import Fix
from rocmbuild.catalog._full_check import CheckFile
from rocmbuild.catalog._recipes import Framework, Library, Rocm
from rocmbuild.catalog._tables import GpuFile
from rocmbuild.matrix._file import MatrixFile

MODELS = {
    "check": CheckFile,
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
    schema |= msgspec.json.schema(MODELS[name])
    for model in models_in(MODELS[name]):
        for key, text in field_docs(model).items():
            schema["$defs"][model.__name__]["properties"][key]["description"] = text
    return json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    for name in MODELS:
        (Path(__file__).parent.parent / "schemas" / f"{name}.json").write_text(schema_text(name))
    recipe_reference.PAGE.write_text(recipe_reference.page())
