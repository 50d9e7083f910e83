"""Parses the period that a query names, such as `on 3 March` or `last week`."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

# In days. Work is written down after it is done, so nearness decays more slowly after the period than before it.
_HALF_LIFE_AFTER, _HALF_LIFE_BEFORE = 7, 2
_DAY = r"\d\d?(?=(?:st|nd|rd|th)?\b)"
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_NAMED = re.compile(
    rf"\b(?:(?P<day>{_DAY})\w* (?:of )?)?(?P<month>{'|'.join(_MONTHS)}|{'|'.join(name[:3] for name in _MONTHS)})\b"
    rf"(?: (?P<late_day>{_DAY})\w*)?(?:,? ?(?P<year>\d{{4}})\b)?"
)
_NUMERIC = re.compile(r"\b(\d{4})-(\d\d)(?:-(\d\d))?\b")
_YEAR = re.compile(r"\b(?:in|of|during) (20\d\d)\b")
_RELATIVE = re.compile(r"\b(?:(this|last) (week|month|year)|(\d{1,3}) (day|week|month|year)s? ago|(yester|to)day)\b")


class Period(NamedTuple):
    first: date
    last: date

    def nearness(self, day: date) -> float:
        """Returns 1 for a day within the period, and a value that decays towards 0 outside it."""
        after, before = (day - self.last).days / _HALF_LIFE_AFTER, (self.first - day).days / _HALF_LIFE_BEFORE
        return float(0.5 ** max(0, after, before))


def parse_period(text: str, today: date) -> Period | None:
    text = text.lower()
    with suppress(ValueError):
        if found := _NUMERIC.search(text):
            return _calendar_period(int(found[1]), int(found[2]), int(found[3] or 0))
        for found in _NAMED.finditer(text):
            month = [name[:3] for name in _MONTHS].index(found["month"][:3]) + 1
            day = int(found["day"] or found["late_day"] or 0)
            # `may` and `dec` alone are other words.
            if day or found["year"] or len(found["month"]) > 3 or text.endswith("in ", 0, found.start()):
                return _calendar_period(
                    int(found["year"] or today.year - ((month, day) > (today.month, today.day))), month, day
                )
        if found := _RELATIVE.search(text):
            count = int(found[3] or found[1] == "last" or found[5] == "yester")
            return _period_ago(today, count, found[2] or found[4] or "day")
        if found := _YEAR.search(text):
            return _calendar_period(int(found[1]))
    return None


def _calendar_period(year: int, month: int | None = None, day: int = 0) -> Period:
    if month is None:
        return Period(date(year, 1, 1), date(year, 12, 31))
    return Period(date(year, month, day or 1), date(year, month, day or monthrange(year, month)[1]))


def _period_ago(today: date, count: int, unit: str) -> Period:
    if unit == "year":
        return _calendar_period(today.year - count)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - count, 12)
        return _calendar_period(year, month + 1)
    if unit == "week":
        monday = today - timedelta(days=today.weekday(), weeks=count)
        return Period(monday, monday + timedelta(days=6))
    return Period(today - timedelta(days=count), today - timedelta(days=count))
