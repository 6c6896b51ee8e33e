"""Recomputes one site's duties and stores them with the site's summary."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, literal
from sqlmodel import Session, case, col, select, update

from inspector.core.calendar import BEGINNING, END, HOUR, day_of
from inspector.duties import cache
from inspector.duties.changes import record_changes
from inspector.duties.dry_hours import with_dry_hours
from inspector.duties.health import is_in_future
from inspector.duties.load import load_log, load_logs
from inspector.duties.priority import reasons_of, update_priority
from inspector.duties.summary import write_summary
from inspector.duties.unknown_rain import gauge_requests_of, store_gauge_requests
from inspector.models.entries import Entry
from inspector.models.statements import columns_of
from inspector.models.tables import DutyRow, Installation, Site
from inspector.rules.assess import duties_and_storms, rules_stamp
from inspector.rules.checkpoint import checkpoint_holds, latest_checkpoint, settled_at
from inspector.rules.duty import Duty
from inspector.rules.not_seen import is_judged
from inspector.rules.rain.revisions import FEED_LAG
from inspector.rules.site.priority_reasons import RECENT
from inspector.rules.site_state import SiteState


def load_for_refresh(
    db: Session, site: Site, state: SiteState, checkpoint: datetime | None
) -> tuple[SiteState, datetime | None]:
    """Add to a state the rain after `checkpoint`, or all rain if that no longer holds."""
    checkpoint = _if_trusted(checkpoint, site, state.now)
    log = load_log(db, site, state.now, state.log.entries, checkpoint)
    return _with_enough_rain(db, site, SiteState(log, state.now, earlier=state), checkpoint)


def _if_trusted(checkpoint: datetime | None, site: Site, now: datetime) -> datetime | None:
    if site.checked_at is None or is_in_future(site.checked_at, now):
        return None
    return checkpoint if site.checkpoint_year == day_of(now, site.zone).year else None


def _with_enough_rain(
    db: Session, site: Site, state: SiteState, checkpoint: datetime | None
) -> tuple[SiteState, datetime | None]:
    if checkpoint and not checkpoint_holds(state, checkpoint):
        return load_for_refresh(db, site, state, None)
    return with_dry_hours(db, site, state, checkpoint), checkpoint


def refresh(
    db: Session,
    site: Site,
    now: datetime,
    *,
    after_entry: bool = False,
    entries: list[Entry] | None = None,
) -> SiteState:
    """Refresh a locked site from its first entry."""
    state = SiteState(load_log(db, site, now, entries), now, stored=True)
    return refresh_from(db, site, with_dry_hours(db, site, state), None, after_entry=after_entry)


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
                state = SiteState(log, now, stored=True)
                refresh_from(db, site, *_with_enough_rain(db, site, state, checkpoint))


def refresh_from(
    db: Session,
    site: Site,
    state: SiteState,
    checkpoint: datetime | None,
    *,
    after_entry: bool = False,
) -> SiteState:
    """Refresh a locked site from a state and checkpoint such as `load_for_refresh` gives."""
    now = state.now
    from_future = is_in_future(site.checked_at, now)
    if checkpoint is None:
        site.sealed_until = None
    fresh = duties_and_storms(state, checkpoint)
    duties, replaced = _store(db, site, list(filter(is_judged, fresh)), checkpoint, now)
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
    site.checkpoint_year = state.day(now).year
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
    db: Session, site: Site, fresh: Sequence[Duty], checkpoint: datetime | None, now: datetime
) -> tuple[list[Duty], list[Duty]]:
    """Store changed duties.

    Return all but those settled too long ago to rank the site, and the old version of each one
    that was changed or removed.
    """
    final = checkpoint or BEGINNING
    settled, held = [], {}
    for row in cache.unsettled_rows(db, [site.id], min(final, now - RECENT))[site.id]:
        if (row.rain_opened or row.settled or END) <= final:
            settled.append(Duty.model_validate_json(row.body))
        else:
            held[row.key] = row.body, row.settled
    fresh = [duty for duty in fresh if duty.key in held or (settled_at(duty) or END) > final]
    changed = [duty for duty in fresh if (duty.stored(), settled_at(duty)) != held.get(duty.key)]
    gone = sorted(held.keys() - {duty.key for duty in fresh})
    cache.store_duties(db, ((site.id, duty) for duty in changed))
    cache.drop_duties(db, site.id, gone)
    replaced = [key for key in (*(duty.key for duty in changed), *gone) if key in held]
    return [*settled, *fresh], [Duty.model_validate_json(held[key][0]) for key in replaced]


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
