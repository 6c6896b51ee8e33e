"""The data behind a site's PDF reports, loaded once."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from sqlmodel import Session

from inspector.core.errors import MissingFile, NotFound
from inspector.core.languages import ENGLISH, speaking
from inspector.core.progress import counted
from inspector.core.runtime import Runtime
from inspector.duties import load
from inspector.duties.changes import Change, load_changes
from inspector.duties.dry_hours import with_dry_hours
from inspector.logbook.display.pictures import struck_photos
from inspector.logbook.display.redaction import redact_duties, redact_rows
from inspector.logbook.display.timeline import Event, Timeline
from inspector.logbook.photos import originals
from inspector.models.entries import Entry, Round
from inspector.models.tables import Installation, Photo, Site
from inspector.rules.assess import duties_of
from inspector.rules.duty_groups import DutyGroup, group_duties
from inspector.rules.site_state import SiteState

# Over 200 dots an inch at the widest that a photo is printed.
PRINT_PIXELS = 800
T = TypeVar("T")


def grouped(things: Iterable[T], key: Callable[[T], str | None]) -> dict[str | None, list[T]]:
    groups: dict[str | None, list[T]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups


def _time(event: Event) -> datetime:
    return event.entry.at


def _order(event: Event) -> tuple[datetime, int]:
    return event.entry.at, event.seq


class ReportData:
    @speaking(ENGLISH)
    def __init__(
        self, runtime: Runtime, db: Session, site: Site, now: datetime, *, discreet: bool = False
    ) -> None:
        """Load a site's log. With `discreet`, contact details are redacted."""
        self.runtime, self.db, self.site, self.discreet = runtime, db, site, discreet
        self.keeper, rows = Installation.of(db).name, load.load_rows(db, site.id)
        self.rows = redact_rows(rows) if discreet else rows
        now = load.not_before_last_receipt(now, rows)
        log = load.load_log(db, site, now, load.entries_of(self.rows))
        state = SiteState(log.model_copy(update={"site": load.profile_of(self.rows)}), now)
        self.state = with_dry_hours(db, site, state)
        self.duties = duties_of(self.state)
        self.timeline = Timeline(self.rows, self.state, self.duties)
        self._folder: Path | None = None

    @cached_property
    def events(self) -> list[Event]:
        """Return the log's events, oldest first."""
        return sorted(map(self.timeline.event, self.timeline.newest_first()), key=_order)

    def between(self, after: datetime | None, until: datetime) -> list[Event]:
        start = bisect_right(self.events, after, key=_time) if after else 0
        return self.events[start : bisect_right(self.events, until, key=_time)]

    def parts_of(self, event: Event) -> list[Event]:
        """Return the other entries recorded during an inspection or a visit, oldest first."""
        checks = event.entry.checks if isinstance(event.entry, Round) else ()
        named = (self._by_id.get(check.found or "") for check in checks)
        parts = [*self._by_visit.get(event.versions.id, ()), *filter(None, named)]
        return sorted({part.seq: part for part in parts}.values(), key=_order)

    @cached_property
    def _by_id(self) -> dict[str, Event]:
        return {event.versions.id: event for event in self.events}

    @cached_property
    def _by_visit(self) -> dict[str | None, list[Event]]:
        return grouped(self.events, lambda event: event.entry.visit)

    @cached_property
    def closed_by(self) -> dict[str | None, list[DutyGroup]]:
        """Map each entry's id to the duty groups that it closed."""
        return grouped(group_duties(self.duties), lambda group: group.duty.closed_by)

    @cached_property
    def changes(self) -> list[Change]:
        found = load_changes(self.db, self.site.id)
        if self.discreet:
            return [replace(c, before=redact_duties([c.before])[0]) for c in found]
        return found

    @cached_property
    def received(self) -> dict[str, Photo]:
        named = (digest for entry in self.state.log.entries for digest in entry.files())
        return originals.site_photos(self.db, self.site.id, named)

    @cached_property
    def _struck(self) -> set[str]:
        return struck_photos(self.state)

    @contextmanager
    def printing(self) -> Iterator[None]:
        """Provide a temporary folder for scaled photos, to keep them out of memory."""
        with TemporaryDirectory(prefix="inspector-") as folder:
            self._folder = Path(folder)
            yield

    def make_prints(self, events: Sequence[Event]) -> None:
        """Scale the events' photos in advance, on two threads, since Pillow releases the GIL."""
        wanted = {digest for event in events for digest in event.entry.photos} & set(self.received)
        with ThreadPoolExecutor(2) as pool:
            list(counted("photos", pool.map(self._scaled_photo, wanted), len(wanted)))

    def pictures(self, entry: Entry, label: str = "") -> list[tuple[Path | None, str]]:
        """Return each of an entry's photos with its caption."""
        found = []
        for digest in (digest for digest in entry.photos if digest not in self._struck):
            file = self._scaled_photo(digest)
            lack = "No preview: see the original." if digest in self.received else "Not received."
            parts = [label, entry.captions.get(digest), None if file else lack, f"({digest[:12]})"]
            found.append((file, " ".join(filter(None, parts))))
        return found

    def _scaled_photo(self, digest: str) -> Path | None:
        from PIL import Image

        assert self._folder
        file = self._folder / f"{digest}.jpg"
        if not file.exists():
            try:
                jpeg = originals.preview(self.runtime, self.received[digest], "preview")
            except (KeyError, MissingFile, NotFound):
                return None
            with Image.open(io.BytesIO(jpeg)) as image:
                # A preview is twice as large, and a JPEG decodes at half size for little work.
                scale = min(PRINT_PIXELS / max(image.size), 1)
                image.draft(None, (ceil(image.width * scale), ceil(image.height * scale)))
                image.thumbnail((PRINT_PIXELS, PRINT_PIXELS))
                image.save(file, "JPEG", quality=80)
        return file
