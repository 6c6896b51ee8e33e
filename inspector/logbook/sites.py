"""Opening a site, and finding the sites that someone may see."""

import re
import secrets
import uuid
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, bindparam
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.core import quotas
from inspector.core.errors import NotFound
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.core.runtime import utc_now
from inspector.duties.assignments import company_site_ids_of, inspected_by, site_ids_of
from inspector.duties.refresh import refresh
from inspector.duties.rulebooks import rulebooks
from inspector.logbook.chain import adopt_profile, seal
from inspector.logbook.paper_marks import mark_on_paper
from inspector.logbook.search import (
    number_condition,
    same_address,
    search_conditions,
    standard_words,
)
from inspector.models.actor import Actor
from inspector.models.entries import SiteChanged
from inspector.models.site import SiteProfile
from inspector.models.tables import Assignment, Member, Site
from inspector.models.tables.logbook import IS_CONSTRUCTION, IS_FACILITY

# No vowels and no look-alikes: an id may be read over the phone.
ID_LETTERS = "bcdfghjkmnpqrstvwxz23456789"
RANKED = (col(Site.rank), col(Site.name), col(Site.id))
# How long a phone may take to send what was signed during an assignment.
SENDING_TIME = timedelta(days=14)
_EVERY = select(Site)
_ANY = _EVERY.where(Site.id == bindparam("site"))
IS_THEIRS = col(Site.id).in_(site_ids_of(bindparam("user"), bindparam("now")))
_OWN = _ANY.where(IS_THEIRS)


def blank_site(db: Session, profile: SiteProfile, now: datetime) -> Site:
    """Create a site's row, with an empty chain."""
    rulebooks(db).library.check_site(profile)
    site_id = "".join(secrets.choice(ID_LETTERS) for _ in range(10))
    site = Site(id=site_id, chain_id=site_id, created=now)
    adopt_profile(site, profile)
    db.add(site)
    db.flush()
    return site


def profile_entry(profile: SiteProfile, now: datetime, **more: Any) -> SiteChanged:
    return SiteChanged(id=str(uuid.uuid4()), kind="site_changed", at=now, site=profile, **more)


@speaking(ENGLISH)
def open_site(
    db: Session,
    actor: Actor,
    profile: SiteProfile,
    now: datetime,
    *,
    imported: bool = False,
    has_crew: bool = False,
) -> Site:
    """Open a log. The city's is on paper, unless the caller adds a crew that can sign in."""
    site = blank_site(db, profile, now)
    quotas.count_site(db, site, actor.id)
    importer = actor.name if imported else None
    seal(db, site, profile_entry(profile, now), actor, now, imported_by=importer)
    if actor.staff and not (has_crew or site.is_facility):
        mark_on_paper(db, site, now)
    if not actor.staff and actor.id is not None:
        db.add(Member(site_id=site.id, user_id=actor.id))
    refresh(db, site, now)
    return site


def visible_sites(actor: Actor, search: str = "") -> SelectOfScalar[Site]:
    """Select the construction sites that the actor may see."""
    return visible_logs(actor, search).where(IS_CONSTRUCTION)


def visible_facilities(actor: Actor, search: str = "") -> SelectOfScalar[Site]:
    return visible_logs(actor, search).where(IS_FACILITY)


def visible_logs(actor: Actor, search: str = "") -> SelectOfScalar[Site]:
    """Select sites and facilities alike."""
    query = _EVERY
    if not actor.oversees:
        query = query.where(col(Site.id).in_(site_ids_of(actor.id, utc_now())))
    if search and (by_words := list(search_conditions(col(Site.search_text), search[:200]))):
        query = query.where(
            and_(*by_words) | number_condition(col(Site.paper_numbers), search[:200])
        )
    return query


def is_mine(db: Session, actor: Actor, now: datetime) -> ColumnElement[bool]:
    """Match the sites that the actor inspects now, or is invited to."""
    invited = select(Member.site_id).where(Member.user_id == actor.id)
    return col(Site.id).in_(inspected_by(db, actor.id, now)) | col(Site.id).in_(invited)


def find_duplicate(db: Session, actor: Actor, profile: SiteProfile) -> Site | None:
    """Return an open site that the actor can see and that seems to be this one."""
    address = col(Site.profile_json)["address"].as_string()
    sites = visible_sites(actor).where(col(Site.closed_at).is_(None)).order_by(col(Site.created))
    known = db.connection().execute(sites.with_only_columns(col(Site.id), col(Site.name), address))
    name = standard_words(profile.name)
    for site_id, other_name, other_address in known.all():
        namesake = not (profile.address and other_address) and name == standard_words(other_name)
        if namesake or same_address(profile.address or profile.name, other_address or other_name):
            return db.get_one(Site, site_id)
    return None


def find_site(db: Session, actor: Actor, site_id: str) -> Site:
    """Return a site that the actor may see. Any other is NotFound, so that ids reveal nothing."""
    query = _ANY if actor.oversees else _OWN
    named = {"site": site_id, "user": actor.id, "now": utc_now()}
    site = db.exec(query, params=named).first() if _is_id(site_id) else None
    if site is None:
        raise NotFound(tr("There is no such site among yours. If it should be, ask to be invited."))
    return site


def find_loggers_site(db: Session, maker: Actor, site_id: str) -> Site:
    """Return a rain logger's site. Its token outlasts its maker's assignment to it."""
    theirs = _ANY.where(col(Site.id).in_(company_site_ids_of(maker.id)))
    return db.exec(theirs, params={"site": site_id}).first() or find_site(db, maker, site_id)


def find_former_site(db: Session, actor: Actor, site_id: str) -> Site | None:
    """Return a site of the actor's company that they were assigned to until lately."""
    lately = select(Assignment.site_id).where(
        Assignment.user_id == actor.id, col(Assignment.until) > utc_now() - SENDING_TIME
    )
    query = _ANY.where(col(Site.id).in_(lately), col(Site.id).in_(company_site_ids_of(actor.id)))
    return db.exec(query, params={"site": site_id}).first() if _is_id(site_id) else None


def _is_id(text: str) -> bool:
    return bool(re.fullmatch(r"\w{1,32}", text))
