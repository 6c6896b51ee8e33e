from datetime import datetime

from sqlalchemy import JSON, CheckConstraint, Index
from sqlmodel import Field

from inspector.core.languages import ENGLISH
from inspector.models.tables.base import Numbered, Table


class User(Numbered, table=True):
    __tablename__ = "users"
    __table_args__ = (
        CheckConstraint("role IN ('city', 'contractor')", name="role"),
        CheckConstraint("role = 'city' OR NOT designee", name="designee_is_staff"),
    )

    email: str = Field(unique=True)
    name: str
    role: str
    designee: bool = False
    admin: bool = False
    title: str | None = None  # Printed under their name on the city's papers.
    active: bool = True
    password_hash: str | None = None
    totp_key: str | None = None  # Their authenticator app's, encrypted.
    totp_step: int | None = None  # The time step of the last code used.
    muted: list[str] = Field(default_factory=list, sa_type=JSON)  # Topics of mail turned off.
    language: str | None = None  # The one that they chose, if any.
    browser_language: str | None = None
    created: datetime
    quota_id: int | None = None  # Whose `Quota` limits them, if anyone's.

    @property
    def reads(self) -> str:
        """Return the language of their mail and notifications."""
        chosen = self.language or self.browser_language
        return chosen if chosen and self.role != "city" else ENGLISH


class Quota(Table, table=True):
    """What someone who registered themselves has used, with their invitees. See `core.quotas`."""

    __tablename__ = "quotas"

    user_id: int = Field(foreign_key="users.id", primary_key=True)
    files: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    forms: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    sites: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    applications: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    imports: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    messages: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    staff_mail: int = Field(default=0, sa_column_kwargs={"server_default": "0"})


class Credential(Numbered, table=True):
    """A secret that lets someone in: a session, a token, a one-time link or the like. Hashed."""

    __tablename__ = "credentials"

    purpose: str
    digest: str = Field(unique=True)
    user_id: int | None = Field(default=None, foreign_key="users.id", index=True)
    site_id: str | None = Field(default=None, foreign_key="sites.id", index=True)
    label: str = ""
    created: datetime = Field(index=True)
    expires: datetime | None = Field(default=None, index=True)
    last_used: datetime | None = Field(default=None, index=True)


class Attempt(Numbered, table=True):
    """One attempt that counts toward a rate limit."""

    __tablename__ = "attempts"
    __table_args__ = (Index(None, "key", "at"),)

    key: str
    at: datetime = Field(index=True)


class AccessEvent(Numbered, table=True):
    """A sign-in, or a change to who may do what. The database refuses to alter one."""

    __tablename__ = "access_events"
    __table_args__ = (Index(None, "kind", "at"), Index(None, "person", "id"))

    at: datetime
    kind: str
    person: str | None = None  # The email address of the account that it is about.
    author: str | None = None
    address: str | None = None  # The client's IP address.
    summary: str
