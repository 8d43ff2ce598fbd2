"""A whole night with the real compiler, engines, registry and cosign."""

import os
import shutil
from pathlib import Path

import pytest

from tests.build.conftest import start
from tests.build.engine import Engine

pytestmark = [
    pytest.mark.docker,
    pytest.mark.network,
    pytest.mark.long,
    pytest.mark.skipif(
        os.getuid() != 0 or not shutil.which("dockerd"),
        reason="a second engine takes root and dockerd",
    ),
]

STACK = ["--rocm=5.7-debian", "--framework=cupy", "--gfx=gfx803"]
# Their places in ccache's files of counters.
HITS = (8, 22)
# CuPy's setup also compiles tiny probes, in folders of random names, which no cache can serve.
LARGEST_PROBE = 5000


def cache_hits(engine):
    files = (engine.folder / "data").glob("*/*/diff/ccache/5.7-debian/?/**/stats")
    return sum(int(file.read_text().split()[place]) for file in files for place in HITS)


def objects(engine):
    results = (engine.folder / "data").glob("*/*/diff/ccache/5.7-debian/?/?/*R")
    return sum(file.stat().st_size > LARGEST_PROBE for file in results)


def test_it_runs_out_of_time_resumes_elsewhere_and_a_stranger_verifies_it(
    cli, base_image, address, keys, tmp_path, monkeypatch
):
    private, public = keys("nightly")
    Path("m.yaml").write_text(
        "{format: 1, include: [{rocm: 5.7-debian, framework: cupy, gfx: gfx803}]}"
    )
    how = ["--network=host", f"--base-image={base_image}"]
    night = ["matrix", "run", "--file=m.yaml", "--json", f"--registry={address}", *how]
    night += [f"--compiler-cache=registry={address}-cache", f"--sign={private}"]

    def become(user, engine):
        monkeypatch.setenv("DOCKER_HOST", engine.host)
        monkeypatch.setenv("ROCMBUILD_STATE_DIR", str(tmp_path / user))

    with Engine(base_image, size=None) as engine:
        become("first", engine)
        # With ROCm's layers made first, and one job, the limit falls within the compile.
        with start(["build", *STACK, *how]) as preparing:
            next(line for line in preparing.stderr if "is built with" in line)
            preparing.terminate()
        # The rebuilt libraries' objects are from before the night, so its cache does not hold them.
        libraries = objects(engine)
        stopped = cli(*night, "--time-limit=270s", "--jobs=1")
        compiled = objects(engine) - libraries
    monkeypatch.delenv("DOCKER_HOST")
    assert (stopped.code, stopped.json["cells"][0]["failure"]["id"]) == (3, "out-of-time")
    assert stopped.json["cells"][0]["seconds"] < 280

    with Engine(base_image, size=None) as engine:
        become("second", engine)
        finished = cli(*night)
        hits, whole = cache_hits(engine), objects(engine) - libraries
    monkeypatch.delenv("DOCKER_HOST")
    print(f"The first engine compiled {compiled} of {whole} files; the second had {hits} hits")
    (cell,) = finished.json["cells"]
    assert (cell["status"], cell["fully_checked"]) == ("built", True), finished.err
    assert 0 < compiled < whole
    assert hits >= compiled

    with Engine(None, size=None) as engine:
        become("stranger", engine)
        pulled = cli("pull", *STACK, f"--registry={address}", f"--trust={public}", "--json")
        assert pulled.json["signer"] == str(public), pulled.err
        program = "import cupy; print(cupy.arange(10).sum())"
        ran = cli("run", *STACK, "--emulate", "--network=none", "--", "python", "-c", program)
        assert ran.out == "45\n", ran.err
