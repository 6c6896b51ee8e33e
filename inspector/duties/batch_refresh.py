"""Updates many sites' rain duties at once, reading only the entries that the rain clock needs.

It handles rain that opens a duty, adds to an open one or changes nothing. A lapse, a withdrawal
or a moved deadline has to be recorded, so such a site is left to `refresh`.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlmodel import Session

from inspector.duties import cache
from inspector.duties.dry_hours import with_dry_hours
from inspector.duties.load import load_rain_entries, log_of
from inspector.duties.readings import Dry, Rain
from inspector.duties.summary import add_to_summary
from inspector.models.site import SiteProfile
from inspector.models.statements import batch_updates
from inspector.models.tables import Site
from inspector.rules.assess import rain_duties
from inspector.rules.checkpoint import checkpoint_holds
from inspector.rules.duty import Duty
from inspector.rules.site_state import SiteState


def refresh_rain_duties(db: Session, sites: Sequence[Site], now: datetime) -> None:
    """Refresh locked sites. Those that need a full refresh keep their `rain_changed_at`."""
    checkpoints = {s.id: s.checkpoint for s in sites if s.rain_changed_at and s.checkpoint}
    if not checkpoints:
        return
    ready, since = [site for site in sites if site.id in checkpoints], min(checkpoints.values())
    rain = Rain(db, ready, dry=Dry.NOTHING, since=since)
    entries = load_rain_entries(db, checkpoints)
    storms = cache.stored_storms(db, checkpoints, since)
    stored = cache.stored_rain_duties(db, checkpoints, since)
    changed: list[tuple[str, Duty]] = []
    for site in (site for site in ready if site.id in entries):
        profile = _profile_without_emails(site)
        log = log_of(db, profile, entries[site.id], rain.of(site, now), storms[site.id])
        state, checkpoint = SiteState(log, now, stored=True), checkpoints[site.id]
        state.watch = site.watch_start  # The entry that started the clocks may not be loaded.
        state = with_dry_hours(db, site, state, checkpoint)
        bodies = {row.key: row.body for row in stored[site.id] if row.rain_opened > checkpoint}
        if (duties := _opened_or_grown(state, checkpoint, bodies)) is not None:
            add_to_summary(site, duties, now)
            changed += [(site.id, duty) for duty in duties]
    batch_updates(
        ready, "standing", "next_due", "rain_due", "next_change", "next_reminder", "checked_at"
    )
    cache.store_duties(db, changed)
    cache.store_storms(db, ((site_id, d.storm) for site_id, d in changed if d.storm))


def _profile_without_emails(site: Site) -> SiteProfile:
    """Skip the addresses, which no clock reads: validating them takes a tenth of the batch."""
    fields = {k: v for k, v in site.profile_json.items() if not k.endswith("_email")}
    return SiteProfile.model_validate(fields)


def _opened_or_grown(
    state: SiteState, checkpoint: datetime, bodies: Mapping[str, str]
) -> list[Duty] | None:
    """Return the duties that are new or have more rain, or None if anything else has changed."""
    if not checkpoint_holds(state, checkpoint) or any(r.end > state.now for r in state.log.rain):
        return None
    duties = rain_duties(state, checkpoint)
    if any(duty.paper for duty in duties):
        return None
    changed = [duty for duty in duties if duty.stored() != bodies.get(duty.key)]
    all_kept = bodies.keys() <= {duty.key for duty in duties}
    return changed if all_kept and all(_stays_open(d, bodies.get(d.key)) for d in changed) else None


def _stays_open(duty: Duty, body: str | None) -> bool:
    before = Duty.model_validate_json(body) if body else duty
    return (before.status, duty.status) == ("open", "open") and before.due == duty.due
