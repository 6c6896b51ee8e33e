"""A record of the hash chain: an entry, its author, its time of receipt and the previous hash."""

import hashlib
import json
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from inspector.models.entries import AnyEntry, Entry, Heading, Side
from inspector.models.values import Digest, EntryId, FrozenModel, Instant, Text

NO_HASH = "0" * 64


class Record(FrozenModel):
    site: Text
    seq: int
    previous: Digest
    author: Text | None
    account: int | None
    side: Side
    received: Instant
    entry: AnyEntry
    imported_by: Text | None = None
    heading: Heading | None = None
    implied_by: EntryId | None = None
    sender_time: Instant | None = None  # The phone's clock when it sent the entry.
    # Readings of storms, as a log file has them. They stay raw, since only sealing reads them.
    rain: tuple[dict[str, Any], ...] = ()
    # The digests of the editions that judge the site, whenever they differ from the last sealed.
    editions: tuple[Digest, ...] = ()

    def seal(self) -> str:
        """Return the canonical JSON to hash and store. Verification uses the stored text."""
        omitted = {"entry", *(name for name in ("rain", "editions") if not getattr(self, name))}
        fields = self.model_dump(mode="json", exclude=omitted, exclude_none=False)
        fields["entry"] = self.entry.stated()
        return json.dumps(fields, sort_keys=True, separators=(",", ":"), ensure_ascii=False)

    def stamped(self, digest: str) -> Entry:
        """Return the entry with the server's fields, as a log file carries it."""
        stamp = {"author": self.author, "received": self.received, "side": self.side}
        return self.entry.stamped(hash=digest, **stamp, heading=self.heading)


class SealedRow(NamedTuple):
    """A record as the database holds it."""

    seq: int
    entry_id: str
    kind: str
    sealed: str
    hash: str

    @property
    def record(self) -> Record:
        return _read(self.sealed)

    @property
    def seals_rain(self) -> bool:
        return '"rain":[' in self.sealed  # In people's text, the quotation marks are escaped.

    @property
    def received(self) -> datetime:
        return self.record.received.astimezone(UTC)

    @property
    def entry(self) -> Entry:
        """Return the entry with the server's fields, as a log file carries it."""
        return _entry(self.sealed, self.hash)


@lru_cache(maxsize=64)
def _read(sealed: str) -> Record:
    return Record.model_validate_json(sealed)


@lru_cache(maxsize=4000)
def _entry(sealed: str, digest: str) -> Entry:
    """Parse a sealed entry. Cached, because consecutive requests read the same log.

    A log that does not fit gains nothing, and ten years make about 3,000 entries.
    """
    return _read(sealed).stamped(digest)


def hash_of(sealed: str) -> str:
    return hashlib.sha256(sealed.encode()).hexdigest()
