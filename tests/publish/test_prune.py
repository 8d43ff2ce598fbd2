import pytest
from msgspec import structs

from rocmbuild.errors import FailedError
from rocmbuild.publish import Registry, attach, old_releases, pull, push, remove_releases
from tests.publish import servers
from tests.publish.builds import smoke

pytestmark = [pytest.mark.docker, pytest.mark.network]


def on_day(day):
    return {"out": str(day), "created": f"2026-01-0{day}T00:00:00+00:00"}


def test_the_fallback_of_a_failed_release_and_a_shared_image_stay(built, address):
    first = built(**on_day(1))
    same_image = {"image_bytes": 0, "image_id": first.image_id}
    second = built(**on_day(2), **same_image, smoke=(smoke(),))
    third = built(**on_day(3), **same_image)
    with Registry(address, writing=True, deleting=True) as registry:
        oldest, fallback, _ = (push(one, registry) for one in (first, second, third))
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
