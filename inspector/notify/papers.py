"""Mails the city's other papers to a site's people, and their requests to the city."""

from datetime import datetime

from sqlmodel import Session

from inspector.core.formatting import one_line
from inspector.core.runtime import Letterhead
from inspector.duties.cache import all_duties
from inspector.duties.paths import entry_path
from inspector.duties.recipients import responsible_for, staff
from inspector.logbook.append import Appended
from inspector.logbook.display.entry_fields import Describer
from inspector.logbook.display.entry_names import numbered
from inspector.logbook.forms import FORMS
from inspector.models.entries import (
    SERVABLE,
    Entry,
    FixAccepted,
    FixRejected,
    NoRunoffRejected,
    Paper,
    ReinspectionRequested,
    Request,
    StopWork,
    StopWorkLifted,
)
from inspector.models.tables import Site
from inspector.notify import outbox
from inspector.notify.message import Item, Letter
from inspector.notify.notify_site import NOT_SERVICE, misaddressed, tell_the_site, terms_of
from inspector.rules.site.corrections import Thread

DECISIONS = (Paper, FixAccepted, FixRejected, NoRunoffRejected)
TOLD_AS_ORDERS = (StopWork, StopWorkLifted)


def correspond(db: Session, head: Letterhead, site: Site, done: Appended, now: datetime) -> None:
    history = done.after.history
    for email in misaddressed(done) - responsible_for(site):
        _apologize(db, head, site, email, now)
    for record in (row.record for row in done.rows):
        if record.entry.id in done.before.history.first_ids:
            continue
        thread = history.thread(record.entry.amends or record.entry.id)
        entry = history.as_counted(thread)
        if isinstance(entry, Request) and not thread.void:
            _ask(db, head, site, entry, Describer(done.after, all_duties(db, site.id, now)), now)
        elif record.side == "city" and _is_decision(entry):
            item = _decision(site, thread, entry, Describer(done.after))
            tell_the_site(db, head, site, done, f"paper:{thread.id}", item.title, item)


def _apologize(db: Session, head: Letterhead, site: Site, email: str, now: datetime) -> None:
    """The message names nobody, since it goes to a stranger."""
    said = ["The city's transfer of this site's permit gave your address by mistake. Ignore it."]
    item = Item("Withdrawn: Permit transferred", said, place=one_line(site.name))
    letter = Letter(f"{item.title}: {site.name}", [item], "You were mailed the transfer.")
    outbox.post(db, head, f"misaddressed:{site.head}:{email}", email, letter, now)


def _is_decision(entry: Entry) -> bool:
    return isinstance(entry, DECISIONS) and not isinstance(entry, TOLD_AS_ORDERS)


def _decision(site: Site, thread: Thread, entry: Entry, describer: Describer) -> Item:
    title, paragraphs = numbered(entry), [FORMS[entry.kind].lead, *terms_of(entry, describer)]
    if thread.void:
        title = f"Withdrawn: {title}"
        dated = describer.facts.say.stamp(entry.at)
        paragraphs = [f"The city has withdrawn its entry of {dated}.", f"Why: {thread.void.note}"]
    elif len(thread.versions) > 1:
        title = f"Corrected: {title}"
    return Item(
        title,
        list(filter(None, paragraphs)),
        fine_print=f"Recorded by {(thread.void or entry).author}. {NOT_SERVICE}",
        button="Open it",
        path=entry_path(site.id, thread.id),
        urgent=entry.kind in SERVABLE and not thread.void,
    )


def _ask(
    db: Session, head: Letterhead, site: Site, request: Request, describer: Describer, now: datetime
) -> None:
    item = Item(
        numbered(request),
        [*terms_of(request, describer), f"From {request.author}."],
        place=one_line(site.name),
        button="Open the request",
        path=entry_path(site.id, request.id),
    )
    letter = Letter(f"{site.name}: {item.title}", [item], "You receive requests for the city.")
    for user in staff(db, "requests", designees=not isinstance(request, ReinspectionRequested)):
        outbox.post(
            db, head, f"request:{site.head}:{request.id}:{user.id}", user.email, letter, now
        )
