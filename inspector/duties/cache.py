"""Reads and writes the stored duties and storms, so that lists never replay a log."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Executable, bindparam, false, select, true, union_all
from sqlmodel import Session, col, delete

from inspector.core.calendar import DAY
from inspector.models.logfile import KnownStorm
from inspector.models.statements import AnyRow, among, columns_of, fetch, upsert
from inspector.models.tables import DutyRow, StormRow
from inspector.rules.checkpoint import settled_at
from inspector.rules.duty import Duty

_STORED = select(*columns_of(DutyRow, "site_id", "key", "rain_opened", "settled", "body"))
_OF_SITE = select(*columns_of(DutyRow, "body")).where(col(DutyRow.site_id) == bindparam("site"))
_OF_SITES = _STORED.where(among(col(DutyRow.site_id), "sites"))
_UNCLOSED = _OF_SITES.where(col(DutyRow.unclosed) == true())
_UNSETTLED = _OF_SITES.where(
    col(DutyRow.settled).is_(None) | (col(DutyRow.settled) >= bindparam("since"))
)
_OF_RAIN = _OF_SITES.where(col(DutyRow.rain_opened) > bindparam("since"))
_UNCLOSED_OR_OF_RAIN = union_all(_UNCLOSED, _OF_RAIN.where(col(DutyRow.unclosed) == false()))
_STORMS = select(*columns_of(StormRow, "site_id", "body")).where(
    among(col(StormRow.site_id), "sites"),
    col(StormRow.body)["stop"].as_string() >= bindparam("day"),
)
_DROP = delete(DutyRow).where(
    col(DutyRow.site_id) == bindparam("site"), among(col(DutyRow.key), "keys")
)


def unclosed_duties(db: Session, site_ids: Iterable[str], now: datetime) -> dict[str, list[Duty]]:
    return _by_site(db, _UNCLOSED, site_ids, now)


def current_duties(
    db: Session, site_ids: Iterable[str], now: datetime, rain_since: datetime
) -> dict[str, list[Duty]]:
    """Return each site's unclosed duties, and the closed ones that recent rain opened."""
    return _by_site(db, _UNCLOSED_OR_OF_RAIN, site_ids, now, since=rain_since)


def _by_site(
    db: Session, query: Executable, site_ids: Iterable[str], now: datetime, **values: object
) -> dict[str, list[Duty]]:
    return {
        site_id: [Duty.model_validate_json(row.body).as_of(now) for row in rows]
        for site_id, rows in _rows_by_site(db, query, site_ids, **values).items()
    }


def _rows_by_site(
    db: Session, query: Executable, site_ids: Iterable[str], **values: object
) -> dict[str, list[AnyRow]]:
    found: dict[str, list[AnyRow]] = {site_id: [] for site_id in site_ids}
    for row in fetch(db, query, sites=list(found), **values):
        found[row.site_id].append(row)
    return found


def all_duties(db: Session, site_id: str, now: datetime) -> list[Duty]:
    rows = fetch(db, _OF_SITE, site=site_id)
    return [Duty.model_validate_json(body).as_of(now) for (body,) in rows]


def unsettled_rows(
    db: Session, site_ids: Iterable[str], since: datetime
) -> dict[str, list[AnyRow]]:
    return _rows_by_site(db, _UNSETTLED, site_ids, since=since)


def stored_rain_duties(
    db: Session, site_ids: Iterable[str], since: datetime
) -> dict[str, list[AnyRow]]:
    return _rows_by_site(db, _OF_RAIN, site_ids, since=since)


def has_possible_rain(db: Session, site_id: str, since: datetime) -> bool:
    rows = stored_rain_duties(db, [site_id], since)[site_id]
    return any(Duty.model_validate_json(row.body).clock == "rain_possible" for row in rows)


def stored_storms(
    db: Session, site_ids: Iterable[str], since: datetime
) -> dict[str, list[KnownStorm]]:
    """Return each site's storms that stopped after `since`, and perhaps a few earlier ones."""
    # `stop` is ISO text in local time, so compare dates and allow a day for the offset.
    found = _rows_by_site(db, _STORMS, site_ids, day=(since - DAY).date().isoformat())
    return {
        site_id: sorted((KnownStorm.model_validate(row.body) for row in rows), key=lambda s: s.key)
        for site_id, rows in found.items()
    }


def store_duties(db: Session, duties: Iterable[tuple[str, Duty]]) -> None:
    """Insert or replace duties, given as (site id, duty) pairs."""
    rows = [
        {
            "site_id": site_id,
            "key": duty.key,
            "unclosed": duty.closed is None,
            "rain_opened": duty.opened if duty.rain else None,
            "settled": settled_at(duty),
            "body": duty.stored(),
        }
        for site_id, duty in duties
    ]
    upsert(db, DutyRow, rows)


def drop_duties(db: Session, site_id: str, keys: list[str]) -> None:
    if keys:
        db.connection().execute(_DROP, {"site": site_id, "keys": keys})


def store_storms(db: Session, storms: Iterable[tuple[str, KnownStorm]]) -> None:
    rows = [
        {"site_id": site_id, "key": storm.key, "body": storm.model_dump(mode="json")}
        for site_id, storm in storms
    ]
    upsert(db, StormRow, rows)
