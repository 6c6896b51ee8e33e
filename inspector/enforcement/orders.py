"""Stop-work orders: everyone responsible is told when one comes, changes or goes."""

from collections.abc import Iterator
from datetime import datetime

from sqlmodel import Session

from inspector.duties.paths import site_path
from inspector.duties.people import members_of, responsible_for
from inspector.logbook.append import Appended
from inspector.mail import outbox
from inspector.mail.letter import Item, Letter
from inspector.models.entries import StopWork, StopWorkLifted
from inspector.models.tables import Site
from inspector.rules.facts import Facts, first
from inspector.rules.wording import one_line
from inspector.runtime import Letterhead

GROUNDS = {
    "no_permit": "Land is being disturbed without a permit",
    "plan_not_followed": "The erosion control plan is not being followed",
    "conditions_not_met": "The permit's conditions are not being met",
}
CITATION = "Whitewater requirements, 5.01 definition 50"


def announce_orders(
    db: Session, head: Letterhead, site: Site, done: Appended, now: datetime
) -> None:
    for order_id, subject, title, paragraphs, in_force in _news(done.before, done.after):
        members = {user.email for user in members_of(db, site.id)}
        for email in sorted(members | responsible_for(site)):
            item = Item(
                title,
                paragraphs,
                place=one_line(", ".join(filter(None, [site.name, site.profile.address]))),
                fine_print=f"{CITATION}. This email is a notification, not formal service.",
                button="Open the site",
                path=site_path(site.id) if email in members else None,
                urgent=in_force,
            )
            reason = "You are on this site's crew, or on record as its owner or permittee."
            letter = Letter(f"{subject}: {site.name}", [item], reason)
            outbox.post(db, head, f"order:{site.head}:{order_id}:{email}", email, letter, now)


def _news(before: Facts, after: Facts) -> Iterator[tuple[str, str, str, list[str], bool]]:
    earlier = {order.id: order for order in before.orders_in_force}
    for order in after.orders_in_force:
        old = earlier.pop(order.id, None)
        if old != order:
            subject = "Stop-work order corrected" if old else "Stop-work order"
            yield (
                order.id,
                subject,
                "Stop all construction on this site",
                _terms(order, after),
                True,
            )
    others = ["Another stop-work order is still in force."] if after.orders_in_force else []
    for order in earlier.values():
        lift = first(after.following(StopWorkLifted).get(order.id, []), order.at)
        ending = lift or after.history.threads[order.id].void
        word = "lifted" if lift else "withdrawn"
        told = [f"The order of {after.say.stamp(order.at)} is no longer in force."]
        told += [f"{ending.author}: {ending.note}"] if ending and ending.note else []
        title = f"The stop-work order is {word}"
        yield order.id, f"Stop-work order {word}", title, told + others, bool(others)


def _terms(order: StopWork, facts: Facts) -> list[str]:
    return [
        f"A stop-work order dated {facts.say.stamp(order.at)} was recorded by {order.author}.",
        f"Grounds: {'. '.join(GROUNDS[ground] for ground in order.grounds)}.",
        order.note,
        "Inspections and other deadlines keep running while work is stopped.",
    ]
