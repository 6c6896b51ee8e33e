"""The heavy requests that this server has taken on, and the limits on them.

A browser that is sent to the progress page holds a ticket. Servers that share PostgreSQL tell each
other of their tickets through the photo store, since the browser may come back to any of them.
"""

import logging
import re
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from pydantic import BaseModel

from inspector.core.errors import MissingFile, Throttled, Unavailable
from inspector.core.languages import tr, tr_later
from inspector.core.progress import Progress
from inspector.core.runtime import Runtime
from inspector.core.workers import Task, long_wait
from inspector.imports.staging import PREFIX
from inspector.ops import heavy_work
from inspector.ops.outages import cause_of_outage
from inspector.web.heavy.replay import Reply
from inspector.web.heavy.spool import Spool

# Unfinished tasks, and requests that wait for one: of one person or link, and of everyone.
# Links and new accounts, which anyone may have, are refused at half of everyone's limit.
MOST_TASKS, MOST_TASKS_IN_ALL = 8, 32
MOST_WAITING, MOST_WAITING_IN_ALL = 12, 48
# How long a finished reply waits to be collected, and how many do for one person or link.
KEPT_SECONDS, MOST_KEPT = 300, 4
NOTE_SECONDS, SILENT_SECONDS = 1, 60
FAULT = tr_later("The fault is ours, and it is in the server's log.")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Asked:
    """A request. Equal ones share a task."""

    limited: str  # The person or link that it counts against.
    is_outsider: bool  # A link or a new account.
    holder: str  # A digest of the session or link, and the address. Only they may collect it.
    details: str
    version: str | None  # Of the site's log, where the reply must not outlast that.


class Status(BaseModel):
    holder: str
    version: str | None
    noted: float
    ahead: int = 0
    progress: Progress | None = None
    reply: Reply | None = None
    failure: str | None = None


class Ticket:
    def __init__(self, asked: Asked, call: Callable[[], Reply], rank: tuple[int, ...]) -> None:
        self.id, self.asked, self.body = secrets.token_hex(16), asked, Spool()
        self.task = Task(call, self.body.write, rank)
        self.discarded = threading.Event()

    def status(self, *, finished: bool = True) -> Status:
        status = Status(holder=self.asked.holder, version=self.asked.version, noted=time.time())
        if not (finished and self.task.done()):
            status.ahead = heavy_work.DOCUMENTS.ahead_of(self.task)
            status.progress = self.task.progress
        elif error := self.task.exception():
            status.failure = cause_of_outage(error) or FAULT
        else:
            status.reply = self.task.result()
        return status


class Tickets:
    def __init__(self, runtime: Runtime) -> None:
        self._store, self._is_shared = runtime.store, runtime.database.is_postgresql
        self._lock = threading.RLock()
        self._unfinished: dict[Asked, Ticket] = {}
        self._held: dict[str, Ticket] = {}
        self._waiting: Counter[str] = Counter()

    def submit(self, asked: Asked, call: Callable[[], Reply], records: int) -> Ticket:
        """Outsiders go last. A person's first task goes before any second, and short logs first."""
        with self._lock:
            if asked in self._unfinished:
                return self._unfinished[asked]
            counts = Counter(one.limited for one in self._unfinished)
            _check(counts, asked, MOST_TASKS, MOST_TASKS_IN_ALL)
            ticket = Ticket(asked, call, (asked.is_outsider, counts[asked.limited], records))
            heavy_work.DOCUMENTS.submit(ticket.task)
            self._unfinished[asked] = ticket
            ticket.task.add_done_callback(lambda _: self._finish(asked))
            return ticket

    def _finish(self, asked: Asked) -> None:
        with self._lock:
            if error := self._unfinished.pop(asked).task.exception():
                log.error("Heavy work failed", exc_info=error)

    @contextmanager
    def waiting(self, asked: Asked) -> Iterator[None]:
        with self._lock:
            _check(self._waiting, asked, MOST_WAITING, MOST_WAITING_IN_ALL)
            self._waiting += Counter([asked.limited])
        try:
            with long_wait():
                yield
        finally:
            with self._lock:
                self._waiting -= Counter([asked.limited])

    def hold(self, ticket: Ticket) -> None:
        """Keep a ticket's reply until a little after it is ready."""
        with self._lock:
            if ticket.id in self._held:
                return
            theirs = [t for t in self._held.values() if t.asked.limited == ticket.asked.limited]
            for old in [one for one in theirs if one.task.done()][:-MOST_KEPT]:
                self.discard(old.id)
            self._held[ticket.id] = ticket
        self._note(ticket, finished=False)
        threading.Thread(target=self._keep, args=(ticket,), name="ticket", daemon=True).start()

    def discard(self, ticket_id: str) -> None:
        with self._lock:
            if ticket := self._held.pop(ticket_id, None):
                ticket.discarded.set()

    def find(self, ticket_id: str) -> tuple[Status, Callable[[], Spool]] | None:
        """Return a ticket's status and a way to its body, from whichever server has it."""
        if ticket := self._held.get(ticket_id):
            return ticket.status(), lambda: ticket.body
        if self._is_shared and re.fullmatch("[0-9a-f]{32}", ticket_id):
            with suppress(MissingFile):
                status = Status.model_validate_json(self._store.get(_key(ticket_id, "status")))
                ended = status.reply or status.failure
                if time.time() - status.noted < (KEPT_SECONDS if ended else SILENT_SECONDS):
                    return status, lambda: self._fetch(ticket_id)
        return None

    def _fetch(self, ticket_id: str) -> Spool:
        body = Spool()
        for part in self._store.parts(_key(ticket_id, "body")):
            body.write(part)
        return body

    def _keep(self, ticket: Ticket) -> None:
        if self._is_shared:
            self._share(ticket)
        wait([ticket.task])
        ticket.discarded.wait(KEPT_SECONDS)
        self.discard(ticket.id)
        for part in ("status", "body") if self._is_shared else ():
            with suppress(Unavailable):  # The previews job clears what is left.
                self._store.delete(_key(ticket.id, part))

    def _share(self, ticket: Ticket) -> None:
        while wait([ticket.task], NOTE_SECONDS).not_done:
            self._note(ticket, finished=False)
        with ThreadPoolExecutor(1) as beside:
            sent = beside.submit(self._store.put, _key(ticket.id, "body"), ticket.body.open())
            while wait([sent], NOTE_SECONDS).not_done:
                self._note(ticket, finished=False)
        if not sent.exception():
            self._note(ticket, finished=True)

    def _note(self, ticket: Ticket, *, finished: bool) -> None:
        if self._is_shared:
            status = ticket.status(finished=finished).model_dump_json().encode()
            with suppress(Unavailable):  # Another server then takes the request on afresh.
                self._store.put(_key(ticket.id, "status"), status)


def _key(ticket_id: str, part: str) -> str:
    return f"{PREFIX}/task-{ticket_id}-{part}"


def _check(counts: Counter[str], asked: Asked, most: int, most_in_all: int) -> None:
    if counts[asked.limited] >= most:
        raise Throttled(tr("Several of your files are still being made. Try again in a minute."))
    if counts.total() >= (most_in_all // 2 if asked.is_outsider else most_in_all):
        raise Unavailable(tr("The server is busy with other files."))
