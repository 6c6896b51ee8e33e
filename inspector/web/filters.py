"""Query-string filters, shared by list pages and their spreadsheets."""

from datetime import date
from functools import cache

from flask import request
from sqlalchemy import Executable
from sqlalchemy.orm import Mapped
from sqlmodel import col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.core.errors import Invalid
from inspector.core.languages import tr
from inspector.logbook.sites import visible_sites
from inspector.models.statements import fetch
from inspector.models.tables import Site
from inspector.models.tables.logbook import IS_CONSTRUCTION
from inspector.models.values import parse_day
from inspector.rules.site.priority_reasons import Concern
from inspector.rules.site.standing import Standing
from inspector.web.context import actor, query_text, read


def chosen_standing() -> Standing | None:
    return Standing.__members__.get(request.args.get("standing", "").upper())


def chosen_concern() -> Concern | None:
    """Return the concern to filter by. Only city staff may see concerns."""
    name = request.args.get("concern", "").upper()
    return Concern.__members__.get(name) if actor().staff else None


def chosen_sites() -> SelectOfScalar[Site]:
    query = visible_sites(actor(), query_text("q"))
    if standing := chosen_standing():
        query = query.where(Site.standing == standing)
    if concern := chosen_concern():
        query = query.where(col(Site.concerns).bitwise_and(int(concern)) != 0)
    return query


def tally(column: Mapped[int]) -> list[tuple[int, int]]:
    """Count the sites that match the search, for each value of a column in order."""
    if actor().oversees and not query_text("q"):
        query = _tally_of_all(column)
    else:
        query = _tally_of(visible_sites(actor(), query_text("q")), column)
    return [(value, number) for value, number in fetch(read(), query)]


def _tally_of(sites: SelectOfScalar[Site], column: Mapped[int]) -> Executable:
    return sites.with_only_columns(column, func.count()).group_by(column).order_by(column)


@cache
def _tally_of_all(column: Mapped[int]) -> Executable:
    return _tally_of(select(Site).where(IS_CONSTRUCTION), column)


def chosen_days() -> tuple[date | None, date | None]:
    try:
        first, last = (parse_day(day) if day else None for day in map(query_text, ("from", "to")))
    except ValueError as error:
        raise Invalid.field("", str(error)) from None
    if first and last and last < first:
        raise Invalid.field("", tr("The last day comes before the first."))
    return first, last
