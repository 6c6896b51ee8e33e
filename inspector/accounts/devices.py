"""Device cookies, as OWASP describes them: proof that a browser has signed in to an account.

The proof opens nothing. It gives the browser tries of its own, which no stranger can use up.
"""

import hmac
from dataclasses import dataclass, field

from inspector.accounts.link_secrets import derive
from inspector.models.tables import User

MOST_ACCOUNTS = 20  # On one shared tablet. The one that signed in longest ago is forgotten.


@dataclass(frozen=True)
class Device:
    """Where a try comes from. `cookie` holds an `id-signature` for each account, and names none."""

    address: str
    cookie: str = ""
    secret_key: str = field(default="", repr=False)

    def _proofs(self) -> list[str]:
        return self.cookie.split(".")[:MOST_ACCOUNTS] if self.cookie.isascii() else []

    def _proof(self, user: User, device_id: str) -> str:
        return f"{device_id}-{derive(self.secret_key, f'device:{user.id}', device_id)}"

    def id_for(self, user: User | None) -> str | None:
        """Return this device's id, if it has signed in as the user."""
        for proof in self._proofs():
            device_id = proof.partition("-")[0]
            if user and device_id and hmac.compare_digest(proof, self._proof(user, device_id)):
                return device_id
        return None

    def cookie_with(self, user: User, session_secret: str) -> str:
        """Return the cookie with the user first. A session yields one id, however often it asks."""
        device_id = self.id_for(user) or derive(self.secret_key, "device-id", session_secret)[:16]
        proofs = dict.fromkeys([self._proof(user, device_id), *filter(None, self._proofs())])
        return ".".join(list(proofs)[:MOST_ACCOUNTS])
