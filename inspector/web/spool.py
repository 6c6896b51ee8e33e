"""Waitress keeps a large upload in a temporary file. If that fails, it would only hang up."""

import io
from contextlib import suppress
from typing import Any, cast

from waitress.buffers import OverflowableBuffer
from waitress.parser import HTTPRequestParser

from inspector.core.errors import NO_ROOM, Unavailable


class _Lost(io.RawIOBase):
    """Stands for the body, so that the app refuses in its own way when it comes to read it."""

    def __init__(self, error: OSError) -> None:
        self.error = error

    def readinto(self, _buffer: Any) -> int:
        cause = "is full" if self.error.errno in NO_ROOM else "cannot be written to"
        words = f"The upload was not kept: the server's disk for temporary files {cause}."
        raise Unavailable(words) from self.error


class _Spool(OverflowableBuffer):
    """After a failure it lets the rest go by, since few senders read a reply while sending."""

    failure: OSError | None = None
    arrived = 0

    def __len__(self) -> int:
        return self.arrived

    def append(self, s: bytes) -> None:
        self.arrived += len(s)
        try:
            if self.failure is None:
                super().append(s)
        except OSError as error:
            self.failure = error.with_traceback(None)  # Its frames would keep the file open.
            self.close()

    def getfile(self) -> Any:
        return _Lost(self.failure) if self.failure else super().getfile()

    def close(self) -> None:
        with suppress(OSError):  # Closing tries the failed write again.
            super().close()


class SpoolingParser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            cast(Any, self.body_rcv).buf = _Spool(self.adj.inbuf_overflow)
