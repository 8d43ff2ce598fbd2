import hashlib
import os
import shutil
from pathlib import Path

import pytest

from rocmbuild import _engine
from rocmbuild.plan import Request, resolve
from tests.conda import conda_package
from tests.rehearsal import binaries, hosts
from tests.rehearsal.packages import wheel_member
from tests.rehearsal.pinned import pinned_prefix
from tests.rehearsal.server import Server
from tests.rehearsal.world import HOSTS, World

FLAGSHIP = {"rocm": "3.5", "gfx": "gfx803"}
NEWEST = {"rocm": "7.2", "gfx": "gfx1100", "framework": "tensorflow"}
PYTORCH = {"rocm": "7.2", "gfx": "gfx900", "framework": "pytorch"}
HEADERS = {
    "hip/include/hip/hcc_detail/math_functions.h": "*/hcc_detail/math_functions.h",
    "roctracer/include/hip_ostream_ops.h": "*/roctracer/hip_ostream_ops.h",
}


def spec_of(request):
    return resolve(Request(**request)).spec


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site")) as server:
        yield server


@pytest.fixture(scope="package")
def world(server, compiler_image, downloads, tmp_path_factory):
    objects = tmp_path_factory.mktemp("stand-ins") / "objects"
    binaries.compile_objects(compiler_image, objects)
    signer = hosts.Signer(downloads / "gnupg")
    try:
        world = World(server.root, objects, signer)
        flagship, newest, pytorch = map(spec_of, (FLAGSHIP, NEWEST, PYTORCH))
        headers = {
            path: wheel_member(downloads, "tensorflow-rocm==2.2.0", pattern)
            for path, pattern in HEADERS.items()
        }
        real = pinned_prefix(downloads, "rocm-2.7")
        runtime = {
            f"lib/{name}": (real / "lib" / name).read_bytes()
            for name in ("libhsakmt.so.1", "libhsa-runtime64.so.1")
        }
        links = {"lib/libhip_hcc.so": Path("libamdhip64.so.3")}
        world.add_rocm([flagship], headers | runtime | links)
        world.add_rocm([newest, pytorch], {})
    finally:
        signer.stop()
    world.add_tensorflow(flagship, "2.0.0-stand-in", tag="34c3143")
    world.add_tensorflow(newest, "6.5.0-stand-in", tag="r2.19-rocm-enhanced")
    world.add_pytorch(pytorch)
    world.add_libraries([newest, pytorch])
    return world


@pytest.fixture
def rehearse(world, server, base_image, downloads, cli, tmp_path):
    """Runs `rocmbuild build` with the shipped recipes and templates against the stand-ins."""
    own = (path for path in Path(__file__).parent.rglob("*") if path.is_file())
    makers = sorted(path for path in own if not path.match("test_*") and path.suffix != ".pyc")
    edition = hashlib.sha256(b"".join([world.signer.key, *map(Path.read_bytes, makers)]))
    images = []

    def run(request, *options, bazel=None, declared=True):
        spec = spec_of(request)
        python = spec.base.python
        prefix = conda_package(downloads, f"python {python}.* *_cp*")
        result = cli(
            "build",
            *(f"--{name}={value}" for name, value in request.items()),
            *options,
            *([world.pin_bazel(spec, bazel, tmp_path)] if bazel else []),
            *["--rehearsal"] * declared,
            *(f"--mirror=https://{host}={server.url}/{host}" for host in HOSTS),
            f"--base-image={hosts.base_image(base_image, python, prefix, edition.hexdigest())}",
            *("--network=host", "--min-disk=0", "--json", f"--out={tmp_path}/dist"),
        )
        print(result.err)
        if result.code == 0:
            record = result.json
            images.append(record["image"])
            if (kept := os.environ.get("KEEP_EVIDENCE")) and not record["plan"]["custom"]:
                name = Path(record["folder"]).name
                shutil.copy(Path(record["folder"], "evidence.json"), Path(kept, f"{name}.json"))
        return result

    yield run
    for image in images:
        _engine.untag(image)
