"""Windows cannot rename or remove a file that is open. Here, Linux is held to the same rule."""

import os
import signal
from contextlib import nullcontext, suppress
from pathlib import Path

import pytest

from inspector.core.errors import UserError
from inspector.core.runtime import Runtime
from inspector.core.settings import Settings
from inspector.evidence.archive import save
from inspector.jobs.job import JobContext
from tests.support.commands import succeed
from tests.support.town import digest, jpeg

DESCRIPTORS = Path("/proc/self/fd")
pytestmark = pytest.mark.skipif(not DESCRIPTORS.is_dir(), reason="It needs Linux's /proc.")


def is_open(path, dir_fd):
    for descriptor in DESCRIPTORS.iterdir():
        with suppress(OSError):
            if os.path.samestat(os.stat(path, dir_fd=dir_fd), descriptor.stat()):
                return True
    return False


@pytest.fixture(autouse=True)
def as_on_windows():
    refused = []

    def checked(change):
        def check(*paths, **options):
            refused.extend(path for path in paths if is_open(path, options.get("dir_fd")))
            return change(*paths, **options)

        return check

    with pytest.MonkeyPatch.context() as patch:
        for name in ("link", "remove", "rename", "replace", "unlink"):
            patch.setattr(os, name, checked(getattr(os, name)))
        yield
    assert refused == []


def test_backup_export_and_restore(town, tmp_path, places):
    town.put_photo(jpeg())
    town.add("defect", photos=[digest(jpeg())])
    for _ in range(2):  # The second replaces the first.
        succeed("backup", tmp_path / "backup.zip")
    succeed("export", town.site, "--out", tmp_path / "packet.zip")
    places.move()
    succeed("restore", tmp_path / "backup.zip")


def test_a_failed_write_leaves_no_draft(tmp_path):
    def parts():
        yield b"begun"
        raise OSError(28, "No space left on device")

    (folder := tmp_path / "out").mkdir()
    with pytest.raises(UserError, match="No space left"):
        save(folder / "backup.zip", parts())
    assert list(folder.iterdir()) == []


def test_making_the_secret_key(tmp_path):
    assert len(Settings(data=tmp_path).generated_key()) == 64


def test_the_demo_removes_its_folder(town, monkeypatch):
    def empty_demo(folder, url):
        context = JobContext.of(Runtime.open(Settings.model_construct(data=folder)))
        context.stopping.set()
        return town.app, context

    monkeypatch.setattr("inspector.demo.open_demo", empty_demo)
    monkeypatch.setattr("inspector.cli.serving._jobs", nullcontext)
    monkeypatch.setattr("inspector.ops.server_log.start", lambda level: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    succeed("demo", "--port", "0")
