"""Finds parcels by words, by a point, or in a map's view."""

import re
from collections.abc import Sequence

from sqlalchemy import ColumnElement, and_, or_
from sqlalchemy.orm import Mapped
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.gis.shapes import contains
from inspector.logbook.search import STANDARD, searchable, standard_words
from inspector.models.tables import Parcel, ParcelLoad

MOST_FOUND, MOST_DRAWN = 8, 3000
_CURRENT = select(ParcelLoad).where(ParcelLoad.state == "current")


def _plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['\u2019]", "", searchable(text)))


def words_text(text: str) -> str:
    """Return the words as written and in their standard spelling, each between spaces."""
    return f" {' '.join(dict.fromkeys([*_plain_words(text), *standard_words(text)]))} "


def place_text(number: str, address: str) -> str:
    return f"{words_text(address)}#{''.join(_plain_words(number))}"


def current_load(db: Session) -> ParcelLoad | None:
    return db.exec(_CURRENT).first()


def _has_words(column: Mapped[str], typed: str) -> ColumnElement[bool]:
    """Match each word by its start, since the last may be half typed: "stre" finds "St"."""

    def has(word: str) -> ColumnElement[bool]:
        standards = {short for long, short in STANDARD.items() if long.startswith(word)}
        return or_(column.contains(f" {word}"), *(column.contains(f" {s} ") for s in standards))

    return and_(*map(has, standard_words(typed)[:12]))


def search_parcels(db: Session, typed: str, *, by_owner: bool) -> Sequence[Parcel]:
    street, place = typed.partition(",")[0], col(Parcel.place_text)
    if not (words := standard_words(street)):
        return []
    number = "".join(_plain_words(typed))
    matches = _has_words(place, street) | place.like(f"%#%{number}%")
    if by_owner:
        matches |= _has_words(col(Parcel.owner_text), typed)
    best_first = (
        place.endswith(f"#{number}").desc(),
        place.startswith(f" {words[0]} ").desc(),
        place,
        col(Parcel.row),
    )
    query = select(Parcel).where(Parcel.is_current(), matches).order_by(*best_first)
    return db.exec(query.limit(MOST_FOUND)).all()


def _touching(south: float, west: float, north: float, east: float) -> SelectOfScalar[Parcel]:
    return (
        select(Parcel)
        .where(Parcel.is_current(), Parcel.south <= north, Parcel.north >= south)
        .where(Parcel.west <= east, Parcel.east >= west)
    )


def parcels_at(db: Session, latitude: float, longitude: float) -> list[Parcel]:
    """Return the parcels that hold a point. A condominium's units lie on top of each other."""
    near = db.exec(_touching(latitude, longitude, latitude, longitude).order_by(col(Parcel.row)))
    return [parcel for parcel in near if contains(parcel.outline, longitude, latitude)]


def outlines_in(db: Session, south: float, west: float, north: float, east: float) -> list[object]:
    """Return the outlines in a view. If there are too many, return none rather than some."""
    query = _touching(south, west, north, east).with_only_columns(col(Parcel.outline))
    found = db.connection().execute(query.limit(MOST_DRAWN + 1)).scalars().all()
    return [outline for outline in found if outline] if len(found) <= MOST_DRAWN else []
