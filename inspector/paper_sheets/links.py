"""The link in a sheet's QR code. It takes photos into the log, and shows nothing of it."""

import hashlib
import secrets
from datetime import datetime

from sqlmodel import Session, col, select, update

from inspector.accounts import access_log
from inspector.accounts.link_secrets import derive, digest_of
from inspector.accounts.throttle import Limit
from inspector.core import quotas
from inspector.core.calendar import DAY, day_of
from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import ENGLISH, speaking, tr, tr_later
from inspector.core.runtime import Runtime, utc_now
from inspector.duties.load import load_state, lock_site
from inspector.duties.paths import entry_path
from inspector.duties.recipients import staff
from inspector.logbook.photos import originals
from inspector.logbook.submit import submit_entries
from inspector.models.actor import NO_ACCOUNT, Actor
from inspector.models.entries import PaperSheet
from inspector.models.tables import SheetLink, Site, User
from inspector.notify import outbox
from inspector.notify.message import MailSection, about_site

PHOTO_LIMIT, LINK_LIMIT = 15 * 2**20, 1000 * 2**20
SENDING = Limit("sheet", 20, DAY, tr_later("Call the city, or try again tomorrow."))


def secret_of(link: SheetLink, key: str) -> str:
    return derive(key, "sheet", link.nonce)


def takes_sheets(site: Site) -> bool:
    return site.on_paper and not site.closed_at


def live_link(db: Session, site: Site, key: str) -> SheetLink | None:
    links = db.exec(select(SheetLink).where(SheetLink.site_id == site.id, ~col(SheetLink.revoked)))
    working = [link for link in links if digest_of(secret_of(link, key)) == link.digest]
    return working[0] if working and takes_sheets(site) else None


def make_link(db: Session, site: Site, key: str, user: User, now: datetime) -> None:
    """Give a locked site a link, unless it has one."""
    if takes_sheets(site) and not live_link(db, site, key):
        link = SheetLink(site_id=site.id, digest="", nonce=secrets.token_hex(16), created=now)
        link.digest = digest_of(secret_of(link, key))
        db.add(link)
        access_log.record(db, "token", user, f"Sheet link made for {site.name} ({site.id})", now)


def revoke(db: Session, site: Site, user: User, now: datetime) -> None:
    live = col(SheetLink.site_id) == site.id, ~col(SheetLink.revoked)
    if db.exec(update(SheetLink).where(*live).values(revoked=True)).rowcount:
        access_log.record(db, "token", user, f"Sheet link revoked for {site.name} ({site.id})", now)


def find_by_secret(db: Session, key: str, secret: str) -> tuple[SheetLink, Site]:
    query = select(SheetLink, Site).join(Site).where(SheetLink.digest == digest_of(secret))
    for link, site in db.exec(query).all():
        if live_link(db, site, key) is link:
            return link, site
    raise NotFound(tr("This code no longer works. Keep the sheet, and ask the city for new ones."))


def receive(runtime: Runtime, secret: str, photo: bytes, name: str | None) -> None:
    """Log a photo of a sheet. The same photo, sent again, adds nothing."""
    if len(photo) > PHOTO_LIMIT:
        most = tr("A photo may be {size} MB at most.", size=PHOTO_LIMIT >> 20)
        raise Invalid.field("photo", most)
    media_type, digest = originals.photo_type(photo), hashlib.sha256(photo).hexdigest()
    entry_id = f"sheet-{digest[:32]}"
    with runtime.database.write() as db:
        link, site = find_by_secret(db, runtime.secret_key, secret)
        SENDING.count(db, site.id, utc_now())
        if not originals.site_photos(db, site.id, [digest]):
            _take_room(db, link, len(photo))
            quotas.spend(db, site.quota_id, "files", len(photo))
    file = originals.put_file(runtime, photo, media_type)
    sender = Actor(None, (name or "Someone") + NO_ACCOUNT, by_link=True)
    with runtime.database.write() as db:
        site, now = lock_site(db, site.id), utc_now()
        find_by_secret(db, runtime.secret_key, secret)
        state = load_state(db, site, now)
        if entry_id not in state.history.first_ids:
            originals.attach_to_site(db, site.id, sender, file)
            sheet = PaperSheet(
                id=entry_id, kind="paper_sheet", at=state.local(now), photos=(digest,), made_by=name
            )
            submit_entries(db, site, sender, [sheet], now)
            _tell_staff(db, site, sheet, now)


def _tell_staff(db: Session, site: Site, sheet: PaperSheet, now: datetime) -> None:
    """Mail staff of a site's first sheet of the day."""
    section = MailSection(
        "A photo of the paper log has come",
        [
            "It settles nothing until you enter the inspection's date from it.",
            "If it shows something else, void it. The public then no longer sees it.",
        ],
        button="See the sheet",
        path=entry_path(site.id, sheet.id),
    )
    key = f"sheet:{site.id}:{day_of(now, site.zone)}"
    with speaking(ENGLISH):
        message = about_site(site.name, section, "You are on the city's staff.")
    outbox.enqueue_for(db, key, staff(db, "notices"), message, now)


def _take_room(db: Session, link: SheetLink, size: int) -> None:
    total = col(SheetLink.uploaded) + size
    room = update(SheetLink).where(col(SheetLink.id) == link.id, total <= LINK_LIMIT)
    if not db.exec(room.values(uploaded=total)).rowcount:
        full = tr("This link has taken all the photos that it can. Ask for a new one.")
        raise Invalid.field("", full)
