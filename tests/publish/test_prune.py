import pytest
import requests
from msgspec import structs

from rocmbuild.errors import FailedError
from rocmbuild.publish import Registry, attach, old_releases, pull, push, remove_releases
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
