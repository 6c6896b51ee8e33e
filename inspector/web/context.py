"""Per-request values for views: the runtime, a database session, the time, actor and site."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import date, datetime
from typing import TypeVar, cast

from flask import current_app, g, request
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from inspector.core.address import ServerAddress
from inspector.core.calendar import day_of
from inspector.core.errors import NotFound
from inspector.core.runtime import Runtime, utc_now
from inspector.duties import rulebooks as installed
from inspector.duties.cache import all_duties
from inspector.duties.load import (
    entries_of,
    load_rows,
    lock_site,
    not_before_last_receipt,
    state_from_entries,
)
from inspector.logbook.display.timeline import Timeline
from inspector.logbook.sites import find_former_site, find_loggers_site, find_site
from inspector.models.actor import Actor
from inspector.models.record import SealedRow
from inspector.models.tables import Installation, Site
from inspector.permits.cases import Case
from inspector.rules.duty import Duty
from inspector.rules.site_state import SiteState

T = TypeVar("T")
# The routes that send a phone's queue.
SENDING = ("api.add_entries", "api.put_photo")
# Going through the proxy has its cost, and a page asks hundreds of times.
_own_g = g._get_current_object


def per_request(name: str, make: Callable[[], T]) -> T:
    held = vars(_own_g())
    if name not in held:
        held[name] = make()
    return cast(T, held[name])


def runtime() -> Runtime:
    return cast(Runtime, current_app.extensions["inspector"])


def can_mail() -> bool:
    """Return whether mail goes anywhere. The demo's goes to its own mailbox."""
    return bool(runtime().settings.smtp_url or current_app.config.get("DEMO"))


def now() -> datetime:
    return per_request("now", utc_now)


def read() -> Session:
    return per_request("reader", lambda: runtime().database.read())


def write() -> AbstractContextManager[Session]:
    return runtime().database.write()


def close_reader(_error: BaseException | None) -> None:
    if "reader" in g:
        # A lost connection must not fail a response that is already built.
        with suppress(DBAPIError):
            g.reader.close()


def in_api() -> bool:
    return request.path.startswith("/api/")


def actor() -> Actor:
    return cast(Actor, _own_g().actor)


def site() -> Site:
    """Return the site in the URL. The guard has checked that the actor may see it."""
    return cast(Site, _own_g().site)


def locked_site(db: Session) -> Site:
    """Lock the site and check membership again, now that it cannot change."""
    return permitted_site(db, lock_site(db, site().id).id)


def permitted_site(db: Session, site_id: str) -> Site:
    if "credential" in g and g.credential.purpose == "logger":
        if g.credential.site_id != site_id:
            raise NotFound("This token is for another site.")
        return find_loggers_site(db, actor(), site_id)
    try:
        return find_site(db, actor(), site_id)
    except NotFound:
        # Cover ends by itself at midnight, perhaps with the day's inspection still on the phone.
        if request.endpoint in SENDING and (former := find_former_site(db, actor(), site_id)):
            g.assignment_ended = True
            return former
        raise


def case() -> Case:
    """Return the application in the URL. The guard has checked that the actor may see it."""
    return cast(Case, g.case)


def locked_case(db: Session) -> Case:
    return Case.find(db, actor(), case().application.id, lock=True)


def rows() -> Sequence[SealedRow]:
    return per_request("rows", lambda: load_rows(read(), site().id))


def site_state() -> SiteState:
    def load() -> SiteState:
        moment = not_before_last_receipt(now(), rows())
        return state_from_entries(read(), site(), entries_of(rows()), moment)

    return per_request("site_state", load)


def duties() -> list[Duty]:
    return per_request("duties", lambda: all_duties(read(), site().id, now()))


def timeline() -> Timeline:
    def duties_if_needed() -> Iterator[Duty]:
        yield from duties()

    return per_request("timeline", lambda: Timeline(rows(), site_state(), duties_if_needed()))


def installation() -> Installation:
    return per_request("installation", lambda: Installation.of(read()))


def server_address() -> ServerAddress:
    return ServerAddress.of(runtime().settings, installation())


def rulebooks() -> installed.Rulebooks:
    return per_request("rulebooks", lambda: installed.rulebooks(read()))


def page_number() -> int:
    return min(max(request.args.get("page", 1, type=int), 1), 10_000)


def query_text(name: str) -> str:
    return request.args.get(name, "").replace("\0", "")[:300]


def today() -> date:
    """Return the date in the city's time zone."""
    return day_of(now(), installation().city.zone)
