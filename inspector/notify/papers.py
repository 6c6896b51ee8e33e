"""Mail about the city's decisions (other than stop-work orders), and about requests to the city."""

from datetime import datetime

from sqlmodel import Session

from inspector.core.formatting import one_line
from inspector.core.runtime import MailSender
from inspector.duties.cache import all_duties
from inspector.duties.paths import entry_path
from inspector.duties.recipients import responsible_for, staff
from inspector.logbook.append import Appended
from inspector.logbook.display.entry_fields import EntryFormatter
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
from inspector.notify.message import MailMessage, MailSection
from inspector.notify.notify_site import NOT_SERVICE, misaddressed, notify_site, terms_of
from inspector.rules.site.corrections import EntryVersions

DECISIONS = (Paper, FixAccepted, FixRejected, NoRunoffRejected)
TOLD_AS_ORDERS = (StopWork, StopWorkLifted)


def mail_papers(db: Session, sender: MailSender, site: Site, done: Appended, now: datetime) -> None:
    history = done.after.history
    for email in misaddressed(done) - responsible_for(site):
        _apologize(db, sender, site, email, now)
    for record in (row.record for row in done.rows):
        if record.entry.id in done.before.history.first_ids:
            continue
        entry_versions = history.versions_of(record.entry.amends or record.entry.id)
        entry = history.as_counted(entry_versions)
        if isinstance(entry, Request) and not entry_versions.void:
            _ask(
                db,
                sender,
                site,
                entry,
                EntryFormatter(done.after, all_duties(db, site.id, now)),
                now,
            )
        elif record.side == "city" and _is_decision(entry):
            item = _decision(site, entry_versions, entry, EntryFormatter(done.after))
            notify_site(db, sender, site, done, f"paper:{entry_versions.id}", item.title, item)


def _apologize(db: Session, sender: MailSender, site: Site, email: str, now: datetime) -> None:
    """Retract a transfer that was mailed to the wrong address.

    Name nobody: it goes to a stranger.
    """
    said = ["The city's transfer of this site's permit gave your address by mistake. Ignore it."]
    item = MailSection("Withdrawn: Permit transferred", said, place=one_line(site.name))
    letter = MailMessage(f"{item.title}: {site.name}", [item], "You were mailed the transfer.")
    outbox.enqueue(db, sender, f"misaddressed:{site.head}:{email}", email, letter, now)


def _is_decision(entry: Entry) -> bool:
    return isinstance(entry, DECISIONS) and not isinstance(entry, TOLD_AS_ORDERS)


def _decision(
    site: Site, entry_versions: EntryVersions, entry: Entry, describer: EntryFormatter
) -> MailSection:
    title, paragraphs = numbered(entry), [FORMS[entry.kind].lead, *terms_of(entry, describer)]
    if entry_versions.void:
        title = f"Withdrawn: {title}"
        dated = describer.state.say.stamp(entry.at)
        paragraphs = [
            f"The city has withdrawn its entry of {dated}.",
            f"Why: {entry_versions.void.note}",
        ]
    elif len(entry_versions.versions) > 1:
        title = f"Corrected: {title}"
    return MailSection(
        title,
        list(filter(None, paragraphs)),
        fine_print=f"Recorded by {(entry_versions.void or entry).author}. {NOT_SERVICE}",
        button="Open it",
        path=entry_path(site.id, entry_versions.id),
        urgent=entry.kind in SERVABLE and not entry_versions.void,
    )


def _ask(
    db: Session,
    sender: MailSender,
    site: Site,
    request: Request,
    describer: EntryFormatter,
    now: datetime,
) -> None:
    item = MailSection(
        numbered(request),
        [*terms_of(request, describer), f"From {request.author}."],
        place=one_line(site.name),
        button="Open the request",
        path=entry_path(site.id, request.id),
    )
    letter = MailMessage(f"{site.name}: {item.title}", [item], "You receive requests for the city.")
    for user in staff(db, "requests", designees=not isinstance(request, ReinspectionRequested)):
        outbox.enqueue(
            db, sender, f"request:{site.head}:{request.id}:{user.id}", user.email, letter, now
        )
