"""Gathers reminders into messages, and sends the mail."""

import logging
from collections.abc import Callable, Sequence
from datetime import timedelta

from inspector.binder.reminders import mail_expiring_qualifications
from inspector.core.runtime import Runtime, utc_now
from inspector.facilities.reminders import remind_owners
from inspector.jobs import channels
from inspector.jobs.batches import batches, until_stopped
from inspector.jobs.job import JobContext, JobResult, cause_of
from inspector.jobs.lease import is_running
from inspector.models.tables import Installation
from inspector.models.tables.ops import MAIL
from inspector.notify.reminders import combine
from inspector.notify.reminders.digest import digest_is_due, queue_digest
from inspector.notify.reminders.stages import MORNING
from inspector.ops.outages import cause_of_outage
from inspector.rulebooks.endings import mail_endings, unmailed_endings

# While the feed is being read, a storm reaches one site after another. Waiting makes one message.
HOLD_FOR_RAIN = timedelta(minutes=5)
PEOPLE_AT_ONCE = 50
log = logging.getLogger(__name__)


def run(context: JobContext) -> JobResult:
    runtime, smtp_url = context.runtime, context.runtime.settings.smtp_url
    result = JobResult("no mail server is set, so mail waits")
    with runtime.database.read() as db:
        now = utc_now()
        for message_id in until_stopped(context, combine.old_messages(db, now)):
            result.faults += _run_isolated(runtime, combine.requeue_if_stale, message_id=message_id)
        for push_id in until_stopped(context, combine.old_pushes(db, now)):
            result.faults += _run_isolated(runtime, combine.drop_push_if_stale, message_id=push_id)
        held = not context.force and is_running(db, "rain", now)
        people = combine.people_waiting(db, now - HOLD_FOR_RAIN if held else now)
        for batch in batches(context, people, PEOPLE_AT_ONCE):
            result.faults += _combine(runtime, batch)
        if unmailed_endings(db, now):
            result.faults += _run_isolated(runtime, mail_endings)
        if context.done_on.get("qualifications") != now.date():
            context.done_on["qualifications"] = now.date()
            result.faults += _run_isolated(runtime, mail_expiring_qualifications)
        # Each morning, so that a finding can still be corrected on the day that it is made.
        local = now.astimezone(Installation.of(db).city.zone)
        if local.time() >= MORNING and context.done_on.get("owners") != local.date():
            context.done_on["owners"] = local.date()
            result.faults += _run_isolated(runtime, remind_owners, key=runtime.secret_key)
        if digest_is_due(db, now):
            result.faults += _run_isolated(runtime, queue_digest)
    sending = channels.run(MAIL, context)
    if smtp_url:
        result.summary, result.trouble = sending.summary, sending.trouble
    result.faults += sending.faults
    return result


def _combine(runtime: Runtime, people: Sequence[str]) -> list[str]:
    faults = _run_isolated(runtime, combine.combine_reminders, recipients=people)
    if faults and len(people) > 1:
        return [fault for person in people for fault in _combine(runtime, [person])]
    return faults


def _run_isolated(runtime: Runtime, step: Callable[..., None], **given: object) -> list[str]:
    """Run a step in its own transaction. Return any error, so that other mail still goes."""
    try:
        with runtime.database.write() as db:
            step(db, now=utc_now(), **given)
        return []
    except Exception as error:
        if cause_of_outage(error):
            raise
        log.exception("A reminder could not be written")
        return [f"A reminder could not be written: {cause_of(error)}"]
