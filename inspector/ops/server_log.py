"""The server log: one JSON object per line, on standard error.

Free text can hold secrets, so exception messages are left out, and other libraries' messages are
cut to their opening words.
"""

import errno
import json
import logging
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from inspector.ops.outages import cause_of_outage, code_of

MAX_CAUSES = 5
OPENING_WORDS = re.compile(r"[A-Za-z ,]*")
ADDRESSES = re.compile(r"\S*(://|@)\S*")
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
log = logging.getLogger(__name__)


def log_fields(**fields: object) -> dict[str, object]:
    """Wrap structured fields for a logger's `extra`. They are written unfiltered."""
    return {"fields": fields}


def without_addresses(text: str) -> str:
    """Remove URLs and email addresses from an outside service's message."""
    return ADDRESSES.sub("[address]", text)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            **getattr(record, "fields", {}),
        }
        if current := request_id.get():
            line["request_id"] = current
        if record.exc_info and record.exc_info[1]:
            line["errors"] = [_describe(error) for error in _with_causes(record.exc_info[1])]
        return json.dumps(line, default=lambda value: type(value).__name__)


def _message(record: logging.LogRecord) -> str:
    # Flask's own logger is plain "inspector", and it quotes the path.
    if not record.name.startswith("inspector."):
        opening = OPENING_WORDS.match(str(record.msg))
        return f"{opening[0].strip() if opening else ''} ({record.filename}:{record.lineno})"
    if not (record.args and isinstance(record.args, tuple)):
        return str(record.msg)
    safe = (type(arg).__name__ if isinstance(arg, BaseException) else arg for arg in record.args)
    return str(record.msg) % tuple(safe)


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(MAX_CAUSES):
        if error is None:
            return
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _describe(error: BaseException) -> dict[str, Any]:
    code = errno.errorcode.get(error.errno or 0) if isinstance(error, OSError) else code_of(error)
    frames = [
        f"{'/'.join(Path(frame.f_code.co_filename).parts[-3:])}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    kind = f"{type(error).__module__}.{type(error).__qualname__}"
    found = {"type": kind, "code": code, "cause": cause_of_outage(error), "frames": frames}
    return {name: value for name, value in found.items() if value}


def _log_uncaught(error: BaseException | None) -> None:
    log.error("An error was not handled", exc_info=error)


def start(level: str) -> None:
    """Send logging, warnings and uncaught exceptions to standard error as JSON lines."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    # Below WARNING, other libraries log every URL that they fetch.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("inspector").setLevel(level.upper())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A log on a full disk would print the record, unfiltered.
    sys.excepthook = lambda _kind, error, _trace: _log_uncaught(error)
    threading.excepthook = lambda caught: _log_uncaught(caught.exc_value)
    sys.unraisablehook = lambda caught: _log_uncaught(caught.exc_value)
