"""Times: stored as UTC milliseconds, handed out as datetimes, typed and shown in local time."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from waypost.errors import BadInput

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_MILLISECOND = timedelta(milliseconds=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Short of the calendar's end, so that any zone can still show it.
LAST_MOMENT = (datetime(9999, 1, 1, tzinfo=UTC) - _EPOCH) // timedelta(milliseconds=1)
_UNITS = {"s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_SPAN = r"([+-]?)(\d{1,6}) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)( ago)?"
_DAY_NAMES = {"yesterday": -1, "today": 0, "tomorrow": 1}


def to_datetime(milliseconds: int) -> datetime:
    """A stored time as a UTC datetime, kept within the calendar."""
    if not 0 <= milliseconds <= LAST_MOMENT:
        milliseconds = min(max(milliseconds, 0), LAST_MOMENT)
    return _EPOCH + timedelta(0, 0, 0, milliseconds)


def optional_datetime(milliseconds: int | None) -> datetime | None:
    """A stored time as a UTC datetime, or None for none."""
    return None if milliseconds is None else to_datetime(milliseconds)


def to_milliseconds(moment: datetime) -> int:
    """A datetime as it is stored. One with no zone is local."""
    return ((moment if moment.tzinfo else moment.astimezone(UTC)) - _EPOCH) // _MILLISECOND


def iso(moment: datetime) -> str:
    """The time in UTC, as JSON output gives it."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def local(moment: datetime) -> str:
    """The date and the minute in the local zone."""
    return moment.astimezone().strftime("%Y-%m-%d %H:%M")


def age(moment: datetime, now: datetime) -> str:
    """How long ago, in at most four characters: 8s, 12m, 3h, 5d, 2mo, 1y."""
    seconds = max(int((now - moment).total_seconds()), 0)
    for unit, size in (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{seconds // size}{unit}"
    return f"{seconds}s"


def parse_when(text: str, now: int, *, past: bool = False) -> int:
    """Read `+2h`, `tomorrow`, `14:30` or an ISO date or time. With `past`, a bare span looks back."""
    return min(max(_read_when(text, now, past), 0), LAST_MOMENT)


def _read_when(text: str, now: int, past: bool) -> int:
    words = " ".join(text.lower().split())
    if span := re.fullmatch(_SPAN, words):
        sign, count, unit, ago = span.groups()
        backwards = sign == "-" or ago or (past and not sign)
        return now + int(count) * _UNITS[unit[0]] * (-1 if backwards else 1)
    try:
        said, zone = _split_zone(text)
        words = said.lower()
        today = to_datetime(now).astimezone(zone).date()
        if words in _DAY_NAMES:
            return _on(today + timedelta(days=_DAY_NAMES[words]), time(), zone)
        if re.match(r"\d\d?:\d\d", words):
            clock = time.fromisoformat(words.upper() if words[2] == ":" else "0" + words.upper())
            moment = _on(today, clock, zone)
            if (moment > now) if past else (moment <= now):
                return _on(today + timedelta(days=-1 if past else 1), clock, zone)
            return moment
        written = datetime.fromisoformat(re.sub("UTC$", "Z", words.upper()))
        return _on(written.date(), written.timetz(), zone)
    except (ValueError, KeyError, OverflowError, OSError):
        raise BadInput(
            f"{text[:60]!r} is not a time. Use +2h, +3d, tomorrow, 14:30, 2027-03-01 or 2027-03-01T09:00Z."
        ) from None


def _split_zone(text: str) -> tuple[str, tzinfo | None]:
    """The time, and the zone that its last word names, such as UTC or Europe/Paris."""
    said, _, last = " ".join(text.split()).rpartition(" ")
    if said and last.upper() in ("UTC", "GMT"):
        return said, UTC
    if said and re.fullmatch(r"[A-Za-z]+(/[\w+-]+)+", last):
        from zoneinfo import ZoneInfo  # slow to load

        return said, ZoneInfo(last)
    return " ".join(text.split()), None


def _on(day: date, clock: time, zone: tzinfo | None) -> int:
    return to_milliseconds(datetime.combine(day, clock, clock.tzinfo or zone))
