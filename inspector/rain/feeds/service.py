"""The HTTP client for a feed: user agent, rate limit, timeouts and errors."""

import ssl
import time
from collections.abc import Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache
from importlib.metadata import version
from urllib.parse import urlsplit

import httpx
from pydantic import TypeAdapter, ValidationError

from inspector.core.settings import LOOPBACK
from inspector.models.values import Inches

TIMEOUT_SECONDS = 20
PAUSE_SECONDS = 1.1
REPLY_LIMIT = 4 * 2**20
UNREADABLE = "Its reply was empty, cut short or unreadable."
_INCHES: TypeAdapter[Decimal] = TypeAdapter(Inches)

# Inches by the hour's end. Unknown hours are left out.
Hours = dict[datetime, Decimal]


class FeedError(Exception):
    """A request gave no data, so its hours stay unknown."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class FeedBusy(FeedError):
    """The service asked us to back off for at least `wait`."""

    wait = timedelta()


def as_inches(figure: object) -> Decimal | None:
    """Return a feed's value in inches, or None (unknown) if it is null or impossible."""
    try:
        return None if isinstance(figure, bool) else _INCHES.validate_python(figure)
    except (ValidationError, OverflowError):
        return None


@cache
def _certificates() -> ssl.SSLContext:
    """Load the CA certificates once, since that is the slowest part of opening a client."""
    return httpx.create_ssl_context()


class Service:
    """Makes one request at a time, over a second apart, to satisfy every known rate limit."""

    def __init__(self, base_url: str, contact: str) -> None:
        local = urlsplit(base_url).hostname in LOOPBACK
        self._pause = 0 if local else PAUSE_SECONDS
        self._last_call = -self._pause
        plain = contact.encode("ascii", "ignore").decode()
        self._client = httpx.Client(
            base_url=base_url,
            timeout=TIMEOUT_SECONDS,
            headers={"User-Agent": f"erosion-inspector/{version('erosion-inspector')} ({plain})"},
            trust_env=not local,
            verify=_certificates(),
        )

    def get(self, path: str, query: Mapping[str, str | list[str]] | None = None) -> bytes:
        time.sleep(max(0, self._last_call + self._pause - time.monotonic()))
        try:
            with self._client.stream("GET", path, params=query) as reply:
                return _body(reply)
        except httpx.HTTPError as error:
            raise FeedError(f"It did not answer ({type(error).__name__}).") from None
        finally:
            self._last_call = time.monotonic()


def _body(reply: httpx.Response) -> bytes:
    status, give_up = reply.status_code, time.monotonic() + TIMEOUT_SECONDS
    if status in (429, 503):
        busy = FeedBusy(f"It answered {status}.", status)
        wait = reply.headers.get("Retry-After", "")
        busy.wait = timedelta(seconds=min(int(wait[:9]), 6 * 3600) if wait.isdecimal() else 0)
        raise busy
    if status != 200:
        raise FeedError(f"It answered {status}.", status)
    body = b""
    for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > REPLY_LIMIT or time.monotonic() > give_up:
            raise FeedError("Its reply did not end.")
    return body
