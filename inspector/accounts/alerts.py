"""Security alerts: mail that tells a user that their sign-in details have changed."""

from datetime import datetime

from sqlmodel import Session

from inspector.core.formatting import TimeFormatter
from inspector.models.tables import Installation, User
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection


def send_alert(db: Session, user: User, title: str, now: datetime) -> None:
    when = TimeFormatter(Installation.of(db).city.zone).stamp(now)
    paragraphs = [
        f"This was on {when}, for {user.email}.",
        "If you did not expect it, reset your password and tell an admin at once.",
    ]
    section = MailSection(title, paragraphs, button="See your sign-ins", path="/account#sign-ins")
    reason = "Changes to how you sign in are always mailed to you."
    message = MailMessage(title, [section], reason)
    outbox.enqueue(db, outbox.fresh_key("alert"), user.email, message, now)
