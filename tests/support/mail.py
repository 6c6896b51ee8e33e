"""A real SMTP server on loopback, which keeps what it accepts."""

import email
import email.policy
import re
import socket
from contextlib import contextmanager

from aiosmtpd.controller import Controller


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def text_of(message):
    return message.get_body(["plain"]).get_content()


def link_in(message):
    return re.search(r"https?://[^/\s]+(/\S*)", text_of(message))[1]


class MailServer:
    def __init__(self, **options):
        self.messages = []
        self.refusals = {}  # The replies that an address gets, in turn, before it is accepted.
        self.on_data = lambda: None
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.options = {"server_hostname": "test", **options}

    def __enter__(self):
        self.controller = Controller(self, "127.0.0.1", self.port, **self.options)
        self.controller.start()
        return self

    def __exit__(self, *_):
        self.controller.stop()

    @contextmanager
    def down(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if self.refusals.get(address):
            return self.refusals[address].pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        assert envelope.rcpt_tos == [message["To"]]
        if reply := self.on_data():
            return reply
        self.messages.append(message)
        return "250 OK"

    def to(self, address):
        return [message for message in self.messages if message["To"] == address]

    def take(self):
        taken, self.messages = self.messages, []
        return taken
