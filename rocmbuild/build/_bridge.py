"""Check whether Docker's default network has a way out. A firewall, a VPN, or a proxy or mirror on
loopback can leave the host's network as the only one that works."""

import os
from contextlib import suppress
from urllib.parse import urlsplit

from rocmbuild import _engine
from rocmbuild._network import Mirrors
from rocmbuild._reporter import Reporter
from rocmbuild.records import Lock

# Prints each HOST/PORT that takes a connection; without any, the first of apt's sources.
_PROBE = r"""
if [ $# -eq 0 ]; then
    set -- $(grep -hsE '^(deb|URIs:) ' /etc/apt/sources.list /etc/apt/sources.list.d/* |
        sed -nE 's|.*(https?)://([^/ ]*@)?([^/ ]+).*|\3:\1|; s|^([^:]+):([^:]+).*|\1/\2|p' |
        sed -E 's|/http$|/80|; s|/https$|/443|; q')
fi
for place; do
    timeout 5 bash -c ': </dev/tcp/$0 && echo $0' "$place" 2>/dev/null &
done
wait
echo "asked $#"
"""


def choose_network(
    mirrors: Mirrors, reporter: Reporter, base_image: str, earlier: Lock | None = None
) -> str | None:
    """Return ``host`` where that reaches more of what the build needs, and else None."""
    places = _first_hops(mirrors)
    reached, asked = _probe(base_image, places, None)
    if reached == asked:
        return None
    from_host, _ = _probe(base_image, places, "host")
    if from_host > reached:
        reporter.note("Docker's bridge has no way out, so this build uses the host's network.")
        return "host"
    # The network is part of a layer's cache key, so a machine that is offline keeps its choice.
    return "host" if earlier and earlier.network == "host" else None


def _first_hops(mirrors: Mirrors) -> list[str]:
    """Return the proxies, or else the mirrors."""
    proxies = filter(None, map(os.environ.get, ("http_proxy", "https_proxy")))
    places = set()
    for address in list(proxies) or mirrors.pairs.values():
        default = 443 if address.startswith("https://") else 80
        with suppress(ValueError):
            parts = urlsplit("//" + address.rpartition("://")[2].rpartition("@")[2])
            places.add(f"{parts.hostname}/{parts.port or default}")
    return sorted(places)


def _probe(base_image: str, places: list[str], network: str | None) -> tuple[int, int]:
    """Return how many places were reached, and how many were asked."""
    container = _engine.Container(
        image=base_image,
        entrypoint="bash",
        command=["-c", _PROBE, "probe", *places],
        network=network,
    )
    match _engine.run_container(container).stdout.split():
        case [*reached, "asked", count]:
            return len(reached), int(count)
    return 0, 1
