"""Confirmation questions about unlikely dates in forms."""

from datetime import date

from wtforms import Field

from inspector.core.errors import Invalid
from inspector.core.formatting import count, full_date

# A date further from today than this is refused as a typo.
MOST_YEARS = 10


def day_questions(
    field: Field, day: date, today: date, *, back: int | None = None, ahead: int | None = None
) -> list[str]:
    """Return a question if `day` is over `back` days ago or over `ahead` days away.

    Raises Invalid if it is that, and over MOST_YEARS too.
    """
    days = abs((day - today).days)
    limit, way = (back, "ago") if day < today else (ahead, "from now")
    if limit is None or days <= limit:
        return []
    if days > MOST_YEARS * 366:
        why = f"{full_date(day)} is over {MOST_YEARS} years {way}. Check the year."
        raise Invalid.field(field.name, why)
    span = count(days, "day") if days < 730 else count(days // 365, "year")
    return [f"{field.label.text}: {full_date(day)} is {span} {way}."]
