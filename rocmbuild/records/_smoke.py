"""The result of a smoke test, as records keep it."""

import msgspec


class SmokeResult(msgspec.Struct, frozen=True, kw_only=True):
    status: str
