"""Timestamps: times as the database holds them, in UTC and of one width, so that they sort as text."""

from datetime import UTC, datetime, timedelta

from lore_ls.errors import LoreError


def to_timestamp(time: datetime) -> str:
    """Formats a time as a timestamp. A time with no zone is taken as UTC."""
    utc = time.astimezone(UTC) if time.tzinfo else time
    return utc.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def parse(text: str, what: str) -> str:
    try:
        return to_timestamp(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError, AttributeError):
        raise LoreError(f"{what} is {text!r}, which is no date; write 2026-03-01 or 2026-03-01T14:30:00Z") from None


def days_before(now: str, days: float) -> str:
    if not days >= 0:
        raise LoreError(f"cannot look back {days} days; give 0 or more")
    try:
        return to_timestamp(datetime.fromisoformat(now) - timedelta(days=days))
    except OverflowError:
        return to_timestamp(datetime.min)


def age_in_days(then: str, now: str) -> float:
    return max(0.0, (datetime.fromisoformat(now) - datetime.fromisoformat(then)) / timedelta(days=1))
