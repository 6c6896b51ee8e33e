"""Gathers reminders into messages, and sends the outbox."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from inspector.jobs.job import Context, Outcome, cause_of
from inspector.jobs.lease import is_running
from inspector.mail.delivery import deliver
from inspector.mail.smtp import ServerDown
from inspector.reminders import gather
from inspector.reminders.digest import digest_is_due, post_digest
from inspector.rules.wording import count
from inspector.runtime import Runtime, utc_now

# While the feed is being read, a storm reaches one site after another. Waiting makes one message.
HOLD_FOR_RAIN = timedelta(minutes=5)
log = logging.getLogger(__name__)


def run(context: Context) -> Outcome:
    runtime, smtp_url = context.runtime, context.runtime.settings.smtp_url
    outcome = Outcome("no mail server is set, so mail waits")
    with runtime.database.read() as db:
        now, head = utc_now(), runtime.letterhead(db)
        for message_id in gather.old_messages(db, now) if smtp_url else []:
            _apart(runtime, outcome, partial(gather.take_back_if_stale, message_id=message_id))
        held = not context.at_once and is_running(db, "rain", now)
        for person in gather.people_waiting(db, now - HOLD_FOR_RAIN if held else now):
            _apart(runtime, outcome, partial(gather.gather, head=head, recipient=person))
        if digest_is_due(db, now):
            _apart(runtime, outcome, partial(post_digest, head=head))
    if smtp_url:
        try:
            sent = deliver(runtime, smtp_url, at_once=context.at_once)
            outcome.summary = f"{count(sent, 'message')} sent"
        except ServerDown as outage:
            outcome.summary, outcome.trouble = "mail waits", [str(outage)]
    return outcome


def _apart(runtime: Runtime, outcome: Outcome, step: Callable[..., None]) -> None:
    """One person's reminders failing must not hold up anyone else's mail."""
    try:
        with runtime.database.write() as db:
            step(db, now=utc_now())
    except Exception as error:
        log.exception("A reminder could not be written")
        outcome.faults.append(f"A reminder could not be written: {cause_of(error)}")
