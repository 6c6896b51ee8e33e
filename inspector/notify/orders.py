"""Mail to everyone responsible for a site when a stop-work order is issued, changed or ended."""

from collections.abc import Iterator

from sqlmodel import Session

from inspector.duties.paths import entry_path
from inspector.logbook.append import Appended
from inspector.logbook.display.entry_fields import EntryFormatter
from inspector.models.entries import StopWork
from inspector.models.tables import Site
from inspector.notify.message import MailSection
from inspector.notify.notify_site import NOT_SERVICE, notify_site, terms_of
from inspector.rules.site.orders import number_of, order_status
from inspector.rules.site_state import SiteState

PAUSED = "is paused, not lifted. It is in force again if the stay ends."


def mail_orders(db: Session, site: Site, done: Appended) -> None:
    for order, word, title, paragraphs in _order_changes(done.before, done.after):
        authority = dict(order.heading.wording).get("Authority") if order.heading else None
        section = MailSection(
            title,
            paragraphs,
            fine_print=". ".join(filter(None, [authority and authority.rstrip("."), NOT_SERVICE])),
            button="Open the order",
            path=entry_path(site.id, order.id),
            urgent=bool(done.after.orders_in_force),
        )
        subject = f"Stop-work order {word}".strip()
        notify_site(db, site, done, f"order:{order.id}", subject, section)


def _order_changes(
    before: SiteState, after: SiteState
) -> Iterator[tuple[StopWork, str, str, list[str]]]:
    earlier = {order.id: order for order in before.of(StopWork)}
    others = ["Another stop-work order is still in force."] if after.orders_in_force else []
    for order in (earlier | {order.id: order for order in after.of(StopWork)}).values():
        old, status = earlier.get(order.id), order_status(order.id, after)
        was = order_status(order.id, before).word if old else None
        if status.word == "in force" and (old != order or was != status.word):
            word = "" if old is None else "corrected" if was == status.word else "in force again"
            yield order, word, "Stop all construction on this site", _terms(order, after)
        elif old and was != status.word:
            effect = PAUSED if status.word == "stayed" else "is no longer in force."
            told = [f"The order of {after.say.stamp(order)} {effect}"]
            told += [f"{status.cause.author}: {status.cause.note}"] if status.cause.note else []
            yield order, status.word, f"The stop-work order is {status.word}", told + others


def _terms(order: StopWork, state: SiteState) -> list[str]:
    named = f"Stop-work order {number_of(order)}" if number_of(order) else "A stop-work order"
    return [
        f"{named} was recorded by {order.author}.",
        *terms_of(order, EntryFormatter(state)),
        "Inspections and other deadlines keep running while work is stopped.",
    ]
