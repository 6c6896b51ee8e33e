"""Previews a gauge file's effect on a site, and stores its readings."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain, repeat
from typing import Any

from sqlmodel import Session

from inspector.core import formatting
from inspector.core.calendar import DAY
from inspector.core.errors import Conflict, Invalid
from inspector.duties.load import load_log
from inspector.models.entries import RainFile
from inspector.models.logfile import Reading
from inspector.models.tables import Site
from inspector.rain import site_readings
from inspector.rain.files.read import GaugeFile
from inspector.rules.assess import duties_of
from inspector.rules.duty_groups import DutyGroup, group_duties
from inspector.rules.rain.sources import FILE
from inspector.rules.site_state import SiteState

# A start of work may yet be corrected, so some rain from before it is kept.
KEPT_BEFORE_THE_WATCH = 366 * DAY


@dataclass(frozen=True)
class Sent:
    name: str
    digest: str
    gauge: str
    found: GaugeFile


class Upload:
    def __init__(self, db: Session, site: Site, sent: Sent, now: datetime) -> None:
        self.site, self.sent, self.now = site, sent, now
        self.state, self.source = SiteState(load_log(db, site, now), now), FILE + sent.gauge
        readings, oldest = sent.found.readings, (self.state.watch or now) - KEPT_BEFORE_THE_WATCH
        self.too_old = sum(reading.end <= oldest for reading in readings)
        self.to_come = sum(reading.end > now for reading in readings)
        self.not_yet = sum(r.amount for r in readings if r.end > now and r.amount)
        kept = readings[self.too_old : len(readings) - self.to_come]
        try:
            self.merge = site_readings.merge(db, site, self.source, kept, self.state)
        except Conflict as clash:
            remedy = "If this is another gauge, give it its own name. Or void the earlier file."
            raise Invalid.field("gauge", f"{clash.reason} {remedy}") from None

    @cached_property
    def entry(self) -> RainFile:
        understood = self.sent.found.summary(self.state.say) | {"Stored": self.outcome}
        return RainFile(
            id=str(uuid.uuid4()),
            kind="rain_file",
            at=self.now,
            name=self.sent.name,
            file=self.sent.digest,
            gauge=self.sent.gauge,
            understood=tuple(understood.items()),
        )

    @property
    def outcome(self) -> str:
        counts = {
            "added": sum(reading.amount is not None for reading in self.merge.new),
            "replacing another figure, which is kept": len(self.merge.revised),
            "already here": self.merge.same,
            "left out, as over a year before the site's watch": self.too_old,
            "left out, as ending in the future": self.to_come,
        }
        return "; ".join(
            f"{formatting.count(n, 'reading')} {how}" for how, n in counts.items() if n
        )

    def _rows(self) -> Iterator[dict[str, Any]]:
        for reading, replaced in chain(zip(self.merge.new, repeat(None)), self.merge.revised):
            yield site_readings.row_values(reading, replaced, self.now)

    def effects(self) -> tuple[list[DutyGroup], list[DutyGroup]]:
        """Return the rain duties that the file would open or move, and those it would withdraw."""
        log, common = self.state.log, {"source": self.source, "entry": self.entry.id}
        wet = [Reading.model_validate(row | common) for row in self._rows() if not row.pop("dry")]
        grown = log.model_copy(
            update={"entries": [*log.entries, self.entry], "rain": log.rain + wet}
        )
        before, after = (
            {duty.key: duty for duty in duties_of(state) if duty.name == "rain"}
            for state in (self.state, SiteState(grown, self.now))
        )
        opened = (d for key, d in after.items() if key not in before or before[key].due != d.due)
        return group_duties(opened), group_duties(
            d for key, d in before.items() if key not in after
        )

    def store_readings(self, db: Session) -> None:
        """Insert the readings. The caller must append `entry` in the same transaction."""
        site_readings.insert_rows(
            db, self._rows(), site_id=self.site.id, source=self.source, entry=self.entry.id
        )
