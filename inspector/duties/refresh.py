"""Works a site's duties out again, and stores them with what lists and jobs need."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, literal
from sqlmodel import Session, case, col, select, update

from inspector.duties import cache
from inspector.duties.changes import record_changes
from inspector.duties.load import CLOCK_SKEW, load_log
from inspector.duties.priority import reasons_of, update_priority
from inspector.duties.summary import write_summary
from inspector.models.entries import Entry
from inspector.models.statements import columns_of
from inspector.models.tables import Installation, Site
from inspector.rules.assess import duties_of
from inspector.rules.books.loader import rules_stamp
from inspector.rules.duty import Duty
from inspector.rules.rain.checkpoint import checkpoint_holds, latest_checkpoint
from inspector.rules.site_state import SiteState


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
    state = SiteState(load_log(db, site, now, entries, checkpoint), now, stored=True)
    if checkpoint and not checkpoint_holds(state, checkpoint):
        return refresh(db, site, now, after_entry=after_entry, entries=state.log.entries)
    fresh = duties_of(state, checkpoint)
    duties, replaced = _store(db, site, fresh, checkpoint)
    record_changes(db, site, replaced, duties, state, after_entry=after_entry)
    storms = filter(None, (duty.storm for duty in fresh))
    known = {storm.key: storm for storm in state.log.storms}
    cache.store_storms(db, ((site.id, s) for s in storms if s != known.get(s.key)))
    if site.closed_at and not state.close_out:
        # A close-out was undone. Start again, to load the city's readings from after it.
        site.closed_at = None
        site.note_move()
        return refresh(db, site, now, entries=state.log.entries)
    unclosed = [duty for duty in duties if duty.closed is None]
    write_summary(site, unclosed, state, update_priority(db, site, state, duties))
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
