"""Takes entries in, and queues in the same transaction the mail that they call for."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session

from inspector.core.runtime import MailSender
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
from inspector.notify.notices import mail_notices
from inspector.notify.orders import mail_orders
from inspector.notify.papers import mail_papers


def submit_entries(
    db: Session,
    sender: MailSender,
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
    apply_crew_change(db, sender, site, actor, crew, now)
    for email in crew.removed & named_permittees(done.before):
        shut_out(db, site, email, now)
    mail_orders(db, sender, site, done)
    mail_notices(db, sender, site, done, now)
    mail_papers(db, sender, site, done, now)
    return done
