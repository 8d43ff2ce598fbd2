"""What the release stored opens whole."""

import json
import subprocess
from pathlib import Path

import msgspec
import pytest

from rocmbuild import _config, _engine
from rocmbuild.catalog import load_catalog
from rocmbuild.matrix import Outcome, make_report, read_matrix, read_report
from rocmbuild.offline import OfflineFolder
from rocmbuild.plan import Request, Summary, resolve
from rocmbuild.publish import Registry, Site, find, pull, pull_files
from rocmbuild.records import Lock, _store, read_record
from tests.compat.calls import SELECT
from tests.compat.conftest import stored, unpack

REQUEST = Request(framework="kept", gfx="gfx803")


def within(value, like):
    """``value`` as JSON, without the keys that were added since ``like`` was written."""
    value = json.loads(msgspec.json.encode(value))
    if isinstance(value, dict) and isinstance(like, dict):
        return {key: within(item, like[key]) for key, item in value.items() if key in like}
    if isinstance(value, list) and isinstance(like, list) and len(value) == len(like):
        return [within(*pair) for pair in zip(value, like, strict=True)]
    return value


@pytest.mark.parametrize("which", ["name", "library"])
def test_a_record_opens_wherever_its_folder_is(which, frozen, kept):
    path = frozen / "files/dist" / getattr(kept, which) / "record.json"
    was = json.loads(path.read_text().replace("/tmp/example", str(frozen / "files")))
    assert within(read_record(path), was) == was


@pytest.mark.parametrize(
    ("pattern", "model"),
    [
        ("evidence/*.json", Summary),
        ("files/dist/*/evidence.json", Summary),
        ("files/state/locks/*.json", Lock),
        ("files/results/*.result.json", Outcome),
        ("files/site/catalogue.json", Site),
    ],
)
def test_every_value_is_read(pattern, model, frozen):
    paths = list(frozen.glob(pattern))
    assert paths
    for path in paths:
        value = msgspec.json.decode(path.read_bytes(), type=model)
        assert within(value, stored(path)) == stored(path)


def test_the_state_folder_is_read(files, kept):
    was = stored(f"dist/{kept.name}/record.json")
    assert within(_store.record_for_image(was["image_id"]), was) == was
    assert {record.plan.name for record in _store.local_records()} == {kept.name, kept.library}
    plan = _store.record_for_image(was["image_id"]).plan
    assert within(_store.load_lock(plan), was["lock"]) == was["lock"]


def test_a_report_and_its_results_open(files):
    was = stored("report/report.json")
    assert within(read_report(Path("report")), was) == was
    assert within(make_report(["results"]).cells[0].outcome, was["cells"][0]["outcome"]) in [
        row["outcome"] for row in was["cells"]
    ]


def test_a_report_folder_is_updated(command, files):
    assert command("matrix", "report", "results", "--out", "report").code == 0
    assert read_report(Path("report")).counts == {"failed": 1, "built": 1}


def test_recipes_and_fixes_give_the_same_plan(files, kept):
    was = stored(f"dist/{kept.name}/record.json")["plan"]
    now = within(resolve(REQUEST, load_catalog(["recipes"])).plan, was)
    for key in ("rocm", "gfx", "framework", "python", "rebuild", "env", "slim", "custom"):
        assert now[key] == was[key]
    assert set(was["fixes"]) <= set(now["fixes"])


def test_a_card_of_the_user_is_known(files):
    request = Request(framework="kept", gfx="Kept 1000")
    assert resolve(request, load_catalog(["recipes"])).plan.overrides == {"gfx805": "8.0.3"}


@pytest.fixture(scope="module")
def old_catalog(tmp_path_factory, frozen):
    """The release's own recipes and fixes, as a user who copied them has them."""
    folder = unpack(frozen / "catalog.tar.gz", tmp_path_factory.mktemp("catalog"))
    return load_catalog([folder / "recipes", folder / "patches"])


def test_a_copy_of_the_shipped_recipes_plans_what_it_did(old_catalog, frozen):
    for path in frozen.glob("evidence/*.json"):
        check_plan(old_catalog, path)


def check_plan(old_catalog, path):
    name, version, rest = path.stem.removesuffix("-rehearsal").split("-", 2)
    rocm, _, gfx = rest.removeprefix("rocm").rpartition("-")
    rocm, _, python = rocm.partition("-py")
    what = {"framework": f"{name}=={version}", "python": python} if python else {"library": name}
    plan = resolve(Request(rocm=rocm, gfx=gfx, native=True, **what), old_catalog).plan
    assert plan.name.startswith(path.stem.removesuffix("-rehearsal"))


def test_a_rendered_context_is_replaced(command, files, frozen):
    unpack(frozen / "rendered.tar.gz", files)
    result = command("render", *SELECT.split(), "--out", "rendered", "--json")
    assert result.code == 0, result.err
    assert result.json["plan"]["digest"] in Path("rendered/Dockerfile").read_text()


def test_a_matrix_file_gives_the_same_cells(files):
    matrix = read_matrix("matrix.yaml", load_catalog(["recipes"]))
    assert [(cell.plan.gfx, tuple(cell.runner)) for cell in matrix.cells] == [
        (("gfx803",), ("self-hosted", "rx580")),
        (("gfx1010",), ("ubuntu-24.04",)),
    ]
    assert [one.label for one in matrix.dropped] == ["gfx=gfx1100 framework=kept"]


def test_a_config_file_is_read(files, monkeypatch, frozen):
    monkeypatch.setenv("ROCMBUILD_CONFIG", "config.yaml")
    was = {
        "rocm": "5.7-kept",
        "gfx": ["RX 580"],
        "framework": "kept",
        "python": "3.13",
        "recipes": ["recipes"],
        "out": "dist",
        "jobs": 2,
        "network": "host",
        "base_image": "debian:13",
        "mirror": ["pypi=https://mirror.example.org/simple"],
        "registry": "127.0.0.1:1/kept",
    }
    if frozen.name != "v0.1.0":
        was |= {"trust": ["cosign.pub"], "sign": "cosign.key", "compiler_cache": "caches"}
    assert within(_config.load_config.__wrapped__(), was) == was


def test_a_published_release_is_pulled_with_its_results(files, old_registry, kept):
    was = stored("pulled-wheels/record.json")
    with Registry(old_registry) as registry:
        match = find(registry, REQUEST)
        record = pull_files(match.release, registry, "fresh")
    assert match.evidence == "gpu-tested"
    assert json.dumps(within(record, was)) == json.dumps(was).replace(
        "/tmp/example/pulled-wheels", str(files / "fresh")
    )
    assert (
        Path("fresh", kept.wheel).read_bytes() == Path("dist", kept.name, kept.wheel).read_bytes()
    )


def test_a_folder_of_pulled_wheels_is_updated(command, files, old_registry, kept):
    words = ["pull", kept.name, "--registry", old_registry, "--wheels", "pulled-wheels"]
    assert command(*words).code == 0
    assert stored("pulled-wheels/record.json")["folder"] == str(files / "pulled-wheels")


def test_a_published_build_keeps_its_tag(command, files, old_registry, kept):
    with Registry(old_registry) as registry:
        tag = registry.release(kept.library).fixed_tag
    result = command("push", f"dist/{kept.library}", "--registry", old_registry, "--json")
    assert result.json["tags"][1] == f"{old_registry}:{tag}"


@pytest.mark.docker
def test_a_published_image_is_pulled(tmp_path, old_registry, kept):
    with Registry(old_registry) as registry:
        record = pull(registry.release(kept.name), registry, tmp_path)
    try:
        labels = _engine.inspect_image(record.image).labels
        assert labels["org.rocmbuild.digest"] == record.plan.digest
    finally:
        subprocess.run(["docker", "image", "rm", record.image], check=True)


def test_a_site_is_updated_and_keeps_its_addresses(command, files, kept):
    was = stored("site/catalogue.json")
    assert command("index", "dist", "--out", "site").code == 0
    assert stored("site/catalogue.json")["files"] == was["files"]
    assert command("index", f"dist/{kept.library}", "--out", "site").code == 0
    assert not Path("site/wheels", kept.wheel).exists()
    assert not Path("site/simple").exists()


def test_a_fetched_folder_opens():
    """0.1.0 had no `fetch`."""
    folder = Path(__file__).parent / "v0.2.0/files/fetched"
    was = stored(folder / "offline.json")
    assert within(OfflineFolder(folder).read(), was) == was


def test_a_page_of_a_site_is_replaced_by_a_newer_one(command, files):
    assert command("index", "dist", "--out", "site", "--base-url=https://example.org/new").code == 0
    assert "https://example.org/new/simple/" in Path("site/index.html").read_text()
