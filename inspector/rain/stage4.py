"""The Iowa Environmental Mesonet's Stage IV point service: hourly radar rain, a day a call."""

import time
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from importlib.metadata import version
from typing import Protocol
from urllib.parse import urlsplit

import httpx
from pydantic import AwareDatetime, BaseModel, StrictInt, TypeAdapter, ValidationError

from inspector.models.values import Inches
from inspector.rules.calendar import top_of_hour
from inspector.settings import LOOPBACK

TIMEOUT_SECONDS = 20
PAUSE_SECONDS = 1.1
REPLY_LIMIT = 2**20
_INCHES: TypeAdapter[Decimal] = TypeAdapter(Inches)


class FeedError(Exception):
    """No figures came. The hours stay unknown."""


class FeedBusy(FeedError):
    """The service asks us to stop for now."""


@dataclass(frozen=True)
class FeedReply:
    """`hours` maps each hour's end to its inches, and leaves out hours with no figure."""

    cell_id: str | None
    hours: dict[datetime, Decimal]


class Feed(Protocol):
    def day(self, latitude: float, longitude: float, day: date) -> FeedReply: ...


class _Hour(BaseModel):
    end_valid: AwareDatetime
    precip_in: object = None


class _Body(BaseModel):
    gridi: StrictInt
    gridj: StrictInt
    data: list[_Hour]


def parse_reply(body: bytes) -> FeedReply:
    try:
        reply = _Body.model_validate_json(body)
    except ValidationError:
        raise FeedError("The rain service's reply was empty, cut short or unreadable.") from None
    hours = {}
    for hour in reply.data:
        try:
            if hour.end_valid == top_of_hour(hour.end_valid):
                hours[hour.end_valid.astimezone(UTC)] = _INCHES.validate_python(hour.precip_in)
        except (ValidationError, OverflowError):
            continue  # Null, or a figure that cannot be rain: unknown either way.
    on_grid = reply.gridi >= 0 and reply.gridj >= 0
    return FeedReply(f"{reply.gridi},{reply.gridj}", hours) if on_grid else FeedReply(None, {})


class StageIV:
    """One call at a time, over a second apart, which satisfies every known limit."""

    def __init__(self, base_url: str) -> None:
        local = urlsplit(base_url).hostname in LOOPBACK
        self._pause = 0 if local else PAUSE_SECONDS
        self._last_call = -self._pause
        self._client = httpx.Client(
            base_url=base_url,
            timeout=TIMEOUT_SECONDS,
            headers={"User-Agent": f"erosion-inspector/{version('erosion-inspector')}"},
            trust_env=not local,
        )

    def day(self, latitude: float, longitude: float, day: date) -> FeedReply:
        # Always UTC: in a zone with daylight saving, the service mislabels the changeover days.
        place = {"lat": f"{latitude:.4f}", "lon": f"{longitude:.4f}"}
        time.sleep(max(0, self._last_call + self._pause - time.monotonic()))
        try:
            return parse_reply(self._get({**place, "valid": day.isoformat(), "tz": "UTC"}))
        except httpx.HTTPError as error:
            raise FeedError(f"The rain service did not answer ({type(error).__name__}).") from None
        finally:
            self._last_call = time.monotonic()

    def _get(self, query: dict[str, str]) -> bytes:
        give_up = time.monotonic() + TIMEOUT_SECONDS
        with self._client.stream("GET", "/json/stage4.py", params=query) as reply:
            if reply.status_code != 200:
                kind = FeedBusy if reply.status_code in (429, 503) else FeedError
                raise kind(f"The rain service answered {reply.status_code}.")
            body = b""
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > REPLY_LIMIT or time.monotonic() > give_up:
                    raise FeedError("The rain service's reply did not end.")
            return body
