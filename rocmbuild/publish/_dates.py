"""Orders releases and results by dates that came from other machines' clocks."""

from datetime import datetime, timedelta, timezone

_CLOCK_SKEW = timedelta(minutes=10)


def is_in_future(date: str) -> bool:
    """Tell whether an ISO 8601 date in UTC is ahead of this machine's clock."""
    return date > (datetime.now(timezone.utc) + _CLOCK_SKEW).isoformat(timespec="seconds")


def recency(date: str) -> tuple[bool, str]:
    """Return a sort key, oldest first. A future date is the oldest, so that it hides nothing."""
    return not is_in_future(date), date
