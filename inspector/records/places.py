"""Finds the sites, facilities and applications that a request covers."""

import re
from collections.abc import Sequence, Set

from sqlmodel import Session, col, select

from inspector.gis.shapes import contains
from inspector.logbook.search import letters, parcel_keys, parse_address, same_address
from inspector.models.tables import (
    Application,
    ApplicationEvent,
    Parcel,
    RecordsRequest,
    Site,
    StaffNote,
)
from inspector.permits.cases import Case

_DIGITS = re.compile(r"\d+")


def county_parcels(db: Session, keys: Set[str]) -> Sequence[Parcel]:
    if not keys:
        return []
    numbers = db.exec(select(Parcel.row, Parcel.number).where(Parcel.is_current()))
    rows = [row for row, number in numbers if letters(number) in keys]
    return db.exec(select(Parcel).where(Parcel.is_current(), col(Parcel.row).in_(rows))).all()


class AskedParcels:
    """A request's parcels. Many sites have no parcel number, so address and position count too."""

    def __init__(self, db: Session, request: RecordsRequest) -> None:
        self.keys = set(map(letters, request.parcels))
        self.parcels = county_parcels(db, self.keys)
        # People also type an address where the number is asked for.
        named = [(one, one) for one in request.parcels]
        named += [(one.number, one.address) for one in self.parcels]
        self.addresses = [
            (letters(name), address, set(_DIGITS.findall(address)))
            for name, address in named
            if parse_address(address)
        ]

    def under(
        self, parcel: str | None, address: str | None, y: float | None, x: float | None
    ) -> set[str]:
        """Return the keys of those that a place is on."""
        found, figures = parcel_keys(parcel) & self.keys, set(_DIGITS.findall(address or ""))
        for key, other, own_figures in self.addresses:
            if figures & own_figures and same_address(address or "", other):
                found.add(key)
        if y is not None and x is not None:
            near = (one for one in self.parcels if one.south <= y <= one.north)
            found |= {letters(one.number) for one in near if contains(one.outline, x, y)}
        return found


def find_sites(
    db: Session, site_ids: Sequence[str], asked: AskedParcels
) -> tuple[list[Site], set[str]]:
    """Return the sites and facilities that are named or on the parcels, and those parcels."""
    parcel, address = (col(Site.profile_json)[name].as_string() for name in ("parcel", "address"))
    columns = col(Site.id), col(Site.is_facility), parcel, address
    query = select(Site).with_only_columns(*columns, col(Site.latitude), col(Site.longitude))
    rows = db.connection().execute(query).all()
    on = {one: keys for one, _, typed, at, y, x in rows if (keys := asked.under(typed, at, y, x))}
    own = {key for one, _, typed, *_ in rows if one in site_ids for key in parcel_keys(typed)}
    found = {*site_ids, *on}
    found |= {one for one, facility, typed, *_ in rows if facility and parcel_keys(typed) & own}
    # Work that began with no permit has two logs. The first holds the complaint that found it.
    links = db.exec(select(StaffNote.site_id, StaffNote.ref).where(StaffNote.kind == "link"))
    found |= {one for pair in links if found & set(pair) for one in pair if one}
    order = col(Site.is_facility), col(Site.name), col(Site.id)
    sites = db.exec(select(Site).where(col(Site.id).in_(found)).order_by(*order))
    return list(sites), set().union(*on.values())


def find_applications(
    db: Session, sites: Sequence[Site], asked: AskedParcels
) -> tuple[list[Case], set[str]]:
    """Return those for the sites, or for the parcels in any version, and those parcels."""
    parcel, address = (col(ApplicationEvent.data)[key].as_string() for key in ("parcel", "address"))
    versions = select(ApplicationEvent.application_id, parcel, address)
    found = db.exec(versions.where(ApplicationEvent.kind == "submitted"))
    on = [(one, keys) for one, typed, at in found if (keys := asked.under(typed, at, None, None))]
    named = col(Application.id).in_([one for one, _ in on])
    sited = col(Application.site_id).in_([site.id for site in sites])
    query = select(Application).where(Application.version > 0, named | sited)
    cases = [Case(db, one) for one in db.exec(query.order_by(col(Application.id)))]
    return cases, set().union(*(keys for _, keys in on))
