"""The barriers for AMD's rocSOLVER: real kernels on the software GPU, before and after."""

import re
from pathlib import Path

import pytest

from rocmbuild import _engine, emulator
from tests.recipes.upstream import apply_fix, spec_of, unpack

KERNELS = {
    "getf2_small_kernel": "specialized/roclapack_getf2_specialized_kernels.hpp",
    "getf2_panel_kernel": "specialized/roclapack_getf2_specialized_kernels.hpp",
    "getrf_row_permutate": "lapack/roclapack_getrf.hpp",
    "getri_kernel_small": "specialized/roclapack_getri_specialized_kernels.hpp",
}


def kernels(tree):
    for kernel, name in KERNELS.items():
        text = (tree / "library/src" / name).read_text()
        yield re.search(rf"(?m)^template .*\nROCSOLVER_KERNEL.*\s+{kernel}\([\s\S]*?^}}", text)[0]


@pytest.mark.docker
@pytest.mark.network
@pytest.mark.long
def test_the_lu_is_right_with_the_barriers(
    downloads, base_image, compiler_image, gpu_library, tmp_path
):
    tree = unpack(downloads, base_image, "rocsolver_5.5.1.orig.tar.gz", tmp_path, "library/src/*")
    (tmp_path / "stock.h").write_text("\n".join(kernels(tree)))
    apply_fix(spec_of(rocm="5.4", gfx="gfx900"), "rocsolver-lu-barriers", tree)
    (tmp_path / "fixed.h").write_text("\n".join(kernels(tree)))
    mounts = [
        _engine.Mount(Path(__file__).with_name("lu.hip"), "/lu.hip", read_only=True),
        _engine.Mount(tmp_path, "/out"),
    ]

    def container(*command):
        return _engine.Container(
            image=compiler_image,
            command=command,
            mounts=mounts,
            network="none",
            env=["ROCMBUILD_EMULATE_RACES=1"],
        )

    targets = ("gfx900", "gfx1030")
    for name in ("stock", "fixed"):
        options = [
            f'-DKERNELS="/out/{name}.h"',
            *(f"--offload-arch={target}" for target in targets),
        ]
        command = ["clang++-17", "-O2", *options, "/lu.hip", "-lamdhip64", "-o", f"/out/{name}"]
        done = _engine.run_container(container(*command))
        assert done.returncode == 0, done.stderr
        for target in targets:
            attached = emulator.attach(container(f"/out/{name}"), target, gpu_library)
            done = _engine.run_container(attached, timeout=300)
            is_right = (done.returncode, done.stdout.split()) == (0, ["ok"] * len(KERNELS))
            assert is_right == (name == "fixed"), done.stdout + done.stderr
            assert is_right or "race" in done.stderr


@pytest.mark.docker
@pytest.mark.network
def test_the_symmetric_routines_get_their_barriers(downloads, base_image, tmp_path):
    tree = unpack(downloads, base_image, "rocsolver_5.5.1.orig.tar.gz", tmp_path, "library/src/*")

    def barriers():
        return {path.stem: path.read_text().count("__syncthreads") for path in tree.rglob("*.hpp")}

    before = barriers()
    apply_fix(spec_of(rocm="6.2", gfx="gfx906"), "rocsolver-symmetric-barriers", tree)
    added = {name: count - before[name] for name, count in barriers().items()}
    assert {name: count for name, count in added.items() if count} == {
        "roclapack_syevj_heevj": 1,
        "roclapack_sytf2": 8,
        "rocauxiliary_lasyf": 8,
        "roclapack_sytrf": 1,
    }
