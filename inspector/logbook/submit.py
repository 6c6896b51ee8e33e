"""The one way into a site's log, and everything that follows from a new entry."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlmodel import Session

from inspector.accounts import newcomers
from inspector.core.languages import ENGLISH, speaking
from inspector.logbook.append import Appended, append
from inspector.logbook.crew_changes import update_crew
from inspector.logbook.facility_handover import register_finished_practices
from inspector.logbook.linked_sites import undo_voided_links
from inspector.logbook.lot_sales import redate_purchases, undo_voided_sales
from inspector.logbook.sites import profile_entry
from inspector.models.actor import Actor
from inspector.models.entries import Entry
from inspector.models.parsing import validate
from inspector.models.site import SiteProfile
from inspector.models.tables import Site
from inspector.notify.notices import forward_notices_to_city
from inspector.notify.order_alerts import alert_of_orders
from inspector.notify.orders import mail_orders
from inspector.notify.papers import mail_papers_and_requests


def submit_entries(
    db: Session,
    site: Site,
    actor: Actor,
    entries: Sequence[Entry],
    now: datetime,
    sender_time: datetime | None = None,
    *,
    imported: bool = False,
) -> Appended:
    """Add entries to a locked site, all or none, and queue their mail in the same transaction.

    `imported` entries are past history: each is marked so, and nobody is mailed.
    """
    done = append(db, site, actor, entries, now, sender_time, imported=imported)
    newcomers.lift_for_entry(db, site, actor, now)
    if not imported:
        _follow_up(db, site, actor, done, now)
    return done


@speaking(ENGLISH)  # The sender's language is no guide to anyone else's.
def _follow_up(db: Session, site: Site, actor: Actor, done: Appended, now: datetime) -> None:
    for other_site, void in undo_voided_links(db, site, actor, done, now):
        submit_entries(db, other_site, actor, [void], now)
    undo_voided_sales(db, site, actor, done, now)
    redate_purchases(db, site, actor, done, now)
    register_finished_practices(db, site, actor, done, now)
    update_crew(db, site, actor, done, now)  # First, so that the right people get the mail.
    mail_orders(db, site, done)
    alert_of_orders(db, site, done)
    forward_notices_to_city(db, site, done, now)
    mail_papers_and_requests(db, site, done, now)


def change_site(
    db: Session, site: Site, actor: Actor, changes: Mapping[str, Any], now: datetime, **more: Any
) -> None:
    """Submit a `site_changed` entry, unless the profile would stay the same."""
    profile = validate(
        SiteProfile, {**site.profile_json, **site.profile.stale_phones(changes), **changes}
    )
    if profile.model_dump() != site.profile.model_dump():
        submit_entries(db, site, actor, [profile_entry(profile, now, **more)], now)
