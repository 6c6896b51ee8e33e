"""Finds the figures and dates of an application that are impossible, or only unlikely."""

from datetime import date
from typing import Any

from inspector.core.calendar import add_months
from inspector.core.formatting import count
from inspector.logbook.forms.spec import FormField
from inspector.permits.parsing import format_answer


def why_impossible(field: FormField, value: Any, today: date | None) -> str | None:
    if field.positive and not value:
        return "Give a number above 0."
    years = field.years_ahead
    if years is None or today is None or value <= add_months(today, 12 * years):
        return None
    when = f"over {count(years, 'year')} away" if years else "in the future"
    return f"{format_answer(field, value)} is {when}. Check the date."


def why_unlikely(field: FormField, value: Any, today: date | None) -> str | None:
    if field.usual is None:
        return None
    low, high = field.usual
    if not isinstance(value, date):
        size = "small" if value < low else "large" if value > high else None
        return size and f"{format_answer(field, value)} is unusually {size}."
    if today and value < add_months(today, 12 * low):
        when = f"over {count(-low, 'year')} ago" if low else "already past"
        return f"{format_answer(field, value)} is {when}."
    if today and value > add_months(today, 12 * high):
        return f"{format_answer(field, value)} is over {count(high, 'year')} away."
    return None
