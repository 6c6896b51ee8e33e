"""Error handlers: an HTML page, or `application/problem+json` for the API."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from flask import Flask, Response, jsonify, make_response, render_template, request, session
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from inspector.core import errors
from inspector.core.languages import tr, tr_later
from inspector.ops import server_log
from inspector.ops.outages import cause_of_outage
from inspector.web.context import in_api

PROBLEM = "application/problem+json"
RETRY_SECONDS = 15
STATUSES: dict[type[Exception], int] = {
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Throttled: 429,
}
HEADINGS = {
    403: tr_later("You can't do that here"),
    404: tr_later("Not found"),
    413: tr_later("That is too large"),
    429: tr_later("Too many tries"),
    500: tr_later("Something went wrong"),
    503: tr_later("The server needs a moment"),
}
# Werkzeug's own descriptions.
tr_later("The browser (or proxy) sent a request that this server could not understand.")
tr_later("The method is not allowed for the requested URL.")
log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    app.register_error_handler(errors.UserError, _user_error)
    app.register_error_handler(CSRFError, _csrf_error)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(SQLAlchemyError, _server_error)
    app.register_error_handler(OSError, _server_error)


def problem_body(
    status: int, detail: str, faults: Sequence[errors.FieldError] = ()
) -> dict[str, Any]:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
    return {**body, "detail": detail, "errors": [asdict(fault) for fault in faults]}


def _reply(status: int, detail: str, faults: Sequence[errors.FieldError] = ()) -> Response:
    if in_api():
        response = jsonify(problem_body(status, detail, faults))
        response.mimetype = PROBLEM
    else:
        session.pop("_flashes", None)  # A "Saved" may have been set before the commit failed.
        heading = tr(HEADINGS[status]) if status in HEADINGS else tr("That didn't work")
        # The database may be down, so the page for a 5xx makes no query.
        fault = {"bare": status >= 500, "request_id": server_log.request_id.get()}
        page = render_template("error.html", heading=heading, detail=detail, **fault)
        response = make_response(page)
    response.status_code = status
    if status == 503:
        response.headers["Retry-After"] = str(RETRY_SECONDS)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _user_error(error: errors.UserError) -> Response:
    faults = error.faults if isinstance(error, errors.Invalid) else ()
    if isinstance(error, errors.Unavailable):
        return _server_error(error)
    status = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), 422)
    return _reply(status, str(error), faults)


def _csrf_error(_error: CSRFError) -> Response:
    if in_api():
        detail = "Send the csrf_token of GET /session in the X-CSRFToken header."
        return _reply(403, detail, [errors.FieldError("csrf_token", detail)])
    return _reply(
        400, tr("That page was out of date, so nothing was saved. Go back and reload it.")
    )


def _http_error(error: HTTPException) -> Response:
    status = error.code or 500
    if status == 500:  # This may wrap an outage that struck while an error page was rendered.
        return _reply(*describe_failure(getattr(error, "original_exception", None), request.method))
    described = error.description or ""
    details = {
        404: tr("There is nothing at this address."),
        413: tr(
            "This request may be {size} MB at most.", size=(request.max_content_length or 0) >> 20
        ),
    }
    response = _reply(status, details.get(status) or tr(described))
    response.headers.update({k: v for k, v in error.get_headers() if k == "Allow"})
    return response


def _server_error(error: Exception) -> Response:
    log.error("A request failed", exc_info=error)
    return _reply(*describe_failure(error, request.method))


def describe_failure(error: BaseException | None, method: str | None) -> tuple[int, str]:
    """Return the status and message for an unexpected error.

    The message never says "not saved", since a commit can succeed and its confirmation be lost.
    """
    caveat = [] if method in ("GET", "HEAD") else [tr("What you sent may not have been saved.")]
    if cause := cause_of_outage(error):
        return 503, " ".join([cause, *caveat, tr("Try again shortly.")])
    return 500, " ".join([tr("The fault is ours, and it is in the server's log."), *caveat])
