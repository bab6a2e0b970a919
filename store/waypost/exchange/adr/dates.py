"""A day, as people write one."""

import calendar
import re
import unicodedata
from collections.abc import Iterable
from datetime import date

# Not the calendar module's, which follow the locale.
_MONTHS = "january february march april may june july august september october november december"
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})(?:[-/. 年] ?(\d\d?)[-/. 月] ?(\d\d?)|(\d\d)(\d\d))(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?(\.\d+)?( ?[+-]\d\d:?\d\d)?")


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What dates such as 25/03/2024 show of their writers' habit. None when they do not settle it."""
    found = (_YEAR_LAST.search(text) for text in map(_plain_date, texts) if not _YEAR_FIRST.search(text))
    habits = {int(one[1]) > 12 for one in found if one and max(int(one[1]), int(one[3])) > 12}
    return habits.pop() if len(habits) == 1 else None


def read(text: str, day_first: bool | None = None) -> date | None:
    """None when it names no day, or could be either of two."""
    parts = _date_parts(_plain_date(text), day_first)
    if parts is None:
        return None
    year, month, day = parts
    year += 2000 * (year < 100)
    is_real = year >= 1970 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    return date(year, month, day) if is_real else None


def _plain_date(text: str) -> str:
    return re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text[:200])).lower()


def _date_parts(text: str, day_first: bool | None) -> tuple[int, int, int] | None:
    if found := _YEAR_FIRST.search(text):
        return int(found[1]), int(found[2] or found[4]), int(found[3] or found[5])
    if found := _YEAR_LAST.search(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if first > 12 or second > 12 or first == second:
            return year, min(first, second), max(first, second)
        if day_first is None and found[2] != ".":
            return None
        return (year, first, second) if day_first is False else (year, second, first)
    months = [
        number
        for word in re.findall("[a-z]{3,}", text)
        for number, name in enumerate(_MONTHS.split(), 1)
        if name.startswith(word)
    ]
    numbers = [int(digits) for digits in re.findall(r"\d+", _CLOCK.sub("", text))]
    if not months or not numbers or max(numbers) > 9999:
        return None
    if numbers[0] > 1000:
        return numbers[0], months[0], numbers[1] if numbers[1:] else 1
    return (numbers[1], months[0], numbers[0]) if numbers[1:] else None
