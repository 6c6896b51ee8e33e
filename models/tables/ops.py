from datetime import date, datetime

from sqlalchemy import ColumnElement, Index, UniqueConstraint, false
from sqlmodel import Field, Session, col

from inspector.models.city_settings import CitySettings, parse_city
from inspector.models.tables.base import Numbered, Table

MAIL, PUSH, TEXT = "mail", "push", "text"


class Installation(Numbered, table=True):
    """The one row that describes this installation. The first migration makes it."""

    __tablename__ = "installation"

    name: str
    has_city: bool
    served_url: str | None = None  # A guess at the address, until an admin confirms one.
    rules_stamp: str | None = None
    city_json: str = Field(default="{}", sa_column_kwargs={"server_default": "{}"})
    digest_day: date | None = None  # The last morning on which the staff's digest was made.
    shared_key: str | None = None  # The secret key of a 0.1.0 fleet that has not yet moved it.
    key_fingerprint: str | None = None  # See `core.secret_key`.
    town_rulebook: str | None = None  # The id of the town's own rulebook, if it has one.
    editions_stamp: str | None = None  # A digest of the `editions` table, to cache it by.

    @property
    def city(self) -> CitySettings:
        return parse_city(self.city_json)

    @property
    def anyone_may_register(self) -> bool:
        return self.has_city and self.city.open_registration

    @classmethod
    def of(cls, db: Session) -> "Installation":
        # A session holds its rows only weakly, and would read this one again and again.
        found = db.info[cls] = db.get_one(cls, 1)
        return found

    @classmethod
    def locked(cls, db: Session) -> "Installation":
        """Lock and return the row. It also serves as the lock for things that have no row."""
        return db.get_one(cls, 1, with_for_update=True, populate_existing=True)

    @classmethod
    def forget(cls, db: Session) -> None:
        """Drop the cached row, which may have changed while this session waited for a lock."""
        db.info.pop(cls, None)


class JobRun(Table, table=True):
    __tablename__ = "job_runs"

    name: str = Field(primary_key=True)
    finished: datetime | None = None
    summary: str | None = None
    trouble: str | None = None  # An outside service's failure. `error` is our own.
    error: str | None = None
    holder: str | None = None
    leased_until: datetime | None = None


class ClockFault(Numbered, table=True):
    """An occasion on which stored times were found to be later than the server's clock."""

    __tablename__ = "clock_faults"

    noticed: datetime
    latest: datetime  # The latest stored time that was found.
    behind: bool  # The clock itself seemed wrong at `noticed`, so nothing was repaired.
    dismissed: bool = False


class MisdatedEntry(Table, table=True):
    """An entry whose sealed time of receipt came from a wrong clock."""

    __tablename__ = "misdated_entries"

    site_id: str = Field(foreign_key="sites.id", primary_key=True)
    entry_id: str = Field(primary_key=True)
    fault_id: int = Field(foreign_key="clock_faults.id", index=True)


class Message(Numbered, table=True):
    """The outbox."""

    __tablename__ = "outbox"
    __table_args__ = (Index(None, "state", "next_try"),)

    key: str = Field(unique=True)
    channel: str = Field(default=MAIL, sa_column_kwargs={"server_default": MAIL})
    message_id: str
    recipient: str = Field(index=True)
    subject: str
    text: str
    html: str
    attachment: str | None = None  # A stored PDF's digest. The file is read as it is sent.
    attachment_name: str | None = None
    secret: bool = False  # It holds a link that signs someone in: erased once sent or dropped.
    created: datetime
    state: str = "waiting"  # or "sent", "refused", "dropped"
    tries: int = 0
    next_try: datetime
    expires: datetime | None = None  # If it is unsent by then, it is dropped.
    leased_until: datetime | None = None
    sent: datetime | None = None
    error: str | None = None

    @classmethod
    def is_unsent(cls) -> ColumnElement[bool]:
        return col(cls.state).in_(["waiting", "refused"])


class ChannelHold(Table, table=True):
    """A channel that failed as a whole. Nothing is sent through it before `until`."""

    __tablename__ = "channel_holds"

    channel: str = Field(primary_key=True)
    since: datetime
    until: datetime
    failures: int = 0
    in_reply: bool = False  # See `ChannelDown`.
    error: str


class Reminder(Numbered, table=True):
    """One person's reminder of one stage of one duty. Unlike duties, it is never recomputed."""

    __tablename__ = "reminders"
    __table_args__ = (
        UniqueConstraint("site_id", "key", "stage", "recipient"),
        Index(None, "pending", "recipient"),
    )

    site_id: str = Field(foreign_key="sites.id")
    key: str
    stage: str
    recipient: str
    queued: datetime
    pending: bool = True
    message_id: int | None = Field(default=None, foreign_key="outbox.id", index=True)
    told: str | None = None
    # Its mail may be dropped and written again. Its push is queued only once.
    pushed: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
