"""What a failure on the software GPU costs an image, with the real engine, software GPU and
registry. The verdict of the stack's own test depends on the software GPU's number of threads."""

import json
import os
import shlex
from pathlib import Path

import pytest

from rocmbuild import _engine
from rocmbuild._engine import _client
from rocmbuild.catalog import load_catalog
from rocmbuild.publish import _proof
from rocmbuild.records import read_record, save_smoke_result, utc_now, with_smoke_result
from tests.host.machines import rx580
from tests.publish.builds import smoke
from tests.publish.test_round_trip import tags_of
from tests.stack import own_smoke_test, write_files, write_stack

pytestmark = [pytest.mark.docker, pytest.mark.network]

THREADS = {"pass": "1", "fail": "2", "unknown": "3"}
OWN_TEST = """
test "$ROCMBUILD_EMULATE_RACES" = 1 || exit 9;
case $ROCMBUILD_EMULATE_THREADS in
2) echo 2 is not 3; exit 1 ;;
3) echo rocmbuild-gpu: inconclusive: v_new > $ROCMBUILD_EMULATE_REPORT; exit 3 ;;
esac
"""


class Stack:
    """Runs commands on a stack that no other file of tests builds."""

    def __init__(self, tiny, command, monkeypatch):
        self.tiny, self.command, self.monkeypatch = tiny, command, monkeypatch
        keys = {"name": "gated", **own_smoke_test(OWN_TEST)}
        self.recipes = write_stack(tiny.folder / "recipes", tiny.source, **keys)
        self.select = ["--recipes", self.recipes, "--framework", "gated", "--gfx", "gfx803"]
        self.where = ["--network", "host", "--base-image", tiny.base_image]
        plan = command("plan", *self.select, "--json").json
        self.name, self.image = plan["name"], plan["image"]

    def __call__(self, verdict, *words):
        self.monkeypatch.setenv("ROCMBUILD_EMULATE_THREADS", THREADS[verdict])
        return self.command(*words, "--json")

    def build(self, verdict, *flags):
        return self(verdict, "build", *self.select, *self.where, *flags)

    def ship(self):
        self.monkeypatch.setattr(_proof, "load_catalog", lambda: load_catalog([self.recipes]))

    @property
    def holder(self):
        image = _engine.inspect_image(self.image)
        return image and image.id


@pytest.fixture
def stack(tiny, command, monkeypatch, gpu_library, tmp_path_factory):
    # The tests share their audits.
    monkeypatch.setenv("ROCMBUILD_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "gated"))
    monkeypatch.setenv("ROCMBUILD_EMULATE_LIBRARY", str(gpu_library))
    monkeypatch.setenv("ROCMBUILD_EMULATE_RACES", "0")
    yield Stack(tiny, command, monkeypatch)
    label = "--filter=label=org.rocmbuild.framework=gated"
    if images := _client.call("images", "--quiet", label).split():
        _client.attempt("image", "rm", "--force", *images)


def error_of(result):
    return result.code, result.json.get("error", {}).get("id")


def was_emulated(result):
    return "on the software GPU, as gfx803" in result.err.partition("Testing ")[2]


def test_a_failed_image_has_no_tag_until_it_passes(stack, cli, cards, monkeypatch, tmp_path):
    _engine.tag(stack.tiny.base_image, stack.image)
    earlier = stack.holder
    refused = stack.build("fail")
    assert (error_of(refused), stack.holder) == ((1, "emulation-failed"), earlier)
    _engine.untag(stack.image)
    assert "2 is not 3" in refused.json["error"]["message"]
    aside = read_record(f"dist/rejected/{stack.name}/record.json")
    assert (aside.image, Path(aside.wheels[0].path).is_file()) == (None, True)
    assert _client.call("inspect", "--format={{.RepoTags}}", aside.image_id).strip() == "[]"

    # Neither skipping the test, nor a run that cannot tell, nor lacking the software GPU helps.
    for verdict, flags in (("pass", ["--no-smoke"]), ("unknown", [])):
        assert error_of(stack.build(verdict, *flags)) == (1, "emulation-failed")
    with monkeypatch.context() as patch:
        patch.setenv("ROCMBUILD_EMULATE_LIBRARY", "absent.so")
        assert error_of(stack.build("pass")) == (1, "emulation-failed")
    extended = stack("pass", "extend", aside.image_id, "--tag=gated-app")
    assert (error_of(extended), stack.holder) == ((1, "emulation-failed"), None)
    assert not Path("dist", stack.name).exists()

    # The error's commands work as typed. /dev/null stands in for the card, so HIP finds none.
    lines = refused.json["error"]["remedy"].splitlines()
    test, run = (shlex.split(line)[1:] for line in lines if line.startswith("  rocmbuild "))
    cards(rx580())
    assert "HIP finds no GPU" in cli(*test).out
    assert cli(*run, stdin=b"python -c 'import tiny; print(tiny.NOTE)'").out == "old\n"
    assert error_of(stack("pass", *run[:-1])) == (1, "smoke-failed")

    races = ("--emulate", "--races", "--", "printenv", "ROCMBUILD_EMULATE_RACES")
    emulated = cli(*run[:-1], *races)
    assert (emulated.out, "2 is not 3" in emulated.err) == ("1\n", True)

    monkeypatch.setenv("ROCMBUILD_SYSROOT", str(tmp_path / "no-cards"))
    passed = stack.build("pass")
    assert "Nothing has changed" in passed.err
    assert (passed.json["image"], stack.holder) == (stack.image, aside.image_id)
    for name in ("record.json", "evidence.json"):
        assert json.loads(Path("dist", stack.name, name).read_text())["emulated"] is True
    assert (was_emulated(passed), was_emulated(stack.build("fail"))) == (True, False)

    # A record of a later release is neither overwritten nor passed over.
    beside = Path("dist", stack.name, "record.json")
    beside.write_text(newer := beside.read_text().replace('"schema": 1', '"schema": 2', 1))
    assert (error_of(stack.build("pass")), beside.read_text()) == ((2, "bad-record"), newer)


@pytest.mark.long
def test_a_later_failure_takes_the_tag_and_a_card_gives_it_back(stack, address):
    undecided = stack.build("unknown")
    image = undecided.json["image_id"]
    assert "not emulated" in undecided.err
    assert (undecided.json["emulated"], stack.holder) == (False, image)
    assert stack("pass", "push", stack.image, "--registry", address).json["emulated"] is False
    assert "lost its tag" in stack.build("fail").json["error"]["message"]
    assert read_record(f"dist/{stack.name}/record.json").emulation[0].status == "failed"
    pulled = stack("pass", "pull", stack.name, "--registry", address, "--recipes", stack.recipes)
    assert (error_of(pulled), stack.holder) == ((1, "emulation-failed"), None)

    save_smoke_result(image, smoke(date=utc_now()), with_smoke_result)
    overruled = stack.build("fail")
    assert (overruled.code, stack.holder, was_emulated(overruled)) == (0, image, False)
    pushed = stack("pass", "push", stack.image, "--registry", address)
    assert error_of(pushed) == (1, "emulation-failed")


def test_a_shipped_recipe_is_pushed_only_with_a_pass(stack, address, monkeypatch, tmp_path):
    stack.ship()
    push = ("push", stack.image, "--registry", address)
    image = stack.build("fail", "--no-smoke").json["image_id"]
    assert error_of(stack("unknown", *push)) == (1, "no-pass")
    with monkeypatch.context() as patch:
        patch.delenv("ROCMBUILD_EMULATE_LIBRARY")
        unavailable = stack("pass", *push, "--mirror=conda-forge=http://127.0.0.1:1")
    assert (error_of(unavailable), stack.holder) == ((1, "no-pass"), image)
    assert (error_of(stack("fail", *push)), stack.holder) == ((1, "emulation-failed"), None)
    assert tags_of(address) == []

    assert stack.build("pass").code == 0
    pushed = stack("fail", *push)
    assert (pushed.json["emulated"], was_emulated(pushed)) == (True, False)
    # Another software GPU may find what that one missed.
    other = tmp_path / "other.so"
    other.write_bytes(Path(os.environ["ROCMBUILD_EMULATE_LIBRARY"]).read_bytes() + b"\0")
    monkeypatch.setenv("ROCMBUILD_EMULATE_LIBRARY", str(other))
    pushed = stack("pass", *push)
    assert (pushed.json["emulated"], was_emulated(pushed)) == (True, True)


@pytest.mark.long
def test_the_matrix_publishes_only_with_a_pass(stack, address):
    stack.ship()
    Path("m.yaml").write_text("format: 1\ninclude: {framework: gated, gfx: gfx803}")
    words = ["matrix", "run", "--file=m.yaml", "--recipes", stack.recipes, *stack.where]

    def night(verdict, *flags):
        (cell,) = stack(verdict, *words, "--registry", address, *flags).json["cells"]
        return cell["status"], cell["emulated"], cell["failure"] and cell["failure"]["id"]

    assert night("unknown") == ("failed", False, "no-pass")
    assert night("fail", "--no-smoke") == night("fail") == ("failed", False, "emulation-failed")
    assert (tags_of(address), stack.holder) == ([], None)
    assert night("pass") == ("built", True, None)


@pytest.mark.long
def test_a_release_is_published_only_after_its_full_check(stack, address, tmp_path):
    def write_case(body):
        text = f"import time\nfrom rocmbuild_full import case, expect\n@case()\ndef sum(): {body}"
        write_files(stack.recipes, {"frameworks/cases/cases_toy.py": text})

    def night(*flags):
        words = ["matrix", "run", "--file=m.yaml", "--recipes", stack.recipes, *stack.where]
        (cell,) = stack("pass", *words, "--registry", address, *flags).json["cells"]
        return cell["status"], cell["fully_checked"], cell["failure"] and cell["failure"]["id"]

    image = stack.build("pass").json["image_id"]
    with (stack.recipes / "frameworks/tiny.yaml").open("a") as recipe:
        recipe.write("full_check: cases\n")
    write_files(stack.recipes, {"frameworks/cases/check.yaml": "timeout: 600"})
    Path("m.yaml").write_text("format: 1\ninclude: {framework: gated, gfx: gfx803}")

    write_case("time.sleep(600)")
    assert night("--time-limit=3s") == ("failed", False, "out-of-time")
    push = ("push", stack.image, "--recipes", stack.recipes, "--registry")
    assert stack("pass", *push, f"{address}-2", "--no-full-check").json["fully_checked"] is False

    write_case("expect(1 + 1 == 3, 'a wrong sum')")
    assert night() == ("failed", False, "emulation-failed")
    # A plain pass gives back neither the tag nor the right to publish.
    assert stack("pass", "smoke", image, "--emulate").code == 0
    assert night("--no-full-check") == ("failed", False, "emulation-failed")
    assert (tags_of(address), stack.holder) == ([], None)

    write_case("expect(1 + 1 == 2, 'a wrong sum')")
    assert (night(), stack.holder) == (("built", True, None), image)
    pushed = stack("pass", *push, f"{address}-2")
    assert (pushed.json["fully_checked"], was_emulated(pushed)) == (True, False)


@pytest.mark.long
def test_a_pulled_image_that_fails_here_does_not_take_the_tag(stack, address, monkeypatch):
    image = stack.build("pass", "--no-smoke").json["image_id"]
    assert stack("pass", "push", stack.image, "--registry", address).code == 0
    _engine.untag(stack.image)
    _engine.tag(stack.tiny.base_image, stack.image)
    earlier = stack.holder
    monkeypatch.setenv("ROCMBUILD_STATE_DIR", str(Path("elsewhere").absolute()))
    refused = stack.build("fail", "--registry", address, "--out=other")
    holder = stack.holder
    _engine.untag(stack.image)
    assert "Pulling" in refused.err
    assert (error_of(refused), holder) == ((1, "emulation-failed"), earlier)
    assert _engine.inspect_image(image)
