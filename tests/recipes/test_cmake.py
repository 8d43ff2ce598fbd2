"""The abstract recipe `cmake` builds a plain HIP project, with the real CMake and compiler."""

import shlex

import pytest

from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve
from tests.recipes.upstream import in_container
from tests.stack import write_files

FILES = {
    "frameworks/twice.yaml": """
format: 2
name: twice
extends: cmake
components: [twice]
programs: [twice]
smoke_test: {run: [twice]}
releases:
  - {version: "1", rocm: [5.7-debian], python: ["3.13"], sources: {twice: {path: ../project}}}
""",
    "project/CMakeLists.txt": """
cmake_minimum_required(VERSION 3.21)
project(twice LANGUAGES CXX HIP)
add_executable(twice twice.hip)
install(TARGETS twice)
""",
    "project/twice.hip": """
#include <hip/hip_runtime.h>
__global__ void twice(int *x) { x[threadIdx.x] *= 2; }
int main() { twice<<<1, 1>>>(nullptr); }
""",
}


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.long
def test_a_plain_project_is_compiled_for_the_targets_alone(compiler_image, tmp_path):
    catalog = load_catalog([write_files(tmp_path, FILES)])
    spec = resolve(Request(framework="twice", gfx="gfx803,gfx1010"), catalog).spec
    stage = spec.components[0].stage
    packages = " ".join([*spec.sdk.packages, *stage.packages])
    script = [
        f"(apt-get update && apt-get install -y --no-install-recommends {packages}) >&2",
        shlex.join(["export", *map("=".join, stage.env.items())]),
        "cd /case/project",
        *(shlex.join(step.run).replace("@JOBS@", "1") + " >&2" for step in stage.steps),
        r"grep -ao 'hipv4-amdgcn-amd-amdhsa--gfx[0-9]*' /opt/programs/bin/twice",
    ]
    bundles = in_container(compiler_image, tmp_path, "\n".join(script)).split()
    assert {name.rpartition("-")[2] for name in bundles} == {"gfx803", "gfx1010"}
