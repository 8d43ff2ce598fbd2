"""When a cell is built again, and what a card's verdict does. No AMD card is in reach, so the
smoke test is a stand-in; so is the compile, which test_nights.py runs for real."""

from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest
from msgspec import structs

from rocmbuild import _engine
from rocmbuild.build import Options, _pipeline, _smoke
from rocmbuild.catalog import load_catalog
from rocmbuild.errors import InputError
from rocmbuild.matrix import RunOptions, read_matrix, run_cells
from rocmbuild.matrix._freshness import must_refresh
from rocmbuild.publish import Registry
from rocmbuild.records import Lock, _store
from rocmbuild.records._record import utc_now
from tests.host.machines import machine, rx580, rx5700
from tests.publish.builds import plan_for, smoke
from tests.publish.servers import serving
from tests.stack import write_stack

pytestmark = pytest.mark.docker


class Nights:
    def __init__(self, tmp_path, monkeypatch, built, address, git):
        self.tmp_path, self.monkeypatch, self.built = tmp_path, monkeypatch, built
        self.address = address
        self.commit, self.verdict, self.age = "1" * 40, "passed", timedelta()
        self.refreshes, self.tests, self.signer = [], 0, None
        (tmp_path / "m.yaml").write_text(
            "format: 1\ninclude: {gfx: gfx803, framework: tiny, branch: main}"
        )
        recipes = write_stack(tmp_path / "recipes", {"git": git, "commit": "0" * 40})
        (cell,) = read_matrix("m.yaml", load_catalog([recipes])).cells
        plan = plan_for()
        branded = {
            key: getattr(plan, key).replace("-rocm", "-main-rocm") for key in ("name", "image")
        }
        plan = structs.replace(plan, **branded)
        self.cell = replace(cell, resolution=replace(cell.resolution, plan=plan))
        monkeypatch.setattr(_pipeline, "_obtain", self.build)
        monkeypatch.setattr(_smoke, "smoke_test", self.smoke_test)

    def build(self, job):
        self.options = job.options
        self.refreshes.append(job.options.refresh)
        lock = Lock(base_image="", base_id="", commits={"tiny": self.commit})
        _store.save_lock(job.plan, lock)
        time = datetime.now(timezone.utc) - self.age + timedelta(seconds=len(self.refreshes))
        created = time.isoformat(timespec="seconds")
        return self.built(job.plan, lock=lock, created=created, emulated=job.options.smoke)

    def smoke_test(self, image, request, options, catalog):
        # The user's own recipes say which cards can run the image.
        assert catalog is self.cell.resolution.catalog
        self.tests += 1
        result = smoke(self.verdict, date=utc_now().replace("+", f".{self.tests}+"))
        _store.update_record(
            _engine.inspect_image(image).id,
            lambda item: structs.replace(item, smoke=(*item.smoke, result)),
        )
        return [result]

    def fit(self, *cards):
        root = machine(self.tmp_path / f"with-{[card.device for card in cards]}", *cards)
        self.monkeypatch.setenv("ROCMBUILD_SYSROOT", str(root))

    def run(self, **options):
        with Registry(self.address, writing=True, sign=self.signer) as registry:
            self.outcomes = list(run_cells([self.cell], registry, RunOptions(**options)))
            self.published = registry.releases()
        return [outcome.status for outcome in self.outcomes]


@pytest.fixture
def nights(tmp_path, monkeypatch, built, address):
    with serving(lambda request: (200, {}, f"{nights.commit}\trefs/heads/main\n".encode())) as host:
        nights = Nights(tmp_path, monkeypatch, built, address, f"http://{host}/tiny.git")
        yield nights


def test_a_branch_is_built_when_it_moves_and_tagged_with_its_commit(nights):
    assert [nights.run(), nights.run()] == [["built"], ["skipped"]]
    nights.commit = "2" * 40
    assert (nights.run(), nights.refreshes) == (["built"], [False, True])
    assert "-g222222222222-" in nights.outcomes[0].release


def test_emulated_is_told_of_a_new_build_and_of_a_published_one(nights):
    for status in ("built", "skipped"):
        assert (nights.run(), nights.outcomes[0].emulated) == ([status], True)
    nights.commit = "2" * 40
    nights.fit(rx580())
    assert (nights.run(build=Options(smoke=False)), nights.tests) == (["built"], 0)
    assert not nights.outcomes[0].emulated


def test_what_is_too_old_is_built_from_fresh_inputs(nights):
    nights.age = timedelta(days=8)
    nights.run()
    assert nights.run(max_age=timedelta(days=9)) == ["skipped"]
    nights.age = timedelta()
    assert (nights.run(), nights.refreshes) == (["built"], [False, True])
    assert nights.run() == ["skipped"]


def test_a_build_that_fails_on_the_card_is_not_pushed(nights):
    nights.fit(rx580())
    nights.verdict = "failed"
    assert (nights.run(), nights.published) == (["failed"], [])
    nights.verdict = "self-test"
    assert (nights.run(), nights.published) == (["failed"], [])
    nights.verdict = "passed"
    assert (nights.run(), nights.published[0].evidence) == (["gpu-tested"], "gpu-tested")


def test_a_gpu_runner_tests_what_another_machine_built(nights):
    nights.fit(rx5700())
    assert (nights.run(), nights.run(smoke_only=True), nights.tests) == (["built"], [], 0)
    nights.fit(rx580())
    nights.verdict = "failed"
    assert (nights.run(smoke_only=True), nights.published[0].failed_on) == (["failed"], ["gfx803"])
    # The builder neither compiles it again nor calls it skipped.
    nights.fit()
    assert nights.run() == ["failed"]
    nights.monkeypatch.setenv("ROCMBUILD_SYSROOT", str(machine(nights.tmp_path / "x", rx580())))
    nights.verdict = "passed"
    assert [nights.run(smoke_only=True) for _ in "12"] == [["gpu-tested"], ["skipped"]]
    assert (nights.published[0].evidence, nights.tests) == ("gpu-tested", 2)
    assert len(nights.refreshes) == 1


@pytest.mark.network
def test_a_night_that_signs_trusts_no_release_but_its_own(nights, keys):
    assert nights.run() == ["built"]
    nights.signer = str(keys("night")[0])
    assert [nights.run(), nights.run()] == [["built"], ["skipped"]]
    assert nights.options.sign == nights.signer
    with pytest.raises(InputError, match="cannot be verified"):
        nights.run(build=Options(cache_from=("type=local,src=cache",)))


def test_a_night_that_signs_does_not_reuse_a_pulled_build(nights):
    cutoff, resolution = datetime(2026, 1, 1, tzinfo=timezone.utc), nights.cell.resolution
    for log, expected in (("build.log", False), (None, True)):
        nights.built(resolution.plan, out="dist", log=log)
        assert must_refresh(resolution, Options(sign="key"), {}, cutoff, False) == expected
