"""Many connections at once, and the address of a client behind proxies."""

import socket
import threading
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from unittest.mock import Mock
from urllib.parse import urlsplit

import httpx
import pytest
from flask import Flask, request

from inspector.core.errors import UserError
from inspector.core.proxies import client_address, proxy_networks
from inspector.core.settings import load_settings
from inspector.web import connections
from inspector.web.server import Server, address_of, listen
from tests.support.commands import eventually

UPLOAD = b"PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 100000\r\n\r\n"


class Rig(ExitStack):
    def start(self, trusted_proxy=None):
        app, listener, stopping = Flask(__name__), listen("127.0.0.1", 0), threading.Event()
        app.add_url_rule("/", "address", lambda: request.remote_addr)
        app.add_url_rule("/", "size", lambda: str(len(request.data)), methods=["PUT"])
        app.add_url_rule("/endless", "endless", lambda: iter(lambda: bytes(2**20), None))
        self.server, self.url = Server(app, listener, trusted_proxy), address_of(listener)
        self.address = ("127.0.0.1", urlsplit(self.url).port)
        thread = threading.Thread(target=self.server.run_until, args=(stopping, 0), daemon=True)
        thread.start()
        self.callback(thread.join, 30)
        self.callback(stopping.set)

    def connect(self, sent=b""):
        line = self.enter_context(socket.create_connection(self.address, 30))
        line.sendall(sent)
        return line

    def channels(self):
        return list(self.server.waitress.active_channels.values())

    def uploaded(self):
        return sum(one.request.body_bytes_received for one in self.channels() if one.request)


@pytest.fixture
def rig(monkeypatch):
    monkeypatch.setattr(connections, "OPEN_FILES", 80)  # Room for 20 connections.
    with Rig() as rig:
        yield rig


def is_dropped(line):
    with suppress(ConnectionError):
        return line.recv(1) == b""
    return True


@pytest.mark.parametrize("sent", [b"", b"GET / HT", UPLOAD + bytes(50_000)], ids=len)
def test_a_full_server_drops_its_oldest_connection_for_a_new_client(rig, sent):
    rig.start()
    oldest, *_ = [rig.connect(sent) for _ in range(150)]
    assert httpx.get(rig.url, timeout=30).text == "127.0.0.1"
    assert is_dropped(oldest)
    assert len(rig.channels()) <= 21


def test_a_slow_upload_outlasts_any_number_of_newer_idle_connections(rig):
    rig.start()
    phone = rig.connect(UPLOAD + bytes(40_000))
    eventually(lambda: rig.uploaded() == 40_000)
    first_idle, *_ = [rig.connect() for _ in range(60)]
    assert is_dropped(first_idle)
    phone.sendall(bytes(60_000))
    assert phone.recv(100).startswith(b"HTTP/1.1 200")


def test_unfinished_uploads_share_one_limit_and_the_most_stalled_goes(rig, monkeypatch):
    monkeypatch.setattr(connections, "UPLOAD_BYTES", 100_000)
    rig.start()
    stalled = rig.connect(UPLOAD + bytes(60_000))
    eventually(lambda: rig.uploaded() == 60_000)
    phone = rig.connect(UPLOAD + bytes(60_000))
    assert is_dropped(stalled)
    phone.sendall(bytes(40_000))
    assert phone.recv(100).startswith(b"HTTP/1.1 200")


def test_a_download_that_nobody_reads_gives_its_thread_back(rig, monkeypatch):
    rig.start()
    rig.connect(b"GET /endless HTTP/1.1\r\nHost: a\r\n\r\n").recv(1)
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0)
    eventually(lambda: not rig.channels() and not rig.server.waitress.task_dispatcher.active_count)


def test_the_time_that_a_reply_takes_to_make_is_not_its_clients_silence():
    waiting = Mock(requests=["packet.zip"], request=None, total_outbufs_len=0, last_activity=0)
    connections.drop_stale([waiting])
    waiting.total_outbufs_len = 2**30  # Waitress notes activity only after its first flush.
    connections.drop_stale([waiting])
    waiting.handle_close.assert_not_called()


def test_a_kept_connection_holds_no_old_reply_and_is_served_again(rig):
    rig.start()
    with closing(HTTPConnection(*rig.address, timeout=30)) as line:
        for size in (1, 200_000, 3):
            line.request("PUT", "/", bytes(size))
            assert int(line.getresponse().read()) == size
            eventually(lambda: rig.channels()[0].outbufs[0].buf is None)


@pytest.mark.parametrize(
    ("trusted", "seen"),
    [
        ("Off", "127.0.0.1"),
        ("", "10.0.8.3"),
        ("10.0.8.3", "127.0.0.1"),
        ("127.0.0.1, 10.0.8.0/24", "192.0.2.7"),
    ],
)
def test_the_server_believes_only_its_proxies(rig, monkeypatch, trusted, seen):
    monkeypatch.setenv("INSPECTOR_TRUSTED_PROXY", trusted)
    rig.start(load_settings().trusted_proxy)
    hops = [("X-Forwarded-For", "198.51.100.1, 192.0.2.7"), ("X-Forwarded-For", "10.0.8.3")]
    assert httpx.get(rig.url, headers=hops).text == seen


@pytest.mark.parametrize(
    ("peer", "hops", "client"),
    [
        ("192.0.2.7", "10.0.8.3", "192.0.2.7"),
        ("10.0.8.1", "198.51.100.1, 10.0.8.2, 192.0.2.7", "192.0.2.7"),
        ("::1", "192.0.2.7:5100, fd00::9", "192.0.2.7"),
        ("::ffff:10.0.8.1", "[2001:DB8::7]:443", "2001:db8::7"),
        ("10.0.8.1", "::ffff:192.0.2.7", "192.0.2.7"),
        ("10.0.8.1", "198.51.100.1, unknown", "10.0.8.1"),
        ("10.0.8.1", "[]", "10.0.8.1"),
    ],
)
def test_a_client_is_the_last_hop_that_is_no_proxy(peer, hops, client):
    assert client_address(peer, hops, proxy_networks("10.0.8.1/24,::1, fd00::/8,")) == client


@pytest.mark.parametrize("setting", ["proxy.example.org", "10.0.8.0/33", "*", "::1,0.0.0.0/0"])
def test_a_proxy_setting_that_names_nobody_or_everybody_is_refused(monkeypatch, setting):
    monkeypatch.setenv("INSPECTOR_TRUSTED_PROXY", setting)
    with pytest.raises(UserError, match="INSPECTOR_TRUSTED_PROXY is not usable"):
        load_settings()
