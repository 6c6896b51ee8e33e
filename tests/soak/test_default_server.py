"""Proof that the busy morning's cap on memory can be hit."""

import sys

import pytest

from tests.soak.default_server import DefaultServer
from tests.support.commands import eventually


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_server_that_passes_its_cap_is_killed(tmp_path):
    (tmp_path / "soak").mkdir()
    with DefaultServer(tmp_path / "soak", cap=20 * 2**20) as server:
        server.open()
        server.start()
        eventually(lambda: server.machine.killed)
    assert server.peak > server.cap
