"""Cuts a period into the local calendar's hours, days, weeks, months or years."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import count, takewhile
from typing import Literal

from waypost.util.times import DAY, HOUR, to_datetime, to_milliseconds

Unit = Literal["hour", "day", "week", "month", "year"]

# Each unit serves periods up to this long, which keeps a chart within the width of a terminal.
_LONGEST: dict[Unit, int] = {"hour": 2 * DAY, "day": 45 * DAY, "week": 330 * DAY, "month": 1400 * DAY}


def unit_for(since: int, until: int) -> Unit:
    """The finest unit that cuts the period into fewer than 50 parts, or else the year."""
    return next((unit for unit, longest in _LONGEST.items() if until - since <= longest), "year")


def starts(since: int, until: int, unit: Unit) -> list[int]:
    """When each part starts, beginning with the part that holds `since`."""
    first = to_datetime(since).astimezone()
    if unit == "hour":
        return [*range(to_milliseconds(first.replace(minute=0, second=0, microsecond=0)), until + 1, HOUR)]
    # By the calendar, since a day on which the clocks change is not 24 hours long.
    midnights = (to_milliseconds(datetime.combine(day, time())) for day in _days(first.date(), unit))
    return [*takewhile(lambda start: start <= until, midnights)]


def _days(first: date, unit: Unit) -> Iterator[date]:
    for step in count():
        if unit == "day":
            yield first + timedelta(days=step)
        elif unit == "week":
            yield first + timedelta(days=7 * step - first.weekday())
        elif unit == "month":
            years, month = divmod(first.month - 1 + step, 12)
            yield date(first.year + years, month + 1, 1)
        else:
            yield date(first.year + step, 1, 1)
