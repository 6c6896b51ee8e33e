"""Rain reminders for a site on paper. Nobody has seen its log, so none says that it lapsed."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, select, update

from inspector.core.formatting import TimeFormatter, one_line
from inspector.core.languages import speaking, tr, tr_later
from inspector.duties.load import load_log
from inspector.duties.paths import PAPER_CONTACT, fill
from inspector.duties.recipients import members_of
from inspector.models.statements import insert_once
from inspector.models.tables import Message, PaperContact, Site, StormRow
from inspector.notify import outbox
from inspector.notify.delivery import unclaimed
from inspector.notify.message import MailMessage, MailSection
from inspector.notify.reminders.retractions import RAIN_CHANGED
from inspector.rules.assess import rain_duties
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import DutyGroup, group_duties, twin_key
from inspector.rules.site_state import SiteState

# No storm's inspection is due later than this, so a site with no newer storm is not loaded.
RECENT = timedelta(days=10)
# Two rulebooks' thresholds are reached at different hours of one storm.
SAME_STORM = timedelta(hours=12)
WITHDRAWN = ":withdrawn"
REASON = tr_later("The city has this address for the site. You get one reminder for each storm.")


def contacts_of(db: Session, site: Site) -> list[PaperContact]:
    """List who is reminded, or has stopped it. The permittee and the crew may have no row yet."""
    crew = (u.email for u in members_of(db, site.id) if u.password_hash and "rain" not in u.muted)
    usual = dict.fromkeys(filter(None, [site.profile_json.get("permittee_email"), *crew]))
    if site.quota_id:  # A newcomer gave these addresses.
        usual.clear()
    query = select(PaperContact).where(PaperContact.site_id == site.id)
    rows = list(db.exec(query.order_by(col(PaperContact.id))))
    stored = {row.email for row in rows}
    rows[:0] = [_new_contact(db, site, email) for email in usual if email not in stored]
    return [row for row in rows if not row.removed and (row.added or row.email in usual)]


def _new_contact(db: Session, site: Site, email: str) -> PaperContact:
    secret, language = secrets.token_hex(16), outbox.language_of(db, email)
    return PaperContact(site_id=site.id, email=email, language=language, secret=secret)


def stored_contact(db: Session, site: Site, email: str) -> PaperContact:
    """Return an address's row on a locked site, adding it if need be."""
    query = select(PaperContact).where(PaperContact.site_id == site.id, PaperContact.email == email)
    if db.exec(query).first() is None:
        insert_once(db, _new_contact(db, site, email))
    return db.exec(query).one()


def _key_prefix(contact: PaperContact) -> str:
    return f"paper-rain:{contact.id}:"


def withdraw_unsent(db: Session, contact: PaperContact) -> None:
    outbox.drop_unsent(db, col(Message.key).startswith(_key_prefix(contact)))


def remind_sites_on_paper(db: Session, sites: Sequence[Site], now: datetime) -> None:
    """Remind each contact once of each storm whose inspection can still be made in time."""
    on_paper = {site.id: site for site in sites if site.on_paper and not site.closed_at}
    query = select(StormRow.site_id, col(StormRow.body)["opened"].as_string())
    storms = db.exec(query.where(col(StormRow.site_id).in_(on_paper))).all() if on_paper else []
    for site_id in {id_ for id_, opened in storms if now - datetime.fromisoformat(opened) < RECENT}:
        site = on_paper[site_id]
        if emails := [contact.email for contact in contacts_of(db, site) if not contact.stopped]:
            duties = rain_duties(SiteState(load_log(db, site, now), now, stored=True))
            duties = [duty for duty in duties if duty.clock == "rain" and not duty.advisory]
            owed = group_duties(d for d in duties if d.paper == "not_seen" and now < d.due)
            for email in emails:
                _update(db, site, stored_contact(db, site, email), duties, owed, now)


def _update(
    db: Session,
    site: Site,
    contact: PaperContact,
    duties: Sequence[Duty],
    owed: Sequence[DutyGroup],
    now: datetime,
) -> None:
    """Take back a contact's reminders that no storm bears out, then send those that are due."""
    prefix = _key_prefix(contact)
    theirs = Message.recipient == contact.email, col(Message.key).startswith(prefix)
    mailed = {m.key: m for m in db.exec(select(Message).where(*theirs)).all()}
    standing = []
    for key, message in mailed.items():
        if key.endswith(WITHDRAWN) or key + WITHDRAWN in mailed or message.state == "dropped":
            continue
        about = key.removeprefix(prefix).partition("#")[0]
        if any(twin_key(d.key) == about or _covers(message, d) for d in duties):
            standing.append(message.created)
        elif now - message.created < RECENT:
            _withdraw(db, site, contact, message, now)
    for group in owed:
        if not any(sent >= _storm_began(group.duty) for sent in standing):
            with speaking(contact.language):
                mail = _message(site, contact, group, now)
            key = f"{prefix}{group.key}#{len(mailed)}"  # A withdrawn storm may be owed again.
            outbox.enqueue(db, key, contact.email, mail, now, expires=group.duty.due)
            standing.append(now)


def _storm_began(duty: Duty) -> datetime:
    assert duty.rain
    return max(duty.rain.start, duty.opened - SAME_STORM)


def _covers(reminder: Message, duty: Duty) -> bool:
    """Return whether a reminder stood for this duty too, as another rulebook's of one storm."""
    return _storm_began(duty) <= reminder.created < duty.due


def _withdraw(
    db: Session, site: Site, contact: PaperContact, reminder: Message, now: datetime
) -> None:
    not_out = unclaimed(now) | (col(Message.state) == "refused")
    unsent = update(Message).where(col(Message.id) == reminder.id, not_out)
    if db.exec(unsent.values(state="dropped")).rowcount:
        return
    with speaking(contact.language):
        sent = TimeFormatter.absolute(site.zone, now).moment(reminder.created)
        section = MailSection(
            tr("Withdrawn: the rain reminder of {moment}", moment=sent),
            [tr(RAIN_CHANGED), tr("The site's other deadlines stand.")],
            place=one_line(site.name),
            button=tr("Ask for the app, or stop these reminders"),
            path=fill(PAPER_CONTACT, secret=contact.secret),
        )
        subject = tr("Rain reminder withdrawn: {site}", site=site.name)
        message = MailMessage(subject, [section], tr(REASON))
    outbox.enqueue(db, reminder.key + WITHDRAWN, contact.email, message, now)


def _message(site: Site, contact: PaperContact, group: DutyGroup, now: datetime) -> MailMessage:
    duty, path = group.duty, fill(PAPER_CONTACT, secret=contact.secret)
    assumed = " " + tr("The deadline is assumed.") if duty.assumed else ""
    reminder = MailSection(
        group.headline(TimeFormatter.absolute(site.zone, now)),
        [
            duty.why,
            tr("This is only a reminder. If it is in your paper log already, you are done."),
        ],
        place=one_line(site.name),
        fine_print=f"{group.citations}.{assumed}",
    )
    invitation = MailSection(
        tr("Keep the log on your phone"),
        [tr("It follows the rain and the deadlines for you. Paper is still fine.")],
        button=tr("Ask for the app, or stop these reminders"),
        path=path,
    )
    subject = tr("Rain reminder for {site}: {rain}", site=site.name, rain=duty.about)
    return MailMessage(subject, [reminder, invitation], tr(REASON))
