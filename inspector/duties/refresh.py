"""Works a site's duties out again, and stores them with what lists and jobs need."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, literal
from sqlmodel import Session, case, col, select, update

from inspector.duties import cache
from inspector.duties.changes import record_changes
from inspector.duties.load import CLOCK_SKEW, load_log
from inspector.duties.priority import reasons_of, update_priority
from inspector.models.entries import Entry, Inspection
from inspector.models.logfile import KnownStorm, LogFile
from inspector.models.statements import columns_of
from inspector.models.tables import Installation, Site
from inspector.rules.assess import duties_of
from inspector.rules.books.loader import rules_stamp
from inspector.rules.duty import Duty
from inspector.rules.rain.checkpoint import checkpoint_holds, latest_checkpoint, short_log
from inspector.rules.site.standing import standing_of_site, turning_points
from inspector.rules.site_state import SiteState, first

JUST_AFTER = timedelta(microseconds=1)


def refresh(
    db: Session,
    site: Site,
    now: datetime,
    *,
    after_entry: bool = False,
    entries: list[Entry] | None = None,
    checkpoint: datetime | None = None,
) -> SiteState:
    """The caller holds the site's lock. It may give the site's checkpoint, if that still stands."""
    from_future = site.checked_at is not None and site.checked_at > now + CLOCK_SKEW
    if from_future or site.checked_at is None:
        checkpoint = None
    state = SiteState(load_log(db, site, now, entries, checkpoint), now, checkpoint, stored=True)
    if not checkpoint_holds(state):
        return refresh(db, site, now, after_entry=after_entry, entries=state.log.entries)
    duties, replaced = _store(db, site, duties_of(state), checkpoint)
    record_changes(db, site, replaced, duties, state, after_entry=after_entry)
    storms = _remember_storms(db, site, duties, state)
    if site.closed_at and not state.close_out:
        # The city's readings since the close-out that was undone had been left out.
        site.closed_at = None
        site.note_move()
        return refresh(db, site, now, entries=state.log.entries)
    unclosed = [duty for duty in duties if duty.closed is None]
    moments = [
        *_changes(unclosed, state),
        *(m + JUST_AFTER for m in update_priority(db, site, state, duties)),
    ]
    _summarize(site, unclosed, state)
    site.next_change, site.rain_changed_at = next_of(moments, now), None
    site.checkpoint, site.checked_at = latest_checkpoint(state), now
    if from_future:
        _forget_false_lapses(site, unclosed, now)
    keep_short_log(site, short_log(state, site.checkpoint, storms) if site.checkpoint else None)
    return state


def _forget_false_lapses(site: Site, unclosed: Sequence[Duty], now: datetime) -> None:
    """Unmark lapses that only a wrong clock showed, so that the real ones are reported."""
    holding = {reason.key for reason in reasons_of(site)}
    site.digested_reasons = [key for key in site.digested_reasons if key in holding]
    ahead = {duty.key for duty in unclosed if duty.due >= now}
    site.imported_lapses = [key for key in site.imported_lapses if key not in ahead]


def next_of(moments: Iterable[datetime | None], now: datetime) -> datetime | None:
    return min((moment for moment in moments if moment and moment > now), default=None)


def keep_short_log(site: Site, log: LogFile | None) -> None:
    site.short_log = log.model_dump_json(exclude_unset=True) if log else None


def _store(
    db: Session, site: Site, fresh: Sequence[Duty], checkpoint: datetime | None
) -> tuple[list[Duty], list[Duty]]:
    """Returns all of the site's duties, and the earlier version of each that changed or went."""
    settled, bodies = [], {}
    for row in cache.stored_duties(db, site.id):
        if checkpoint and row.rain_opened and row.rain_opened <= checkpoint:
            settled.append(Duty.model_validate_json(row.body))
        else:
            bodies[row.key] = row.body
    changed = [duty for duty in fresh if duty.model_dump_json() != bodies.get(duty.key)]
    gone = sorted(bodies.keys() - {duty.key for duty in fresh})
    cache.store_duties(db, ((site.id, duty) for duty in changed))
    cache.drop_duties(db, site.id, gone)
    replaced = [key for key in (*(duty.key for duty in changed), *gone) if key in bodies]
    return [*settled, *fresh], [Duty.model_validate_json(bodies[key]) for key in replaced]


def _remember_storms(
    db: Session, site: Site, duties: Sequence[Duty], state: SiteState
) -> list[KnownStorm]:
    known = {storm.key: storm for storm in state.log.storms}
    shown = filter(
        None, (d.storm for d in duties if not state.checkpoint or d.opened > state.checkpoint)
    )
    changed = {storm.key: storm for storm in shown if storm != known.get(storm.key)}
    cache.store_storms(db, ((site.id, storm) for storm in changed.values()))
    return list((known | changed).values())


def _summarize(site: Site, unclosed: Sequence[Duty], state: SiteState) -> None:
    permit, inspections = first(state.permits("erosion")), state.of(Inspection)
    watched = state.watch, state.close_out.at if state.close_out else None
    if watched != (site.watch_start, site.closed_at):
        site.watch_start, site.closed_at = watched
        site.note_move()
    site.permitted_at = permit.at if permit else None
    site.last_inspected = inspections[-1].at if inspections else None
    site.stopped, site.stayed = bool(state.orders_in_force), bool(state.stayed_orders)
    site.standing = standing_of_site(unclosed, state)
    site.next_due = min((duty.due for duty in unclosed), default=None)
    site.next_reminder = state.now


def _changes(unclosed: Sequence[Duty], state: SiteState) -> Iterator[datetime]:
    """The moments at which something can change with no new entry or reading."""
    for duty in unclosed:
        yield from (moment + JUST_AFTER for moment in turning_points(duty))
    yield from (entry.at for entry in state.by_id.values())
    yield from (reading.end for reading in state.log.rain)
    yield from (moment for s in state.suspensions for moment in (s.start, s.end))
    yield state.log.site.tracked_from or state.now


def mark_for_refresh(db: Session, now: datetime, *which: ColumnElement[bool]) -> None:
    """Hands sites to the deadlines job, to be worked out from the beginning."""
    marked = update(Site).where(_in_order(*which))
    db.exec(marked.values(next_change=now, checkpoint=None, checked_at=_checked_by(now)))


def mark_for_reminders(db: Session, now: datetime) -> None:
    """Have the deadlines job plan every site's reminders again."""
    db.exec(update(Site).where(_in_order()).values(next_reminder=now))


def mark_rain(db: Session, since: datetime, now: datetime, *which: ColumnElement[bool]) -> None:
    """Tells the deadlines job that the rain at these sites has changed, from `since` on."""
    checkpoint = case((col(Site.checkpoint) <= since, col(Site.checkpoint)))
    marked = (
        update(Site)
        .where(_in_order(*which))
        .values(rain_changed_at=now, checkpoint=checkpoint, checked_at=_checked_by(now))
    )
    db.exec(marked.execution_options(synchronize_session=False))


def _checked_by(now: datetime) -> ColumnElement[datetime]:
    """Do in SQL what `Site.note_check` does."""
    (checked,) = columns_of(Site, "checked_at")
    return case(
        (checked < now, literal(now, checked.type)),
        else_=checked,
    )


def _in_order(*which: ColumnElement[bool]) -> ColumnElement[bool]:
    """Writers of several sites all lock them in order of id, so that no two deadlock."""
    chosen = select(Site.id).where(*which).order_by(col(Site.id))
    return col(Site.id).in_(chosen.with_for_update(key_share=True).correlate(None))


def refresh_if_rules_changed(db: Session, now: datetime) -> None:
    """After an upgrade or an edited rulebook, every cached duty is worked out again."""
    installation = Installation.of(db)
    if installation.rules_stamp != rules_stamp():
        installation.rules_stamp = rules_stamp()
        mark_for_refresh(db, now)
