"""Keeps the server's working threads at full number while some requests only wait."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from inspector.core.errors import Unavailable
from inspector.core.languages import tr

WORKING, MOST_WAITING = 8, 100


class Threads:
    def __init__(self, set_count: Callable[[int], None]) -> None:
        self._set_count, self._lock, self._waiting = set_count, threading.Lock(), 0

    @contextmanager
    def one_more(self) -> Iterator[None]:
        self._add(1)
        try:
            yield
        finally:
            self._add(-1)

    def _add(self, change: int) -> None:
        with self._lock:
            if self._waiting + change > MOST_WAITING:
                raise Unavailable(tr("The server is busy with other files."))
            self._waiting += change
            self._set_count(WORKING + self._waiting)
