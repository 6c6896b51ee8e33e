"""The HTTP client for a feed: user agent, rate limit, timeouts and errors."""

import re
import ssl
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import truststore
from pydantic import TypeAdapter, ValidationError

from inspector.core.formatting import one_line
from inspector.core.settings import LOOPBACK
from inspector.models.values import Inches

if TYPE_CHECKING:
    import httpx

TIMEOUT_SECONDS = 20
PAUSE_SECONDS = 1.1
REPLY_LIMIT = 4 * 2**20
MOST_REDIRECTS = 3
UNREADABLE = "Its reply was empty, cut short or unreadable."
_INCHES: TypeAdapter[Decimal] = TypeAdapter(Inches)

# Inches by the hour's end. Unknown hours are left out.
Hours = dict[datetime, Decimal]


class FeedError(Exception):
    """A request gave no data, so its hours stay unknown.

    `detail` is the service's own explanation. It may quote a position, so it is never logged.
    """

    def __init__(self, message: str, status: int | None = None, detail: str = "") -> None:
        super().__init__(message)
        self.status, self.detail = status, detail


class BadFile(FeedError):
    """The service works, but one of its files cannot be used."""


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
    """Trust what the system does, which includes the certificate of a city's own proxy."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Service:
    """Makes one request at a time. If `paced`, they are over a second apart, for its rate limit."""

    def __init__(self, base_url: str, contact: str, *, paced: bool = True) -> None:
        import httpx

        local = urlsplit(base_url).hostname in LOOPBACK
        self._pause = PAUSE_SECONDS if paced and not local else 0
        self._last_call = -self._pause
        plain = contact.encode("ascii", "ignore").decode()
        self._client = httpx.Client(
            base_url=base_url,
            timeout=TIMEOUT_SECONDS,
            headers={"User-Agent": f"erosion-inspector/{version('erosion-inspector')} ({plain})"},
            trust_env=not local,
            verify=_certificates(),
        )

    def get(
        self,
        path: str,
        query: Mapping[str, str | list[str]] | None = None,
        *,
        limit: int = REPLY_LIMIT,
    ) -> bytes:
        import httpx

        time.sleep(max(0, self._last_call + self._pause - time.monotonic()))
        request = self._client.build_request("GET", path, params=query)
        try:
            for _ in range(MOST_REDIRECTS + 1):
                with closing(self._client.send(request, stream=True)) as reply:
                    if reply.next_request is None:
                        return _body(reply, limit)
                    if _origin(reply.next_request.url) != _origin(request.url):
                        place = reply.next_request.url.copy_with(raw_path=b"/", userinfo=b"")
                        raise FeedError(f"It redirected to another service, at {place}.")
                    request = reply.next_request
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = ": ".join(filter(None, (type(error).__name__, one_line(str(error), 200))))
            raise FeedError(f"It did not answer ({cause}).") from None
        finally:
            self._last_call = time.monotonic()
        raise FeedError("It redirected too many times.")


def _origin(url: "httpx.URL") -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _body(reply: "httpx.Response", limit: int) -> bytes:
    status, give_up = reply.status_code, time.monotonic() + TIMEOUT_SECONDS
    if status in (429, 503):
        busy = FeedBusy(f"It answered {status}.", status, _explanation(reply))
        wait = reply.headers.get("Retry-After", "")
        busy.wait = timedelta(seconds=min(int(wait[:9]), 6 * 3600) if wait.isdecimal() else 0)
        raise busy
    if status != 200:
        raise FeedError(f"It answered {status}.", status, _explanation(reply))
    body = bytearray()
    for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > limit or time.monotonic() > give_up:
            raise FeedError("Its reply did not end.")
    return bytes(body)


def _explanation(reply: "httpx.Response") -> str:
    """Return the words of an error reply: an RFC 7807 detail, or its text without markup."""
    import httpx

    with suppress(httpx.HTTPError):
        text = next(reply.iter_bytes(), b"")[:2000].decode(errors="replace")
        detail = re.search(r'"detail":\s*"([^"]+)', text)
        return one_line(detail[1] if detail else re.sub(r"<[^>]*>", " ", text), 150)
    return ""
