"""Works a site's duties out again, and stores them with what lists and jobs need."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, select, update

from inspector.duties.attention import weigh
from inspector.duties.changes import note_changes
from inspector.duties.load import load_log
from inspector.models.entries import Inspection
from inspector.models.logfile import KnownStorm
from inspector.models.tables import DutyRow, Installation, Site, StormRow
from inspector.rules.assess import duties_of
from inspector.rules.duty import Duty
from inspector.rules.facts import Facts, first
from inspector.rules.rulebook import rules_stamp
from inspector.rules.standing import standing_of_site, turning_points

JUST_AFTER = timedelta(microseconds=1)


def refresh(db: Session, site: Site, now: datetime, *, after_entry: bool = False) -> Facts:
    """The caller holds the site's lock."""
    facts = Facts(load_log(db, site, now), now)
    duties = duties_of(facts)
    replaced = _store(db, site, duties)
    note_changes(db, site, replaced, duties, facts, after_entry=after_entry)
    _remember_storms(db, site, duties, facts.log.storms)
    if site.closed_at and not facts.close_out:
        # The city's readings since the close-out that was undone had been left out.
        site.closed_at = None
        return refresh(db, site, now)
    unclosed = [duty for duty in duties if duty.closed is None]
    _summarize(site, unclosed, facts)
    moments = [
        *_changes(unclosed, facts),
        *(m + JUST_AFTER for m in weigh(db, site, facts, duties)),
    ]
    site.next_change = min((moment for moment in moments if moment > now), default=None)
    return facts


def _store(db: Session, site: Site, duties: Sequence[Duty]) -> list[Duty]:
    """Returns the earlier version of each duty that changed or went."""
    rows = {row.key: row for row in db.exec(select(DutyRow).where(DutyRow.site_id == site.id))}
    replaced = []
    for duty in duties:
        body, unclosed = duty.model_dump_json(), duty.closed is None
        rained = duty.opened if duty.rain else None
        row = rows.pop(duty.key, None)
        if row is None:
            db.add(
                DutyRow(
                    site_id=site.id, key=duty.key, unclosed=unclosed, rain_opened=rained, body=body
                )
            )
        elif row.body != body:
            replaced.append(row.body)
            row.body, row.unclosed, row.rain_opened = body, unclosed, rained
    for row in rows.values():
        replaced.append(row.body)
        db.delete(row)
    return [Duty.model_validate_json(body) for body in replaced]


def _remember_storms(
    db: Session, site: Site, duties: Sequence[Duty], known: Sequence[KnownStorm]
) -> None:
    by_key = {storm.key: storm for storm in known}
    for duty in duties:
        if duty.rain:
            fall = duty.rain.model_dump(include={"source", "start", "stop", "inches"})
            storm = KnownStorm(key=duty.key, rule=duty.rule, opened=duty.opened, **fall)
            if storm != by_key.get(duty.key):
                db.merge(
                    StormRow(site_id=site.id, key=duty.key, body=storm.model_dump(mode="json"))
                )


def _summarize(site: Site, unclosed: Sequence[Duty], facts: Facts) -> None:
    permit, inspections = first(facts.permits("erosion")), facts.of(Inspection)
    site.watch_start = facts.watch
    site.closed_at = facts.close_out.at if facts.close_out else None
    site.permitted_at = permit.at if permit else None
    site.last_inspected = inspections[-1].at if inspections else None
    site.stopped = bool(facts.orders_in_force)
    site.standing = standing_of_site(unclosed, facts)
    site.next_due = min((duty.due for duty in unclosed), default=None)
    site.next_reminder = facts.now


def _changes(unclosed: Sequence[Duty], facts: Facts) -> Iterator[datetime]:
    """The moments at which something can change with no new entry or reading."""
    for duty in unclosed:
        yield from (moment + JUST_AFTER for moment in turning_points(duty))
    yield from (entry.at for entry in facts.by_id.values())
    yield from (reading.end for reading in facts.log.rain)
    yield from (moment for s in facts.suspensions for moment in (s.start, s.end))
    yield facts.log.site.tracked_from or facts.now


def mark_for_refresh(db: Session, now: datetime, *which: ColumnElement[bool]) -> None:
    """Hands sites to the deadlines job."""
    db.exec(update(Site).where(*which).values(next_change=now))


def notice_new_rules(db: Session, now: datetime) -> None:
    """After an upgrade or an edited rulebook, every cached duty is worked out again."""
    installation = Installation.of(db)
    if installation.rules_stamp != rules_stamp():
        installation.rules_stamp = rules_stamp()
        mark_for_refresh(db, now)
