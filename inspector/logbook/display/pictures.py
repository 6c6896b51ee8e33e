"""A site's photos, arranged for looking at: by date, by control, and before beside after."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass

from inspector.logbook.display.entry_names import name_of, title_of
from inspector.models import entries as kinds
from inspector.models.entries import ControlInstalled, Entry
from inspector.rules.books.listed import tr_listed
from inspector.rules.site import repair_reports
from inspector.rules.site.duplicate_photos import reused_photos
from inspector.rules.site_state import SiteState


@dataclass(frozen=True)
class Picture:
    digest: str
    entry: Entry
    control: ControlInstalled | None

    @property
    def title(self) -> str:
        return tr_listed(self.control.name) if self.control else title_of(self.entry.kind)

    @property
    def is_fault(self) -> bool:
        return isinstance(self.entry, kinds.Defect | kinds.Sediment)

    @property
    def is_fix(self) -> bool:
        return isinstance(self.entry, kinds.Repair | kinds.Cleanup)


@dataclass(frozen=True)
class BeforeAndAfter:
    name: str
    before: Entry
    after: Entry
    awaits_city: bool


def control_of(entry: Entry, state: SiteState) -> ControlInstalled | None:
    """Return the control that an entry is about, itself or through a defect."""
    about: Entry | None = entry
    if isinstance(about, kinds.FollowUp):
        about = state.by_id.get(about.ref)
    if isinstance(about, kinds.Defect) and about.ref:
        about = state.by_id.get(about.ref)
    return about if isinstance(about, ControlInstalled) else None


def _every_use(state: SiteState) -> Iterator[Picture]:
    """Yield each use of a photo, in the reverse of the order in which a gallery shows them."""
    for entry in state.entries:
        if not isinstance(entry, kinds.Void | kinds.RepairReported):
            for digest in reversed(entry.photos):
                yield Picture(digest, entry, control_of(entry, state))


def _once_each(uses: Iterable[Picture], apart: Set[tuple[str, str]]) -> list[Picture]:
    """Keep each photo's first use, and the uses in `apart`. Return them newest first.

    Where a round and its defect share a photo, the defect says more about it.
    """
    kept: dict[object, Picture] = {}
    for use in uses:
        named = use.entry.id, use.digest
        key = named if named in apart else use.digest
        if use.entry.visit == kept.setdefault(key, use).entry.id:
            kept[key] = use
    return sorted(kept.values(), key=lambda picture: picture.entry.at)[::-1]


def _reuses(state: SiteState) -> set[tuple[str, str]]:
    """A photo that is offered again as new is shown again, so that it can be flagged."""
    return {(entry.id, digest) for entry, digest, _ in reused_photos(state)}


def latest_photos(state: SiteState, most: int) -> list[tuple[str, Entry]]:
    """Return the newest photos' digests and entries. Some may not have been received yet."""
    newest = _once_each(_every_use(state), apart=set())[:most]
    return [(picture.digest, picture.entry) for picture in newest]


def by_date(state: SiteState) -> list[Picture]:
    """Return the photos of the entries that count, newest first."""
    return _once_each(_every_use(state), _reuses(state))


def by_control(state: SiteState) -> dict[str, list[Picture]]:
    """Return each control's photos by its id, oldest first, if it has any."""
    uses: dict[str, list[Picture]] = {}
    for use in _every_use(state):
        if use.control:
            uses.setdefault(use.control.id, []).append(use)
    reuses, places = _reuses(state), {entry.id: n for n, entry in enumerate(state.entries)}
    return {
        control: sorted(_once_each(own, reuses), key=lambda picture: places[picture.entry.id])
        for control, own in uses.items()
    }


def before_and_after(state: SiteState) -> list[BeforeAndAfter]:
    """Pair each fault with its fix, newest first, if either has a photo. A rejected fix is none."""
    unreviewed = {finding.id for finding in state.open_findings}
    pairs = []
    for fault in (*state.of(kinds.Defect), *state.of(kinds.Sediment)):
        fixes = state.fixes(fault)
        shown = [fix for fix in fixes if fix.photos] or (fixes if fault.photos else [])
        if shown:
            name = name_of(fault, state)
            pairs.append(BeforeAndAfter(name, fault, shown[-1], fault.id in unreviewed))
    return sorted(pairs, key=lambda pair: pair.after.at, reverse=True)


def withdrawn_photos(state: SiteState) -> int:
    """Count the photos that only voided entries, or versions since corrected, still name."""
    histories = state.history.versions_by_id.values()
    named = {digest for one in histories for entry in one.entries for digest in entry.photos}
    return len(named.difference(*(entry.photos for entry in state.by_id.values())))


def may_be_a_strangers(entry: Entry) -> bool:
    return entry.also_by_link or entry.recorded_by is kinds.RecordedBy.LINK


def struck_photos(state: SiteState) -> set[str]:
    """Return the photos that came by a link and were voided or rejected. No outsider sees them."""
    histories = state.history.versions_by_id.values()
    sent = {d for one in histories for e in one.entries if may_be_a_strangers(e) for d in e.photos}
    rejected = {
        digest
        for report in state.of(kinds.RepairReported)
        if isinstance(repair_reports.answer(report, state), kinds.RepairRejected)
        for digest in report.photos
    }
    # Sending a rejected photo again does not bring it back. Accepting it does.
    standing = (
        set(entry.photos) - rejected if isinstance(entry, kinds.RepairReported) else entry.photos
        for entry in state.by_id.values()
    )
    return sent.difference(*standing)
