"""Reads the stored duties. Lists use these, and never replay a log."""

from collections.abc import Iterable
from datetime import datetime

from sqlmodel import Session, col, select

from inspector.models.tables import DutyRow
from inspector.rules.duty import Duty


def unclosed_duties(db: Session, site_ids: Iterable[str], now: datetime) -> dict[str, list[Duty]]:
    found: dict[str, list[Duty]] = {site_id: [] for site_id in site_ids}
    query = select(DutyRow.site_id, DutyRow.body).where(
        col(DutyRow.site_id).in_(found), col(DutyRow.unclosed).is_(True)
    )
    for site_id, body in db.exec(query):
        found[site_id].append(Duty.model_validate_json(body).as_of(now))
    return found


def all_duties(db: Session, site_id: str, now: datetime) -> list[Duty]:
    bodies = db.exec(select(DutyRow.body).where(DutyRow.site_id == site_id))
    return [Duty.model_validate_json(body).as_of(now) for body in bodies]
