"""The reminders that a site warrants at one moment."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from sqlmodel import Session

from inspector.duties.cache import unclosed_duties
from inspector.duties.load import load_ground_facts
from inspector.duties.people import members_of, responsible_for
from inspector.duties.rain_record import recent_silences
from inspector.models.tables import Site
from inspector.reminders.stages import MORNING, Stage, current_stage
from inspector.rules.calendar import day_of, local_moment
from inspector.rules.duty import Duty
from inspector.rules.gaps import Span
from inspector.rules.lines import Line, lines_of

GAUGE_KEY = "gauge"


@dataclass(frozen=True)
class Nudge:
    """A duty at a stage, or with no `line`, a request for a gauge reading."""

    key: str
    stage: str
    recipients: frozenset[str]
    line: Line | None = None


class Owed:
    def __init__(self, db: Session, site: Site, now: datetime) -> None:
        self.db, self.site, self.now = db, site, now
        self.lines = lines_of(unclosed_duties(db, [site.id], now)[site.id])
        self.members = frozenset(user.email for user in members_of(db, site.id))

    @cached_property
    def silences(self) -> list[Span]:
        return recent_silences(self.db, self.site, load_ground_facts(self.db, self.site, self.now))

    @cached_property
    def nudges(self) -> dict[tuple[str, str], Nudge]:
        found = []
        for line in self.lines:
            stage = current_stage(line.duty, self.site.zone, self.now)
            if stage and not self._came_with_the_import(line.duty, stage):
                wider = stage.overdue and not line.duty.advisory
                told = self.members | (responsible_for(self.site) if wider else set())
                found.append(Nudge(line.key, stage.name, told, line))
        today = day_of(self.now, self.site.zone)
        if self.now >= local_moment(today, MORNING, self.site.zone) and self._gauge_wanted():
            found.append(Nudge(GAUGE_KEY, today.isoformat(), self.members))
        return {(nudge.key, nudge.stage): nudge for nudge in found}

    def _gauge_wanted(self) -> bool:
        """Hours from before the site came into the product are shown, but not mailed about."""
        return any(end > self.site.created for _, end in self.silences)

    def _came_with_the_import(self, duty: Duty, stage: Stage) -> bool:
        if not (self.site.imported and stage.overdue):
            return False
        opener = duty.rain.learned_late if duty.rain else duty.opened
        return max(duty.due, opener or duty.due) < self.site.created
