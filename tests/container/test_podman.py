"""The real Podman, with a store of its own, on a release that Docker pushed."""

import os
import shutil
import subprocess

import pytest

from rocmbuild import _engine, _labels
from rocmbuild._engine import _client
from tests.audit import forge
from tests.container.test_engine import image
from tests.host.machines import rx580
from tests.publish import servers
from tests.publish.builds import plan_for, write_result
from tests.stack import write_files

__all__ = ["image"]
pytestmark = [
    pytest.mark.docker,
    pytest.mark.network,
    pytest.mark.skipif(not shutil.which("podman"), reason="Podman is not installed"),
]

STORAGE = '[storage]\ndriver = "overlay"\ngraphroot = "{0}/store"\nrunroot = "{0}/run"\n'
# For machines that are themselves confined: Podman would raise these limits, and crun takes only
# one version of cgroups at a time.
SETTINGS = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
"""


@pytest.fixture
def podman(tmp_path_factory):
    # Podman takes no long path for its sockets.
    folder = tmp_path_factory.mktemp("p")
    write_files(folder, {"storage.conf": STORAGE.format(folder), "containers.conf": SETTINGS})
    variables = {
        "CONTAINERS_CONF": str(folder / "containers.conf"),
        "ROCMBUILD_ENGINE": "podman",
        "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
    }
    yield variables
    subprocess.run(["podman", "rmi", "--all", "--force"], env=os.environ | variables, check=True)


def test_it_pulls_audits_tests_and_runs_but_does_not_build(cli, image, cards, podman, tmp_path):
    plan = plan_for()
    dockerfile = f"FROM {image()}\nCOPY lib.so /opt/\nLABEL {_labels.DIGEST}={plan.digest}\n"
    write_files(tmp_path, {"context/Dockerfile": dockerfile})
    (tmp_path / "context/lib.so").write_bytes(forge.library("gfx803"))
    made = _client.call("build", "--quiet", str(tmp_path / "context")).strip()
    record = write_result(tmp_path / "built", plan, image_id=made)
    cards(rx580())

    def run(*words):
        return cli(*words, env=podman, cwd=tmp_path)

    with servers.registry(tmp_path) as host:
        assert cli("push", record.folder, "--registry", host).code == 0
        _engine.untag(made)
        pulled = run("pull", "--registry", host, "--json")
    assert pulled.json.get("image") == plan.image, pulled.err
    assert _engine.inspect_image(plan.image) is None
    assert run("audit", plan.image, "--gfx=gfx803", "--json").json["verdict"] == "ok"
    tested = run("smoke", plan.image, "--json")
    assert tested.json.get("status") == "passed", tested.out
    ran = run("run", plan.image, "--network=none", "--", "sh", "-c", "ls /dev/dri >seen; exit 7")
    assert (ran.code, (tmp_path / "seen").read_text()) == (7, "renderD128\n"), ran.err
    examined = run("doctor", "--json").json
    assert examined["engine"] == "podman"
    assert not examined["next"].startswith("rocmbuild build")
    refused = run("build", "--framework=cupy", "--json")
    assert (refused.code, refused.json["error"]["id"]) == (3, "needs-docker")
