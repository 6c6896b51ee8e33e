"""Takes new rain into many sites' duties at once, without reading their logs.

It does so only where the rain opens a duty, adds to an open one or changes none. Whatever bears
on the record (a lapse, a withdrawal, a moved deadline) is left to `refresh`.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlmodel import Session

from inspector.duties import cache
from inspector.duties.readings import Dry, Rain
from inspector.duties.refresh import JUST_AFTER, keep_short_log, next_of
from inspector.models.logfile import LogFile
from inspector.models.statements import write_alike
from inspector.models.tables import Installation, Site
from inspector.rules.assess import rain_duties
from inspector.rules.duty import Duty
from inspector.rules.rain.checkpoint import checkpoint_holds
from inspector.rules.site.standing import standing_of_duty, turning_points
from inspector.rules.site_state import SiteState


def refresh_rain_duties(db: Session, sites: Sequence[Site], now: datetime) -> None:
    """The caller holds the sites' locks. Unsettled sites keep their `rain_changed_at`."""
    ready = [
        (s, s.checkpoint, s.short_log)
        for s in sites
        if s.rain_changed_at and s.checkpoint and s.short_log
    ]
    if not ready:
        return
    since, city = min(checkpoint for _, checkpoint, _ in ready), Installation.of(db).city.rules
    rain = Rain(db, [site for site, _, _ in ready], dry=Dry.NOTHING, since=since)
    stored = cache.stored_rain_duties(db, rain.own, since)
    changed: list[tuple[str, Duty]] = []
    for site, checkpoint, text in ready:
        log = LogFile.model_validate_json(text)
        state = SiteState(
            log.model_copy(update={"rain": rain.of(site, now), "city": city}), now, checkpoint
        )
        bodies = {row.key: row.body for row in stored[site.id] if row.rain_opened > checkpoint}
        if (duties := _plain_news(state, bodies)) is not None:
            _take(site, log, duties, now)
            changed += [(site.id, duty) for duty in duties]
    write_alike(
        (site for site, _, _ in ready),
        "standing",
        "next_due",
        "next_change",
        "next_reminder",
        "checked_at",
    )
    cache.store_duties(db, changed)
    cache.store_storms(db, ((site_id, d.storm) for site_id, d in changed if d.storm))


def _plain_news(state: SiteState, bodies: Mapping[str, str]) -> list[Duty] | None:
    """The duties that are new or have grown, or None if anything else has happened."""
    # A file's readings count only while its entry stands, which takes the whole log to tell.
    if not checkpoint_holds(state) or any(r.entry or r.end > state.now for r in state.log.rain):
        return None
    duties = rain_duties(state)
    changed = [duty for duty in duties if duty.model_dump_json() != bodies.get(duty.key)]
    all_kept = bodies.keys() <= {duty.key for duty in duties}
    return changed if all_kept and all(_is_plain(d, bodies.get(d.key)) for d in changed) else None


def _is_plain(duty: Duty, body: str | None) -> bool:
    before = Duty.model_validate_json(body) if body else duty
    return (before.status, duty.status) == ("open", "open") and before.due == duty.due


def _take(site: Site, log: LogFile, duties: Sequence[Duty], now: datetime) -> None:
    site.rain_changed_at, site.next_reminder = None, now
    if not duties:
        return
    site.standing = min(site.standing, *(standing_of_duty(duty, now) for duty in duties))
    site.next_due = min(filter(None, (site.next_due, *(duty.due for duty in duties))))
    turns = (moment + JUST_AFTER for duty in duties for moment in turning_points(duty))
    site.next_change = next_of((site.next_change, *turns), now)
    storms = {s.key: s for s in (*log.storms, *(duty.storm for duty in duties)) if s}
    keep_short_log(site, log.model_copy(update={"storms": list(storms.values())}))
