"""How many of a company's duties were met on time, by site and by person."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from sqlmodel import Session, col, or_, select

from inspector.companies.roster import Roster
from inspector.core.calendar import last_day
from inspector.models.tables import DutyRow
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import on_time_or_not

# Duties are read this far beyond a period, since a twin under another rulebook may be due there.
MARGIN = timedelta(days=31)
MOST_MONTHS_NAMED = 24


@dataclass
class Score:
    name: str
    site_id: str | None = None
    statuses: Counter[str] = field(default_factory=Counter)

    @property
    def total(self) -> int:
        return self.statuses.total()

    @property
    def percent(self) -> int | None:
        """Rounded down, so that 100 means every one."""
        return self.statuses["met"] * 100 // self.total if self.total else None


@dataclass(frozen=True)
class Figures:
    overall: Score
    sites: list[Score]
    people: list[Score]
    unassigned: Score
    before_joining: Score


def _duties_around(
    db: Session, site_ids: Iterable[str], first: date, last: date, now: datetime
) -> dict[str, list[Duty]]:
    found: dict[str, list[Duty]] = {site_id: [] for site_id in site_ids}
    query = select(DutyRow.site_id, DutyRow.body).where(col(DutyRow.site_id).in_(found))
    start, end = (day.year * 12 + day.month - 1 for day in (first - MARGIN, last + MARGIN))
    if end - start < MOST_MONTHS_NAMED:
        # A deadline has no column, and parsing years of duties takes seconds.
        months = (f'"due":"{n // 12}-{n % 12 + 1:02}' for n in range(start, end + 1))
        query = query.where(or_(*map(col(DutyRow.body).contains, months)))
    for site_id, body in db.exec(query):
        found[site_id].append(Duty.model_validate_json(body).as_of(now))
    return found


def _worst_first(scores: Iterable[Score]) -> list[Score]:
    return sorted((s for s in scores if s.total), key=lambda s: (s.percent, -s.total, s.name))


def on_time(db: Session, roster: Roster, first: date, last: date, now: datetime) -> Figures:
    """Count the duties that have fallen due on these days, each in its site's time zone."""
    duties = _duties_around(db, (one.site.id for one in roster.sites), first, last, now)
    overall, unassigned, before_joining = Score(""), Score(""), Score("")
    people = {key: Score(user.name) for key, user in roster.people.items()}
    sites = []
    for listed in roster.sites:
        sites.append(own := Score(listed.site.name, listed.site.id))
        zone = listed.site.zone
        for duty in on_time_or_not(duties[listed.site.id]):
            if duty.due <= now and first <= last_day(duty.due, zone) <= last:
                # A deadline at midnight belongs to the day that it ends, as does that day's cover.
                held = roster.answering_for(listed, duty.due - timedelta.resolution)
                whose = (
                    before_joining if duty.due <= listed.joined else people.get(held, unassigned)
                )
                for score in (overall, own, whose):
                    score.statuses[duty.status] += 1
    return Figures(
        overall, _worst_first(sites), _worst_first(people.values()), unassigned, before_joining
    )
