"""An airport's rain gauge, through the Iowa Environmental Mesonet."""

import csv
import re
from datetime import UTC, date, datetime, time
from decimal import Decimal

from inspector.core.calendar import DAY, HOUR, top_of_hour
from inspector.rain.feeds.metar import Report, amount_is_unknown, hours_of
from inspector.rain.feeds.service import UNREADABLE, FeedError, Hours, Service, as_inches

COLUMNS = {"station", "valid", "p01i", "metar"}


def station_id(typed: str) -> str:
    """Normalize an airport's id to the service's form: KJVL is JVL."""
    if not re.fullmatch(r"[A-Za-z0-9]{3,4}", typed):
        raise ValueError("Give an airport's three- or four-letter id, like JVL.")
    return re.sub(r"^K(?=...$)", "", typed.upper())


def airport(iem: Service, station: str, day: date) -> Hours:
    """Fetch the hours that end from 01:00 UTC on `day` to 00:00 on the next, like Stage IV."""
    midnight = datetime.combine(day, time.min, UTC)
    query: dict[str, str | list[str]] = {
        "station": station,
        "data": ["p01i", "metar"],
        "sts": f"{midnight:%FT%T}Z",
        "ets": f"{midnight + DAY + HOUR / 2:%FT%T}Z",
        **{"tz": "UTC", "format": "onlycomma", "missing": "M", "trace": "T", "report_type": "3"},
    }
    return parse_reports(iem.get("/cgi-bin/request/asos.py", query), station)


def parse_reports(body: bytes, station: str) -> Hours:
    """Parse reports into hours. One that ends at 2:53 or 3:20 is stored as ending at 3:00."""
    # Drop the unterminated last line: its PNO (gauge out) remark may have been cut off.
    *lines, _ = body.decode(errors="replace").split("\n")
    lines = [line for line in lines if not line.startswith("#")]
    table = csv.DictReader(lines, delimiter="\t" if lines and "\t" in lines[0] else ",")
    try:
        if not set(table.fieldnames or ()) >= COLUMNS:
            raise FeedError(UNREADABLE)
        reports = [_report(row) for row in table if row["station"] == station]
    except (csv.Error, ValueError, TypeError):
        raise FeedError(UNREADABLE) from None
    hours = hours_of(reports, all_routine=True)
    return {top_of_hour(end + HOUR / 2): n for end, n in hours if n is not None}


def _report(row: dict[str, str]) -> Report:
    moment = datetime.fromisoformat(row["valid"]).replace(tzinfo=UTC)
    inches = Decimal(0) if row["p01i"] == "T" else as_inches(row["p01i"])
    return moment, None if amount_is_unknown(row["metar"], row["p01i"]) else inches
