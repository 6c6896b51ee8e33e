"""Takes entries in, and queues in the same transaction the mail that they call for."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session

from inspector.core.runtime import Letterhead
from inspector.logbook.append import Appended, append
from inspector.logbook.crew_changes import (
    apply_crew_change,
    crew_change,
    named_permittees,
    shut_out,
)
from inspector.logbook.linked_sites import after_link_voided
from inspector.models.actor import Actor
from inspector.models.entries import Entry
from inspector.models.tables import Site
from inspector.notify.notices import forward_notices
from inspector.notify.orders import announce_orders
from inspector.notify.papers import correspond


def record(
    db: Session,
    head: Letterhead,
    site: Site,
    actor: Actor,
    entries: Sequence[Entry],
    now: datetime,
    sender_time: datetime | None = None,
) -> Appended:
    done = append(db, site, actor, entries, now, sender_time)
    after_link_voided(db, site, actor, done, now)
    # The crew changes first, so that the mail goes to the right people.
    crew = crew_change(db, site.id, done.before, done.after)
    apply_crew_change(db, head, site, actor, crew, now)
    for email in crew.removed & named_permittees(done.before):
        shut_out(db, site, email, now)
    announce_orders(db, head, site, done)
    forward_notices(db, head, site, done, now)
    correspond(db, head, site, done, now)
    return done
