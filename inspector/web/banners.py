"""Warnings about the server and its rulebooks, shown at the top of every page."""

from dataclasses import dataclass, field

from flask import g, request, url_for
from sqlmodel import Session, col, select

from inspector.core.address import is_loopback
from inspector.core.languages import tr
from inspector.duties.health import is_in_future
from inspector.models.tables import FeedState, Message, Site
from inspector.models.tables.ops import MAIL, PUSH, TEXT
from inspector.notify.delivery import holds_with_messages
from inspector.ops.clock_faults import open_faults
from inspector.rain.outage_alerts import TOO_LONG, is_silent
from inspector.rulebooks.endings import endings
from inspector.web import context
from inspector.web.page_facts import page_facts

HELD = {
    MAIL: "Mail could not be delivered, so all of it is being held.",
    PUSH: "Push notifications are not going out.",
    TEXT: "Text messages are not going out.",
}


@dataclass(frozen=True)
class Banner:
    text: str
    link: str | None = None
    link_text: str = field(default_factory=lambda: tr("See the status"))


def banners() -> list[Banner]:
    db, status = context.read(), url_for("ops.status") if g.actor.admin else None
    found = []
    if not page_facts().jobs_are_running:
        text = tr(
            "The background jobs are not running: rain is not read and reminders are not sent."
        )
        found.append(Banner(text, status))
    if is_in_future(page_facts().last_check, context.now()):
        found.append(
            Banner(tr("The server's clock went back, so duties may be shown wrongly."), status)
        )
    elif g.actor.admin and open_faults(db):
        found.append(Banner("The server's clock went back.", status))
    found += _about_the_address()
    if g.actor.staff and not (g.actor.admin or context.can_mail()):
        found.append(Banner("No mail server is set, so nobody is emailed. Tell people yourself."))
    if g.actor.admin:
        if not context.can_mail():
            found.append(
                Banner(tr("No mail server is set, so mail is waiting in the outbox."), status)
            )
        rules = url_for("rules_admin.listing")
        found += [
            Banner(one.text, rules, "Add its successor") for one in endings(db, context.now())
        ]
        found += [Banner(text, status) for text in _delivery_warnings(db)]
        if db.exec(select(Site.id).where(col(Site.sweep_error).is_not(None)).limit(1)).first():
            found.append(Banner("A site's deadlines could not be checked.", status))
        lately = col(FeedState.tried) > context.now() - TOO_LONG
        if any(is_silent(state) for state in db.exec(select(FeedState).where(lately))):
            found.append(Banner("A rain feed has been silent for six hours or more.", status))
    return found


def _delivery_warnings(db: Session) -> list[str]:
    held = holds_with_messages(db)
    found = [text for channel, text in HELD.items() if channel in held]
    failed = select(Message.id).where(
        Message.channel == MAIL,
        Message.is_unsent(),
        col(Message.error).is_not(None),
    )
    if MAIL not in held and db.exec(failed.limit(1)).first():
        found.append("Some mail could not be delivered.")
    return found


def _about_the_address() -> list[Banner]:
    """A log that one computer keeps for itself, with no mail, needs no other address."""
    address = context.server_address()
    seen_elsewhere = address.misleads and not is_loopback(request.host_url)
    if not g.actor.admin:
        text = tr("Links that you share will not open until an admin gives the server's address.")
        return [Banner(text)] if seen_elsewhere else []
    if seen_elsewhere or not address.is_confirmed or (address.misleads and context.can_mail()):
        page = url_for("city_settings.address")
        action = tr("Change the address") if address.is_loopback else tr("Confirm the address")
        return [Banner(address.fault or "", page, action)]
    return []
