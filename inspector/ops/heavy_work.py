"""The worker for long papers, packets and imports. Photos have their own, so none waits on it."""

from functools import partial

from inspector.core.workers import Worker
from inspector.ops import server_log

DOCUMENTS = Worker(seconds=20 * 60, prepare=partial(server_log.start, "warning"))
