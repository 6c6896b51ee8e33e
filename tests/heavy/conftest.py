from contextlib import contextmanager
from functools import partial

import pytest

from inspector.core import workers
from inspector.ops.heavy_work import DOCUMENTS
from tests.heavy import tasks
from tests.support.speedups import REALLY_INSIDE


def _finish_all():
    DOCUMENTS.submit(workers.Task(tuple, rank=(2,))).result()  # After even an outsider's.


@pytest.fixture
def real_workers(monkeypatch):
    monkeypatch.setattr(workers, "is_inside", REALLY_INSIDE)


@pytest.fixture
def town(open_town, real_workers):
    """On the real clock, which a worker's process shares."""
    town = open_town().with_cast()
    yield town
    _finish_all()
    DOCUMENTS._end_process()  # It has this test's database open, and its settings for S3.


@pytest.fixture
def worker_busy(tmp_path_factory):
    """Inside its `with`, whatever is asked for waits in line. After it, all of that is done."""

    @contextmanager
    def busy():
        go = tmp_path_factory.mktemp("busy") / "go"
        DOCUMENTS.submit(workers.Task(partial(tasks.hold_until, go)))
        try:
            yield
        finally:
            go.touch()
        _finish_all()

    return busy
