"""Emails the city the notices that a permittee asks to have sent."""

from datetime import datetime

from sqlmodel import Session

from inspector.core.formatting import one_line
from inspector.core.runtime import Letterhead
from inspector.duties.paths import entry_path
from inspector.duties.recipients import staff
from inspector.logbook.append import Appended
from inspector.logbook.forms.site import NOTICES
from inspector.models.entries import ControlInstalled, Notice
from inspector.models.tables import Site
from inspector.notify import outbox
from inspector.notify.message import Item, Letter
from inspector.rules.books.checklist import catalogue
from inspector.rules.site_state import Facts


def forward_notices(
    db: Session, head: Letterhead, site: Site, done: Appended, now: datetime
) -> None:
    earlier = {notice.id for notice in done.before.of(Notice) if notice.send}
    for notice in done.after.of(Notice):
        if notice.send and notice.id not in earlier:
            letter = _letter(notice, site, done.after)
            for user in staff(db, "notices", designees=True):
                key = f"notice:{site.head}:{notice.id}:{user.id}"
                outbox.post(db, head, key, user.email, letter, now)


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
        receipt=site.receipt,
        button="Open the notice",
        path=entry_path(site.id, notice.id),
    )
    return Letter(f"{site.name}: {item.title}", [item], "You receive notices for the city.")
