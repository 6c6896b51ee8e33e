"""Photo details for pages: URLs, metadata and warnings of reuse."""

from collections.abc import Iterable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from flask import url_for

from inspector.core.formatting import TimeFormatter, full_date
from inspector.core.languages import tr
from inspector.duties.priority import sent_elsewhere_first
from inspector.logbook.display.pictures import may_be_a_strangers
from inspector.logbook.display.timeline import Event
from inspector.logbook.photos.originals import site_photos
from inspector.models.entries import Cleanup, Entry, Repair
from inspector.models.tables import Photo
from inspector.rules.site.duplicate_photos import reused_photos
from inspector.rules.site_state import SiteState
from inspector.web.context import actor, read, site, site_state


class PhotoDetails:
    def __init__(
        self,
        events: Iterable[Event],
        known: SiteState | None = None,
        *,
        across_sites: bool = True,
        also: Iterable[str] = (),
    ) -> None:
        """`received` covers the events' photos, and `also` any others that the page shows."""
        self.site_state = known or site_state()
        digests: set[str] = set()
        for event in events:
            named = [*event.versions.entries, *filter(None, [self.before(event.entry)])]
            digests.update(digest for entry in named for digest in entry.photos)
        self.received = site_photos(read(), site().id, digests.union(also))
        # Only those who see every site may learn what another site holds.
        self.elsewhere = (
            sent_elsewhere_first(read(), site().id, digests)
            if across_sites and actor().oversees
            else {}
        )
        self.reused = {
            (entry.id, digest): first for entry, digest, first in reused_photos(self.site_state)
        }

    def preview_url(self, digest: str, size: str | None = None) -> str:
        return url_for("api.get_preview", site_id=site().id, sha256=digest, size=size)

    def original_url(self, digest: str) -> str | None:
        return url_for("api.get_photo", site_id=site().id, sha256=digest)

    def entry_url(self, event: Event) -> str | None:
        return url_for("log.entry", site_id=site().id, seq=event.seq)

    def are_shown(self, event: Event) -> bool:
        """Return whether a list of entries shows this one's photos."""
        return not (event.versions.void and may_be_a_strangers(event.entry))

    def before(self, entry: Entry) -> Entry | None:
        """Return the defect or sediment that a repair or clean-up fixed, if it has photos."""
        found = (
            self.site_state.by_id.get(entry.ref) if isinstance(entry, Repair | Cleanup) else None
        )
        return found if found and found.photos else None

    def arrived(self, entry: Entry) -> str | None:
        wanted = set(entry.photos)
        here = len(wanted & set(self.received))
        return (
            tr("{here} of {all} received", here=here, all=len(wanted))
            if here < len(wanted)
            else None
        )

    def reuse(self, entry: Entry, digest: str) -> str | None:
        if digest in self.elsewhere:
            return tr("Used before, at {site}", site=self.elsewhere[digest])
        first = self.reused.get((entry.id, digest))
        return tr("Used before, on {day}", day=self.site_state.say.day(first.at)) if first else None

    def particulars(self, photo: Photo) -> str:
        parts = (
            [tr("{width} by {height} px", width=photo.width, height=photo.height)]
            if photo.width
            else []
        )
        if photo.taken:
            parts.append(
                tr("taken {stamp}", stamp=_camera_time(datetime.fromisoformat(photo.taken)))
            )
        if photo.latitude is not None:
            position = f"{photo.latitude:.5f}, {photo.longitude:.5f}"
            parts.append(tr("at {position}", position=position))
        return ", ".join(parts)


def _camera_time(taken: datetime) -> str:
    """Format a photo's time as the camera wrote it: it may have no offset to convert by."""
    clock = TimeFormatter(ZoneInfo("UTC")).clock(taken.replace(tzinfo=UTC))
    zone = taken.tzname() or tr("(camera time)")
    return f"{full_date(taken)}, {clock} {zone}"
