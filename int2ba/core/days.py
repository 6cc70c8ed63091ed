"""Days as whole numbers since 1970-01-01, which is how the arrays hold them."""

from datetime import date, timedelta

EPOCH = date(1970, 1, 1)


def day_number(day: date) -> int:
    return (day - EPOCH).days


def day_of(text: str) -> int:
    return day_number(date.fromisoformat(text))


def day_date(number: int) -> date:
    return EPOCH + timedelta(days=int(number))
