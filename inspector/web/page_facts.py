"""The small questions that nearly every page has for the database, asked in one statement."""

from flask import g
from sqlalchemy import and_, bindparam, exists, func, select
from sqlmodel import col

from inspector.duties.changes import WITHDRAWN
from inspector.duties.health import JOBS_ARE_RUNNING, LAST_CHECK, running_at
from inspector.models.statements import AnyRow, fetch
from inspector.models.tables import CompanyPerson, Coverage, DutyChange, ParcelLoad
from inspector.models.tables.logbook import IS_FACILITY
from inspector.web.context import actor, now, per_request, read

_COVERED = and_(col(Coverage.site_id) == bindparam("site"), col(Coverage.until).is_(None))
_FACTS = select(
    JOBS_ARE_RUNNING.label("jobs_are_running"),
    LAST_CHECK.scalar_subquery().label("last_check"),
    exists().where(col(CompanyPerson.user_id) == bindparam("user")).label("knows_a_company"),
    exists().where(IS_FACILITY).label("has_facilities"),
    exists().where(col(ParcelLoad.state) == "current").label("has_parcels"),
    # Of the site in the page's address, if there is one.
    exists().where(_COVERED).label("has_radar"),
    select(func.max(Coverage.error)).where(_COVERED).scalar_subquery().label("radar_error"),
    select(func.max(DutyChange.noticed))
    .where(col(DutyChange.site_id) == bindparam("site"), col(DutyChange.kind) == WITHDRAWN)
    .scalar_subquery()
    .label("last_withdrawal"),
)


def page_facts() -> AnyRow:
    def ask() -> AnyRow:
        site_id = g.site.id if "site" in g else None
        return fetch(read(), _FACTS, user=actor().id, site=site_id, **running_at(now()))[0]

    return per_request("page_facts", ask)
