"""Hands a request to the worker. A program waits for the reply, and a browser sees its progress.

The progress page is the request's own address with a ticket, so each look at it, and the download
at its end, passes the same access checks as the request did.
"""

import hashlib
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial, wraps
from typing import Any, cast
from urllib.parse import urlencode, urlsplit

from flask import (
    Response,
    after_this_request,
    current_app,
    g,
    redirect,
    render_template,
    request,
    session,
)
from flask.typing import ResponseReturnValue
from sqlmodel import col, func, select
from werkzeug.wsgi import wrap_file

from inspector.core import workers
from inspector.core.errors import Unavailable
from inspector.core.languages import current_language, tr
from inspector.logbook.sites import visible_logs
from inspector.models.tables import EntryRow, SitePhoto
from inspector.web.access import View
from inspector.web.context import actor, in_api, query_text, read
from inspector.web.errors import RETRY_SECONDS
from inspector.web.heavy.replay import this_request
from inspector.web.heavy.spool import Spool
from inspector.web.heavy.tickets import Asked, Status, Tickets

TICKET, COLLECT, BACK, POSTED = OURS = ("ticket", "collect", "came_from", "posted")
# In a page's address once the ticket of its form is lost, as when the server stops. The work may
# have been done or not, and only the page can tell which.
UNFINISHED = "unfinished"
BROWSER_WAITS = 0.5  # Seconds, before it is sent to the progress page.


def heavy(view: View) -> View:
    """Run a whole view in the worker."""

    @wraps(view)
    def handed_off(**view_args: Any) -> ResponseReturnValue:
        return in_worker(partial(view, **view_args))

    return cast(View, handed_off)


def in_worker(rest: Callable[[], ResponseReturnValue]) -> ResponseReturnValue:
    """Run the rest of a view in the worker. What came before runs in both processes."""
    if workers.is_inside():
        return rest()
    after_this_request(_say_when_to_retry)
    asked, records = _asked(), g.site.length if "site" in g else 0
    read().close()  # A request that waits must not hold one of the pool's connections.
    if is_collecting():
        return _collect(asked)
    with _tickets().waiting(asked):
        ticket = _tickets().submit(asked, this_request(_query()), records)
        wait([ticket.task], BROWSER_WAITS if _is_browser() else None)
    if ticket.task.done():
        return _send(ticket.status(), ticket.body)
    _tickets().hold(ticket)
    posted = {POSTED: "1"} if request.method == "POST" else {}
    return redirect(_address(**{TICKET: ticket.id, BACK: _came_from()}, **posted), 303)


def is_collecting() -> bool:
    return request.method != "POST" and TICKET in request.args and not in_api()


def _tickets() -> Tickets:
    return cast(Tickets, current_app.extensions["tickets"])


def _is_browser() -> bool:
    """The API never redirects, so there a browser waits as a program does."""
    return "text/html" in request.accept_mimetypes.values() and not in_api()


def _say_when_to_retry(response: Response) -> Response:
    if response.status_code == 429:
        response.headers["Retry-After"] = str(RETRY_SECONDS)
    return response


def _query(**more: str) -> str:
    given = [pair for pair in request.args.items(multi=True) if pair[0] not in OURS]
    return urlencode([*given, *more.items()])


def _address(**more: str) -> str:
    return f"{request.path}?{_query(**more)}".rstrip("?")


def _own_path(path: str) -> str:
    is_ours = path.startswith("/") and not path.startswith(("//", "/\\")) and path.isprintable()
    return path if is_ours else "/"


def _came_from() -> str:
    with suppress(ValueError):
        return _own_path(urlsplit(request.referrer or "").path)
    return "/"


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _asked() -> Asked:
    link = (request.view_args or {}).get("secret")
    credential = g.credential.id if "credential" in g else None
    form = sorted(pair for pair in request.form.items(multi=True) if pair[0] != "csrf_token")
    posted = request.method == "POST"
    version = None if posted or "site" not in g else _site_version()
    # A paper about many sites is never too old to collect, or a busy town could not get one.
    logs = None if posted or version else _visible_records()
    return Asked(
        limited=_digest(link) if link else str(actor().id),
        is_outsider=bool(link or g.user.quota_id),
        holder=_digest(credential, request.path, _query()),
        details=_digest(posted, form, current_language.get(), logs),
        version=version,
    )


def _site_version() -> str:
    """Leave out `rain_sealed`, which making a packet adds."""
    entries = select(func.max(EntryRow.seq)).where(
        EntryRow.site_id == g.site.id, col(EntryRow.kind) != "rain_sealed"
    )
    photos = select(func.count()).where(SitePhoto.site_id == g.site.id)
    return f"{read().exec(entries).one()} {read().exec(photos).one()}"


def _visible_records() -> object:
    return read().exec(select(func.sum(visible_logs(actor()).subquery().c.length))).one()


def _collect(asked: Asked) -> ResponseReturnValue:
    ticket_id = query_text(TICKET)
    status, body = _tickets().find(ticket_id) or (None, Spool)
    if not status or status.holder != asked.holder or status.version not in (None, asked.version):
        lost = {UNFINISHED: "1"} if POSTED in request.args else {}
        return redirect(_address(**lost), 303)  # It is old, lost or another's, so ask afresh.
    reply, back = status.reply, _own_path(query_text(BACK))
    # A download, which on Android a PDF is too, leaves the last page on the screen.
    announce = reply and reply.is_file and _is_browser() and COLLECT not in request.args
    if announce or not (reply or status.failure):
        file = announce and _address(**{TICKET: ticket_id, COLLECT: "1"})
        return render_template("heavy/progress.html", status=status, file=file, back=back), 202
    with _tickets().waiting(asked):
        if not (reply and reply.is_file):
            _tickets().discard(ticket_id)
        return _send(status, body())


def _send(status: Status, body: Spool) -> Response:
    if not (reply := status.reply):
        raise Unavailable(tr(str(status.failure)))
    if not reply.is_file and session.get("_flashes", []) != reply.flashes:
        session["_flashes"] = reply.flashes
    if not reply.is_file:
        return Response(body.open().read(), reply.status, reply.headers)
    headers = {**reply.headers, "Content-Length": str(body.size)}
    file = wrap_file(request.environ, body.open(), 2**16)
    return Response(file, reply.status, headers, direct_passthrough=True)
