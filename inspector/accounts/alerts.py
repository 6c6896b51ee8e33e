"""Mail that tells a person of a change to how they sign in, in case it was not theirs."""

from datetime import datetime

from sqlmodel import Session

from inspector.core.formatting import Times
from inspector.core.runtime import Letterhead
from inspector.models.tables import Installation, User
from inspector.notify import outbox
from inspector.notify.message import Item, Letter


def tell(db: Session, head: Letterhead, user: User, news: str, now: datetime) -> None:
    when = Times(Installation.of(db).city.zone).stamp(now)
    paragraphs = [
        f"This was on {when}, for {user.email}.",
        "If you did not expect it, reset your password and tell an admin at once.",
    ]
    item = Item(news, paragraphs, button="See your sign-ins", path="/account#sign-ins")
    reason = "Changes to how you sign in are always mailed to you."
    outbox.post(db, head, outbox.fresh_key("alert"), user.email, Letter(news, [item], reason), now)
