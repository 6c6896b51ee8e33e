"""Tells people who were reminded of a duty that it is withdrawn, or was not overdue after all."""

from sqlmodel import Session, col, select

from inspector.core.formatting import TimeFormatter, one_line
from inspector.duties.changes import RETRACTED
from inspector.duties.paths import duty_path
from inspector.duties.recipients import responsible_for
from inspector.models.tables import DutyChange, Message, Reminder
from inspector.notify.message import MailSection
from inspector.notify.reminders.pending import SiteReminders
from inspector.rules.duty import Duty


def is_retraction(reminder: Reminder) -> bool:
    return reminder.stage.startswith(RETRACTED)


def retraction_section(db: Session, reminder: Reminder, data: SiteReminders) -> MailSection | None:
    """Word a queued retraction. Return None if this person has no need of it."""
    change = db.get_one(DutyChange, int(reminder.stage.partition("#")[2]))
    before = Duty.model_validate_json(change.before)
    after = Duty.model_validate_json(change.after) if change.after else None
    owed_again = any(
        group.key == reminder.key and (after is None or group.duty.status == "overdue")
        for group in data.groups
    )
    stages = _stages_mailed(db, reminder)
    misled = any(after is None or stage.startswith("overdue") for stage in stages)
    member = reminder.recipient in data.members
    on_record = {*responsible_for(data.site), data.site.profile.backup_email}
    if owed_again or not misled or not (member or reminder.recipient in on_record):
        return None
    return MailSection(
        title=f"{'Not overdue' if after else 'Withdrawn'}: {before.label}",
        paragraphs=[_reason(before, after, data.say), "The site's other deadlines stand."],
        place=one_line(data.site.name),
        button="See what changed",
        path=duty_path(data.site.id, before.key) if member else None,
    )


def _stages_mailed(db: Session, retraction: Reminder) -> list[str]:
    """Return the stages of this duty that the person was mailed since any earlier retraction."""
    about = retraction.model_dump(include={"site_id", "key", "recipient"})
    query = select(Reminder).filter_by(**about).where(Reminder.id < retraction.id).join(Message)
    mailed = query.where(col(Message.state).in_(["sent", "waiting"])).order_by(col(Reminder.id))
    stages: list[str] = []
    for earlier in db.exec(mailed):
        stages = [] if is_retraction(earlier) else [*stages, earlier.stage]
    return stages


def _reason(before: Duty, after: Duty | None, say: TimeFormatter) -> str:
    if after is None:
        changed = "the rain figures or the log have" if before.rain else "the record has"
        return f"This is no longer owed: {changed} changed since you were reminded of it."
    told = "You were told that this was overdue."
    if after.status == "excused":
        return f"{told} The log now shows that it was not owed."
    if after.timing_unknown:
        return f"{told} The log now shows an inspection, though not when the rain fell."
    if after.closed or after.reported:
        done = after.when("closed" if after.closed else "reported")
        return f"{told} The log now shows it done in time, {say.at(done)}."
    return f"{told} It is due by {say.deadline(after.when('due'))}."
