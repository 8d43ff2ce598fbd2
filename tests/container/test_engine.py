"""`run` and `smoke` on the real engine. /dev/null stands in for the GPU's devices."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import zipfile

import msgspec
import pytest

from rocmbuild import _engine, _labels
from rocmbuild._engine import _client
from rocmbuild._paths import PAYLOAD
from rocmbuild.records import SmokeResult, read_report, save_smoke_result, with_smoke_result
from rocmbuild.records._store import record_for_image, save_record
from tests.container.records import built_record
from tests.host.machines import raphael, rx580, rx6700
from tests.smoke.conftest import STANDIN

pytestmark = [pytest.mark.docker, pytest.mark.network]

DOCKERFILE = """\
FROM {base}
RUN apt-get update && apt-get install -y --no-install-recommends python3-numpy python3-pip \
 libopenblas0-serial -o Dpkg::Options::=--force-unsafe-io && apt-get clean
COPY . /opt/test/
RUN printf '#!/bin/sh\\nexec python3 -m rocmbuild_smoke --backend cupy "$@"\\n' \
 > /usr/local/bin/rocmbuild-smoke && chmod +x /usr/local/bin/rocmbuild-smoke
ENV PYTHONPATH=/opt/test STANDIN="{words}" PIP_BREAK_SYSTEM_PACKAGES=1
LABEL {labels.FRAMEWORK}=cupy {labels.GFX}=gfx803,gfx1030 {labels.SLIM}=true
"""


@pytest.fixture(scope="module")
def image(base_image, tmp_path_factory):
    context = tmp_path_factory.mktemp("context")
    shutil.copytree(PAYLOAD / "smoke", context / "rocmbuild_smoke")
    shutil.copy(STANDIN / "cupy.py", context)
    names = set()

    def behaving(words=""):
        name = f"rocmbuild-tests/standin:{words or 'sound'}"
        if name not in names:
            subprocess.run(
                ["docker", "build", "-q", "--network=host", "-t", name, "-f", "-", context],
                input=DOCKERFILE.format(base=base_image, words=words, labels=_labels).encode(),
                env={**os.environ, "DOCKER_BUILDKIT": "1"},
                check=True,
            )
            names.add(name)
        return name

    yield behaving
    for name in names:
        _engine.untag(name)


def test_a_pass_is_bound_to_the_image_and_the_card(cli, image, cards, tmp_path):
    cards(rx580())
    image_id = _engine.inspect_image(image()).id
    save_record(built_record("gfx803", tmp_path, image_id=image_id))
    assert cli("smoke", image(), "--cpu", "--json").json["status"] == "self-test"
    assert record_for_image(image_id).evidence == "built"
    result = cli("smoke", image())
    assert result.code == 0, result.out
    assert "passed: " in result.out
    assert "matrix products: ok" in result.err
    record = record_for_image(image_id)
    assert (record.evidence, record.smoke[-1].image_id) == ("gpu-tested", image_id)
    assert record.smoke[-1].card.pci_address == "0000:03:00.0"


@pytest.mark.parametrize("has_record", [True, False])
def test_run_refuses_an_image_that_has_failed_on_this_card(
    cli, image, cards, tmp_path, monkeypatch, has_record
):
    monkeypatch.setenv("ROCMBUILD_STATE_DIR", str(tmp_path / "state"))
    cards(rx580(), rx580())
    name, image_id = image("high"), _engine.inspect_image(image("high")).id
    if has_record:
        save_record(built_record("gfx803", tmp_path, image_id=image_id))

    def run(*flags):
        return cli("run", name, *flags, "--", "echo", "started")

    failure = cli("smoke", name, "--gpu=1", "--json").json["results"][0]
    for refused in (run(), run("--print")):
        assert (refused.code, refused.out) == (1, "")
        assert "rocBLAS" in refused.err
        assert "--allow-failed" in refused.err
    assert [run(flag).out for flag in ("--allow-failed", "--gpu=0")] == ["started\n"] * 2
    save_smoke_result(
        image_id, msgspec.convert(failure | {"status": "passed"}, SmokeResult), with_smoke_result
    )
    assert run().out == "started\n"


def test_without_a_card_nothing_passes(cli, image, cards):
    cards()
    result = cli("smoke", image(), "--json")
    assert (result.code, result.json["status"]) == (3, "no-gpu")
    assert cli("run", image(), "--", "true").code == 3
    assert cli("run", image(), "--no-gpu", "--", "test", "!", "-e", "/dev/kfd").code == 0


def test_a_crash_is_diagnosed_on_each_card(cli, image, cards):
    cards(rx580(), rx6700())
    result = cli("smoke", image("no-binary"), "--all-gpus", "--json")
    assert result.code == 1
    assert [run["override"] for run in result.json["results"]] == [None, "10.3.0"]
    assert result.json["findings"][0]["id"] == "no-binary-for-gpu"
    assert "--no-slim" in result.json["remedy"]


def test_wrong_numbers_are_diagnosed(cli, image, cards):
    cards(rx580())
    result = cli("smoke", image("high"))
    assert result.code == 1
    assert "rocBLAS: the first 1x1x1 NN product is off by 1.0e-02" in result.out
    assert "[gfx803-nan-loss]" in result.out
    assert "--no-slim" not in result.out


def test_a_hang_fails_and_leaves_no_container(cli, image, cards):
    cards(rx580())
    result = cli("smoke", image("hang"), "--timeout=3", "--json")
    assert (result.code, result.json["status"]) == (1, "failed")
    assert "hung" in result.json["message"]
    assert not containers_of(image("hang"))


def test_a_report_names_the_card_and_the_image_but_not_the_machine(cli, image, cards, tmp_path):
    cards(rx580())
    done = cli("smoke", image("raise"), "--report", cwd=tmp_path)
    report = read_report(done.out.encode(), "report.md")
    assert (done.code, report.image.id) == (1, _engine.inspect_image(image("raise")).id)
    assert (report.results[0].status, report.results[0].card.gfx) == ("failed", "gfx803")
    assert "HIPBLAS_STATUS_INTERNAL_ERROR" in report.results[0].message
    for private in ("standin:", "0000:03", socket.gethostname(), os.environ["ROCMBUILD_STATE_DIR"]):
        assert private not in done.out


def containers_of(name):
    return _client.call("ps", "--all", "--quiet", f"--filter=ancestor={name}").split()


def wait_until(condition):
    for _ in range(120):
        if condition():
            return
        time.sleep(0.5)
    pytest.fail("It did not happen in a minute.")


STUBBORN = "trap '' INT TERM HUP; echo started; sleep 600"
POLITE = "trap 'echo saved; exit 5' INT TERM HUP; echo started; sleep 600 & wait"


@pytest.mark.parametrize(
    ("number", "script", "code", "rest"),
    [
        (signal.SIGINT, POLITE, 130, b"saved\n"),
        (signal.SIGINT, STUBBORN, 130, b""),
        (signal.SIGTERM, POLITE, 5, b"saved\n"),
        (signal.SIGHUP, POLITE, 5, b"saved\n"),
        (signal.SIGKILL, STUBBORN, -9, b""),
    ],
    ids=["ctrl-c", "ctrl-c ignored", "sigterm", "hangup", "sigkill"],
)
def test_no_container_outlives_run(image, number, script, code, rest):
    words = [
        sys.executable,
        "-m",
        "rocmbuild",
        "run",
        image(),
        "--no-gpu",
        "--",
        "sh",
        "-c",
        script,
    ]
    with subprocess.Popen(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        assert process.stdout.readline() == b"started\n"
        os.killpg(process.pid, number)
        assert (process.wait(60), process.stdout.read()) == (code, rest)
    wait_until(lambda: not containers_of(image()))


@pytest.mark.parametrize(
    ("command", "number", "code"), [("smoke", signal.SIGINT, 130), ("bench", signal.SIGKILL, -9)]
)
def test_no_container_outlives_a_test(image, cards, command, number, code):
    cards(rx580())
    name = image("hang")
    words = [sys.executable, "-m", "rocmbuild", command, name]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        wait_until(lambda: containers_of(name))
        os.killpg(process.pid, number)
        assert process.wait(60) == code
    wait_until(lambda: not containers_of(name))


def test_images_that_cannot_be_tested(cli, base_image):
    assert cli("smoke", base_image, "--json").json["error"]["id"] == "foreign-image"


@pytest.mark.parametrize(
    "command", ["smoke", "bench --emulate", "run", "run --emulate", "run --no-gpu"]
)
def test_a_missing_image_is_not_left_to_docker_to_pull(cli, command):
    said = cli(*command.split(), "127.0.0.1:1/absent", "--json")
    assert said.json["error"]["id"] == "no-image"


def test_run(cli, image, cards, tmp_path):
    cards(raphael(), rx6700(), rx6700())
    folder = tmp_path / 'my "work", 1:2'
    folder.mkdir()
    with zipfile.ZipFile(folder / "kept-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("kept.py", "print('kept')")
        wheel.writestr("kept-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: kept\nVersion: 1")
        wheel.writestr("kept-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("kept-1.dist-info/RECORD", "")
    # Root acts as a user behind sudo, so that the container is not root's in either case.
    uid = os.getuid() or 1234
    os.chown(folder, uid, -1)
    how = {"cwd": folder, "env": {"SUDO_UID": uid, "SUDO_GID": uid}}
    script = (
        "cat > made; ls /dev/dri; echo $HSA_OVERRIDE_GFX_VERSION $A; pip -q install *.whl; exit 7"
    )
    first = cli("run", image(), "--gpu=2", "-eA=b", "--", "sh", "-c", script, stdin=b"in", **how)
    assert (first.code, first.out) == (7, "renderD130\n10.3.0 b\n"), first.err
    assert ((folder / "made").read_text(), (folder / "made").stat().st_uid) == ("in", uid)
    line = cli("run", image(), "--print", "--", "python3", "-c", "import kept", **how).out
    assert subprocess.check_output(line, shell=True, stdin=subprocess.DEVNULL) == b"kept\n"


def test_bench_times_only_right_results_and_knows_the_cards_peak(cli, image, cards):
    cards(rx580())
    done = cli("bench", image("high"), "--json")
    (result,) = done.json["results"]
    assert (done.code, result["status"], result["meaningful"]) == (1, "failed", True)
    assert not result["checks"][0]["ok"]
    # One part in a hundred is within half precision's tolerance.
    half = result["measurements"][0]
    assert half["name"] == "half precision product"
    assert half["peak"] == pytest.approx(6175, abs=1)


def test_bench_takes_each_card_in_turn(cli, image, cards):
    cards(rx580(), rx6700())
    done = cli("bench", image("none"), "--all-gpus", "--json")
    assert [run["card"]["gfx"] for run in done.json["results"]] == ["gfx803", "gfx1031"]
    assert (done.code, done.json["status"]) == (3, "no-gpu")


def test_bench_needs_a_card(cli, image, cards):
    cards()
    none = cli("bench", image(), "--json")
    assert (none.code, none.json["status"]) == (3, "no-gpu")


def test_a_framework_without_a_profiler_says_so(cli, image, cards):
    cards(rx580())
    done = cli("smoke", image(), "--profiler")
    assert done.code == 2
    assert "has no profiler of its own" in done.err
