"""The child's side of `workers.py`. It imports little, so that a worker starts quickly."""

import logging
import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

NICENESS = 5
pipe: BinaryIO | None = None  # To the parent, in a worker.
_telling = threading.Lock()


def tell(kind: str, value: object) -> None:
    if pipe:
        message = pickle.dumps((kind, value))
        with _telling:
            try:
                pipe.write(message)
                pipe.flush()
            except OSError:  # The parent has ended, and `_listen` has yet to notice.
                _end()


def _end() -> NoReturn:
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os._exit(0)


def emit(data: bytes) -> None:
    """Hand part of a large result to the task's `output`, so that neither side holds it all."""
    view = memoryview(data)
    for start in range(0, len(data), 2**20):
        tell("output", bytes(view[start : start + 2**20]))


class _ToParent(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # As in the server's log, an error's own words are left out, since they may quote data.
        given = (type(a).__name__ if isinstance(a, BaseException) else a for a in record.args or ())
        plain = tuple(one if isinstance(one, int | float) else str(one) for one in given)
        tell("log", (record.name, record.levelno, str(record.msg), plain))


def _limit_resources(memory: int) -> None:
    if sys.platform == "win32":
        import ctypes

        kernel, below_normal = ctypes.windll.kernel32, 0x4000
        kernel.SetPriorityClass(ctypes.c_void_p(kernel.GetCurrentProcess()), below_normal)
    else:
        os.nice(NICENESS)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The operator has set a lower one.
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        with suppress(OSError):  # If the machine runs out, end this process and not the server.
            Path("/proc/self/oom_score_adj").write_text("1000")


def _listen(requests: BinaryIO, received: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the parent ends, however it ends, and this process goes with it."""
    try:
        while True:
            received.put(pickle.load(requests))
    finally:
        _end()


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error


def _do(call: bytes) -> None:
    try:
        tell("returned", pickle.loads(call)())
    except Exception as error:
        logging.getLogger(__name__).warning("A task failed", exc_info=error)
        tell("raised", _portable(error))


def main() -> None:
    global pipe
    tempfile.tempdir = sys.argv[1]
    # Ctrl+C reaches this process too, but the parent may want the task finished first.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    # The pipes move aside, so that no library can print into them.
    requests, pipe = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    received: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, received), daemon=True).start()
    memory, level, prepare = received.get()
    _limit_resources(memory)
    prepare()
    tell("ready", None)
    logging.basicConfig(handlers=[_ToParent()])  # Unless `prepare` has started a log.
    logging.captureWarnings(True)
    logging.getLogger("inspector").setLevel(level)
    while True:
        _do(received.get())
