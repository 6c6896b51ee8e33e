"""The SMTP client."""

import smtplib
import ssl
from collections.abc import Callable
from contextlib import suppress
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, parseaddr
from functools import partial
from urllib.parse import unquote, urlsplit

from inspector.core.runtime import MailSender, Runtime, mail_sender
from inspector.core.settings import LOOPBACK, SMTP_PORTS, Settings
from inspector.logbook.photos.originals import intact_original
from inspector.models.tables import Message
from inspector.notify.channels.base import ChannelDown, Rejected
from inspector.notify.channels.oauth import OAuthClient
from inspector.notify.channels.smtp_replies import fault_of

TIMEOUT = 30
SEVEN_BIT = SMTP.clone(cte_type="7bit", refold_source="none")


def open_sender(runtime: Runtime) -> "SmtpClient | None":
    if not runtime.settings.smtp_url:
        return None
    with runtime.database.read() as db:
        return SmtpClient(runtime.settings, mail_sender(db), partial(intact_original, runtime))


def _unusable(error: OSError | UnicodeError, *, in_reply: bool = False) -> ChannelDown:
    cause = str(error)
    if isinstance(error, UnicodeError):  # Its own words would quote part of a password.
        cause = "its name, the login or the sender's address has a character that SMTP cannot carry"
    elif isinstance(error, smtplib.SMTPResponseException):
        reply = error.smtp_error
        text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
        cause = f"{error.smtp_code} {text}"
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return ChannelDown(f"The mail server refused the login: {cause}")
    return ChannelDown(f"The mail server could not be used: {cause}", in_reply=in_reply)


def _protect_password(server: smtplib.SMTP) -> None:
    """Start TLS or fail. Whoever could read the password could also hide the server's offer."""
    try:
        server.starttls(context=ssl.create_default_context())
    except (smtplib.SMTPNotSupportedError, ssl.SSLError) as error:
        raise ChannelDown(
            f"The password was not sent, as the connection could not be encrypted: {error} "
            "On a network that you trust, start INSPECTOR_SMTP_URL with smtp+insecure://."
        ) from None


class SmtpClient:
    """One SMTP connection, opened when the first message is sent."""

    def __init__(
        self,
        settings: Settings,
        sender: MailSender,
        stored_file: Callable[[str], bytes | None] = lambda _digest: None,
    ) -> None:
        self._stored_file = stored_file
        self._settings, self._url = settings, urlsplit(settings.smtp_url or "")
        self._sender, self._address = sender, parseaddr(sender.address)[1]
        self._server: smtplib.SMTP | None = None
        self._timed_out = False

    def send(self, message: Message) -> None:
        if not (message.recipient.isascii() and message.recipient.isprintable()):
            raise Rejected("The address has a character that SMTP cannot carry.", permanent=True)
        if used := self._server:
            try:
                return self._transmit(used, message)
            except ChannelDown:
                # Servers hang up after so many messages, which is no fault. A silent one is.
                if used.sock or self._timed_out:
                    raise
        return self._transmit(self._connect(), message)

    def _transmit(self, server: smtplib.SMTP, message: Message) -> None:
        # Not `send_message`, which puts ">" before each line that starts with "From ".
        content = self._compose(message).as_bytes()
        try:
            server.sendmail(self._address, [message.recipient], content)
        except smtplib.SMTPSenderRefused as refusal:
            raise fault_of("MAIL", refusal.smtp_code, refusal.smtp_error) from None
        except smtplib.SMTPRecipientsRefused as refusal:
            raise fault_of("RCPT", *refusal.recipients[message.recipient]) from None
        except smtplib.SMTPDataError as refusal:
            raise fault_of("DATA", refusal.smtp_code, refusal.smtp_error) from None
        except (OSError, UnicodeError) as error:
            self._timed_out = isinstance(error.__context__, TimeoutError)
            raise _unusable(error, in_reply=True) from None

    def probe(self) -> None:
        """Test the connection, the login and the sender's address, without sending mail."""
        try:
            code, reply = self._connect().mail(self._address)
        except (OSError, UnicodeError) as error:
            raise _unusable(error) from None
        if code != 250:
            raise ChannelDown(str(fault_of("MAIL", code, reply)))

    def close(self) -> None:
        if self._server:
            with suppress(OSError):
                self._server.quit()
            self._server.close()

    def _connect(self) -> smtplib.SMTP:
        url, name, oauth = self._url, self._sender.domain, OAuthClient.of(self._settings)
        host, port = url.hostname or "", url.port or SMTP_PORTS[url.scheme]
        exposed = url.scheme in ("smtp", "smtp+insecure") and host not in LOOPBACK
        if oauth and exposed:
            raise ChannelDown("OAuth needs TLS. Start INSPECTOR_SMTP_URL with smtp+starttls://.")
        try:
            if url.scheme == "smtps":
                context = ssl.create_default_context()
                self._server = smtplib.SMTP_SSL(host, port, name, timeout=TIMEOUT, context=context)
            else:
                self._server = smtplib.SMTP(host, port, name, timeout=TIMEOUT)
            if url.scheme == "smtp+starttls":
                self._server.starttls(context=ssl.create_default_context())
            elif exposed and url.username and url.scheme == "smtp":
                _protect_password(self._server)
            self._server.ehlo_or_helo_if_needed()
            if oauth:
                self._log_in_with_token(self._server, oauth)
            elif url.username:
                self._log_in_with_password(self._server)
        except (OSError, UnicodeError) as error:
            raise _unusable(error) from None
        return self._server

    def _log_in_with_password(self, server: smtplib.SMTP) -> None:
        # smtplib would try a wrong password by both, and each try counts towards a lockout.
        if "PLAIN" in (offered := server.esmtp_features.get("auth", "")):
            server.esmtp_features["auth"] = offered.replace("LOGIN", "")
        server.login(unquote(self._url.username or ""), unquote(self._url.password or ""))

    def _log_in_with_token(self, server: smtplib.SMTP, oauth: OAuthClient) -> None:
        if "XOAUTH2" not in server.esmtp_features.get("auth", "").upper().split():
            raise ChannelDown("The mail server does not offer OAuth (XOAUTH2).")
        mailbox = unquote(self._url.username or "") or self._address
        answers = iter([f"user={mailbox}\1auth=Bearer {oauth.token()}\1\1"])

        def answer(_challenge: bytes | None = None, /) -> str:
            return next(answers, "")  # A second challenge is an error, and takes an empty line.

        try:
            # A token is too long to go on the AUTH command's own line.
            server.auth("XOAUTH2", answer, initial_response_ok=False)
        except smtplib.SMTPAuthenticationError:
            oauth.forget_token()  # A new one has any permission that was granted meanwhile.
            raise

    def _compose(self, message: Message) -> EmailMessage:
        mail = EmailMessage(SEVEN_BIT)
        mail["From"] = self._sender.address
        # Set raw: otherwise "=?…?=" in people's text would be decoded, line breaks and all.
        mail.set_raw("To", message.recipient)
        plain = message.subject.isascii() and "=?" not in message.subject
        subject = Header(message.subject, "us-ascii" if plain else "utf-8", header_name="Subject")
        mail.set_raw("Subject", subject.encode())
        mail["Date"] = format_datetime(message.created)
        mail["Message-ID"] = message.message_id
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content(message.text)
        mail.add_alternative(message.html, subtype="html")
        if message.attachment:
            if (data := self._stored_file(message.attachment)) is None:
                raise Rejected("The store has lost its attachment.", permanent=True)
            mail.add_attachment(data, "application", "pdf", filename=message.attachment_name)
        return mail
