from datetime import datetime, timedelta, timezone

import pytest
import requests
from msgspec import structs

from rocmbuild.errors import FailedError
from rocmbuild.publish import Registry, attach, old_releases, pull, push, remove_releases
from rocmbuild.publish._oci import Repository
from tests.publish import servers
from tests.publish.builds import smoke, wheels_only, write_result

pytestmark = [pytest.mark.docker, pytest.mark.network]


def on_day(day):
    return {"out": str(day), "created": f"2026-01-0{day}T00:00:00+00:00"}


def test_the_fallback_of_a_failed_release_and_a_shared_image_stay(built, address):
    first = built(**on_day(1))
    same_image = {"image_bytes": 0, "image_id": first.image_id}
    second = built(**on_day(2), **same_image, smoke=(smoke(),))
    third = built(**on_day(3), **same_image)
    with Registry(address, writing=True, deleting=True) as registry:
        oldest, fallback, _ = (push(item, registry) for item in (first, second, third))
        attach(structs.replace(third, smoke=(smoke("failed"),)), registry)
        assert old_releases(registry) == [oldest]
        remove_releases(registry, [oldest])
        assert registry.release(oldest.fixed_tag) is None
        assert pull(fallback, registry).created == second.created


def test_a_registry_that_deletes_nothing_says_so(built, tmp_path):
    with (
        servers.registry(tmp_path, deletes=False) as host,
        Registry(host, writing=True, deleting=True) as registry,
    ):
        for day in (1, 2):
            push(built(**on_day(day)), registry)
        with pytest.raises(FailedError, match="does not let clients delete"):
            remove_releases(registry, old_releases(registry))


def publish_days(address, folder, *dates):
    records = [
        write_result(folder / date, wheels_only(), created=f"{date}T00:00:00+00:00")
        for date in dates
    ]
    with Registry(address, writing=True) as registry:
        return [push(record, registry) for record in records]


def test_a_release_from_the_future_stays(address, tmp_path):
    """To a machine whose clock is slow, the newest release looks like this."""
    oldest, _, _ = publish_days(address, tmp_path, "2026-01-01", "2026-01-02", "2999-01-01")
    with Registry(address) as registry:
        assert old_releases(registry) == [oldest]


def test_a_release_with_a_users_tag_stays(address, tmp_path):
    stable, between, _ = publish_days(address, tmp_path, "2026-01-01", "2026-01-02", "2026-01-03")
    host, _, repository = address.removeprefix("http://").partition("/")
    manifests = f"http://{host}/v2/{repository}/manifests"
    kind = "application/vnd.oci.image.index.v1+json"
    index = requests.get(f"{manifests}/{stable.fixed_tag}", headers={"Accept": kind}).content
    requests.put(f"{manifests}/stable", index, headers={"Content-Type": kind}).raise_for_status()
    with Registry(address) as registry:
        assert old_releases(registry) == [between]


def test_the_newest_trusted_release_stays(address, keys, tmp_path):
    (owner, public), (stranger, _) = keys("owner"), keys("stranger")
    releases = []
    for day, key in enumerate((owner, owner, stranger, None), 1):
        record = write_result(tmp_path / str(day), wheels_only(), created=on_day(day)["created"])
        with Registry(address, writing=True, sign=key and str(key)) as registry:
            releases.append(push(record, registry))
    with Registry(address, trust=[str(public)]) as registry:
        assert old_releases(registry) == [releases[0]]
    with Registry(address, trust=[]) as registry:
        assert old_releases(registry) == [releases[1], releases[0]]


@pytest.mark.parametrize("hours", [-1, 1])
def test_the_newest_stays_with_a_slow_or_a_fast_clock(address, tmp_path, hours):
    """The newest was made five minutes ago, by a clock that is ``hours`` ahead of the pruner's."""
    made = datetime.now(timezone.utc) + timedelta(hours=hours, minutes=-5)
    releases = publish_days(address, tmp_path, "2026-01-01", "2026-01-02")
    record = write_result(tmp_path / "new", wheels_only(), created=made.isoformat("T", "seconds"))
    with Registry(address, deleting=True) as registry:
        newest = push(record, registry)
        remove_releases(registry, old_releases(registry))
        assert registry.release(newest.fixed_tag) == newest
        assert registry.release(releases[0].fixed_tag) is None
        assert registry.releases() == [releases[1] if hours > 0 else newest]


def test_whatever_a_users_own_index_holds_stays(address, tmp_path):
    old, _ = publish_days(address, tmp_path, "2026-01-01", "2026-01-02")
    with Registry(address, deleting=True) as registry:
        repository = registry.repository
        index = repository.manifest(old.fixed_tag)
        repository.put_manifest(structs.replace(index, annotations={}), "cache--mine")
        remove_releases(registry, [old, registry.release(old.tag)])
        assert registry.release(old.fixed_tag) is None
        assert repository.is_complete(index)
        assert registry.release(old.tag)


@pytest.mark.parametrize("deletions", [1, 2, 3, 5])
def test_a_rerun_finishes_a_killed_prune(command, address, keys, tmp_path, monkeypatch, deletions):
    private = str(keys("owner")[0])
    with Registry(address, writing=True, sign=private) as registry:
        records = [
            write_result(tmp_path / str(day), wheels_only(), created=on_day(day)["created"])
            for day in (1, 2)
        ]
        newest = push(records[1], registry)
        registry.refresh()
        tags = set(registry.tags())
        old = push(records[0], registry)
        attach(structs.replace(records[0], smoke=(smoke(),)), registry)
        part = registry.repository.manifest(old.fixed_tag).manifests[0].digest
    delete, allowed = Repository.delete, iter(range(deletions))

    def until_killed(repository, reference):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        delete(repository, reference)

    prune = ["prune", "--registry", address, "--json"]
    with monkeypatch.context() as patch:
        patch.setattr(Repository, "delete", until_killed)
        assert command(*prune, "--yes").code == 130
    assert command(*prune).json["old"] == [old.fixed_tag]
    assert command(*prune, "--yes").code == 0
    with Registry(address) as registry:
        assert (set(registry.tags()), registry.repository.manifest(part)) == (tags, None)
        assert registry.releases() == [newest]
