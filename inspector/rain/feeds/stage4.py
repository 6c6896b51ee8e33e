"""The Iowa Environmental Mesonet's hourly radar rain, a day a call: Stage IV, and IEMRE."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime

from pydantic import AwareDatetime, BaseModel, StrictInt, ValidationError

from inspector.core.calendar import top_of_hour
from inspector.rain.feeds.service import UNREADABLE, FeedError, Hours, Service, as_inches


@dataclass(frozen=True)
class FeedReply:
    cell_id: str | None
    hours: Hours


class _Hour(BaseModel):
    end_valid: AwareDatetime
    precip_in: object = None


class _StageIV(BaseModel):
    gridi: StrictInt
    gridj: StrictInt
    data: list[_Hour]


class _RegriddedHour(BaseModel):
    valid_utc: AwareDatetime
    hourly_precip_in: object = None


class _Regridded(BaseModel):
    data: list[_RegriddedHour]


def _hours(rows: Iterable[tuple[datetime, object]]) -> Hours:
    figures = ((end, as_inches(figure)) for end, figure in rows if 1900 < end.year < 2100)
    return {e.astimezone(UTC): n for e, n in figures if n is not None and e == top_of_hour(e)}


def parse_reply(body: bytes) -> FeedReply:
    try:
        reply = _StageIV.model_validate_json(body)
    except ValidationError:
        raise FeedError(UNREADABLE) from None
    if reply.gridi < 0 or reply.gridj < 0:
        return FeedReply(None, {})
    hours = _hours((hour.end_valid, hour.precip_in) for hour in reply.data)
    return FeedReply(f"{reply.gridi},{reply.gridj}", hours)


def _point(latitude: float, longitude: float) -> dict[str, str]:
    # Always UTC: in a zone with daylight saving, the services mislabel the changeover days.
    return {"lat": f"{latitude:.4f}", "lon": f"{longitude:.4f}", "tz": "UTC"}


def stage4(iem: Service, latitude: float, longitude: float, day: date) -> FeedReply:
    """Fetch the hours that end from 01:00 on `day` to 00:00 on the next."""
    query = {**_point(latitude, longitude), "valid": day.isoformat()}
    return parse_reply(iem.get("/json/stage4.py", query))


def iemre(iem: Service, latitude: float, longitude: float, day: date) -> Hours:
    """Fetch the hours that end from 00:00 to 23:00 on `day`."""
    body = iem.get("/iemre/hourly.py", {**_point(latitude, longitude), "date": day.isoformat()})
    try:
        rows = _Regridded.model_validate_json(body).data
    except ValidationError:
        raise FeedError(UNREADABLE) from None
    return _hours((row.valid_utc, row.hourly_precip_in) for row in rows)
