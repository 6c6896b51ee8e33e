"""The small questions that nearly every page has for the database, asked in one statement."""

from sqlalchemy import bindparam, exists, select
from sqlmodel import col

from inspector.duties.health import JOBS_ARE_RUNNING, LAST_CHECK, running_at
from inspector.models.statements import AnyRow, fetch
from inspector.models.tables import CompanyPerson, ParcelLoad
from inspector.models.tables.logbook import IS_FACILITY
from inspector.web.context import actor, now, per_request, read

_FACTS = select(
    JOBS_ARE_RUNNING.label("jobs_are_running"),
    LAST_CHECK.scalar_subquery().label("last_check"),
    exists().where(col(CompanyPerson.user_id) == bindparam("user")).label("knows_a_company"),
    exists().where(IS_FACILITY).label("has_facilities"),
    exists().where(col(ParcelLoad.state) == "current").label("has_parcels"),
)


def page_facts() -> AnyRow:
    return per_request(
        "page_facts", lambda: fetch(read(), _FACTS, user=actor().id, **running_at(now()))[0]
    )
