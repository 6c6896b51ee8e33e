"""What pages say about the photos of a site's entries."""

from collections.abc import Iterable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from inspector.logbook.photos import sent_elsewhere_first, site_photos
from inspector.models.entries import Cleanup, Entry, Repair
from inspector.models.tables import Photo
from inspector.rules.wording import Times, full_date
from inspector.web.context import actor, facts, read, site
from inspector.web.timeline import Event


class Album:
    def __init__(self, events: Iterable[Event]) -> None:
        digests: set[str] = set()
        for event in events:
            named = [*event.thread.versions, *filter(None, [self.before(event.entry)])]
            digests.update(digest for entry in named for digest in entry.photos)
        self.received = site_photos(read(), site().id, digests)
        # Only those who see every site may learn what another site holds.
        self.elsewhere = (
            sent_elsewhere_first(read(), site().id, digests) if actor().oversees else {}
        )
        self.first_use: dict[str, Entry] = {}
        for entry in facts().entries:
            for digest in entry.photos:
                self.first_use.setdefault(digest, entry)

    def before(self, entry: Entry) -> Entry | None:
        """The finding that a repair or clean-up put right, if it has photos."""
        found = facts().by_id.get(entry.ref) if isinstance(entry, Repair | Cleanup) else None
        return found if found and found.photos else None

    def arrived(self, entry: Entry) -> str | None:
        wanted = set(entry.photos)
        here = len(wanted & set(self.received))
        return f"{here} of {len(wanted)} received" if here < len(wanted) else None

    def reuse(self, entry: Entry, digest: str) -> str | None:
        if digest in self.elsewhere:
            return f"Used before, at {self.elsewhere[digest]}"
        first = self.first_use.get(digest, entry)
        # A round and its defect may share a photo. A repair and its defect should not.
        shared = (first.visit or first.id) == (entry.visit or entry.id) and not self.before(entry)
        return (
            None
            if shared or first.id == entry.id
            else f"Used before, on {facts().say.day(first.at)}"
        )

    def particulars(self, photo: Photo) -> str:
        parts = [f"{photo.width} by {photo.height} px"] if photo.width else []
        if photo.taken:
            parts.append(f"taken {_camera_time(datetime.fromisoformat(photo.taken))}")
        if photo.latitude is not None:
            parts.append(f"at {photo.latitude:.5f}, {photo.longitude:.5f}")
        return ", ".join(parts)


def _camera_time(taken: datetime) -> str:
    """As the camera wrote it. Without an offset it cannot be put into the site's zone."""
    clock = Times(ZoneInfo("UTC")).clock(taken.replace(tzinfo=UTC))
    return f"{full_date(taken)}, {clock} {taken.tzname() or '(camera time)'}"
