"""Mail to a site's crew, owner and permittee about the city's actions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sqlmodel import Session

from inspector.core.formatting import one_line
from inspector.core.languages import ENGLISH, current_language, speaking, tr, tr_later
from inspector.duties.recipients import responsible_for, told_of_papers
from inspector.logbook.append import Appended
from inspector.logbook.display.entry_fields import EntryFormatter
from inspector.models.entries import Entry, PermitTransferred
from inspector.models.tables import Site
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection, and_more

NOT_SERVICE = tr_later("This email is a notification, not formal service.")


def notify_site(
    db: Session,
    site: Site,
    done: Appended,
    topic: str,
    news: Callable[[], Sequence[tuple[str, MailSection]]],
) -> None:
    """Mail the crew, owner and permittee, and any outgoing permittee. Only the crew gets a link.

    `news` words each thing's subject and section. One message holds them all.
    """
    leaving = {done.before.log.site.permittee_email or ""} - {"", *misaddressed(done)}
    members = told_of_papers(db, site.id, done.after.now)
    place = one_line(", ".join(filter(None, dict.fromkeys([site.name, site.profile.address]))))

    def compose(*, linked: bool) -> MailMessage:
        told = sorted(news(), key=lambda one: not one[1].urgent)
        sections = [
            replace(
                section, place=place, receipt=site.receipt, path=section.path if linked else None
            )
            for _, section in told
        ]
        reason = tr("You are on this site's crew, or on record as its owner or permittee.")
        return MailMessage(f"{and_more(told[0][0], len(told) - 1)}: {site.name}", sections, reason)

    for email in sorted(members.union(responsible_for(site), leaving)):
        theirs = partial(compose, linked=email in members)
        outbox.enqueue(db, f"{topic}:{site.head}:{email}", email, theirs, done.after.now)


def misaddressed(done: Appended) -> set[str]:
    """Return the addresses that a correction has just taken off a transfer."""
    return {
        paper.permittee_email
        for paper in done.before.of(PermitTransferred)
        if isinstance(now := done.after.by_id.get(paper.id), PermitTransferred)
        and paper.permittee_email
        and paper.permittee_email != now.permittee_email
    }


@speaking(ENGLISH)
def terms_of(entry: Entry, describer: EntryFormatter) -> list[str]:
    return [f"{part.label}: {part.value}" for part in describer.terms(entry)]


def as_issued(paragraphs: Sequence[str]) -> list[str]:
    """Return a paper's English terms, and tell a reader of another language why they are so."""
    if paragraphs and current_language.get() != ENGLISH:
        return [tr("Its terms follow in English, as the city issued them."), *paragraphs]
    return list(paragraphs)
