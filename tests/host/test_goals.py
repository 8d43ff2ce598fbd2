"""What doctor says that a card can do."""

import json
import shlex
import socket

import pytest
from msgspec import structs

from rocmbuild import _engine
from rocmbuild.catalog import shipped_applications
from rocmbuild.cli import _doctor, _doctor_registry
from rocmbuild.host import Published, _goals, run_doctor
from rocmbuild.plan import Request, resolve
from tests.host.machines import Card, machine, rx580
from tests.host.test_doctor import doctor
from tests.publish.builds import NAME


@pytest.fixture(scope="module")
def pytorch():
    return resolve(Request(gfx="gfx803", framework="pytorch")).plan


def steps(root, **options):
    return {step.goal: step for step in run_doctor(root, **options).goals}


def holding(plan, size):
    release = Published(plan=plan, size=size, evidence="built", flags=("--registry", "a.test"))
    return lambda gfx: ({"pytorch": release}, ())


def test_each_command_plans_the_build_whose_cost_is_shown(tmp_path, command):
    report = json.loads(doctor("--json", "--sysroot", machine(tmp_path, rx580()))[1])
    assert [step["goal"] for step in report["goals"]] == list(shipped_applications().goals)
    for step in report["goals"]:
        _, verb, *flags = shlex.split(step["command"])
        assert (verb, command("plan", *flags, "--json").json["needs"]) == ("build", step["needs"])
    hours = {step["command"]: step["needs"]["cpu_hours"] for step in report["goals"]}
    assert hours[report["next"]] == min(hours.values())


def test_each_goal_is_shown_with_its_page(tmp_path):
    _, out = doctor("--sysroot", machine(tmp_path, rx580()))
    pages = [line.split()[-1] for line in out.splitlines() if "steps:" in line]
    assert pages == [f"docs/{goal}.md" for goal in shipped_applications().goals]


def test_no_command_is_given_for_a_build_that_does_not_fit(tmp_path, engine):
    sizes = {step.needs.disk_gb for step in steps(machine(tmp_path, rx580())).values()}
    for free in (*sizes, min(sizes) - 0.1, max(sizes) - 0.1):
        engine(disk_gb=free)
        report = run_doctor(tmp_path)
        fitting = [step.command for step in report.goals if step.needs.disk_gb <= free]
        assert [step.command for step in report.goals if step.command] == fitting
        assert (report.next in fitting) if fitting else ("build" not in report.next.split())
        assert bool(report.problems) == (not fitting)


def test_a_published_build_is_pulled_if_it_fits(tmp_path, engine, pytorch):
    engine(disk_gb=5)
    found = steps(machine(tmp_path, rx580()), ask_registry=holding(pytorch, 10**9))
    pull = "rocmbuild pull --gfx gfx803 --framework pytorch --registry a.test"
    assert (found["speech"].command, found["training"].command) == (pull, None)
    assert steps(tmp_path, ask_registry=holding(pytorch, 3 * 10**9))["speech"].command is None


def test_a_published_build_that_serves_no_goal_is_offered_too(tmp_path, engine, monkeypatch):
    cupy = resolve(Request(gfx="gfx803", framework="cupy")).plan
    release = Published(plan=cupy, size=10**9, evidence="built", flags=("--registry", "a.test"))
    answer = {"cupy": release, "pytorch": release}, ()
    monkeypatch.setattr(_doctor, "ask_registry", lambda *_: answer)
    monkeypatch.setattr(_engine, "inspect_image", lambda name: None)
    flags = "--sysroot", machine(tmp_path, rx580()), "--registry=a.test"
    pull = "rocmbuild pull --gfx gfx803 --framework cupy --registry a.test"
    assert (
        f"Also published for this card:\n  {cupy.description}\n    {pull}\n\n" in doctor(*flags)[1]
    )
    for machine_has in ({"disk_gb": 1}, {"images": [cupy.image]}):
        engine(**machine_has)
        assert pull not in doctor(*flags)[1]


def test_an_image_that_is_here_is_extended(tmp_path, engine, monkeypatch, pytorch):
    engine(images=[pytorch.image])
    monkeypatch.setattr(_engine, "inspect_image", lambda name: None)
    speech = steps(machine(tmp_path, rx580()))["speech"]
    assert speech.command.startswith(f"rocmbuild extend {pytorch.image} --tag whisper --pip ")


def test_cards_that_no_one_build_serves_get_advice_on_the_first(tmp_path):
    assert "--gfx gfx803 " in run_doctor(machine(tmp_path, rx580(), Card(0x7550, 120001))).next


def test_podman_is_never_told_to_build(tmp_path, engine):
    engine(is_podman=True)
    assert not any(step.command for step in steps(machine(tmp_path, rx580())).values())


def test_a_build_that_needs_avx_is_not_offered_without_it(tmp_path):
    found = steps(machine(tmp_path, rx580(), flags="sse2"))
    assert "AVX" in found["training"].obstacle
    assert found["chat"].command


@pytest.mark.parametrize("listens", [False, True])
def test_a_registry_that_does_not_answer_is_only_a_note(tmp_path, monkeypatch, listens):
    monkeypatch.setattr(_doctor_registry, "DEADLINE_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}/builds"
        if not listens:
            server.close()
        code, out = doctor("--json", "--sysroot", machine(tmp_path, rx580()), "--registry", address)
    report = json.loads(out)
    assert (code, [note["id"] for note in report["notes"]]) == (0, ["registry-unavailable"])
    assert {step["action"] for step in report["goals"]} == {"build"}


@pytest.mark.docker
def test_the_pull_that_is_printed_works(
    tmp_path, monkeypatch, own_machine, built, address, command
):
    # The stand-in has a name of its own, so that no real image is replaced.
    table = shipped_applications()
    server = structs.replace(table.applications["llama-server"], framework=NAME)
    table = structs.replace(table, applications=table.applications | {"llama-server": server})
    monkeypatch.setattr(_goals, "shipped_applications", lambda: table)
    record = built()
    assert command("push", record.folder, "--registry", address).code == 0
    monkeypatch.setenv("ROCMBUILD_REGISTRY", address)
    report = command("doctor", "--sysroot", machine(tmp_path / "host", rx580()), "--json").json
    assert [step["action"] for step in report["goals"]] == ["pull", "build", "build", "build"]
    assert report["goals"][0]["download"] > 0
    assert command(*shlex.split(report["next"])[1:], "--json").json["image"] == record.image
