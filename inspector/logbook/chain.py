"""The hash chain: adding a record to it, and checking one."""

from collections.abc import Sequence
from datetime import datetime
from itertools import zip_longest
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError
from sqlmodel import Session, insert

from inspector.core.errors import Invalid
from inspector.duties.rulebooks import rulebooks
from inspector.logbook.sealed_rain import sealed_in
from inspector.logbook.search import searchable
from inspector.models.actor import Actor
from inspector.models.entries import Entry, SiteChanged
from inspector.models.logfile import Link, LogFile, Reading
from inspector.models.record import NO_HASH, Record, SealedRow, hash_of
from inspector.models.site import SiteProfile
from inspector.models.tables import EntryRow, Site
from inspector.rules.books.library import start_of
from inspector.rules.books.loader import shipped


class BrokenChain(Exception):
    """A chain failed verification. The message names the first bad record."""


def seal(
    db: Session,
    site: Site,
    entry: Entry,
    actor: Actor,
    received: datetime,
    rain: Sequence[Reading] = (),
    **stamp: Any,
) -> SealedRow:
    """Add an entry to a locked site's chain. `stamp` overrides the record's other fields."""
    fields = {"author": actor.name, "account": actor.id, "side": actor.side, **stamp}
    digests = rulebooks(db).digests_for(
        entry.site if isinstance(entry, SiteChanged) else site.profile
    )
    held, site.sealed_editions = site.sealed_editions, stamp_of(digests)
    record = Record(
        editions=digests if held != site.sealed_editions else (),
        site=site.chain_id,
        seq=site.length,
        previous=site.head,
        received=received,
        entry=entry,
        rain=tuple(reading.model_dump(mode="json", exclude_defaults=True) for reading in rain),
        **fields,
    )
    row = _extend(site, record, record.seal())
    db.add(EntryRow(site_id=site.id, author_id=actor.id, **_columns(row, record)))
    return row


def stamp_of(digests: Sequence[str]) -> str:
    return hash_of(" ".join(digests))


def sealed_editions(records: Sequence[Record]) -> tuple[str, ...]:
    """Return the digests that a chain sealed last. Release 0.1.0 sealed none."""
    return next((record.editions for record in reversed(records) if record.editions), ())


def store_chain(db: Session, site: Site, records: Sequence[Record], links: Sequence[Link]) -> None:
    """Give a new site a verified chain, exactly as it was sealed."""
    site.chain_id = records[0].site
    rows = [
        {"site_id": site.id, **_columns(_extend(site, record, link.sealed), record)}
        for record, link in zip(records, links, strict=True)
    ]
    db.exec(insert(EntryRow), params=rows)


def _columns(row: SealedRow, record: Record) -> dict[str, Any]:
    return row._asdict() | {"at": record.entry.at, "received": record.received}


def _extend(site: Site, record: Record, sealed: str) -> SealedRow:
    row = SealedRow(record.seq, record.entry.id, record.entry.kind, sealed, hash_of(sealed))
    site.length, site.head = record.seq + 1, row.hash
    if isinstance(record.entry, SiteChanged):
        adopt_profile(site, record.entry.site)
    return row


def adopt_profile(site: Site, profile: SiteProfile) -> None:
    site.profile_json = profile.model_dump(mode="json", exclude_defaults=True)
    if (site.latitude, site.longitude) != (profile.latitude, profile.longitude):
        site.mark_moved()
    site.name, site.latitude, site.longitude = profile.name, profile.latitude, profile.longitude
    site.is_facility = profile.facility is not None
    known_by = (profile.address, profile.parcel, profile.owner_name, profile.permittee_name)
    site.search_text = searchable(" ".join([profile.name, *filter(None, known_by)]))


def verify(links: Sequence[Link]) -> list[Record]:
    """Return a chain's records, or raise BrokenChain. Each hash covers the exact stored text."""
    records: list[Record] = []
    previous = NO_HASH
    for seq, link in enumerate(links):
        if hash_of(link.sealed) != link.hash:
            raise BrokenChain(f"record {seq} does not match its hash")
        try:
            record = Record.model_validate_json(link.sealed)
            sealed_in(record)
        except ValidationError:
            raise BrokenChain(f"record {seq} cannot be read") from None
        same_site = not records or record.site == records[0].site
        if (record.seq, record.previous) != (seq, previous) or not same_site:
            raise BrokenChain(f"record {seq} does not follow the one before it")
        records.append(record)
        previous = link.hash
    return records


def verify_log(log: LogFile, *, all_sealed: bool = False) -> list[Record]:
    """Verify a log file's chain, and that its listed entries and site match the sealed ones."""
    records = verify(log.chain)
    if not records or not isinstance(records[0].entry, SiteChanged):
        raise BrokenChain("it has no opening record")
    sealed = [record.stamped(link.hash) for record, link in zip(records, log.chain, strict=True)]
    for seq, (kept, listed) in enumerate(zip_longest(sealed[1:], log.entries), 1):
        if listed is None:
            raise BrokenChain(f"entry {kept.id!a} is sealed as record {seq}, but is not listed")
        if kept is None or kept.model_dump() != listed.model_dump():
            raise BrokenChain(f"entry {listed.id!a} differs from what record {seq} sealed")
    profiles = [entry.site for entry in sealed if isinstance(entry, SiteChanged)]
    if profiles[-1].model_dump() != log.site.model_dump():
        raise BrokenChain("the site differs from the one that was sealed")
    verify_editions(log, records, all_sealed=all_sealed)
    return records


def verify_editions(log: LogFile, records: Sequence[Record], *, all_sealed: bool = False) -> None:
    """Raise BrokenChain unless each edition was sealed, or began after the last record.

    `all_sealed` is for a packet, whose last record seals whatever had been added by then.
    """
    digests = sealed_editions(records)
    if tuple(e.digest for e in log.editions if e.digest in digests) != digests:
        raise BrokenChain("an edition of a rulebook is missing, or differs from the one sealed")
    unsealed = [edition for edition in log.editions if edition.digest not in digests]
    if unsealed and all_sealed:
        raise BrokenChain("it holds an edition of a rulebook that no record sealed")
    if not digests:  # Release 0.1.0 sealed none.
        return
    # An upgrade may bring an edition of any date, and the program's own copy vouches for it.
    ours, zone = {file.edition.digest for file in shipped()}, ZoneInfo(log.site.timezone)
    try:
        starts = [start_of(edition, zone) for edition in unsealed if edition.digest not in ours]
    except Invalid:
        raise BrokenChain("an edition of a rulebook cannot be read") from None
    if any(start < records[-1].received for start in starts):
        raise BrokenChain("an unsealed edition of a rulebook starts before the last record")
