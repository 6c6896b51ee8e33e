"""Runs heavy work in a child process, one task at a time, so that it cannot stall the server.

The process starts with the first task and ends after a little idleness. It has a low priority and
limits on time and memory. `worker_process.py` is its side of the two pipes.
"""

import logging
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from bisect import insort
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar
from operator import attrgetter
from typing import Any, TypeVar

from inspector.core import worker_process
from inspector.core.errors import Unavailable
from inspector.core.languages import tr_later
from inspector.core.progress import Progress

T = TypeVar("T")
IDLE_SECONDS = 60
MEMORY_LIMIT = 768 * 2**20
# Otherwise glibc keeps what one task has freed, which adds 30 MB to the next one's peak.
FREE_PROMPTLY = {"MALLOC_MMAP_THRESHOLD_": str(2**20)}
TOO_LONG = tr_later("This took too long, and was stopped.")
TOO_BIG = tr_later("This needed too much memory, and was stopped.")
DIED = tr_later("The process that was working on this ended unexpectedly.")
NOT_STARTED = tr_later("The server could not start a process for this.")
# The server sets this for each request, to put another thread in the place of one that waits.
extra_thread: ContextVar[Callable[[], AbstractContextManager[object]]] = ContextVar(
    "extra_thread", default=nullcontext
)


class Stopped(Unavailable):
    """A task passed a limit, or its process died."""


def long_wait() -> AbstractContextManager[object]:
    """Mark a long wait, so that other requests are not left short of threads."""
    return extra_thread.get()()


def is_inside() -> bool:
    """Return whether this process is a worker, which does its own heavy work."""
    return worker_process.pipe is not None


class Task(Future[T]):
    """A call to make in a worker. `output` is given whatever the call passes to `emit`.

    It goes ahead of any waiting task that has a higher `rank`.
    """

    def __init__(
        self,
        call: Callable[[], T],
        output: Callable[[bytes], object] | None = None,
        rank: tuple[int, ...] = (),
    ) -> None:
        super().__init__()
        self.call, self.output, self.rank = pickle.dumps(call), output, rank
        self.progress: Progress | None = None


class Worker:
    """A queue of tasks and their process. `prepare` is called in each new process."""

    def __init__(
        self, seconds: float, memory: int = MEMORY_LIMIT, prepare: Callable[[], object] = tuple
    ) -> None:
        self.seconds, self.memory, self.prepare = seconds, memory, prepare
        self._queue: deque[Task[Any]] = deque()  # The first is running.
        self._changed = threading.Condition()
        self._has_thread = False
        self._process: _Process | None = None

    def run(self, call: Callable[[], T]) -> T:
        """Make a call in the process and wait for it. The call and its result must pickle."""
        if is_inside():
            return call()
        return self.submit(Task(call)).result()

    def submit(self, task: Task[T]) -> Task[T]:
        with self._changed:
            if not self._has_thread:
                threading.Thread(target=self._run_queue, name="worker", daemon=True).start()
                self._has_thread = True
            insort(self._queue, task, lo=min(len(self._queue), 1), key=attrgetter("rank"))
            self._changed.notify_all()
        return task

    @property
    def is_busy(self) -> bool:
        return bool(self._queue)

    def ahead_of(self, task: Task[Any]) -> int:
        with self._changed:
            return self._queue.index(task) if task in self._queue else 0

    def _run_queue(self) -> None:
        while self._has_work():
            self._do(self._queue[0])
            with self._changed:
                self._queue.popleft()

    def _has_work(self) -> bool:
        with self._changed:
            self._has_thread = bool(self._changed.wait_for(lambda: self._queue, IDLE_SECONDS))
            if not self._has_thread:
                self._end_process()
            return self._has_thread

    def _do(self, task: Task[Any]) -> None:
        try:
            if not (self._process and self._process.is_alive()):
                self._end_process()
                self._process = _Process()
                self._process.start(self.memory, self.prepare)
            ending, value = self._process.do(task, self.seconds)
        except Exception as error:
            self._end_process()
            ending, value = "raised", error
        if ending == "raised":
            task.set_exception(value)
        else:
            task.set_result(value)

    def _end_process(self) -> None:
        if self._process:
            self._process.end()
            self._process = None


class _Process:
    def __init__(self) -> None:
        # Its temporary files go with it, even if it is killed.
        self.folder = tempfile.TemporaryDirectory(prefix="inspector-", ignore_cleanup_errors=True)
        main = f"import {worker_process.__name__} as it; it.main()"
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-c", main, self.folder.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **FREE_PROMPTLY, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert self.child.stdin
        assert self.child.stdout
        self.requests, self.replies = self.child.stdin, self.child.stdout

    def start(self, memory: int, prepare: Callable[[], object]) -> None:
        try:
            self._send((memory, logging.getLogger("inspector").getEffectiveLevel(), prepare))
            pickle.load(self.replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise Unavailable(NOT_STARTED) from error

    def is_alive(self) -> bool:
        return self.child.poll() is None

    def do(self, task: Task[Any], seconds: float) -> tuple[str, Any]:
        """Return how the task ended, "returned" or "raised", and with what."""
        late = threading.Event()

        def give_up() -> None:
            late.set()
            self.child.kill()

        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        try:
            self._send(task.call)
            return self._follow(task)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise Stopped(TOO_LONG if late.is_set() else DIED) from None
        finally:
            timer.cancel()

    def _send(self, message: object) -> None:
        pickle.dump(message, self.requests)
        self.requests.flush()

    def _follow(self, task: Task[Any]) -> tuple[str, Any]:
        while True:
            match pickle.load(self.replies):
                case "progress", progress:
                    task.progress = progress
                case "output", data if task.output:
                    task.output(data)
                case "log", (name, level, message, arguments):
                    logging.getLogger(name).log(level, message, *arguments)
                case "raised", MemoryError():
                    raise Stopped(TOO_BIG)
                case ending, value:
                    return ending, value

    def end(self) -> None:
        self.child.kill()
        self.child.wait()
        self.folder.cleanup()
        self.replies.close()
        with suppress(OSError):
            self.requests.close()
