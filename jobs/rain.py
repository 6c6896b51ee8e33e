"""Reads the rain feed. It ticks every minute, and asks for a day only when that day is due."""

import time
from datetime import timedelta

from inspector.jobs.job import Context, Outcome
from inspector.jobs.lease import Lease, end_rest
from inspector.rain.poll import RETRY_AFTER, Round

SWEEP_WAITS_SECONDS = 30


def run(context: Context) -> Outcome | None:
    if context.feed is None:
        return Outcome("the feed is off")
    database = context.runtime.database
    lease = Lease(database, "rain")
    if not (_take_turn(lease) if context.at_once else lease.hold()):
        return None

    def may_go_on() -> bool:
        return not context.stopping.is_set() and lease.hold()

    reading = Round(database, context.feed, may_go_on, at_once=context.at_once)
    try:
        reading.run()
    finally:
        lease.release(RETRY_AFTER if reading.gave_up else timedelta())
    return Outcome(f"{reading.replies} days read", trouble=list(dict.fromkeys(reading.errors)))


def _take_turn(lease: Lease) -> bool:
    for _ in range(SWEEP_WAITS_SECONDS * 4):
        end_rest(lease.database, lease.job)
        if lease.hold():
            return True
        time.sleep(0.25)
    return False
