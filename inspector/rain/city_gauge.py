"""The city's rain gauge. A reading applies to every site, and corrections keep the old value."""

from datetime import datetime
from decimal import Decimal

from sqlmodel import Session, col, or_, select

from inspector.core.errors import Invalid, NotFound
from inspector.duties.refresh import mark_rain
from inspector.models.tables import CityReading, Installation, Site
from inspector.rain.hourly_store import replaced_figure
from inspector.rain.site_readings import CLOCK_DRIFT


def add_reading(db: Session, reading: CityReading) -> None:
    Installation.locked(db)  # Serialize writers, so that readings cannot overlap.
    if kept := db.get(CityReading, reading.id):
        if (kept.start, kept.end, kept.inches) != (reading.start, reading.end, reading.inches):
            raise Invalid.field("", "This form was already sent with other figures. Reload it.")
        return
    if reading.end > reading.known + CLOCK_DRIFT:
        raise Invalid.field("end", "This is in the future. Record the gauge once it is read.")
    if reading.start >= reading.end:
        raise Invalid.field("start", "The gauge was emptied before it was read.")
    overlapping = (CityReading.start < reading.end, CityReading.end > reading.start)
    if db.exec(
        select(CityReading).where(*overlapping, col(CityReading.inches).is_not(None))
    ).first():
        raise Invalid.field("start", "This overlaps another reading. Correct or withdraw that one.")
    db.add(reading)
    _mark_sites(db, reading, reading.known)


def find_reading(db: Session, reading_id: str) -> CityReading:
    reading = db.get(CityReading, reading_id) if reading_id.isalnum() else None
    if reading is None:
        raise NotFound("There is no such reading.")
    return reading


def correct_reading(
    db: Session, reading_id: str, inches: Decimal | None, author: str, now: datetime
) -> None:
    """Correct a reading, or withdraw it if `inches` is None."""
    Installation.locked(db)
    reading = find_reading(db, reading_id)
    if reading.inches is None and inches is not None:
        raise Invalid.field("", "That reading is withdrawn. Record a new one.")
    if reading.inches is not None and Decimal(reading.inches) != inches:
        reading.earlier = [*reading.earlier, replaced_figure(reading.inches, reading.known)]
        reading.earlier_authors = [*reading.earlier_authors, reading.author]
        reading.inches = None if inches is None else str(inches)
        reading.author, reading.known = author, now
        _mark_sites(db, reading, now)


def _mark_sites(db: Session, reading: CityReading, now: datetime) -> None:
    # Lock every site first. Otherwise one that is logging its start of work right now would miss
    # this reading, and would not yet count as active here.
    db.exec(select(Site.id).order_by(col(Site.id)).with_for_update(key_share=True)).all()
    active = or_(col(Site.closed_at).is_(None), col(Site.closed_at) >= reading.end)
    mark_rain(db, reading.start, now, col(Site.watch_start).is_not(None), active)
