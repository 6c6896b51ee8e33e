"""The mail for each step of an application."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from inspector.accounts import credentials
from inspector.core.formatting import one_line
from inspector.core.runtime import MailSender
from inspector.duties import paths
from inspector.duties.recipients import staff
from inspector.models.tables import ApplicationEvent, User
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection
from inspector.permits.cases import SHORT_TITLES, Case
from inspector.permits.checks import standards

LINK_LIFE = timedelta(days=60)
NOT_YET = "This is not yet a permit. No work may start until one is issued."
AS_OWNER = "The application names you as the owner."
LEAD_INS = {"recommended": "Their advice: ", "denied": "Why: ", "approved": "Special conditions: "}


def item_names(case: Case, version: int) -> dict[str, str]:
    """Of everything that a comment can be about."""
    answers = case.version(version)
    return (
        {page.key: page.title for page in answers.pages}
        | {field.name: field.label for field in answers.fields() if field.widget == "item"}
        | {key: f"{one.title} ({one.section})" for key, one in standards().items()}
    )


def _item(case: Case, title: str, paragraphs: Sequence[str]) -> MailSection:
    application = case.application
    return MailSection(
        title,
        [f"{case.title}, application {application.number}.", *filter(None, paragraphs)],
        place=one_line(application.name),
        button="Open the application",
        path=paths.application_path(application.id),
    )


def _post(
    case: Case,
    sender: MailSender,
    event: ApplicationEvent,
    email: str,
    item: MailSection,
    reason: str,
) -> None:
    opens_alone = (item.path or "").startswith("/accept/")
    # A project's two applications go through the same steps, often on the same day.
    subject = f"{case.application.name} ({SHORT_TITLES[case.application.permit]}): {item.title}"
    letter = MailMessage(subject, [item], reason, secret=opens_alone)
    outbox.enqueue(case.db, sender, f"application:{event.id}:{email}", email, letter, event.at)


def _tell_the_applicant(
    case: Case, sender: MailSender, event: ApplicationEvent, item: MailSection
) -> None:
    if case.applicant.active:
        _post(case, sender, event, case.applicant.email, item, "This is your application.")


def mail_staff(
    case: Case,
    sender: MailSender,
    event: ApplicationEvent,
    title: str,
    paragraphs: Sequence[str] = (),
    to: Sequence[User] = (),
) -> None:
    """Its reviewer, unless others are named. With no reviewer, all staff."""
    item = _item(case, title, paragraphs)
    to = to or [user for user in staff(case.db) if user.id == case.application.reviewer_id]
    for user in to or staff(case.db, "applications"):
        _post(case, sender, event, user.email, item, "You handle permit applications for the city.")


def submitted(case: Case, sender: MailSender, event: ApplicationEvent) -> None:
    what = "Application" if event.version == 1 else f"Version {event.version} of the application"
    _tell_the_applicant(case, sender, event, _item(case, f"{what} received", [NOT_YET]))
    mail_staff(case, sender, event, f"{what} to review", [f"From {event.author}."])


def decided(case: Case, sender: MailSender, event: ApplicationEvent) -> None:
    words = event.text and LEAD_INS.get(event.kind, "") + event.text
    if event.kind == "recommended":
        said = [f"{event.author} has finished the review.", words]
        mail_staff(case, sender, event, "Ready for a decision", said, _designees(case))
        return
    names = item_names(case, event.version)
    comments = case.by_item("comment", event.version)
    said = [words, *(f"{names[item]}: {one.text}" for item, one in comments.items())]
    if event.kind == "approved":
        said += [f"The owner, or someone who may act for them, must now sign for it. {NOT_YET}"]
    title = {"returned": "Returned for changes", "denied": "Application denied"}.get(event.kind)
    item = _item(case, title or "Approved, and awaiting the owner's signature", said)
    _tell_the_applicant(case, sender, event, replace(item, fine_print=f"By {event.author}."))
    if event.kind == "approved":
        ask_the_owner(case, sender, event)
    elif event.kind == "denied":
        _tell_the_owner(case, sender, event, "Application denied", words)
    elif case.latest("approved"):
        _tell_the_owner(case, sender, event, "Approval taken back", words)


def _designees(case: Case) -> list[User]:
    return staff(case.db, designees=True)


def signing_address(case: Case) -> str | None:
    """Return where the signing link goes. An owner who is the applicant needs none."""
    email: str | None = case.submitted.values.get("owner_email")
    return None if email == case.applicant.email and case.applicant_can_act else email


def ask_the_owner(case: Case, sender: MailSender, event: ApplicationEvent) -> None:
    if email := signing_address(case):
        said = ["The city has approved it. Read the conditions, and sign to accept them.", NOT_YET]
        item = _item(case, "A permit awaits your signature", said)
        item = replace(item, button="Read and sign", path=_owners_link(case, event))
        _post(case, sender, event, email, item, AS_OWNER)


def _tell_the_owner(
    case: Case, sender: MailSender, event: ApplicationEvent, title: str, words: str
) -> None:
    """Tell the owner who was last asked to sign that no permit will follow from it."""
    for approval in case.of("approved")[-1:]:
        if email := case.version(approval.version).values.get("owner_email"):
            said = [words, "The earlier approval, and any signature for it, no longer count."]
            item = _item(case, title, [*said, "No work may start without a permit."])
            _post(case, sender, event, email, replace(item, button=None, path=None), AS_OWNER)


def withdrawn(case: Case, sender: MailSender, event: ApplicationEvent, *, by_staff: bool) -> None:
    title = "Withdrawn by the city" if by_staff else "Withdrawn by its applicant"
    mail_staff(case, sender, event, title)
    _tell_the_owner(case, sender, event, title, "")


def reassigned(case: Case, sender: MailSender, event: ApplicationEvent, former: User) -> None:
    said = [f"{event.author} has moved it from {former.name} to {case.applicant.name}."]
    _tell_the_applicant(case, sender, event, _item(case, "This application is now yours", said))
    if former.active:
        item = replace(_item(case, "Moved to another account", said), button=None, path=None)
        _post(case, sender, event, former.email, item, "This was your application.")


def _owners_link(case: Case, event: ApplicationEvent) -> str:
    label = f"{case.application.id}:{event.version}"
    secret = credentials.issue(case.db, "acceptance", None, event.at, LINK_LIFE, label)
    return paths.fill(paths.ACCEPT, secret=secret)


def accepted(case: Case, sender: MailSender, event: ApplicationEvent) -> None:
    said = [f"{event.author} has accepted its conditions."]
    mail_staff(case, sender, event, "Ready to issue", said, _designees(case))
    _tell_the_applicant(
        case, sender, event, _item(case, "Signed, and ready to issue", [*said, NOT_YET])
    )


def issued(case: Case, sender: MailSender, event: ApplicationEvent, receipt: str) -> None:
    first = "Before work starts, give the city the notice that the permit asks for."
    item = _item(case, f"Permit {case.application.permit_number} is issued", [event.text, first])
    item = replace(item, receipt=receipt, button="Open the permit")
    _tell_the_applicant(case, sender, event, item)
    for email in filter(None, map(case.submitted.values.get, ("owner_email", "applicant_email"))):
        theirs = replace(item, path=_owners_link(case, event))
        _post(case, sender, event, email, theirs, "The permit names you.")
