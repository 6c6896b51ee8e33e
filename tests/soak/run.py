"""One soak, from an empty installation to its findings."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from random import Random

import time_machine
from sqlalchemy.exc import SQLAlchemyError

from inspector.core.runtime import utc_now
from inspector.jobs.schedule import sweep
from inspector.models.tables import Message
from inspector.models.tables.ops import MAIL
from inspector.notify import delivery, holds
from tests.soak.checks import Findings, counted_in, items_in, stored
from tests.soak.faults import Faults
from tests.soak.phones import Phones
from tests.soak.rig import Rig
from tests.soak.visits import RAIN, Season
from tests.support.commands import eventually

STEP = delivery.LEASE + timedelta(minutes=1)
MOST_STEPS = 8  # Past the longest pause between two tries of a message.


@dataclass(frozen=True)
class Plan:
    """The seed fixes the visits and the order of faults, but not the instant at which each falls.

    `rounds` is how often each fault comes at least, and `linger` the most seconds that a fault
    stays after it has struck. The phones must be done within `seconds`.
    """

    database: str
    photos: str
    seed: int = 1
    visits: int = 1000
    clients: int = 20
    servers: int = 3
    workers: int = 2
    rounds: int = 5
    linger: float = 3
    seconds: int = 900
    waits_for_rain: bool = True  # The rain job looks only once a minute.


class Soak:
    def __init__(self, plan, rig, say):
        self.plan, self.rig, self.say = plan, rig, say
        self.season = Season(rig.town, rig.bucket, plan.clients, self._chance("visits"))
        self.planned = [self.season.visit() for _ in range(plan.visits)]
        self.faults = Faults(rig, self._chance("faults"), self._one_more_visit)
        self.lock, self.sent_all = threading.Lock(), threading.Event()
        self.killing = threading.Event()
        self.give_up = time.monotonic() + plan.seconds

    def _chance(self, purpose):
        return Random(f"{self.plan.seed} {purpose}")

    def _one_more_visit(self):
        with self.lock:
            self.phones.take(self.season.visit(with_notice=True))

    def _wait_for_phones(self, unsent):
        eventually(lambda: self.phones.unsent <= unsent, self.give_up - time.monotonic())

    def storm(self):
        """Faults on requests and faults on mail run side by side, so that they also overlap."""
        rig, tokens = self.rig, {name: self.rig.town.tokens[name] for name in self.season.people}
        rig.start(self.plan.servers, self.plan.workers, self._chance("balancer"))
        with Phones(rig.balancer.url, tokens) as self.phones, ThreadPoolExecutor(1) as beside:
            mail = beside.submit(self._trouble_mail)
            mail.add_done_callback(lambda _: self.killing.set())
            try:
                self._trouble_requests()
            finally:
                self.sent_all.set()
            mail.result()
            self._wait_for_phones(0)
        rig.retire()

    def _trouble_requests(self):
        chance, kinds = self._chance("requests"), self.faults.on_requests()
        steps = [f for _ in range(self.plan.rounds) for f in chance.sample(kinds, len(kinds))]
        for number, fault in enumerate(steps):
            first, last = (len(self.planned) * n // len(steps) for n in (number, number + 1))
            self.say(f"visits {first + 1} to {last}: {fault.__name__.replace('_', ' ')}")
            for visit in self.planned[first:last]:
                self.phones.take(visit)
            fault()
            self._wait_for_phones(self.plan.clients // 4)
            # The later rounds' visits are kept for when workers are being killed too.
            while number + 1 == len(kinds) and not self.killing.is_set():
                chance.choice(kinds)()

    def _trouble_mail(self):
        chance, kinds = self._chance("mail"), self.faults.on_mail()
        # A killed worker's lease holds rain back for minutes, so some is let through before that.
        if self.plan.waits_for_rain:
            self.faults.defer_mail()
        while self.plan.waits_for_rain and not self._rain_mail():
            assert time.monotonic() < self.give_up, "no rain reminder came amid the faults"
            self._end_hold()
            time.sleep(self.plan.linger)
        self.killing.set()
        for done in itertools.count(1):
            for fault in chance.sample(kinds, len(kinds)):
                assert time.monotonic() < self.give_up, "the soak ran out of time"
                self._end_hold()
                fault()
            if done >= self.plan.rounds and (self.plan.rounds == 1 or self.sent_all.is_set()):
                return

    def _end_hold(self):
        """As an admin's retry does. Faults in a row would hold all mail for half an hour."""
        with suppress(SQLAlchemyError), self.rig.town.runtime.database.write() as db:
            holds.cut_short(db, MAIL, utc_now())

    def _rain_mail(self):
        return any(RAIN in item for _, _, item in items_in(self.rig.smtp.messages))

    def settle(self):
        """A killed worker's leases last minutes, and so do the pauses after refused mail.

        Rather than wait, this process moves its own clock on and runs the jobs as a worker does.
        No row is touched, and no lease or pause is skipped. Returns the moment that it reached.
        """
        town, now = self.rig.town, utc_now()
        for step in range(MOST_STEPS):
            with time_machine.travel(now := now + STEP, tick=False):
                faults = [fault for _, outcome in sweep(town.context) for fault in outcome.faults]
            assert not faults
            if step and all(message.state != "waiting" for message in town.rows(Message)):
                break
        return now

    def findings(self, now):
        rig, visits = self.rig, self.season.visits
        with time_machine.travel(now, tick=False):
            there, mail = stored(rig.town, visits, now), items_in(rig.smtp.messages)
            mail += counted_in(mail, rig.town, now)
        return Findings(
            visits=visits,
            receipts=rig.balancer.receipts,
            now=now,
            mail=mail,
            struck=self.faults.struck(),
            mishaps=self.phones.refused + [end for one in rig.machines for end in one.bad_ends],
            journal=[line for one in rig.machines for line in one.log.read_text().splitlines()],
            **there,
        )


def soak(plan, folder, say=lambda _: None):
    """Returns the findings, and the mail that came before the faults had ended."""
    with Rig(folder, plan.linger) as rig:
        rig.open(plan.database, plan.photos)
        run = Soak(plan, rig, say)
        run.storm()
        early = items_in(rig.smtp.messages)
        return run.findings(run.settle()), early
