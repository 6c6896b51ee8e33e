"""Recomputes one site's duties and stores them with the site's summary."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, literal
from sqlmodel import Session, case, col, select, update

from inspector.core.calendar import HOUR
from inspector.duties import cache
from inspector.duties.changes import record_changes
from inspector.duties.dry_hours import with_dry_hours
from inspector.duties.health import is_in_future
from inspector.duties.load import load_log, load_logs
from inspector.duties.priority import reasons_of, update_priority
from inspector.duties.summary import write_summary
from inspector.duties.unknown_rain import gauge_requests_of, store_gauge_requests
from inspector.models.entries import Entry
from inspector.models.logfile import LogFile
from inspector.models.statements import columns_of
from inspector.models.tables import DutyRow, Installation, Site
from inspector.rules.assess import duties_and_storms, rules_stamp
from inspector.rules.duty import Duty
from inspector.rules.not_seen import is_judged
from inspector.rules.rain.checkpoint import checkpoint_holds, latest_checkpoint
from inspector.rules.rain.revisions import FEED_LAG
from inspector.rules.site_state import SiteState


def load_for_refresh(
    db: Session, site: Site, now: datetime, entries: list[Entry] | None, checkpoint: datetime | None
) -> tuple[SiteState, datetime | None]:
    """Load a site's state with the rain after `checkpoint`, or all rain if it no longer holds."""
    checkpoint = _if_trusted(checkpoint, site, now)
    return _state_of(db, site, load_log(db, site, now, entries, checkpoint), now, checkpoint)


def _if_trusted(checkpoint: datetime | None, site: Site, now: datetime) -> datetime | None:
    return None if site.checked_at is None or is_in_future(site.checked_at, now) else checkpoint


def _state_of(
    db: Session, site: Site, log: LogFile, now: datetime, checkpoint: datetime | None
) -> tuple[SiteState, datetime | None]:
    state = SiteState(log, now, stored=True)
    if checkpoint and not checkpoint_holds(state, checkpoint):
        return load_for_refresh(db, site, now, log.entries, None)
    return with_dry_hours(db, site, state, checkpoint), checkpoint


def refresh(
    db: Session,
    site: Site,
    now: datetime,
    *,
    after_entry: bool = False,
    entries: list[Entry] | None = None,
    checkpoint: datetime | None = None,
    loaded: LogFile | None = None,
) -> SiteState:
    """Refresh a locked site. Pass its `checkpoint`, if still valid, to skip the earlier rain.

    A caller that has used `load_for_refresh` passes that log as `loaded`, with its checkpoint.
    """
    if loaded:
        state = SiteState(loaded.model_copy(update={"entries": entries}), now, stored=True)
    else:
        state, checkpoint = load_for_refresh(db, site, now, entries, checkpoint)
    return _write(db, site, state, checkpoint, after_entry=after_entry)


def refresh_sites(db: Session, sites: Sequence[Site], now: datetime) -> None:
    """Refresh locked sites, each from its checkpoint unless its last check failed."""
    by_checkpoint: dict[datetime | None, list[Site]] = defaultdict(list)
    for site in sites:
        kept = None if site.sweep_error else site.checkpoint
        by_checkpoint[_if_trusted(kept, site, now)].append(site)
    db.flush()
    with db.no_autoflush:  # So that each site's row is written once.
        for checkpoint, alike in by_checkpoint.items():
            for site, log in zip(alike, load_logs(db, alike, now, checkpoint), strict=True):
                _write(db, site, *_state_of(db, site, log, now, checkpoint), after_entry=False)


def _write(
    db: Session, site: Site, state: SiteState, checkpoint: datetime | None, *, after_entry: bool
) -> SiteState:
    now = state.now
    from_future = is_in_future(site.checked_at, now)
    if checkpoint is None:
        site.sealed_until = None
    fresh = duties_and_storms(state, checkpoint)
    duties, replaced = _store(db, site, list(filter(is_judged, fresh)), checkpoint)
    record_changes(db, site, replaced, duties, state, after_entry=after_entry)
    storms = filter(None, (duty.storm for duty in fresh))
    known = {storm.key: storm for storm in state.log.storms}
    cache.store_storms(db, ((site.id, s) for s in storms if s != known.get(s.key)))
    if site.closed_at and not state.close_out:
        # A close-out was undone. Start again, to load the city's readings from after it.
        site.closed_at = None
        site.mark_moved()
        return refresh(db, site, now, entries=state.log.entries)
    unclosed = [duty for duty in duties if duty.closed is None]
    write_summary(site, unclosed, state, update_priority(db, site, state, duties))
    if after_entry and site.unknown_hours:  # The warning ends with the reading that answers it.
        store_gauge_requests(site, gauge_requests_of(db, site, state))
    site.checkpoint, site.checked_at = latest_checkpoint(state, checkpoint), now
    if from_future:
        _forget_false_lapses(site, unclosed, now)
    return state


def _forget_false_lapses(site: Site, unclosed: Sequence[Duty], now: datetime) -> None:
    """Unmark lapses that only a wrong clock showed, so that the real ones are reported."""
    holding = {reason.key for reason in reasons_of(site)}
    site.digested_reasons = [key for key in site.digested_reasons if key in holding]
    ahead = {duty.key for duty in unclosed if duty.due >= now}
    site.imported_lapses = [key for key in site.imported_lapses if key not in ahead]


def _store(
    db: Session, site: Site, fresh: Sequence[Duty], checkpoint: datetime | None
) -> tuple[list[Duty], list[Duty]]:
    """Store changed duties. Return all duties, and the old version of each changed or removed."""
    settled, bodies = [], {}
    for row in cache.stored_duties(db, site.id):
        if checkpoint and row.rain_opened and row.rain_opened <= checkpoint:
            settled.append(Duty.model_validate_json(row.body))
        else:
            bodies[row.key] = row.body
    changed = [duty for duty in fresh if duty.stored() != bodies.get(duty.key)]
    gone = sorted(bodies.keys() - {duty.key for duty in fresh})
    cache.store_duties(db, ((site.id, duty) for duty in changed))
    cache.drop_duties(db, site.id, gone)
    replaced = [key for key in (*(duty.key for duty in changed), *gone) if key in bodies]
    return [*settled, *fresh], [Duty.model_validate_json(bodies[key]) for key in replaced]


def mark_for_refresh(db: Session, now: datetime, *which: ColumnElement[bool]) -> None:
    """Have the deadlines job refresh these sites from their first entry."""
    marked = update(Site).where(_locked_in_id_order(*which))
    db.exec(marked.values(next_change=now, checkpoint=None, checked_at=_checked_by(now)))


def mark_for_reminders(db: Session, now: datetime, *which: ColumnElement[bool]) -> None:
    """Have the deadlines job plan the reminders of these sites, or of all, again."""
    db.exec(update(Site).where(_locked_in_id_order(*which)).values(next_reminder=now))


def mark_rain(db: Session, since: datetime, now: datetime, *which: ColumnElement[bool]) -> None:
    """Tell the deadlines job that the rain at these sites has changed, from `since` on."""
    checkpoint = case((col(Site.checkpoint) <= since, col(Site.checkpoint)))
    marked = (
        update(Site)
        .where(_locked_in_id_order(*which))
        .values(rain_changed_at=now, checkpoint=checkpoint, checked_at=_checked_by(now))
    )
    db.exec(marked.execution_options(synchronize_session=False))


def mark_possible_rain(db: Session, now: datetime) -> None:
    """Have recent advice about possible rain checked again, now that a feed has a new hour.

    The feed's latest hours are still to come when a gauge is read, and a dry one marks no site.
    """
    since = now - FEED_LAG - HOUR
    advised = select(DutyRow.site_id).where(
        col(DutyRow.rain_opened) > since, col(DutyRow.key).contains(".rain_possible:")
    )
    mark_rain(db, since, now, col(Site.id).in_(advised))


def _checked_by(now: datetime) -> ColumnElement[datetime]:
    """Do in SQL what `Site.note_check` does."""
    (checked,) = columns_of(Site, "checked_at")
    return case((checked < now, literal(now, checked.type)), else_=checked)


def _locked_in_id_order(*which: ColumnElement[bool]) -> ColumnElement[bool]:
    """Match these sites, locking them in id order to avoid deadlocks."""
    chosen = select(Site.id).where(*which).order_by(col(Site.id))
    return col(Site.id).in_(chosen.with_for_update(key_share=True).correlate(None))


def refresh_if_rules_changed(db: Session, now: datetime) -> None:
    """Mark every site for a refresh if the engine version, holidays or a rulebook has changed."""
    installation = Installation.of(db)
    if installation.rules_stamp != rules_stamp():
        installation.rules_stamp = rules_stamp()
        mark_for_refresh(db, now)
