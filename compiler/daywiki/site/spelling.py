"""Dates and counts as pages write them, whatever the machine's locale."""

import datetime
from functools import lru_cache

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def short_date(day: datetime.date) -> str:
    return f"{day.day} {MONTHS[day.month - 1][:3]}"


@lru_cache(maxsize=4096)
def long_date(day: datetime.date) -> str:
    return f"{short_date(day)} {day.year}"


def full_date(day: datetime.date) -> str:
    return f"{WEEKDAYS[day.weekday()]}, {day.day} {MONTHS[day.month - 1]} {day.year}"


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
