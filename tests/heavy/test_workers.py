"""The real process: its limits, and what follows when it or its parent dies."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from inspector.core import workers
from inspector.core.workers import Stopped, Task, Worker
from inspector.logbook.photos import imaging, picture_worker
from tests.heavy import tasks
from tests.support.commands import eventually
from tests.support.town import jpeg

pytestmark = pytest.mark.usefixtures("real_workers")


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_task_that_dies_or_passes_a_limit_says_so_and_the_next_one_works(tmp_path):
    worker = Worker(seconds=60, memory=200 * 2**20)
    first, folder = worker.run(tasks.whereabouts)
    assert first != os.getpid()
    assert psutil.Process(first).nice() > psutil.Process().nice()
    with pytest.raises(ValueError, match="invalid literal"):
        worker.run(partial(int, "x"))
    assert worker.run(os.getpid) == first
    with pytest.raises(Stopped, match="ended unexpectedly"):
        worker.run(tasks.crash)
    assert not Path(folder).exists()
    if sys.platform == "linux":
        with pytest.raises(Stopped, match="too much memory"):
            worker.run(partial(bytearray, 300 * 2**20))
    worker.seconds = 0.1
    with pytest.raises(Stopped, match="too long"):
        worker.run(partial(tasks.hold_until, tmp_path / "never"))
    worker.seconds = 60
    assert worker.run(os.getpid) != first


def test_tasks_go_in_turn_with_their_progress_and_an_idle_process_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.05)
    worker = Worker(seconds=60)
    held = worker.submit(Task(partial(tasks.hold_until, tmp_path / "go")))
    behind = worker.submit(Task(os.getpid))
    assert eventually(lambda: held.progress) == ("pages", 7, None)
    assert (worker.ahead_of(held), worker.ahead_of(behind)) == (0, 1)
    (tmp_path / "go").touch()
    eventually(lambda: has_ended(behind.result()))
    assert worker.run(os.getpid) != behind.result()


def test_a_busy_process_ends_with_a_parent_that_is_killed(tmp_path):
    script = (
        "from functools import partial; from pathlib import Path; from tests.heavy import tasks\n"
        "from inspector.core.workers import Worker; worker = Worker(60)\n"
        "print(*worker.run(tasks.whereabouts), flush=True)\n"
        "worker.run(partial(tasks.hold_until, Path('never')))"
    )
    options = {"stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[2]}
    with subprocess.Popen([sys.executable, "-c", script], **options) as parent:
        child, folder = parent.stdout.readline().strip().split(" ", 1)
        parent.kill()
    eventually(lambda: has_ended(int(child)))
    assert not Path(folder).exists()


def test_a_process_that_cannot_reply_ends_without_a_word(capfd):
    process = workers._Process()
    process.start(workers.MEMORY_LIMIT, tuple)
    process.replies.close()
    process._send(Task(tuple).call)
    assert process.child.wait(30) == 0
    assert not Path(process.folder.name).exists()
    process.end()
    assert capfd.readouterr().err == ""


def test_a_picture_that_crashes_its_decoder_has_no_preview_and_the_next_has(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(imaging, "make_previews", tasks.crash)
        assert picture_worker.make_previews(jpeg()).previews == {}
    assert set(picture_worker.make_previews(jpeg()).previews) == set(imaging.SIZES)
