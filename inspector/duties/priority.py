"""Stores each site's rank and its reasons for attention, so that no list replays a log."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from sqlalchemy import bindparam, exists
from sqlmodel import Session, col, select

from inspector.core.formatting import full_date, one_line
from inspector.core.languages import ENGLISH, speaking
from inspector.duties.changes import AFTER_DEADLINE, GRANTS, load_changes
from inspector.duties.recipients import has_crew_account
from inspector.models.entries import SERVER_NAME, CityVisit, Entry, Paper, RecordClosed, Work
from inspector.models.statements import among, fetch
from inspector.models.tables import DutyChange, OrderDraft, Site, SitePhoto, StaffNote
from inspector.rules.duty import Duty
from inspector.rules.site.priority import START_EXPECTED_WITHIN, reasons_for, reuse
from inspector.rules.site.priority_reasons import (
    RECENT,
    Concern,
    Place,
    Reason,
    Weight,
    desk,
    entry_reason,
    go,
)
from inspector.rules.site_state import SiteState, latest

# A site's worst reason ranks it. Their number only breaks a tie.
TIE_BREAKERS = 100
CLOSED_RANK = 1

_NOTES = (
    select(StaffNote)
    .where(StaffNote.site_id == bindparam("site"))
    .order_by(col(StaffNote.at).desc(), col(StaffNote.id))
)
_DRAFTS = select(OrderDraft.id, OrderDraft.author).where(
    OrderDraft.site_id == bindparam("site"), OrderDraft.state == "submitted"
)
# Most sites have none of these, and one statement says so.
_HAS_ANY = select(
    _NOTES.order_by(None).exists(),
    _DRAFTS.exists(),
    exists().where(
        col(DutyChange.site_id) == bindparam("site"), col(DutyChange.kind) == AFTER_DEADLINE
    ),
)
_SENT = (
    select(SitePhoto.digest, Site.id, Site.name)
    .join(Site)
    .where(among(col(SitePhoto.digest), "digests"))
    .order_by(col(SitePhoto.id).desc())
)


@speaking(ENGLISH)  # Only staff read the reasons, whoever's request stores them.
def update_priority(
    db: Session, site: Site, state: SiteState, duties: Sequence[Duty]
) -> list[datetime]:
    """Store a site's reasons and rank. Return the times at which a reason starts or ends."""
    ((has_notes, has_drafts, has_changes),) = fetch(db, _HAS_ANY, site=site.id)
    found = [
        *reasons_for(state, duties, site.created),
        *_note_reasons(staff_notes(db, site.id) if has_notes else [], state),
        *(_draft_reasons(db, site) if has_drafts else ()),
        *(_change_reasons(db, site, state) if has_changes else ()),
        *_photo_reasons(db, site, state),
        *_crew_reasons(db, site, state),
    ]
    holding = {reason.key: reason for reason in found if reason.holds(state.now)}
    reasons = sorted(holding.values(), key=lambda reason: -reason.weight)
    site.reasons = [reason.model_dump(mode="json", exclude_defaults=True) for reason in reasons]
    site.concerns = sum({reason.concern for reason in reasons})
    site.rank = CLOSED_RANK if state.close_out and not reasons else _rank(reasons)
    on_site, at_desk = errands(reasons, "site"), errands(reasons, "desk")
    site.visit_rank = _rank(on_site) if on_site else None
    site.desk_rank = _rank(at_desk) if at_desk else None
    return [moment for reason in found for moment in (reason.since, reason.until) if moment]


def _rank(worst_first: Sequence[Reason]) -> int:
    weights = [reason.weight for reason in worst_first if reason.weight]
    return -(weights[0] * TIE_BREAKERS + min(len(weights), TIE_BREAKERS - 1)) if weights else 0


def errands(reasons: Iterable[Reason], place: Place) -> list[Reason]:
    return [reason for reason in reasons if reason.errand and reason.errand.place == place]


def reasons_of(site: Site) -> list[Reason]:
    return [Reason.model_validate(stored) for stored in site.reasons]


def never_started(site: Site, now: datetime) -> bool:
    """Return whether a site was permitted long ago but has no start of work on record."""
    if site.permitted_at is None or site.watch_start or site.closed_at:
        return False
    tracked = site.profile.tracked_from or now  # Before then, a start of work starts no clock.
    return tracked <= now and now - site.permitted_at > START_EXPECTED_WITHIN


def staff_notes(db: Session, site_id: str) -> Sequence[StaffNote]:
    return db.exec(_NOTES, params={"site": site_id}).all()


def open_complaints(notes: Sequence[StaffNote], state: SiteState) -> list[StaffNote]:
    """Return the complaints that no later visit, closing or note has answered."""
    dismissed = {note.ref for note in notes if note.kind in ("dismissal", "misfiled")}
    # Closing a duplicate says nothing of what was reported.
    closings = [ending for ending in state.of(RecordClosed) if ending.reason != "duplicate"]
    answers = [*state.of(CityVisit), *closings]
    return [
        note
        for note in notes
        if note.kind == "complaint"
        and note.id not in dismissed
        and not any(_came_after(answer, note.recorded or note.at) for answer in answers)
    ]


def _came_after(entry: Entry, moment: datetime) -> bool:
    # Forms give a time to the minute, so within one minute the order of receipt decides.
    minute = moment.replace(second=0, microsecond=0)
    return entry.at >= minute and max(entry.at, entry.received or entry.at) >= moment


def earthwork_after_closing(notes: Sequence[StaffNote], state: SiteState) -> Entry | None:
    """Return the latest finding of earthwork on a closed site, unless a note has settled it."""
    if state.close_out is None:
        return None
    visits = [visit for visit in state.of(CityVisit) if visit.earth_worked]
    seen = {visit.id for visit in visits}
    found = [*visits, *(work for work in state.of(Work) if work.visit not in seen)]
    latest = max(reversed(found), key=lambda entry: entry.at, default=None)
    settled = {note.ref for note in notes if note.kind == "earthwork"}
    return (
        latest if latest and latest.at > state.close_out.at and latest.id not in settled else None
    )


def _note_reasons(notes: Sequence[StaffNote], state: SiteState) -> Iterator[Reason]:
    if work := earthwork_after_closing(notes, state):
        yield Reason(
            key=f"earthwork:{work.id}",
            concern=Concern.INBOX,
            weight=Weight.NO_PERMIT,
            text=f"Earthwork was found on {state.say.day(work.at)}, after the site was closed",
            errand=go("Earthwork after the site was closed"),
        )
    # Reasons go out by mail, so they say nothing of who complained, or of what.
    for complaint in open_complaints(notes, state):
        text = f"A complaint of {state.say.day(complaint.at)} has had no visit"
        yield Reason(
            key=f"complaint:{complaint.id}",
            concern=Concern.INBOX,
            weight=Weight.COMPLAINT,
            text=text,
            errand=go("A complaint has had no visit"),
        )


def _draft_reasons(db: Session, site: Site) -> Iterator[Reason]:
    for draft in fetch(db, _DRAFTS, site=site.id):
        text = f"A stop-work order drafted by {one_line(draft.author)} awaits a signature"
        yield Reason(
            key=f"draft:{draft.id}",
            concern=Concern.INBOX,
            weight=Weight.ORDER,
            text=text,
            errand=desk("A stop-work order awaits a signature"),
            draft=draft.id,
        )


def _crew_reasons(db: Session, site: Site, state: SiteState) -> Iterator[Reason]:
    """Tell of the server's own mark once a crew has come or gone. Any new mark is the answer."""
    mark = latest(state.paper_marks)
    if mark is None or mark.author != SERVER_NAME or state.close_out:
        return
    if has_crew_account(db, site.id):
        text = "The crew can sign in, but is reminded of no inspection while the log is on paper"
        errand = desk("The crew can sign in: move its log to the app?")
        yield entry_reason(mark, "paper", Concern.INBOX, Weight.REQUEST, text, errand)
    elif mark.since:
        text = f"Nobody is left on the crew, so the log is on paper from {full_date(mark.since)}"
        errand, until = desk("Its crew has left: is the log on paper?"), mark.at + RECENT
        yield entry_reason(
            mark, "no crew", Concern.INBOX, Weight.REQUEST, text, errand, until=until
        )


def _change_reasons(db: Session, site: Site, state: SiteState) -> Iterator[Reason]:
    for change in load_changes(db, site.id):
        granted = change.after and change.after.closed_kind in GRANTS
        if change.kind == AFTER_DEADLINE and not granted:
            duty, day = change.before, state.say.day(change.noticed)
            yield Reason(
                key=f"changed:{duty.key}",
                concern=Concern.RECORD,
                weight=Weight.NONE,
                text=f"Changed after its deadline, on {day}: {duty.label}",
                duty=duty.key,
                until=change.noticed + RECENT,
            )


def _photo_reasons(db: Session, site: Site, state: SiteState) -> Iterator[Reason]:
    recent = [e for e in state.entries if e.photos and state.now - (e.received or e.at) <= RECENT]
    elsewhere = sent_elsewhere_first(db, site.id, (d for entry in recent for d in entry.photos))
    for entry in (entry for entry in recent if not isinstance(entry, Paper)):
        yield from (
            reuse(entry, f"at {elsewhere[d]}", state) for d in entry.photos if d in elsewhere
        )


def sent_elsewhere_first(db: Session, site_id: str, digests: Iterable[str]) -> dict[str, str]:
    """Map each photo that another site received first to that site's name."""
    wanted = list(set(digests))
    sent = fetch(db, _SENT, digests=wanted) if wanted else []
    firsts = {digest: (first, name) for digest, first, name in sent}
    return {digest: name for digest, (first, name) in firsts.items() if first != site_id}
