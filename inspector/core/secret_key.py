"""Finds the server's secret key, and checks it against the database's fingerprint of it."""

import hmac

from inspector.core.errors import UserError
from inspector.core.settings import Settings
from inspector.models.tables import Installation

HOW_TO_MOVE = (
    "Set INSPECTOR_SECRET_KEY on every machine to what `inspector key show` prints, "
    "then restart them. Nobody is signed out."
)


def fingerprint_of(key: str) -> str:
    return hmac.new(key.encode(), b"fingerprint", "sha256").hexdigest()


def _fits(installation: Installation, key: str) -> bool:
    return installation.key_fingerprint in (None, fingerprint_of(key))


def key_in_database(installation: Installation) -> str | None:
    """Return the key that release 0.1.0 kept in PostgreSQL, if it is still the one in use."""
    key = installation.shared_key
    return key if key and _fits(installation, key) else None


def checked_key(settings: Settings, installation: Installation) -> str:
    """Return this machine's key, or raise if it is not the installation's."""
    file = settings.secret_key_file
    if settings.secret_key:
        key, fault = settings.secret_key.get_secret_value(), "INSPECTOR_SECRET_KEY is not"
    elif kept := key_in_database(installation):
        return kept
    elif installation.key_fingerprint and not file.exists():
        key, fault = "", "This machine does not have"
    else:
        key, fault = settings.generated_key(), f"{file} is not"
    if not _fits(installation, key):
        raise UserError(
            f"{fault} this installation's secret key. Set INSPECTOR_SECRET_KEY to the right one: "
            "`inspector key show` prints it on a machine that works, and each backup has it as "
            "secret-key. If it is lost, or you mean to change it, run `inspector key accept`."
        )
    return key


def record_key(installation: Installation, key: str, *, is_held_outside: bool) -> None:
    """Tie the installation to a key. Its copy in the database goes once it has another home."""
    installation.key_fingerprint = fingerprint_of(key)
    if is_held_outside and installation.shared_key == key:
        installation.shared_key = None
