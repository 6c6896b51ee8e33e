"""Replaces the town's parcels, all or nothing, in transactions that are each short."""

from datetime import datetime
from statistics import median_low
from zoneinfo import ZoneInfo

from sqlmodel import Session, col, delete, func, insert, select, update

from inspector.accounts.city_settings import record_change
from inspector.core.errors import Invalid, Question
from inspector.core.formatting import count
from inspector.core.zones import zone_at
from inspector.gis.reading import ParcelFile
from inspector.gis.search import current_load
from inspector.gis.shapes import miles_between
from inspector.models.database import Database
from inspector.models.tables import Installation, Parcel, ParcelLoad, Site
from inspector.models.values import zone_names

BATCH = 1000
FAR_MILES = 10


def _town(db: Session) -> tuple[float, float] | None:
    placed = db.exec(select(Site.latitude, Site.longitude)).all()
    if known := [(y, x) for y, x in placed if y is not None and x is not None]:
        return median_low(y for y, _ in known), median_low(x for _, x in known)
    load = current_load(db)
    return (load.latitude, load.longitude) if load else None


def doubts_about(db: Session, file: ParcelFile, now: datetime) -> list[str]:
    """Return what someone must confirm before the file is loaded."""
    doubts, where = [], "The parcels lie around {:.3f}, {:.3f}".format(*file.middle)
    if town := _town(db):
        miles = min(miles_between(town, (r["latitude"], r["longitude"])) for r in file.rows)
        if miles > FAR_MILES:
            doubts.append(f"{where}, {miles:,.0f} miles from the town. Check the projection.")
    else:
        zone, home = zone_at(*file.middle), Installation.of(db).city.zone
        there = ZoneInfo(zone) if zone and zone in zone_names() else None
        if not there or now.astimezone(there).utcoffset() != now.astimezone(home).utcoffset():
            doubts.append(f"{where}, outside the town's time zone. Check the projection.")
    if (old := current_load(db)) and 2 * len(file.rows) < old.count:
        doubts.append(f"{count(len(file.rows), 'parcel')} would replace {old.count:,}.")
    return doubts


def load_parcels(
    database: Database, file: ParcelFile, name: str, author: str, now: datetime
) -> None:
    if not any(row["number"] or row["address"] for row in file.rows):
        doubt = "No parcel has a number or an address. Which attribute is the number?"
        raise Question("number", doubt, {name: name for name in file.attributes})
    latitude, longitude = file.middle
    with database.write() as db:
        load = ParcelLoad(
            created=now,
            loaded_by=author,
            file_name=name,
            count=len(file.rows),
            latitude=latitude,
            longitude=longitude,
        )
        db.add(load)
        db.flush()
        load_id = load.id
    try:
        for start in database.in_turns(range(0, len(file.rows), BATCH)):
            batch = [row | {"load_id": load_id} for row in file.rows[start : start + BATCH]]
            with database.write() as db:
                db.connection().execute(insert(Parcel), batch)
        with database.write() as db:
            _make_current(db, load_id)
            record_change(db, author, f"loaded {count(len(file.rows), 'parcel')} from {name}", now)
    finally:
        with database.write() as db:
            unfinished = (col(ParcelLoad.id) == load_id, col(ParcelLoad.state) == "loading")
            db.exec(update(ParcelLoad).where(*unfinished).values(state="old"))
        _delete_old(database)


def _make_current(db: Session, load_id: int | None) -> None:
    Installation.locked(db)
    load = db.get_one(ParcelLoad, load_id)
    if load.state != "loading":
        raise Invalid.field("", "The parcels were changed meanwhile, so these were not loaded.")
    # This also ends any earlier load that a crash left unfinished.
    db.exec(update(ParcelLoad).where(col(ParcelLoad.id) < load_id).values(state="old"))
    load.state = "current"


def remove_parcels(database: Database, author: str, now: datetime) -> None:
    with database.write() as db:
        Installation.locked(db)
        if current_load(db):
            record_change(db, author, "removed the parcels", now)
        db.exec(update(ParcelLoad).values(state="old"))
    _delete_old(database)


def _delete_old(database: Database) -> None:
    old = select(ParcelLoad.id).where(ParcelLoad.state == "old")
    left = select(Parcel.load_id, func.max(Parcel.row)).where(col(Parcel.load_id).in_(old))
    with database.read() as db:
        loads = db.exec(left.group_by(col(Parcel.load_id))).all()
    for load_id, last in loads:
        for start in database.in_turns(range(0, last + 1, 5 * BATCH)):
            with database.write() as db:
                some = (col(Parcel.load_id) == load_id, col(Parcel.row) < start + 5 * BATCH)
                db.exec(delete(Parcel).where(*some))
