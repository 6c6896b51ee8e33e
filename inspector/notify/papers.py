"""Mail about the city's decisions (other than stop-work orders), and about requests to the city."""

from datetime import datetime

from sqlmodel import Session

from inspector.duties.cache import all_duties
from inspector.duties.paths import entry_path
from inspector.duties.recipients import responsible_for, staff
from inspector.logbook.append import Appended
from inspector.logbook.display.entry_fields import EntryFormatter
from inspector.logbook.display.entry_names import numbered
from inspector.logbook.forms import FORMS
from inspector.models import entries as kinds
from inspector.models.entries import SERVABLE, Entry
from inspector.models.tables import Site
from inspector.notify import outbox
from inspector.notify.message import MailSection, about_site
from inspector.notify.notify_site import NOT_SERVICE, misaddressed, notify_site, terms_of
from inspector.rules.site.corrections import EntryVersions

DECISIONS = (kinds.Paper, kinds.FixAccepted, kinds.FixRejected, kinds.NoRunoffRejected)
MAILED_AS_ORDERS = (kinds.StopWork, kinds.StopWorkLifted)


def mail_papers_and_requests(db: Session, site: Site, done: Appended, now: datetime) -> None:
    history = done.after.history
    for email in misaddressed(done) - responsible_for(site):
        _retract_transfer(db, site, email, now)
    for record in (row.record for row in done.rows):
        if record.entry.id in done.before.history.first_ids:
            continue
        versions = history.versions_of(record.entry.amends or record.entry.id)
        entry = history.as_counted(versions)
        if isinstance(entry, kinds.Request) and not versions.void:
            formatter = EntryFormatter(done.after, all_duties(db, site.id, now))
            _mail_request(db, site, entry, formatter, now)
        elif record.side == "city" and _is_decision(entry):
            section = _decision_section(site, versions, entry, EntryFormatter(done.after))
            notify_site(db, site, done, f"paper:{versions.id}", section.title, section)


def _retract_transfer(db: Session, site: Site, email: str, now: datetime) -> None:
    """Retract a transfer that was mailed to the wrong address, naming nobody."""
    text = "The city's transfer of this site's permit gave your address by mistake. Ignore it."
    section = MailSection("Withdrawn: Permit transferred", [text])
    message = about_site(site.name, section, "You were mailed the transfer.")
    outbox.enqueue(db, f"misaddressed:{site.head}:{email}", email, message, now)


def _is_decision(entry: Entry) -> bool:
    return isinstance(entry, DECISIONS) and not isinstance(entry, MAILED_AS_ORDERS)


def _decision_section(
    site: Site, versions: EntryVersions, entry: Entry, formatter: EntryFormatter
) -> MailSection:
    title, paragraphs = numbered(entry), [FORMS[entry.kind].lead, *terms_of(entry, formatter)]
    if versions.void:
        title = f"Withdrawn: {title}"
        dated = formatter.state.say.stamp(entry)
        paragraphs = [f"The city has withdrawn its entry of {dated}.", f"Why: {versions.void.note}"]
    elif len(versions.entries) > 1:
        title = f"Corrected: {title}"
    return MailSection(
        title,
        list(filter(None, paragraphs)),
        fine_print=f"Recorded by {(versions.void or entry).author}. {NOT_SERVICE}",
        button="Open it",
        path=entry_path(site.id, versions.id),
        urgent=entry.kind in SERVABLE and not versions.void,
    )


def _mail_request(
    db: Session, site: Site, request: kinds.Request, formatter: EntryFormatter, now: datetime
) -> None:
    section = MailSection(
        numbered(request),
        [*terms_of(request, formatter), f"From {request.author}."],
        button="Open the request",
        path=entry_path(site.id, request.id),
    )
    message = about_site(site.name, section, "You receive requests for the city.")
    users = staff(db, "requests", designees=not isinstance(request, kinds.ReinspectionRequested))
    outbox.enqueue_for(db, f"request:{site.head}:{request.id}", users, message, now)
