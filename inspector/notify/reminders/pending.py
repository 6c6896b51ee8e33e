"""The reminders that a site warrants at one moment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from sqlmodel import Session

from inspector.core.calendar import day_of, local_moment
from inspector.core.formatting import Times
from inspector.duties.cache import unclosed_duties
from inspector.duties.changes import comebacks
from inspector.duties.readings import Radar
from inspector.duties.recipients import crews_of, responsible_for
from inspector.duties.unknown_rain import GAUGE_MEMORY, load_recent_silences
from inspector.models.tables import Site
from inspector.notify.reminders.stages import MORNING, backup_stage, current_stage
from inspector.rain.forecasts import outlooks_for
from inspector.rules.duty_groups import Line, lines_of
from inspector.rules.rain.forecast import Outlook
from inspector.rules.rain.gaps import Span

GAUGE_KEY, FORECAST_KEY = "gauge", "forecast"


@dataclass(frozen=True)
class Nudge:
    """A duty at a stage, or with no `line`, a request for a gauge reading or a forecast."""

    key: str
    stage: str
    recipients: frozenset[str]
    line: Line | None = None
    backup: bool = False


def owed_at(db: Session, sites: Sequence[Site], now: datetime) -> list["Owed"]:
    """In the same few queries, however many sites there are."""
    ids = [site.id for site in sites]
    duties, returns, crews = unclosed_duties(db, ids, now), comebacks(db, ids), crews_of(db, ids)
    radar, outlooks = Radar(db, sites, now - GAUGE_MEMORY), outlooks_for(db, sites, now)
    return [
        Owed(
            site=site,
            now=now,
            lines=lines_of(duties[site.id]),
            comebacks=returns[site.id],
            members=crews[site.id],
            has_radar=radar.feeds(site),
            silences=load_recent_silences(db, site, radar, now),
            forecast=outlooks.get(site.id),
        )
        for site in sites
    ]


@dataclass
class Owed:
    site: Site
    now: datetime
    lines: list[Line]
    comebacks: Counter[str]
    members: dict[str, list[str]]
    has_radar: bool
    silences: list[Span]
    forecast: tuple[Outlook, str | None] | None

    @property
    def say(self) -> Times:
        return Times.absolute(self.site.zone, self.now)

    @cached_property
    def nudges(self) -> dict[tuple[str, str], Nudge]:
        found = [
            nudge for line in self.lines if not line.duty.reported for nudge in self._about(line)
        ]
        today = day_of(self.now, self.site.zone)
        if self.now >= local_moment(today, MORNING, self.site.zone) and self._gauge_wanted():
            found.append(Nudge(GAUGE_KEY, today.isoformat(), self._wanting("gauge")))
        if self.forecast and (storm := self.forecast[1]):
            found.append(Nudge(FORECAST_KEY, storm, self._wanting("forecast")))
        return {(nudge.key, nudge.stage): nudge for nudge in found}

    def _about(self, line: Line) -> Iterator[Nudge]:
        duty = line.duty
        stage = current_stage(duty, self.site.zone, self.now)
        # A duty that is owed again is told of again.
        again = f"#{self.comebacks[duty.key]}" if self.comebacks[duty.key] else ""
        if stage and (again or not stage.overdue or duty.key not in self.site.imported_lapses):
            topic = "overdue" if stage.overdue else "rain" if duty.rain else "ahead"
            told = self._wanting("advisory" if duty.advisory else topic)
            if stage.overdue and not (duty.advisory or duty.unverified):
                told |= responsible_for(self.site)
            yield Nudge(line.key, stage.name + again, told, line)
        backup, last_call = self.site.profile_json.get("backup_email"), backup_stage(duty)
        if backup and last_call and last_call.moment <= self.now <= duty.due:
            yield Nudge(line.key, last_call.name + again, frozenset([backup]), line, backup=True)

    def _wanting(self, topic: str) -> frozenset[str]:
        return frozenset(email for email, muted in self.members.items() if topic not in muted)

    def _gauge_wanted(self) -> bool:
        """Hours from before the site came into the product are shown, but not mailed about."""
        return any(end > self.site.created for _, end in self.silences)
