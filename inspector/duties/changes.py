"""Keeps both versions of a duty that is withdrawn, or that gets better after its deadline."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from inspector.core import formatting
from inspector.core.languages import tr
from inspector.duties.unknown_rain import every_reading
from inspector.models.statements import among, fetch, insert_new
from inspector.models.tables import DutyChange, Reminder, Site
from inspector.rules.duty import LONGEST_DAILY, Duty, Rainfall
from inspector.rules.duty_groups import twin_key
from inspector.rules.not_seen import falls_on_paper, needs_the_log
from inspector.rules.rain.gaps import hours_in, unknown_spans
from inspector.rules.rain.sources import AIRPORT, RADAR, source_name
from inspector.rules.rain.sums import total_of
from inspector.rules.site.paper_log import next_on_paper
from inspector.rules.site_state import SiteState

WITHDRAWN = "withdrawn"
AFTER_DEADLINE = "after_deadline"
REOPENED = "reopened"
# Reminders of the duty are no longer true: it is gone, or did not lapse after all.
RETRACTED = "retracted"
# The city grants these itself and mails its own letter, so they need no retraction or reason.
GRANTS = ("duty_waived", "inspections_suspended")
LAPSED = ("overdue", "late")
_CHANGES = (
    select(DutyChange)
    .where(
        DutyChange.site_id == bindparam("site"),
        (col(DutyChange.kind) == WITHDRAWN) | (col(DutyChange.kind) == AFTER_DEADLINE),
    )
    .order_by(col(DutyChange.id))
)
_REOPENINGS = select(DutyChange.site_id, DutyChange.key).where(
    col(DutyChange.kind).in_([WITHDRAWN, REOPENED, RETRACTED]),
    among(col(DutyChange.site_id), "sites"),
)


@dataclass(frozen=True)
class Change:
    kind: str
    noticed: datetime
    before: Duty
    after: Duty | None
    inches_now: Decimal | None
    unknown_hours: int | None

    @property
    def rain_now(self) -> str | None:
        """A withdrawn storm's figure afterward. None if that is unknown, which is not zero."""
        # A change stored with no count of unknown hours has a zero for "no record" too.
        if self.inches_now is None or (not self.inches_now and self.unknown_hours != 0):
            return None
        inches = formatting.inches(self.inches_now)
        return tr("{inches} or more", inches=inches) if self.unknown_hours else inches

    @property
    def cause(self) -> str:
        """Say why a rain duty was withdrawn."""
        fall = self.before.rain
        assert fall
        if self.inches_now is not None and self.inches_now >= fall.inches:
            if self.before.clock == "rain_possible":
                return tr("That rain stands, but other readings or the log now settle the doubt.")
            return tr(
                "That rain stands, but after a change to the log or to other readings it opens "
                "no duty of its own."
            )
        if self.rain_now:
            return tr("The record now shows {inches}.", inches=self.rain_now)
        if self.unknown_hours is None:
            return tr("The record no longer shows that rain.")
        return tr(
            "By {source}, the rain for that time is now unknown.", source=source_name(fall.source)
        )


def record_changes(
    db: Session,
    site: Site,
    replaced: Sequence[Duty],
    duties: Sequence[Duty],
    state: SiteState,
    *,
    after_entry: bool,
) -> None:
    current = {duty.key: duty for duty in duties}
    retracted: dict[str, DutyChange] = {}
    for before in (duty.as_of(state.now) for duty in replaced):
        after = current.get(before.key)
        both: dict[str, Any] = {
            "site_id": site.id,
            "key": before.key,
            "noticed": state.now,
            "before": before.stored(),
            "after": after.stored() if after else None,
        }
        # The city's mark explains these, and nobody is mailed. A lapse that it ends is still shown.
        to_paper = _left_to_paper(before, after, state)
        if after is None and before.rain and not to_paper:
            db.add(DutyChange(kind=WITHDRAWN, **_rain_now(db, site, before.rain, state), **both))
        if before.closed and after and not after.closed and not to_paper:
            db.add(DutyChange(kind=REOPENED, **both))
        # A lapse whose deadline is still ahead was worked out by a wrong clock.
        if after_entry and before.due < state.now and _improved(before, after, state.now):
            db.add(DutyChange(kind=AFTER_DEADLINE, **both))
            db.flush()  # The priority reasons, which are computed next, read this row.
        if not to_paper and _is_retracted(before, duties, state):
            db.add(change := DutyChange(kind=RETRACTED, **both))
            retracted[twin_key(before.key)] = change
    for change in retracted.values():
        _queue_retraction(db, change)


def _left_to_paper(before: Duty, after: Duty | None, state: SiteState) -> bool:
    if falls_on_paper(before, state) or (after and after.ended == "on_paper"):
        return True
    moved = next_on_paper(state, before.opened)
    in_time = moved is not None and moved <= min(before.due, state.now)
    return in_time and after is None and needs_the_log(before.clock, before.opened_by, state)


def _is_retracted(before: Duty, duties: Sequence[Duty], state: SiteState) -> bool:
    shared = twin_key(before.key)
    twins = [duty for duty in duties if duty.key.endswith(shared) and twin_key(duty.key) == shared]
    if not twins and _now_certain(before, duties):
        return False
    if before.status in LAPSED:
        if any(duty.rejection and duty.rejection != before.rejection for duty in twins):
            return False  # A rejection set a new deadline. The old one was still missed.
        return not any(duty.status in LAPSED or duty.closed_kind in GRANTS for duty in twins)
    if twins or before.closed:
        return False
    # An idle clock that is restarted in time also leaves the list, but it was kept.
    cause_stands = before.opened_by in state.by_id if before.opened_by else state.watch
    return before.type.listed_when_kept or not cause_stands


def _now_certain(before: Duty, duties: Sequence[Duty]) -> bool:
    """Return whether advice gave way to a duty that is still owed, whose own reminder says so."""
    start = before.rain.start if before.rain and before.clock == "rain_possible" else None
    owed = (duty for duty in duties if duty.clock == "rain" and not duty.closed)
    return bool(start and any(start < duty.opened <= before.opened for duty in owed))


def retraction_stage(change_id: int) -> str:
    return f"{RETRACTED}#{change_id}"


def _queue_retraction(db: Session, change: DutyChange) -> None:
    """Queue a message for everyone who has a reminder of the duty, sent or not."""
    db.flush()
    about = {"site_id": change.site_id, "key": twin_key(change.key)}
    row = about | {"stage": retraction_stage(change.id), "queued": change.noticed, "pending": True}
    reminded = db.exec(select(Reminder.recipient).filter_by(**about).distinct()).all()
    insert_new(db, Reminder, [row | {"recipient": recipient} for recipient in reminded])


def _rain_now(db: Session, site: Site, fall: Rainfall, state: SiteState) -> dict[str, Any]:
    """Return what a withdrawn storm's source now shows for its time, and what it lacks."""
    nearby = every_reading(db, site, state, fall.start, fall.stop + LONGEST_DAILY)
    known = [r for r in nearby if r.inches is not None and r.start < fall.stop]
    # Radar that has caught up takes the place of the airport's figures.
    same = (RADAR, AIRPORT) if fall.source == AIRPORT else (fall.source,)
    own = [reading for reading in known if reading.source in same]
    inches = max(total_of(r for r in own if r.source == source) for source in same)
    unknown = hours_in(unknown_spans(own, fall.start, fall.stop))
    return {"inches_now": str(inches) if own else None, "unknown_hours": unknown}


def _improved(before: Duty, after: Duty | None, now: datetime) -> bool:
    if before.status not in LAPSED:
        return False
    if after is None or after.status not in LAPSED:
        return True
    return before.citable(now) and not after.citable(now)


def load_changes(db: Session, site_id: str) -> list[Change]:
    """Load a site's duty changes, newest first. A change to twin duties is listed once."""
    rows = fetch(db, _CHANGES, site=site_id)
    once = {(row.kind, twin_key(row.key), row.noticed): row for row in rows}
    return [
        Change(
            row.kind,
            row.noticed,
            Duty.model_validate_json(row.before),
            Duty.model_validate_json(row.after) if row.after else None,
            Decimal(row.inches_now) if row.inches_now else None,
            row.unknown_hours,
        )
        for row in reversed(once.values())
    ]


def reopen_counts(db: Session, site_ids: Iterable[str]) -> dict[str, Counter[str]]:
    """Count how often each duty was reopened, withdrawn or retracted, by site and key."""
    found: dict[str, Counter[str]] = {site_id: Counter() for site_id in site_ids}
    for site_id, key in fetch(db, _REOPENINGS, sites=list(found)):
        found[site_id][key] += 1
    return found


def withdrawn(changes: Sequence[Change], duties: Sequence[Duty]) -> list[Change]:
    """Return the latest withdrawal of each rain duty that has not come back."""
    back = {duty.key for duty in duties}
    gone = (c for c in reversed(changes) if c.kind == WITHDRAWN and c.before.key not in back)
    return list({change.before.key: change for change in gone}.values())
