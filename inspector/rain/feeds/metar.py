"""Reads METARs: airport reports, each of which gives the rain since the last hourly reset."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

Report = tuple[datetime, Decimal | None]
# Minutes by which a routine report may be early or late.
LEEWAY = 3
_FALLING = "(?:RA|DZ|SN|SG|PL|GR|GS|UP)"
# Weather at the station. VCSH (showers nearby) and BLSN (blowing snow) are not.
_PRESENT_WEATHER = re.compile(rf"(?<!\S)[-+]?(?:RE)?(?:TS|(?:TS|SH|FZ)?{_FALLING}+)(?!\S)")
# A remark that it began or ended within the hour, such as RAB15E30.
_BEGAN_OR_ENDED = re.compile(rf"{_FALLING}[BE]\d\d")


def amount_is_unknown(metar: str, amount: str) -> bool:
    """Return True if the gauge is out (PNO), or the report tells of rain but gives no amount.

    The services store a missing amount as 0.00.
    """
    if re.search(r"\bPNO\b", metar):
        return True
    if amount.strip("0. ") or re.search(r"\bP\d{4}\b", metar):
        return False
    weather, _, remarks = metar.partition(" RMK")
    return bool(_PRESENT_WEATHER.search(weather) or _BEGAN_OR_ENDED.search(remarks))


def utc_clock(metar: str) -> str:
    """Return the report's own time, such as "0552Z", or an empty string."""
    found = re.search(r"\b\d\d(\d{4}Z)\b", metar)
    return found[1] if found else ""


def hours_of(reports: Sequence[Report], *, all_routine: bool) -> Iterator[Report]:
    """Yield the end and the largest amount of each hour that has its closing report.

    Unless `all_routine`, routine reports are told from special ones by their minute.
    """
    minutes = Counter(moment.minute for moment, _ in reports)
    if (reset := _reset_minute(minutes)) is None:
        return
    routine = {minute for minute, times in minutes.items() if times * 2 > minutes[reset]}
    hours: dict[datetime, list[Report]] = {}
    for moment, amount in reports:
        ahead = (reset - moment.minute + LEEWAY) % 60 - LEEWAY
        end = moment.replace(second=0, microsecond=0) + timedelta(minutes=ahead)
        hours.setdefault(end, []).append((moment, amount))
    for end, filed in sorted(hours.items()):
        last = min(filed, key=lambda report: abs(report[0] - end))
        if abs(last[0] - end) <= timedelta(minutes=LEEWAY * all_routine):
            counted = [a for m, a in filed if m < end and (all_routine or m.minute in routine)]
            amount = None if last[1] is None else max([last[1], *filter(None, counted)])
            # A closing zero does not undo an earlier report of rain that was not measured.
            yield end, None if amount == 0 and None in counted else amount


def _reset_minute(minutes: Counter[int]) -> int | None:
    """Return the minute of the report that closes each hour, or None if that is unclear.

    A station that files several routine reports an hour resets with the one near the hour.
    """
    most = max(minutes.values(), default=0)
    usual = [minute for minute, times in minutes.items() if times * 2 > most]
    closing = [minute for minute in usual if minute >= 45 or minute == 0]
    if not closing and usual and max(usual) - min(usual) <= LEEWAY:
        closing = usual
    closing = closing or [minute for minute in minutes if minute >= 45 or minute == 0]
    return max(closing, key=lambda minute: (minutes[minute], minute or 60), default=None)
