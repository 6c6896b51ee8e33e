"""Answers a request again in the worker's process, with that process's own app."""

import io
from collections.abc import Callable
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from flask import Flask, current_app, request, session
from pydantic import BaseModel

from inspector.core.runtime import Runtime
from inspector.core.worker_process import emit
from inspector.ops import server_log
from inspector.web.context import runtime

# The server's own process compresses the reply, and sends the whole of it.
NOT_PASSED_ON = ("HTTP_ACCEPT_ENCODING", "HTTP_RANGE", "HTTP_IF_", "HTTP_TRANSFER_ENCODING")
NOT_PASSED_BACK = ("Set-Cookie", "Content-Length", "Accept-Ranges", "Date", "Vary")


class Reply(BaseModel):
    """A response without its body. It has no cookie, which could be out of date when it is sent."""

    status: int
    headers: dict[str, str]
    flashes: list[tuple[str, str]]

    @property
    def is_file(self) -> bool:
        return "Content-Disposition" in self.headers


def this_request(query: str) -> Callable[[], Reply]:
    """Return the request as a call for the worker. Its form goes with it, but no uploaded file."""
    environ = {
        name: value
        for name, value in request.environ.items()
        if isinstance(value, str) and not name.startswith(NOT_PASSED_ON)
    }
    form = urlencode(list(request.form.items(multi=True))).encode()
    sent = {
        "REQUEST_METHOD": "POST" if request.method == "POST" else "GET",
        "QUERY_STRING": query,
        "CONTENT_TYPE": "application/x-www-form-urlencoded",
        "CONTENT_LENGTH": str(len(form)),
        "wsgi.input": io.BytesIO(form),
    }
    factory = current_app.config["FACTORY"]
    return partial(_answer, factory, runtime(), environ | sent, server_log.request_id.get())


@cache
def _app(factory: Callable[[Runtime], Flask], opened: Runtime) -> Flask:
    return factory(opened)


def _answer(
    factory: Callable[[Runtime], Flask],
    opened: Runtime,
    environ: dict[str, Any],
    request_id: str | None,
) -> Reply:
    app = _app(factory, opened)
    server_log.request_id.set(request_id)
    with app.request_context(environ):
        try:
            response = app.full_dispatch_request()
        except MemoryError:
            raise
        except Exception as error:
            response = app.handle_exception(error)
        flashes = session.get("_flashes", [])
    with response:
        for chunk in response.iter_encoded():
            emit(chunk)
    headers = {name: value for name, value in response.headers if name not in NOT_PASSED_BACK}
    return Reply(status=response.status_code, headers=headers, flashes=flashes)
