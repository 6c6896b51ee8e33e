"""The mark that the server puts on a city's site that has no crew."""

import uuid
from datetime import date, datetime

from sqlmodel import Session

from inspector.core.calendar import DAY
from inspector.core.languages import ENGLISH, speaking
from inspector.duties.load import load_rows, load_state, not_before_last_receipt
from inspector.duties.recipients import has_crew_account, staff
from inspector.duties.refresh import refresh
from inspector.logbook.chain import seal
from inspector.logbook.forms.paper_logs import CREW_GONE, NO_CREW
from inspector.models.actor import Actor
from inspector.models.entries import SERVER_NAME, LogKept
from inspector.models.tables import Site
from inspector.rules.site.paper_log import on_paper

SERVER = Actor(None, SERVER_NAME, staff=True)


@speaking(ENGLISH)
def mark_on_paper(db: Session, site: Site, now: datetime, since: date | None = None) -> None:
    """Seal the mark in a locked site's log. The caller refreshes its duties."""
    fields = {
        "id": str(uuid.uuid4()),
        "kind": "log_kept",
        "at": now,
        "note": CREW_GONE if since else NO_CREW,
    }
    mark = LogKept.model_validate(
        fields | {"medium": "paper"} | ({"since": since} if since else {})
    )
    seal(db, site, mark, SERVER, now)
    site.checkpoint = None


def mark_if_crew_is_gone(db: Session, site: Site, now: datetime) -> None:
    """Call when someone has left a locked site. Paper begins tomorrow, so today's lapses stand."""
    if site.is_facility or site.closed_at or has_crew_account(db, site.id) or not staff(db):
        return
    now = not_before_last_receipt(now, load_rows(db, site.id))
    state = load_state(db, site, now)
    if not on_paper(state, state.end_of(state.day(now))):
        mark_on_paper(db, site, now, state.day(now) + DAY)
        refresh(db, site, now)
