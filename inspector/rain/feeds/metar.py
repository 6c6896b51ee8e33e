"""Reads METARs: airport reports, each of which gives the rain since the last hourly reset."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

Report = tuple[datetime, Decimal | None]
# Minutes by which a routine report may be early or late.
LEEWAY = 3


def gauge_is_out(metar: str) -> bool:
    """Return True if the report says PNO (gauge not operating), so its 0.00 means nothing."""
    return re.search(r"\bPNO\b", metar) is not None


def utc_clock(metar: str) -> str:
    """Return the report's own time, such as "0552Z", or an empty string."""
    found = re.search(r"\b\d\d(\d{4}Z)\b", metar)
    return found[1] if found else ""


def hours_of(reports: Sequence[Report], *, all_routine: bool) -> Iterator[Report]:
    """Yield the end and the largest amount of each hour that has its closing report.

    Unless `all_routine`, routine reports are told from special ones by their minute.
    """
    minutes = Counter(moment.minute for moment, _ in reports)
    closing = [minute for minute in minutes if minute >= 45 or minute == 0]
    if not closing:
        return
    reset = max(closing, key=lambda minute: (minutes[minute], minute or 60))
    routine = {minute for minute, times in minutes.items() if times * 2 > minutes[reset]}
    hours: dict[datetime, list[Report]] = {}
    for moment, amount in reports:
        ahead = (reset - moment.minute + LEEWAY) % 60 - LEEWAY
        end = moment.replace(second=0, microsecond=0) + timedelta(minutes=ahead)
        hours.setdefault(end, []).append((moment, amount))
    for end, filed in sorted(hours.items()):
        last = min(filed, key=lambda report: abs(report[0] - end))
        if abs(last[0] - end) <= timedelta(minutes=LEEWAY * all_routine):
            counted = (a for m, a in filed if m < end and (all_routine or m.minute in routine))
            earlier = filter(None, counted)
            yield end, None if last[1] is None else max([last[1], *earlier])
