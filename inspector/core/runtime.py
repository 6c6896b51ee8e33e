"""The runtime: settings, database and photo store, opened together."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parseaddr
from functools import cache, cached_property
from urllib.parse import urlsplit

from sqlmodel import Session

from inspector.core.address import ServerAddress
from inspector.core.errors import UserError
from inspector.core.secret_key import checked_key, record_key
from inspector.core.settings import SQLITE_FILE, Settings
from inspector.core.store import Store
from inspector.models.database import Database
from inspector.models.tables import Installation


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class MailSender:
    """The name and address that mail comes from, and the base URL of its links."""

    name: str
    base_url: str
    address: str
    links_mislead: bool = False

    @property
    def domain(self) -> str:
        return parseaddr(self.address)[1].rpartition("@")[2]

    @property
    def contact(self) -> str:
        """Return the operator's contact details, for requests to outside services."""
        return f"{self.base_url}; {parseaddr(self.address)[1]}"


@dataclass(frozen=True)
class Runtime:
    settings: Settings
    database: Database
    store: Store

    @classmethod
    def open(cls, settings: Settings) -> "Runtime":
        """Open the database and the photo store, creating or migrating them as needed."""
        store = open_store(settings)
        return cls(settings, open_database(settings), store)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle as the settings, from which a worker's process opens its own."""
        return _opened_once, (self.settings,)

    @cached_property
    def secret_key(self) -> str:
        with self.database.read() as db:
            return checked_key(self.settings, Installation.of(db))

    def claim_secret_key(self) -> str:
        """Check the key as a server starts. The first to start records its fingerprint.

        Other commands record none, as an operator's shell may lack the servers' settings.
        """
        with self.database.write() as db:
            installation = Installation.locked(db)
            key = checked_key(self.settings, installation)
            record_key(installation, key, is_held_outside=bool(self.settings.secret_key))
        return self.secret_key


@cache
def _opened_once(settings: Settings) -> Runtime:
    return Runtime.open(settings)


def mail_sender(db: Session) -> MailSender:
    return mail_sender_of(db.info["settings"], Installation.of(db))


def mail_sender_of(settings: Settings, installation: Installation) -> MailSender:
    server = ServerAddress.of(settings, installation)
    host = urlsplit(server.url).hostname or ""
    is_name = any(letter.isalpha() for letter in host) and ":" not in host
    sender = settings.mail_from or f"inspector@{host if is_name else 'localhost'}"
    return MailSender(installation.name, server.url, sender, server.misleads)


@contextmanager
def _in_the_data_folder(settings: Settings) -> Iterator[None]:
    try:
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise UserError(f"The folder {error.filename} is not usable: {error.strerror}.") from None


def open_store(settings: Settings) -> Store:
    with _in_the_data_folder(settings):
        return Store(settings.photos_url or str(settings.data / "photos"))


def open_database(settings: Settings) -> Database:
    with _in_the_data_folder(settings):
        database = Database(settings.database_url or settings.data / SQLITE_FILE, settings=settings)
        database.migrate()
        return database
