"""Staff notes, letters, and linking an unpermitted site. Callers hold the site's lock."""

from datetime import datetime

from sqlmodel import Session

from inspector.core.calendar import DAY
from inspector.core.errors import Invalid
from inspector.core.formatting import full_date
from inspector.core.runtime import utc_now
from inspector.duties.load import load_state
from inspector.duties.priority import open_complaints, staff_notes
from inspector.duties.refresh import refresh
from inspector.logbook.display.entry_names import numbered
from inspector.logbook.submit import submit_entries
from inspector.models import entries as kinds
from inspector.models.actor import Actor
from inspector.models.statements import insert_once
from inspector.models.tables import Site, StaffNote
from inspector.rules.site_state import SiteState

TERMS = {"kind", "note", "duties", "photos", "remedy", "fix_by"}
NOTE_CONTENT = {"site_id", "kind", "text", "complainant", "contact", "photos", "ref"}


def add_note(db: Session, site: Site, note: StaffNote) -> None:
    if insert_once(db, note):
        refresh(db, site, utc_now())
        return
    kept = db.get_one(StaffNote, note.id)
    if kept.model_dump(include=NOTE_CONTENT) != note.model_dump(include=NOTE_CONTENT):
        raise Invalid.field("", "This form was already sent with other words. Open a new one.")


def repeat_questions(kind: str, state: SiteState) -> list[str]:
    """Return a question if a paper of this kind still runs, so that another may be a repeat."""
    today = state.day(state.now)
    letters = [
        letter
        for letter in state.of(kinds.Demand)
        if state.now - letter.at < DAY or (letter.fix_by and letter.fix_by >= today)
    ]
    running = [
        p
        for p in (*letters, *state.awaiting(kinds.StopWork, kinds.StopWorkLifted))
        if p.kind == kind
    ]
    return [
        f"{numbered(paper)} was issued on {full_date(state.day(paper.at))}, and still stands. "
        "Issue another?"
        for paper in running[-1:]
    ]


def issue_letter(
    db: Session, site: Site, actor: Actor, letter: kinds.Demand, now: datetime
) -> None:
    """Issue a warning or notice once. The same id with different text is refused."""
    issued = load_state(db, site, now).history.versions_by_id.get(letter.id)
    if issued is None:
        submit_entries(db, site, actor, [letter.model_copy(update={"at": now})], now)
    elif issued.entries[0].model_dump(include=TERMS) != letter.model_dump(include=TERMS):
        raise Invalid.field("", "This letter is already issued. Correct it from its entry.")


def link_record(db: Session, old: Site, permitted: Site, actor: Actor, now: datetime) -> None:
    """Close a site that had no permit, and copy its start of work to the permitted site."""
    ours, theirs = load_state(db, old, now), load_state(db, permitted, now)
    if any(link.site_id == permitted.id for link in ours.of(kinds.RecordLinked)):
        return
    if ours.of(kinds.PermitIssued) or ours.close_out:
        raise Invalid.field("", "Only an open site with no permit can be linked to another.")
    if not theirs.of(kinds.PermitIssued):
        raise Invalid.field("", "That site has no permit on record.")
    if theirs.close_out:
        raise Invalid.field("", "That site is closed, so no work can go on in its log.")
    if open_complaints(staff_notes(db, old.id), ours):
        raise Invalid.field("", "A complaint about this site awaits a visit or a note. Answer it.")
    link_id = f"link-{old.id}-{old.length}"
    link = kinds.RecordLinked(
        id=link_id, kind="record_linked", at=now, site_id=permitted.id, site_name=permitted.name
    )
    submit_entries(db, old, actor, [link], now)
    text = f"The city's earlier log of this work: {old.name}"
    note = StaffNote(
        id=link_id,
        site_id=permitted.id,
        kind="link",
        at=now,
        author=actor.name,
        text=text,
        ref=old.id,
    )
    add_note(db, permitted, note)
    begun, logged = ours.start_of_work, theirs.start_of_work
    if begun and (logged is None or begun.at < logged.at):
        seen = "From the city's earlier log of this work."
        start = kinds.WorkStarted(id=link_id, kind="work_started", note=seen, **begun.timing())
        submit_entries(db, permitted, actor, [start], now)
