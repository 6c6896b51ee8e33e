"""Polls waitress's sockets, and drops connections so that there is always room for a new one.

Waitress's own loop visits every socket at each turn, and stops accepting when it is full.
"""

import selectors
import sys
import threading
import time
from itertools import filterfalse
from typing import Any

from waitress import wasyncore
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel

OPEN_FILES = 4096
IDLE_SECONDS = 120
# A connection that has only just opened, or been answered, may have a request on its way.
QUIET_SECONDS = 0.5
NEWEST_SPARED = 8
# A phone with a weak signal may send nothing for this long, and then go on.
STALLED_SECONDS = 30
# For all unfinished uploads together, which wait in temporary files.
UPLOAD_BYTES = 2**30


def connection_limit() -> int:
    """Raise the limit on open files, and return how many connections it has room for."""
    if sys.platform == "win32":
        return 500  # Its `select` takes 512 sockets.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return files // 4  # Each may also have a temporary file for its request and one for its reply.


class Sockets(dict[int, Any]):
    """Waitress's map of dispatchers. One that only waits for its client costs a poll nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.selector = selectors.DefaultSelector()
        self._changing: set[int] = set()
        self._lock = threading.Lock()  # A request's thread may close its socket.

    def __setitem__(self, descriptor: int, dispatcher: Any) -> None:
        super().__setitem__(descriptor, dispatcher)
        self._changing.add(descriptor)

    def __delitem__(self, descriptor: int) -> None:
        with self._lock:
            self._watch(descriptor, 0)
            super().__delitem__(descriptor)

    def poll(self, timeout: float) -> None:
        for descriptor in list(self._changing):
            self._update(descriptor)
        ready = [
            (key.fd, self.get(key.fd), events) for key, events in self.selector.select(timeout)
        ]
        for descriptor, dispatcher, events in ready:
            self._changing.add(descriptor)
            for event, handle in (
                (selectors.EVENT_READ, wasyncore.read),
                (selectors.EVENT_WRITE, wasyncore.write),
            ):
                if events & event and self.get(descriptor) is dispatcher and dispatcher:
                    handle(dispatcher)

    def _update(self, descriptor: int) -> None:
        dispatcher = self.get(descriptor)
        if dispatcher is None:
            self._changing.discard(descriptor)
            return
        # In this order: once its requests are done, no other thread changes a channel.
        if (
            isinstance(dispatcher, HTTPChannel)
            and not dispatcher.requests
            and dispatcher.readable()
        ):
            self._changing.discard(descriptor)
            _forget_reply(dispatcher)
        events = selectors.EVENT_READ if dispatcher.readable() else 0
        events |= selectors.EVENT_WRITE if dispatcher.writable() else 0
        with self._lock:
            if descriptor in self:
                self._watch(descriptor, events)

    def _watch(self, descriptor: int, events: int) -> None:
        if descriptor not in self.selector.get_map():
            if events:
                self.selector.register(descriptor, events)
        elif events:
            self.selector.modify(descriptor, events)
        else:
            self.selector.unregister(descriptor)


def _forget_reply(channel: Any) -> None:
    """Free the buffer of a reply that has been sent, which waitress keeps until the next."""
    with channel.outbuf_lock:
        if channel.current_outbuf_count and not channel.total_outbufs_len:
            for buffer in channel.outbufs:
                buffer.close()
            channel.outbufs = [OverflowableBuffer(channel.adj.outbuf_overflow)]
            channel.current_outbuf_count = 0


def _silence(channel: Any) -> float:
    return float(time.time() - channel.last_activity)


def _waits_for_client(channel: Any) -> bool:
    return bool(channel.total_outbufs_len or not channel.requests)


def _is_transferring(channel: Any) -> bool:
    begun = channel.request or channel.total_outbufs_len
    return bool(begun) and _silence(channel) < STALLED_SECONDS


def is_idle(channel: Any) -> bool:
    busy = channel.request or channel.requests or channel.total_outbufs_len
    return not busy and _silence(channel) > QUIET_SECONDS


def _drop(channel: Any) -> None:
    channel.handle_close()
    if request := channel.request:
        request.close()  # Its temporary file.


def drop_one(channels: list[Any]) -> None:
    """Close the longest idle of `channels`, which are oldest first, or else the most stalled."""
    spared = {one for one in channels[-NEWEST_SPARED:] if _silence(one) < QUIET_SECONDS}
    if waiting := [one for one in channels if _waits_for_client(one) and one not in spared]:
        _drop(min(waiting, key=lambda one: (_is_transferring(one), one.last_activity)))


def drop_stale(channels: list[Any]) -> None:
    """Close connections that have long been silent, and the most stalled uploads over the limit."""
    uploaded = 0
    for channel in filterfalse(_waits_for_client, channels):
        channel.last_activity = time.time()  # Or a reply that took minutes is cut off as it begins.
    for channel in sorted(filter(_waits_for_client, channels), key=_silence):
        size = request.body_bytes_received if (request := channel.request) else 0
        if _silence(channel) > IDLE_SECONDS or uploaded + size > UPLOAD_BYTES:
            _drop(channel)
        else:
            uploaded += size
