"""The choice of a network, on the real engine. Only the host's reaches a server on loopback."""

import pytest

from rocmbuild._network import Mirrors
from rocmbuild.build import Reporter
from rocmbuild.build._bridge import choose_network
from rocmbuild.records import Lock

pytestmark = pytest.mark.docker


@pytest.fixture
def choose(base_image, monkeypatch):
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)

    def chosen(*mirrors, before=None):
        earlier = Lock(base_image="", base_id="", network=before)
        return choose_network(Mirrors(mirrors), Reporter(), base_image, earlier)

    return chosen


def test_the_hosts_network_serves_where_the_bridge_leads_nowhere(choose, server, monkeypatch):
    assert choose(f"pypi={server.url}") == "host"
    monkeypatch.setenv("https_proxy", server.url.replace("http://", "me:a/b@"))
    assert choose() == "host"


@pytest.mark.parametrize("before", [None, "host"])
def test_offline_the_choice_stays_so_that_the_layers_do(choose, before):
    assert choose("pypi=http://127.0.0.1:1", before=before) == before
