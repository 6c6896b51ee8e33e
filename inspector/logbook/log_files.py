"""Log files: reading one, importing it as a new site, and exporting a site as one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import tomlkit
from sqlalchemy import Dialect
from sqlmodel import Session, col, select

from inspector.core.errors import Invalid, TooLarge, UserError
from inspector.core.formatting import one_line
from inspector.core.languages import ENGLISH, speaking
from inspector.duties.cache import store_storms, unclosed_duties
from inspector.duties.load import entries_of, load_rows, load_storms, profile_of
from inspector.duties.readings import Dry, load_readings
from inspector.duties.refresh import refresh
from inspector.duties.rulebooks import rulebooks, store_edition
from inspector.logbook import chain
from inspector.logbook.paper_headings import reserve_numbers
from inspector.logbook.paper_validation import overlong_extensions
from inspector.logbook.sites import blank_site, profile_entry
from inspector.models.actor import Actor
from inspector.models.entries import Entry, RecordedBy, SiteChanged
from inspector.models.logfile import FORMAT, CityRules, Link, LogFile, Reading
from inspector.models.parsing import parse_json, validate
from inspector.models.record import Record, SealedRow
from inspector.models.site import Calendar
from inspector.models.statements import EncodedRows
from inspector.models.tables import EntryRow, Installation, ReadingRow, Site
from inspector.rules.books.library import Library, library_of_log
from inspector.rules.books.loader import RulebookFile, book_of, is_shipped
from inspector.rules.site.corrections import build_history
from inspector.rules.site_state import SiteState

LOG_FILE_LIMIT = 100 * 2**20


def read_log(
    path: Path,
    complete: Callable[[LogFile], LogFile] | None = None,
    take_reading: Callable[[Reading], None] | None = None,
) -> LogFile:
    """Read a file that stands alone, or one to which `complete` adds rulebooks and checks them.

    Years of hourly readings take hundreds of MB as models. With `take_reading`, each is handed
    over as it is read, and left out of the log.
    """
    try:
        data = parse_json(_contents(path))
        if take_reading and isinstance(data, dict) and isinstance(data.get("rain"), list):
            log = validate(LogFile, data | {"rain": []})
            _hand_over(data.pop("rain"), take_reading)
        else:
            log = validate(LogFile, data)
        build_history(log.entries)
        library = library_of_log(log)
        if complete:
            return complete(log)
        library.check_site(log.site)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except Invalid as error:
        raise UserError(f"{path}: {error}") from None
    return log


def _contents(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(LOG_FILE_LIMIT + 1)
    if len(data) > LOG_FILE_LIMIT:
        raise TooLarge(f"{path}: A log file may be {LOG_FILE_LIMIT >> 20} MB at most.")
    return data


def _hand_over(rain: list[Any], take_reading: Callable[[Reading], None]) -> None:
    for number, given in enumerate(rain):
        try:
            take_reading(validate(Reading, given))
        except Invalid as error:
            raise error.under(f"rain[{number}]") from None
        rain[number] = None


def with_installed_rulebooks(installed: Library, log: LogFile) -> LogFile:
    """Check a log's site as an import will judge it, and add the rulebooks that only we have."""
    new = (edition for edition in log.editions if book_of(edition).id not in installed.by_book)
    Library((*installed.editions, *new)).check_site(log.site)
    held = {book_of(edition).id for edition in log.editions}
    lacking = (book for book in log.site.all_rulebooks if not (book in held or is_shipped(book)))
    added = [edition for book in lacking for edition in installed.by_book[book]]
    return log.model_copy(update={"editions": (*log.editions, *added)}) if added else log


def with_trial_rulebook(file: RulebookFile, log: LogFile) -> LogFile:
    """Put a file in place of every edition of its rulebook, or of all that the site names."""
    book, site = file.book, log.site
    if not (book.id in site.all_rulebooks or book.every_site):
        site = site.model_copy(update={"rulebooks": (book.id,), "choices": {}, "earlier_rules": ()})
    others = (edition for edition in log.editions if book_of(edition).id != book.id)
    log = log.model_copy(update={"site": site, "editions": (*others, file.undated)})
    library_of_log(log).check_site(site)
    return log


@speaking(ENGLISH)
def export_log(db: Session, site: Site, now: datetime, rows: Sequence[SealedRow] = ()) -> LogFile:
    rows = rows or load_rows(db, site.id)
    profile = profile_of(rows)
    return LogFile.model_construct(
        format=FORMAT,
        site=profile,
        entries=entries_of(rows),
        rain=load_readings(db, site, now, dry=Dry.ALL),
        storms=load_storms(db, site.id),
        city=_in_full(Installation.of(db).city.rules),
        editions=rulebooks(db).library.judging(profile),
        chain=[Link(sealed=row.sealed, hash=row.hash) for row in rows],
    )


def _in_full(rules: CityRules) -> CityRules:
    """Return the rules with the default calendar written out, so that a file stands alone."""
    calendars = dict.fromkeys((Calendar(), *rules.calendars))
    return CityRules.model_validate(
        rules.model_copy(update={"calendars": tuple(calendars)}).model_dump()
    )


class ImportedRain(EncodedRows):
    """A log's readings, ready to be stored."""

    def __init__(self, dialect: Dialect) -> None:
        super().__init__(dialect, ReadingRow, [*Reading.model_fields, "dry"])

    def take(self, reading: Reading) -> None:
        stored = {
            "inches": None if reading.inches is None else str(reading.inches),
            "dry": reading.inches == 0 and not reading.earlier,
            "earlier": [old.model_dump(mode="json", exclude_none=True) for old in reading.earlier],
        }
        self.add(vars(reading) | stored)


class CheckedLog:
    """A log with all that can be worked out before its import takes the write lock."""

    @speaking(ENGLISH)
    def __init__(self, log: LogFile, rain: ImportedRain, now: datetime) -> None:
        if faults := list(overlong_extensions(SiteState(log, now))):
            raise Invalid(faults)
        self.log, self.rain = log, rain
        for reading in log.rain:  # Any that were not handed over as the file was read.
            rain.take(reading)
        self.records: list[Record] = []  # Empty if the chain cannot be kept, and `fault` says why.
        self.fault = "a record is dated in the future"
        try:
            records = chain.verify_log(log)
        except chain.BrokenChain as fault:
            self.fault = str(fault)
        else:
            self.records = records if all(record.received <= now for record in records) else []


@dataclass
class Imported:
    site: Site
    warnings: list[str] = field(default_factory=list)


def _site_holding(db: Session, log: LogFile) -> Site | None:
    """Return the site that already has this log, or an earlier or later state of it."""
    with suppress(chain.BrokenChain):
        for opening in chain.verify(log.chain[:1]):
            if site := db.exec(select(Site).where(Site.chain_id == opening.site)).first():
                return site
    candidates = select(Site).where(Site.name == log.site.name)
    if log.entries:
        sharing = select(EntryRow.site_id).where(EntryRow.entry_id == log.entries[0].id)
        candidates = select(Site).where(col(Site.id).in_(sharing))
    return next((site for site in db.exec(candidates).all() if _same_log(db, site, log)), None)


def _same_log(db: Session, site: Site, log: LogFile) -> bool:
    """Compare by content. Ids alone prove nothing: a file made by hand may number from 1."""
    stored = {row.entry_id: row.entry for row in load_rows(db, site.id)}
    profiles = [entry.site for entry in stored.values() if isinstance(entry, SiteChanged)]
    if not log.entries:
        return profiles[0].model_dump() == log.site.model_dump()
    shared = [(entry, stored[entry.id]) for entry in log.entries if entry.id in stored]
    return (log.site.name, log.site.address) in {(p.name, p.address) for p in profiles} and all(
        (ours.kind, ours.at) == (theirs.kind, theirs.at) for ours, theirs in shared
    )


@speaking(ENGLISH)
def import_log(db: Session, checked: CheckedLog, importer: str, now: datetime) -> Imported:
    log = checked.log
    Installation.locked(db)  # New sites are added one at a time, so that twins are seen.
    if twin := _site_holding(db, log):
        raise UserError(f"This log is already here, as {one_line(twin.name)!r} ({twin.id}).")
    added = _add_unknown_rulebooks(db, log, importer, now)
    done = Imported(blank_site(db, log.site, now), added)
    site, actor = done.site, Actor(None, importer)
    entries = None
    if checked.records:
        entries = _keep_chain(db, site, checked, actor, now)
    else:
        _seal_afresh(db, site, log, actor, now)
        if log.chain:
            done.warnings.append(f"The file's chain was not kept: {checked.fault}.")
    reserve_numbers(db, log.entries)
    ours = rulebooks(db)
    same_editions = library_of_log(log).judging(log.site) == ours.library.judging(log.site)
    if _in_full(log.city).calendars != _in_full(ours.city.rules).calendars or not same_editions:
        done.warnings.append("This installation's rule values and calendar apply, not the file's.")
    checked.rain.insert(db, site_id=site.id)
    store_storms(db, ((site.id, storm) for storm in {s.key: s for s in log.storms}.values()))
    refresh(db, site, now, entries=entries)
    excuse_from_mail(db, site, now)
    return done


def _add_unknown_rulebooks(db: Session, log: LogFile, importer: str, now: datetime) -> list[str]:
    """Store the editions of the site's rulebooks that this installation lacks, and say so."""
    missing = set(log.site.all_rulebooks) - rulebooks(db).library.by_book.keys()
    editions = [edition for edition in log.editions if book_of(edition).id in missing]
    if editions:
        _refuse_altered_editions(log)
    for edition in editions:
        if book_of(edition).every_site:
            raise UserError(f"Its rulebook {book_of(edition).id!r} would cover every site here.")
        file = RulebookFile(tomlkit.dumps(edition.rulebook), edition.not_before, edition.migrated)
        store_edition(db, file, importer, now)
    return [f"The file's rulebook {book!r} was added here." for book in sorted(missing)]


def _refuse_altered_editions(log: LogFile) -> None:
    """An added edition is law for other sites too, so a warning would not be enough."""
    try:
        records = chain.verify(log.chain)
    except chain.BrokenChain:
        return  # It is imported as a file made by hand, with a warning.
    try:
        chain.verify_editions(log, records)
    except chain.BrokenChain as fault:
        raise UserError(f"Its rulebook cannot be added here: {fault}.") from None


def excuse_from_mail(db: Session, site: Site, now: datetime) -> None:
    """Suppress reminders of the duties that were already overdue when a site was imported."""
    duties = unclosed_duties(db, [site.id], now)[site.id]
    site.imported_lapses = [duty.key for duty in duties if duty.status == "overdue"]


def _keep_chain(
    db: Session, site: Site, checked: CheckedLog, actor: Actor, now: datetime
) -> list[Entry]:
    """Store the file's own chain, and return the entries that the site then has."""
    log = checked.log
    chain.store_chain(db, site, checked.records, log.chain)
    note = "Imported from a log file, with its hash chain intact."
    last = chain.seal(db, site, profile_entry(log.site, now, note=note), actor, now)
    kept = [r.stamped(link.hash) for r, link in zip(checked.records, log.chain, strict=True)]
    return [*kept[1:], last.entry]


def _seal_afresh(db: Session, site: Site, log: LogFile, actor: Actor, now: datetime) -> None:
    opening = profile_entry(log.site, now, note="Imported from a log file.")
    chain.seal(db, site, opening, actor, now)
    for entry in log.entries:
        cities = entry.recorded_by in (RecordedBy.DESIGNEE, RecordedBy.STAFF)
        chain.seal(
            db,
            site,
            entry,
            actor,
            min(entry.received or now, now),
            author=entry.author,
            side=getattr(entry, "side", None) or ("city" if cities else "permittee"),
            heading=getattr(entry, "heading", None),
            imported_by=actor.name,
        )
    if site.profile.model_dump() != log.site.model_dump():
        chain.seal(db, site, profile_entry(log.site, now), actor, now)
