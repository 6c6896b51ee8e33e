"""Writes the columns of a site's row that lists and jobs read in place of its log."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice

from inspector.core.calendar import END
from inspector.logbook.search import searchable_numbers
from inspector.models.entries import KINDS, Inspection, PermitIssued
from inspector.models.tables import Site
from inspector.rules.assess import city_duties
from inspector.rules.clocks.daily import has_daily_duties
from inspector.rules.duty import Duty
from inspector.rules.site.orders import number_of
from inspector.rules.site.paper_log import on_paper, turns
from inspector.rules.site.periods import declared_periods
from inspector.rules.site.requests import requests_about
from inspector.rules.site.standing import base_standing, standing_with, turning_points
from inspector.rules.site.winter import rain_while_frozen
from inspector.rules.site_state import SiteState, first

JUST_AFTER = timedelta(microseconds=1)
# More than a list shows, since the newest may still be on their way from a phone.
PHOTOS_KEPT = 8
NUMBERED = {k for k, model in KINDS.items() if {"number", "heading"} & model.model_fields.keys()}


def write_summary(
    site: Site, unclosed: Sequence[Duty], state: SiteState, reasons_change: Iterable[datetime]
) -> None:
    """Replace the whole summary. `reasons_change` holds the times from `update_priority`."""
    permit, inspections = first(state.permits("erosion")), state.of(Inspection)
    watched = state.watch, state.close_out.at if state.close_out else None
    if watched != (site.watch_start, site.closed_at):
        site.watch_start, site.closed_at = watched
        site.mark_moved()
    site.permitted_at = permit.at if permit else None
    site.last_inspected = inspections[-1].at if inspections else None
    if site.is_facility:
        owed = (duty.due for duty in city_duties(state) if duty.closed is None)
        site.inspection_due = min(owed, default=None)
    site.stopped, site.stayed = bool(state.orders_in_force), bool(state.stayed_orders)
    site.on_paper = on_paper(state)
    site.frozen_at = state.frozen.at if state.frozen else None
    site.wet_while_frozen = rain_while_frozen(state)
    # A photo from a repair link stands for the site only once the crew has accepted it.
    others = ("repair_reported", "paper_sheet")
    vouched = (entry for entry in reversed(state.entries) if entry.kind not in others)
    photos = (digest for entry in vouched for digest in entry.photos)
    site.latest_photos = list(islice(photos, PHOTOS_KEPT))
    site.requests = [[duty.key, asked.kind] for duty, asked in requests_about(unclosed, state)]
    site.paper_numbers = searchable_numbers(_paper_numbers(state))
    site.standing, site.next_due, site.rain_due = base_standing(state), None, None
    changes = (*_effective_times(state), *(moment + JUST_AFTER for moment in reasons_change))
    site.next_change = next_of(changes, state.now)
    add_to_summary(site, unclosed, state.now)


def add_to_summary(site: Site, unclosed: Sequence[Duty], now: datetime) -> None:
    """Count these duties in the summary, mark the rain as read and have reminders planned."""
    site.standing = standing_with(site.standing, unclosed, now)
    site.next_due = min(filter(None, (site.next_due, *(d.due for d in unclosed))), default=None)
    owed = (duty.due for duty in unclosed if duty.clock == "rain" and not duty.advisory)
    site.rain_due = min(filter(None, (site.rain_due, *owed)), default=None)
    points = (moment + JUST_AFTER for duty in unclosed for moment in turning_points(duty))
    site.next_change = next_of((site.next_change, *points), now)
    site.rain_changed_at, site.next_reminder = None, now


def next_of(moments: Iterable[datetime | None], now: datetime) -> datetime | None:
    return min((moment for moment in moments if moment and moment > now), default=None)


def _paper_numbers(state: SiteState) -> Iterator[str]:
    """Yield void and corrected numbers too, since someone may be holding that paper."""
    for entry in (one for one in state.log.entries if one.kind in NUMBERED):
        application = entry.application if isinstance(entry, PermitIssued) else None
        yield from filter(None, (number_of(entry), application))


def _effective_times(state: SiteState) -> Iterator[datetime]:
    """Yield the times at which entries, readings, rules and periods start or stop counting."""
    yield from (entry.at for entry in state.by_id.values())
    yield from (reading.end for reading in state.log.rain)
    yield from (moment for s in state.suspensions for moment in (s.start, s.end))
    yield state.log.site.tracked_from or state.now
    yield from state.rules.changes
    yield from turns(state)
    yield from (period.end for period in declared_periods(state) if period.end < END)
    if has_daily_duties(state):
        yield state.end_of(state.day(state.now))
