"""The Iowa Environmental Mesonet's copy of Stage IV: hourly radar rain, a day a call."""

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


def stage4(iem: Service, latitude: float, longitude: float, day: date) -> FeedReply:
    """Fetch the hours that end from 01:00 on `day` to 00:00 on the next."""
    # Always UTC: in a zone with daylight saving, the service mislabels the changeover days.
    query = {"lat": f"{latitude:.4f}", "lon": f"{longitude:.4f}", "tz": "UTC", "valid": str(day)}
    return parse_reply(iem.get("/json/stage4.py", query))
