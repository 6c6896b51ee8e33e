"""Sends Web Push messages: encrypted as RFC 8291 says, and signed as RFC 8292 (VAPID) says."""

import hmac
import json
import ssl
from base64 import urlsafe_b64encode
from datetime import datetime
from email.utils import parseaddr
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import truststore
from sqlmodel import col, delete

from inspector.core.calendar import HOUR
from inspector.core.runtime import MailSender, Runtime, mail_sender, utc_now
from inspector.core.settings import LOOPBACK
from inspector.models.tables import Message, PushSubscription
from inspector.notify import pushes
from inspector.notify.channels.base import RecipientGone, Rejected

if TYPE_CHECKING:
    import httpx
    from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePrivateKey

TIMEOUT = 10
GONE, TRY_LATER = (404, 410), (408, 429)


def _signing_key(secret_key: str) -> "EllipticCurvePrivateKey":
    """Derive the VAPID key from the server's own, so that it is neither set up nor stored."""
    from cryptography.hazmat.primitives.asymmetric import ec

    # Dropping a bit keeps the number below the curve's order.
    number = int.from_bytes(hmac.digest(secret_key.encode(), b"web-push", "sha256")) >> 1
    return ec.derive_private_key(number + 1, ec.SECP256R1())


def _base64(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


def public_key(secret_key: str) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    key = _signing_key(secret_key).public_key()
    return _base64(key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))


def _authorization(secret_key: str, endpoint: str, sender: MailSender, now: datetime) -> str:
    from cryptography.hazmat.primitives.asymmetric import ec, utils
    from cryptography.hazmat.primitives.hashes import SHA256

    service, on_https = urlsplit(endpoint), sender.base_url.startswith("https:")
    claims = {
        "aud": f"{service.scheme}://{service.netloc}",
        "exp": int((now + 12 * HOUR).timestamp()),
        "sub": sender.base_url if on_https else f"mailto:{parseaddr(sender.address)[1]}",
    }
    parts = ({"typ": "JWT", "alg": "ES256"}, claims)
    signed = ".".join(_base64(json.dumps(part).encode()) for part in parts)
    signature = _signing_key(secret_key).sign(signed.encode(), ec.ECDSA(SHA256()))
    raw = b"".join(half.to_bytes(32) for half in utils.decode_dss_signature(signature))
    return f"vapid t={signed}.{_base64(raw)}, k={public_key(secret_key)}"


def _encrypted(text: str, subscription: PushSubscription) -> bytes:
    import http_ece
    from cryptography.hazmat.primitives.asymmetric import ec

    return bytes(
        http_ece.encrypt(
            text.encode(),
            private_key=ec.generate_private_key(ec.SECP256R1()),
            dh=pushes.key_bytes(subscription.public_key),
            auth_secret=pushes.key_bytes(subscription.auth_secret),
        )
    )


def open_sender(runtime: Runtime) -> "PushSender | None":
    return PushSender(runtime) if runtime.settings.reaches_phones else None


class PushSender:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @cached_property
    def _client(self) -> "httpx.Client":
        import httpx

        return httpx.Client(
            timeout=TIMEOUT,
            follow_redirects=False,
            verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            mounts={f"all://{LOOPBACK[0]}": None},  # A proxy is for other machines.
        )

    def send(self, message: Message) -> None:
        now, its = utc_now(), col(PushSubscription.name) == message.recipient
        with self._runtime.database.read() as db:
            found, sender = db.exec(pushes.live(now).where(its)).first(), mail_sender(db)
        if found is None:
            raise RecipientGone("The device is signed out, or has turned notifications off.")
        status = self._post(message, found[0], sender, now)
        if status in GONE:
            with self._runtime.database.write() as db:
                db.exec(delete(PushSubscription).where(its))
            raise RecipientGone("The browser has ended its subscription.")
        if status >= 300:
            permanent = status < 500 and status not in TRY_LATER
            raise Rejected(f"The push service answered {status}.", permanent=permanent)

    def _post(
        self, message: Message, subscription: PushSubscription, sender: MailSender, now: datetime
    ) -> int:
        import httpx

        endpoint = subscription.endpoint
        if not pushes.is_known_service(endpoint):
            raise Rejected("The address is not that of a known push service.", permanent=True)
        left = message.expires - now if message.expires else pushes.LIFE
        headers = {
            "Authorization": _authorization(self._runtime.secret_key, endpoint, sender, now),
            "Content-Encoding": "aes128gcm",
            "Content-Type": "application/octet-stream",
            "TTL": str(max(0, int(left.total_seconds()))),
            "Urgency": "high",
        }
        body = _encrypted(message.text, subscription)
        try:
            with self._client.stream("POST", endpoint, content=body, headers=headers) as reply:
                return reply.status_code
        except httpx.HTTPError as error:
            reason = f"{urlsplit(endpoint).hostname} could not be reached: {type(error).__name__}."
            raise Rejected(reason, permanent=False) from None

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()
