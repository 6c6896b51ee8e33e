"""Mail to a site's crew, owner and permittee about the city's actions."""

from dataclasses import replace

from sqlmodel import Session

from inspector.core.formatting import one_line
from inspector.duties.recipients import members_of, responsible_for
from inspector.logbook.append import Appended
from inspector.logbook.display.entry_fields import EntryFormatter
from inspector.models.entries import Entry, PermitTransferred
from inspector.models.tables import Site
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection

NOT_SERVICE = "This email is a notification, not formal service."


def notify_site(
    db: Session, site: Site, done: Appended, topic: str, subject: str, section: MailSection
) -> None:
    """Mail the crew, owner and permittee, and any outgoing permittee. Only the crew gets a link."""
    leaving = {done.before.log.site.permittee_email or ""} - {"", *misaddressed(done)}
    members = {user.email for user in members_of(db, site.id)}
    place = one_line(", ".join(filter(None, [site.name, site.profile.address])))
    reason = "You are on this site's crew, or on record as its owner or permittee."
    for email in sorted(members.union(responsible_for(site), leaving)):
        theirs = replace(
            section,
            place=place,
            receipt=site.receipt,
            path=section.path if email in members else None,
        )
        message = MailMessage(f"{subject}: {site.name}", [theirs], reason)
        outbox.enqueue(db, f"{topic}:{site.head}:{email}", email, message, done.after.now)


def misaddressed(done: Appended) -> set[str]:
    """Return the addresses that a correction has just taken off a transfer."""
    return {
        paper.permittee_email
        for paper in done.before.of(PermitTransferred)
        if isinstance(now := done.after.by_id.get(paper.id), PermitTransferred)
        and paper.permittee_email
        and paper.permittee_email != now.permittee_email
    }


def terms_of(entry: Entry, describer: EntryFormatter) -> list[str]:
    return [f"{part.label}: {part.value}" for part in describer.terms(entry)]
