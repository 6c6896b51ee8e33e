"""The faults. Each is kept up until there is proof that it struck."""

import threading
import time
from collections import Counter
from contextlib import contextmanager

from tests.support.commands import eventually
from tests.support.link import LOSE_REPLY, LOSE_REQUEST

WEB_KILLED = "web processes killed"
REQUESTS_CUT = "requests cut off by those kills"
REPLIES_DROPPED = "receipts dropped on their way back"
STORE_FAILED = "uploads refused as the photo store failed"
CRASHES = "PostgreSQL crashes"
DATABASE_FAILED = "requests refused as PostgreSQL was down"
WORKER_KILLED = "workers killed"
SENDER_KILLED = "messages accepted while their sender was being killed"
MAIL_DEFERRED = "messages refused with a 451"
MAIL_DOWN = "mail runs that found SMTP down"
GIVE_UP_SECONDS = 150


class Faults:
    def __init__(self, rig, chance, one_more_visit):
        self.rig, self.chance, self.one_more_visit = rig, chance, one_more_visit
        self.done = Counter()

    def on_requests(self):
        crash = [self.crash_database] if self.rig.postgres else []
        return [self.kill_web, self.drop_replies, self.fail_store, *crash]

    def on_mail(self):
        return [self.kill_sender, self.defer_mail, self.stop_mail]

    def struck(self):
        """From what the other side saw, wherever it can see it."""
        balancer, done = self.rig.balancer, self.done
        database = {CRASHES: done[CRASHES], DATABASE_FAILED: self._refusals("The database")}
        return {
            WEB_KILLED: done[WEB_KILLED],
            REQUESTS_CUT: balancer.seen["cut"],
            REPLIES_DROPPED: balancer.seen["dropped"],
            STORE_FAILED: self._refusals("The photo store"),
            **(database if self.rig.postgres else {}),
            WORKER_KILLED: done[WORKER_KILLED],
            SENDER_KILLED: done[SENDER_KILLED],
            MAIL_DEFERRED: done[MAIL_DEFERRED],
            MAIL_DOWN: sum(
                worker.log.read_text().count("The mail server could not be used")
                for worker in self.rig.workers
            ),
        }

    def _refusals(self, words):
        return sum(detail.startswith(words) for detail in self.rig.balancer.outages)

    def _until(self, kind, pending=lambda: None, before=None):
        """Waits for one more strike. More visits are sent, so that there is something to hit."""
        before = self.struck()[kind] if before is None else before
        give_up = time.monotonic() + GIVE_UP_SECONDS
        while self.struck()[kind] == before and time.monotonic() < give_up:
            self.one_more_visit()
            pending()
            _soon(lambda: self.struck()[kind] > before, 3)
        time.sleep(self.chance.uniform(0, self.rig.linger))

    def kill_web(self):
        def kill_a_busy_one():
            if busy := _soon(lambda: list(self.rig.balancer.serving), 3):
                busy[0].kill()
                self.done[WEB_KILLED] += 1

        self._until(REQUESTS_CUT, kill_a_busy_one)

    def drop_replies(self):
        self.rig.balancer.losing = True
        self._until(REPLIES_DROPPED)
        self.rig.balancer.losing = False

    def fail_store(self):
        broken = self._broken_bucket if self.rig.store_link else self._broken_folder
        with broken():
            self._until(STORE_FAILED)

    @contextmanager
    def _broken_bucket(self):
        fates = [LOSE_REQUEST, LOSE_REPLY, (503, [("Content-Length", "0")], b"")]
        self.rig.store_link.fate = lambda *_: self.chance.choice(fates)
        yield
        self.rig.store_link.mend()

    @contextmanager
    def _broken_folder(self):
        self.rig.point_originals_at("a-file")
        yield
        self.rig.point_originals_at("a-folder")

    def crash_database(self):
        eventually(lambda: any(server.greeting for server in self.rig.servers), GIVE_UP_SECONDS)
        _soon(lambda: self.rig.balancer.serving, 3)
        self.rig.postgres.stop()
        self.done[CRASHES] += 1
        self._until(DATABASE_FAILED)
        self.rig.postgres.start()

    def _kill(self, workers):
        """A new worker runs every job at once, so this also brings the next try forward."""
        for worker in workers:
            self.done[WORKER_KILLED] += bool(worker.greeting)
            worker.kill()

    def _kill_a_worker(self):
        worker = self.chance.choice(self.rig.workers)
        eventually(lambda: worker.greeting, GIVE_UP_SECONDS)
        self._kill([worker])

    def kill_sender(self):
        """The worst moment: the server has the message, and its sender never hears so."""
        armed = threading.Lock()

        def accept_and_kill():
            if armed.acquire(blocking=False):
                self._kill(self.rig.workers)  # Which of them it is cannot be told from here.
                self.done[SENDER_KILLED] += 1

        before = self.done[SENDER_KILLED]
        self.rig.smtp.on_data = accept_and_kill
        self._until(SENDER_KILLED, before=before)
        self.rig.smtp.on_data = lambda: None

    def defer_mail(self):
        def defer():
            self.done[MAIL_DEFERRED] += 1
            return "451 Try again later"

        self.rig.smtp.on_data = defer
        self._until(MAIL_DEFERRED)
        self.rig.smtp.on_data = lambda: None

    def stop_mail(self):
        with self.rig.smtp.down():
            self._kill_a_worker()
            self._until(MAIL_DOWN)


def _soon(check, seconds):
    give_up = time.monotonic() + seconds
    while not (found := check()) and time.monotonic() < give_up:
        time.sleep(0.02)
    return found
