"""Emails the city the notices that a permittee asks to have sent."""

from datetime import datetime

from sqlmodel import Session, col, select

from inspector.duties.paths import site_path
from inspector.logbook.append import Appended
from inspector.mail import outbox
from inspector.mail.letter import Item, Letter
from inspector.models.entries import ControlInstalled, Notice
from inspector.models.tables import Site, User
from inspector.rules.facts import Facts
from inspector.rules.practices import catalogue
from inspector.rules.wording import one_line
from inspector.runtime import Letterhead

NOTICES = {
    "start": "The start of land disturbance",
    "installation": "Controls installed",
    "stormwater_start": "The start of stormwater work",
    "stormwater_completion": "Finished stormwater work",
}


def forward_notices(
    db: Session, head: Letterhead, site: Site, done: Appended, now: datetime
) -> None:
    earlier = {notice.id for notice in done.before.of(Notice) if notice.send}
    for notice in done.after.of(Notice):
        if notice.send and notice.id not in earlier:
            letter = _letter(notice, site, done.after)
            for user in _addressees(db):
                key = f"notice:{site.head}:{notice.id}:{user.id}"
                outbox.post(db, head, key, user.email, letter, now)


def _addressees(db: Session) -> list[User]:
    """Notices are owed to the Director, so designees get them. With none, all staff do."""
    staff = db.exec(select(User).where(User.role == "city", col(User.active).is_(True))).all()
    designees = [user for user in staff if user.designee]
    return [user for user in designees or staff if "notices" not in user.muted]


def _letter(notice: Notice, site: Site, facts: Facts) -> Letter:
    controls = [
        f"{control.label} ({catalogue().name_of(control.practice)}), {facts.say.day(control.at)}"
        for control in map(facts.by_id.get, notice.refs)
        if isinstance(control, ControlInstalled)
    ]
    given = f"Given by {notice.author}, {facts.say.stamp(notice.at)}."
    item = Item(
        f"Notice: {NOTICES[notice.about].lower()}",
        list(filter(None, [given, "\n".join(controls), notice.note])),
        place=one_line(site.name),
        button="Open the site",
        path=site_path(site.id),
    )
    return Letter(f"{site.name}: {item.title}", [item], "You receive notices for the city.")
