"""Publishes a container's ports on loopback, unless the user names another address."""

import re

from rocmbuild.errors import InputError

_PORTS = r"\d+(?:-\d+)?"
# [[ADDRESS:][HOST]:]CONTAINER[/PROTOCOL]. Docker also takes an IPv6 address without brackets.
_SHORT_FORM = re.compile(
    rf"(?:(?:(?P<address>[][\w.:%]*):)?(?P<host>{_PORTS})?:)?(?P<container>{_PORTS}(?:/\w+)?)"
)


def published_port(typed: str, network: str | None) -> str:
    """Return a value of ``--publish`` with an address. Docker's default is every interface."""
    found = _SHORT_FORM.fullmatch(_short_form(typed.strip()))
    if found is None:
        raise InputError(
            "usage",
            f"Cannot read the port {typed!r}.",
            "Write 8080:80, or ADDRESS:8080:80 to let other machines connect.",
        )
    address = (found["address"] or "").strip("[]")
    if not address and network == "host":
        raise InputError(
            "usage",
            f"With --network host, -p {typed} cannot keep other machines from the port.",
            "Leave out --network host, or leave out -p and let the server listen on 127.0.0.1.",
        )
    address = f"[{address}]" if ":" in address else address or "127.0.0.1"
    return f"{address}:{found['host'] or ''}:{found['container']}"


def _short_form(typed: str) -> str:
    """Convert ``published=8080,target=80,protocol=udp``, and leave anything else as it is."""
    fields = dict(field.partition("=")[::2] for field in typed.split(","))
    if "target" not in fields or set(fields) - {"published", "target", "protocol"}:
        return typed
    return f"{fields.get('published', '')}:{fields['target']}/{fields.get('protocol', 'tcp')}"
