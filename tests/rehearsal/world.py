"""The stand-ins for AMD's repositories, TensorFlow, PyTorch and the libraries, laid out under the
addresses that the recipes name."""

import hashlib
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from tests.rehearsal import hosts
from tests.rehearsal.binaries import INSIDE, Linker, wheel
from tests.stack import write_files

HOSTS = ("repo.radeon.com", "github.com")
COMPILERS = ("bin/hipcc", "bin/amdclang++", "lib/llvm/bin/clang", "llvm/bin/ld.lld")
BITCODE = ("amdgcn/bitcode/ocml.bc", "lib/ocml.amdgcn.bc")
SONAMES = {
    3: {"rocblas": 0, "rocrand": 1, "rocfft": 0, "rocsparse": 0, "rccl": 1, "hipsparse": 0},
    7: {"rocblas": 5, "rocrand": 1, "rocfft": 0, "rocsparse": 1, "rccl": 1, "rocsolver": 0},
}
# The lines of rocSOLVER that its fixes look for.
RACES = {
    "lapack/roclapack_getf2.hpp": "  // swap rows (lazy swaping)\n",
    "lapack/roclapack_getrf.hpp": "  A[idx1 + j] = A[idx2 + j];\n",
    "lapack/roclapack_getri.hpp": "  // extract lower triangular column (copy_and_zero)\n",
    "lapack/roclapack_syevj_heevj.hpp": "while(sweeps < max_sweeps\n {\n // for each off-diagonal",
    "lapack/roclapack_sytf2.hpp": " iamax<MAX_THDS>()\n // interchange rows and columns kp and kk",
    "lapack/roclapack_sytrf.hpp": "  ktemp = k + kb;\n",
    "specialized/roclapack_potf2_specialized_kernels.hpp": "  auto const akk = std::real(A[kk]);\n",
}
TENSORFLOW = """\
import ctypes, os, types
ctypes.CDLL(os.path.join(os.path.dirname(__file__), "kernels.so"))
__version__ = "stand-in"
test = types.SimpleNamespace(is_built_with_rocm=lambda: True)
"""


def inside(name):
    return (INSIDE / name).read_text()


class World:
    def __init__(self, site, objects, signer):
        self.site, self.objects, self.signer = site, objects, signer
        self.linkers = {major: Linker(objects, major) for major in SONAMES}
        hosts.write_files(site, {"repo.radeon.com/rocm/rocm.gpg.key": signer.key})

    def place(self, url):
        return self.site / "".join(urlsplit(url)[1:3])

    def add_rocm(self, specs, extra_files):
        """Every package that the builds name. As from ROCm 4.5, only those for development have a
        library's plain name."""
        spec, major = specs[0], int(specs[0].rocm[0])
        linker, prefix = self.linkers[major], spec.prefix[1:]
        stages = [
            stage
            for spec in specs
            for stage in (
                spec.runtime,
                spec.sdk,
                spec.image.stage,
                *(c.stage for c in spec.compiled),
            )
        ]
        packages = {name: {} for stage in stages for name in stage.packages}
        for name, number in SONAMES[major].items():
            soname = f"lib{name}.so.{number}"
            code = None if name.startswith("hip") else f"stock-{major}"
            packages[name] = {
                f"{prefix}/lib/{soname}.9.99999": linker.library(soname, code),
                f"{prefix}/lib/{soname}": Path(f"{soname}.9.99999"),
            }
        packages["miopen-hip"] = {f"{prefix}/lib/libMIOpen.so.1": linker.library("libMIOpen.so.1")}
        tools = {f"{prefix}/{name}": "#!/bin/sh\n" for name in COMPILERS}
        packages["rocminfo"] = {
            **{
                f"{prefix}/lib/{n}": linker.library(n)
                for n in (linker.runtime, "libhsa-runtime64.so.1", "libamd_comgr.so.2")
            },
            **{f"{prefix}/{name}": text for name, text in extra_files.items()},
            **tools,
            **{f"{prefix}/{name}": "" for name in BITCODE},
        }
        packages = {
            name: files for name, files in packages.items() if name not in hosts.REAL.split()
        }
        for repository in spec.repositories:
            hosts.apt_repository(
                self.place(repository.url), repository.suite, packages, self.signer
            )
            packages = {"libdrm-amdgpu-amdgpu1": {}}

    def tensorflow_wheel(self, folder, version, python, major, gfx):
        finder = self.linkers[major].compiled("tensorflow.c")
        files = {
            "tensorflow/__init__.py": TENSORFLOW,
            "tensorflow/libtensorflow_framework.so.2": finder,
            "tensorflow/libtensorflow_cc.so.2": finder,
            "tensorflow/kernels.so": self.linkers[major].library("kernels.so", gfx),
        }
        return wheel(folder, "tensorflow_rocm", version, python, files)

    def add_tensorflow(self, spec, bazel, tag=None, real_wheel=None):
        """A commit that asks for that Bazel, and the Bazel. No stand-in has a pinned commit's
        hash, so a tag takes its name."""
        (component,), (gfx,) = spec.components, spec.gfx
        source, tool = (entry.origin for entry in component.sources)
        tree = self.place(source.git)
        shutil.rmtree(tree / "wheels", ignore_errors=True)
        files = {
            ".bazelversion": f"{bazel}\n",
            ".bazelrc": "build --repo_env=CC=/usr/lib/llvm-18/bin/clang\n" * (bazel > "4"),
            "WORKSPACE": 'urls = ["https://github.com/a/b.zip"]\n',
            "configure": inside("configure"),
            "tensorflow/core/kernels/avgpooling_op_gpu.cu.cc": "f(pad_t, pad_t, bottom_diff);\n",
        }
        if real_wheel:
            files[f"wheels/{gfx}"] = real_wheel
        else:
            major, python = int(spec.rocm[0]), spec.image.python
            self.tensorflow_wheel(tree / "wheels" / gfx, component.version, python, major, gfx)
        program = inside("bazel.py").replace("@VERSION@", bazel)
        hosts.write_files(self.site, {self.place(tool.url.replace("@LOOKUP@", bazel)): program})
        return hosts.commit(tree, files, tag)

    def pin_bazel(self, spec, version, folder):
        """Return the flag for a recipe that pins a stand-in, which has not Bazel's checksum."""
        tool = spec.components[0].sources[1].origin
        program = self.place(tool.url.replace("@LOOKUP@", version)).read_bytes()
        source = {
            "url": tool.url.replace("@LOOKUP@", "{{lookup}}"),
            "unpack": False,
            "lookup": {"file": tool.lookup.file, "default": version},
            "sha256": hashlib.sha256(program).hexdigest(),
        }
        recipe = {"format": 2, "name": "tensorflow", "extends": "tensorflow"}
        recipe["build"] = [{"sources": {"bazel": source}}]
        return f"--recipes={write_files(folder / 'pin', {'frameworks/pin.yaml': recipe})}"

    def add_pytorch(self, spec):
        (gfx,) = spec.gfx
        for component, name in zip(spec.components, ("torch", "torchvision"), strict=True):
            origin = component.sources[0].origin
            tree = self.place(origin.git)
            files = {
                f"{name}/__init__.py": inside("torch.py"),
                f"{name}/kernels.so": self.linkers[7].library("kernels.so", gfx),
            }
            wheel(tree / "wheels" / gfx, name, origin.ref[1:], spec.image.python, files)
            sources = {
                "setup.py": inside("setup.py"),
                "tools/amd_build/build_amd.py": 'open("hipified", "w").close()\n',
                "cmake/Dependencies.cmake": "# ---[ Kernel asserts\n",
                "aten/src/ATen/native/cuda/group_norm_kernel.cu": "// ReduceSum32\n",
                "aten/src/ATen/native/cuda/AveragePool2d.cu": "(index / channels) % width + pad_w",
            }
            hosts.commit(tree, sources, origin.ref)

    def add_libraries(self, specs):
        """ROCm 7.2's libraries share one repository."""
        files = {"shared/tensile/Tensile/__init__.py": "", "projects/rocblas/tensile_tag.txt": ""}
        files |= {f"projects/rocsolver/library/src/{name}": text for name, text in RACES.items()}
        for spec in specs:
            (gfx,) = spec.gfx
            for library in spec.libraries:
                folder = library.sources[0].origin.subfolder
                soname = f"{library.file}.{SONAMES[7][library.name]}"
                files |= {
                    f"{folder}/CMakeLists.txt": inside("library.cmake"),
                    f"{folder}/built/{gfx}/{soname}.1": self.linkers[7].library(soname, gfx),
                    f"{folder}/built/{gfx}/{soname}": Path(f"{soname}.1"),
                }
            if any(library.name == "rocblas" for library in spec.libraries):
                files |= self.tensile_files(gfx)
        origin = specs[0].libraries[0].sources[0].origin
        hosts.commit(self.place(origin.git), files, origin.ref)

    def tensile_files(self, gfx):
        kernels = f"projects/rocblas/built/{gfx}/rocblas/library"
        return {
            f"{kernels}/Kernels.so-000-{gfx}.hsaco": (self.objects / f"{gfx}.hsaco").read_bytes(),
            f"{kernels}/TensileLibrary_lazy_{gfx}.dat": msgspec.msgpack.encode({"library": {}}),
        }
