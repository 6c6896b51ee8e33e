"""Adding a facility to the register, and what its log says of it now."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any

from sqlmodel import Session, col, select

from inspector.core.calendar import last_day
from inspector.duties.rulebooks import rulebooks
from inspector.logbook.search import standard_words
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.models.parsing import validate
from inspector.models.site import Facility, SiteProfile
from inspector.models.statements import fetch
from inspector.models.tables import IS_FACILITY, Site
from inspector.rules.assess import city_duties
from inspector.rules.books.listed import tr_listed
from inspector.rules.books.translating import tr_book
from inspector.rules.clocks.facilities import interval_of, last_inspected
from inspector.rules.clocks.findings import offered_deadline
from inspector.rules.duty import Duty
from inspector.rules.site.reviews import Review, reviews
from inspector.rules.site.standing import soon_after
from inspector.rules.site_state import SiteState

# What is typed or imported, by the part of the profile that holds it.
PLACE_FIELDS = (
    *("name", "address", "parcel", "latitude", "longitude"),
    *("owner_name", "owner_email", "owner_phone"),
)
OWN_FIELDS = tuple(name for name in Facility.model_fields if name != "site_id")
_ANY_FACILITY = select(Site.id).where(IS_FACILITY).limit(1)


def has_facilities(db: Session) -> bool:
    return bool(fetch(db, _ANY_FACILITY))


def profile_changes(values: Mapping[str, Any], site_id: str | None = None) -> dict[str, Any]:
    own = {name: values[name] for name in OWN_FIELDS if values.get(name)}
    place = {name: values.get(name) for name in PLACE_FIELDS}
    return place | {"facility": own | ({"site_id": site_id} if site_id else {})}


def new_profile(db: Session, values: Mapping[str, Any], now: datetime) -> SiteProfile:
    books = rulebooks(db)
    fixed = {"timezone": books.zone.key, "rulebooks": [books.facility_book(now).id]}
    return validate(SiteProfile, profile_changes(values) | fixed | {"tracked_from": now})


def identity(values: Mapping[str, Any]) -> tuple[str, ...]:
    """Return what tells facilities apart. Many are called "Pond 1", and a parcel may have two."""
    place = values.get("parcel") or values.get("address") or f"{values.get('latitude') or ''}"
    return str(standard_words(values["name"])), str(standard_words(place))


def registered(db: Session) -> dict[tuple[str, ...], str]:
    """Return each facility's id by its `identity`. Lock the installation before adding to them."""
    held = select(Site.id, Site.profile_json).where(IS_FACILITY, col(Site.closed_at).is_(None))
    return {identity(profile): site_id for site_id, profile in db.exec(held)}


def new_entry(kind: str, state: SiteState, **fields: Any) -> Entry:
    usual = {"id": str(uuid.uuid4()), "kind": kind, "at": state.local(state.now)}
    return validate(kinds.KINDS[kind], usual | {k: v for k, v in fields.items() if v})


def words_of(defect: kinds.Defect, state: SiteState) -> str:
    key, note = defect.practice, tr_listed(defect.note)
    return f"{tr_book(state.rules.practice_name(key, defect.at))}: {note}" if key else note


@dataclass(frozen=True)
class Finding:
    """A finding that the city has not accepted as put right."""

    defect: kinds.Defect
    review: Review
    state: SiteState

    @property
    def last_day(self) -> date:
        return self.review.fix_by or offered_deadline(self.state, self.defect.at)

    @property
    def is_assumed(self) -> bool:
        terms = self.state.rules.terms("finding", self.defect.at)
        return self.review.fix_by is None and (terms is None or terms.assumed)

    @property
    def is_overdue(self) -> bool:
        return not self.review.shown and self.state.day(self.state.now) > self.last_day

    @property
    def words(self) -> str:
        return words_of(self.defect, self.state)


@dataclass(frozen=True)
class FacilityStatus:
    site: Site
    state: SiteState

    @property
    def details(self) -> Facility:
        assert self.state.log.site.facility
        return self.state.log.site.facility

    @cached_property
    def next_inspection(self) -> Duty | None:
        return next((duty for duty in city_duties(self.state) if duty.closed is None), None)

    @property
    def inspection_day(self) -> date | None:
        return last_day(self.next_inspection.due, self.state.zone) if self.next_inspection else None

    @property
    def inspection_is_near(self) -> bool:
        duty = self.next_inspection
        return duty is not None and soon_after(duty) < self.state.now

    @property
    def last_inspected(self) -> date | None:
        return last_inspected(self.state)

    @property
    def interval(self) -> tuple[int, bool] | None:
        terms = self.state.rules.terms("facility_inspection", self.state.now)
        return interval_of(self.details, terms) if terms else None

    @cached_property
    def findings(self) -> list[Finding]:
        found = {} if self.state.close_out else reviews(self.state)
        defects = (defect for defect in self.state.of(kinds.Defect) if defect.id in found)
        return [Finding(d, found[d.id], self.state) for d in defects if not found[d.id].acceptance]

    @property
    def to_repair(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.review.shown]

    @property
    def certifications(
        self,
    ) -> list[tuple[kinds.OwnerCertification, kinds.CertificationReviewed | None]]:
        """Each that the owner sent, newest first, with the city's answer."""
        answers = {review.ref: review for review in self.state.of(kinds.CertificationReviewed)}
        return [(c, answers.get(c.id)) for c in reversed(self.state.of(kinds.OwnerCertification))]
