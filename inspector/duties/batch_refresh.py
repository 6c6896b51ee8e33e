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
from inspector.rules.rain.checkpoint import calm_holds
from inspector.rules.site.standing import standing_of_duty, turning_points
from inspector.rules.site_state import Facts


def take_in_rain(db: Session, sites: Sequence[Site], now: datetime) -> None:
    """The caller holds the sites' locks. Those that this cannot settle keep their `rain_news`."""
    ready = [(s, s.calm, s.short_log) for s in sites if s.rain_news and s.calm and s.short_log]
    if not ready:
        return
    since, city = min(calm for _, calm, _ in ready), Installation.of(db).city.rules
    rain = Rain(db, [site for site, _, _ in ready], dry=Dry.NOTHING, since=since)
    stored = cache.stored_rain_duties(db, rain.own, since)
    changed: list[tuple[str, Duty]] = []
    for site, calm, text in ready:
        log = LogFile.model_validate_json(text)
        facts = Facts(log.model_copy(update={"rain": rain.of(site, now), "city": city}), now, calm)
        bodies = {row.key: row.body for row in stored[site.id] if row.rain_opened > calm}
        if (duties := _plain_news(facts, bodies)) is not None:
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


def _plain_news(facts: Facts, bodies: Mapping[str, str]) -> list[Duty] | None:
    """The duties that are new or have grown, or None if anything else has happened."""
    # A file's readings count only while its entry stands, which takes the whole log to tell.
    if not calm_holds(facts) or any(r.entry or r.end > facts.now for r in facts.log.rain):
        return None
    duties = rain_duties(facts)
    changed = [duty for duty in duties if duty.model_dump_json() != bodies.get(duty.key)]
    all_kept = bodies.keys() <= {duty.key for duty in duties}
    return changed if all_kept and all(_is_plain(d, bodies.get(d.key)) for d in changed) else None


def _is_plain(duty: Duty, body: str | None) -> bool:
    before = Duty.model_validate_json(body) if body else duty
    return (before.status, duty.status) == ("open", "open") and before.due == duty.due


def _take(site: Site, log: LogFile, duties: Sequence[Duty], now: datetime) -> None:
    site.rain_news, site.next_reminder = None, now
    if not duties:
        return
    site.standing = min(site.standing, *(standing_of_duty(duty, now) for duty in duties))
    site.next_due = min(filter(None, (site.next_due, *(duty.due for duty in duties))))
    turns = (moment + JUST_AFTER for duty in duties for moment in turning_points(duty))
    site.next_change = next_of((site.next_change, *turns), now)
    storms = {s.key: s for s in (*log.storms, *(duty.storm for duty in duties)) if s}
    keep_short_log(site, log.model_copy(update={"storms": list(storms.values())}))
