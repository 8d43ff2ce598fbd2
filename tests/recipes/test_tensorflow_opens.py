"""The image's check of what TensorFlow opens at run time, on AMD's real wheels."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from rocmbuild._paths import DATA
from tests.conda import conda_package
from tests.recipes.upstream import in_container
from tests.rehearsal.hosts import write_files
from tests.rehearsal.packages import remote_wheel

pytestmark = [pytest.mark.docker, pytest.mark.network, pytest.mark.long]

NATIVE = r"tensorflow\w*/(libtensorflow_\w+\.so\.\d|python/_pywrap_tensorflow_internal\.so)"
ROCM_LIBRARY = r"\[(lib(?:amdhip|hip|hsa|mcwamp|rccl|roc)\S+)\]"
OLD = {"hip_hcc": "Hip", "MIOpen": "Miopen"} | {
    name: name.title() for name in ("rocblas", "rocfft", "rocrand")
}
# With hcc, HIP is linked.
HCC = {name: title for name, title in OLD.items() if title != "Hip"}
NEW = {"amdhip64": "Hip", "MIOpen": "Miopen", "roctracer64": "Roctracer"} | {
    name: name.title() for name in ("hipfft", "hipsparse", "rocblas", "rocrand", "rocsolver")
}
NEWEST = NEW | {"hipblaslt": "Hipblaslt", "hipsolver": "Hipsolver"}
# Takes each file away in turn, and prints what the check says of it.
SCRIPT = """
cp -a /case/rocm {root}; export PYTHONPATH=/case/site
# hcc's wheels ask for an executable stack, which Ubuntu 18.04's loader gives unasked.
export GLIBC_TUNABLES=glibc.rtld.execstack=2
check() {{ /case/python/bin/python /case/opens.py 2>&1 | grep -E '^error|finds all'; }}
check
for file in {files}; do mv {root}/$file /away; check; mv /away {root}/$file; done
"""


def unpack_libraries(version, site):
    with remote_wheel(f"tensorflow-rocm=={version}", read_ahead=1 << 23) as wheel:
        names = [name for name in wheel.namelist() if re.fullmatch(NATIVE, name)]
        libraries = [wheel.extract(name, site) for name in names]
        address = wheel.fp.raw.url
    (site / names[0].partition("/")[0] / "__init__.py").touch()
    return libraries, "3." + re.search(r"-cp3(\d+)-", address)[1]


def stand_ins_for_what_is_linked(libraries, folder):
    """Each of ROCm's libraries that these link, with every function of ROCm's that they call."""
    linked = subprocess.check_output(["readelf", "-d", *libraries], text=True)
    called = subprocess.check_output(["nm", "-Du", *libraries], text=True)
    symbols = re.findall(r" U ((?:_*|_ZNK?8)(?:hip|hsa|nccl|roc)\w+)@?(\S*)", called)
    versions = {version: [] for _, version in symbols if version}
    for name, version in set(symbols):
        versions.get(version, []).append(name)
    script = "".join(
        f"{version} {{ {'; '.join(names)}; }};\n" for version, names in versions.items()
    )
    source = "".join(f"long {name}(void) {{ return 0; }}\n" for name in dict(symbols))
    write_files(folder, {"stand-in.c": source, "versions": script or "{ *; };"})
    for soname in set(re.findall(ROCM_LIBRARY, linked)):
        flags = ["-shared", "-fPIC", "-Wl,--version-script=versions", f"-Wl,-soname,{soname}"]
        subprocess.run(["gcc", *flags, "-o", soname, "stand-in.c"], cwd=folder, check=True)
    return folder / soname


@pytest.mark.parametrize(
    ("version", "root", "opened", "bitcode"),
    [
        ("1.15.4", "/opt/rocm-3.5.0", OLD, None),
        ("2.0.0", "/opt/rocm", HCC, None),
        ("2.2.0", "/opt/rocm-3.5.0", OLD, "lib/ocml.amdgcn.bc"),
        ("2.8.2", "/opt/rocm-5.1.3", NEW, "amdgcn/bitcode/ocml.bc"),
        ("2.14.0.600", "/opt/rocm-6.0.0", NEWEST, "amdgcn/bitcode/ocml.bc"),
    ],
)
def test_it_fails_for_each_missing_file(
    version, root, opened, bitcode, base_image, downloads, tmp_path
):
    libraries, python = unpack_libraries(version, tmp_path / "site")
    shutil.copytree(conda_package(downloads, f"python {python}.* *_cp*"), tmp_path / "python", True)
    shutil.copy(DATA / "recipes/frameworks/tensorflow/opens.py", tmp_path)
    library = stand_ins_for_what_is_linked(libraries, tmp_path / "rocm/lib").read_bytes()
    files = {
        f"lib/lib{name}.so": f"cannot open its {title} library" for name, title in opened.items()
    }
    write_files(tmp_path / "rocm", dict.fromkeys(files, library))
    if bitcode:
        write_files(tmp_path / "rocm", {bitcode: "", "llvm/bin/ld.lld": "#!/bin/sh\n"})
        where = Path(root, bitcode)
        files[bitcode] = f"cannot find the device library {where.name} in {where.parent}"
        files["llvm/bin/ld.lld"] = f"cannot find the linker ld.lld below {root}"
    said = in_container(base_image, tmp_path, SCRIPT.format(root=root, files=" ".join(files)))
    shutil.rmtree(tmp_path / "site")
    assert said.splitlines() == [
        "TensorFlow finds all that it opens at run time",
        *(f"error: TensorFlow {fault}" for fault in files.values()),
    ]
