"""Adds an edition of a rulebook, after showing what it would change and for whom."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from hashlib import sha256
from typing import cast
from zoneinfo import ZoneInfo

import tomlkit
from sqlmodel import Session, col, func, select

from inspector.accounts.city_settings import record_change
from inspector.core.calendar import BEGINNING, DAY, day_of, end_of
from inspector.core.errors import Invalid
from inspector.core.formatting import count, full_date, one_line
from inspector.duties.load import CLOCK_SKEW
from inspector.duties.refresh import mark_for_refresh
from inspector.duties.rulebooks import Rulebooks, covered_by, rulebooks, store_edition
from inspector.models.logfile import Edition
from inspector.models.tables import EntryRow, Installation, Site
from inspector.rulebooks.changes import Change, content_changes, describe_changes, label_of
from inspector.rulebooks.checking import check_file
from inspector.rules.books.editing import Changes, KeyPath, edited
from inspector.rules.books.library import check_succession, start_of
from inspector.rules.books.loader import CASES, RulebookFile, book_of
from inspector.rules.books.schema import Rulebook
from inspector.rules.books.translating import stale_translations
from inspector.rules.books.validation import one_of
from inspector.rules.worked_cases import case_faults

SITES_NAMED = 8
FAR_WEST = ZoneInfo("Etc/GMT+12")
WHOLE_FILE: KeyPath = ()  # It overlaps every key.


@dataclass
class Proposal:
    """A new edition, and the scheduled ones that must be reissued so that they keep its changes."""

    files: list[RulebookFile]
    since: date | None
    is_new: bool = False
    changes: list[Change] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    open_sites: int = 0
    site_names: list[str] = field(default_factory=list)

    @property
    def digest(self) -> str:
        """Identifies what was previewed, so that nothing else is saved."""
        texts = [*(file.text for file in self.files), *map(str, self.changes)]
        return sha256("\0".join(texts).encode()).hexdigest()

    @property
    def when(self) -> str:
        if self.files[0].not_before and self.since is None:
            return "from now"
        return f"from {full_date(self.since)}" if self.since else "from the beginning"

    @property
    def for_whom(self) -> str:
        if not self.open_sites:
            return "No open site is under this rulebook."
        more = self.open_sites - len(self.site_names)
        names = "; ".join([*self.site_names, *([f"and {more:,} more"] if more else [])])
        return f"It covers {count(self.open_sites, 'open site')}: {names}."


def propose(db: Session, text: str, now: datetime) -> Proposal | None:
    """Check a file against the installation. Return None if it is already the edition in force."""
    check_file(file := RulebookFile(text))
    books, book = rulebooks(db), file.book
    earlier = books.library.by_book.get(book.id, [])
    check_succession(map(book_of, earlier), book)
    # One that came with an imported log may name a state's that did not, and must stay editable.
    if all(book_of(edition).state_rulebook != book.state_rulebook for edition in earlier):
        _check_state_rulebook(book, books, now)
    in_use = db.exec(select(Site.id).where(covered_by(book)).limit(1)).first() is not None
    now = _after_every_receipt(db, now)
    file = RulebookFile(text, not_before=now if in_use else None)
    start = start_of(file.edition, books.zone)
    since = None if start in (BEGINNING, now) else day_of(start, books.zone)
    proposal = Proposal([file], since, is_new=not earlier)
    if in_use:
        _name_sites(db, proposal)
        proposal.remarks.append("Deadlines that began before then stay as they were.")
    if earlier:
        base = books.current(book.id, start)
        begun = books.library.in_force(book.id, start, books.zone)
        same_name = base.book.edition == book.edition
        if begun and same_name and not content_changes(base, file):
            return None
        proposal.changes = list(describe_changes(base, file))
        if begun:
            _reissue_for_the_west(proposal, base)
        _reissue_scheduled(proposal, base, start, books)
    return proposal


def _check_state_rulebook(book: Rulebook, books: Rulebooks, now: datetime) -> None:
    above_town = [
        other.id
        for other in books.books(now).values()
        if other.level != "town" and not other.every_site
    ]
    if book.state_rulebook and book.state_rulebook not in above_town:
        why = f"There is no state rulebook {book.state_rulebook!r}. Add that first."
        raise Invalid.field("state_rulebook", f"{why} {one_of(above_town)}")


def _after_every_receipt(db: Session, now: datetime) -> datetime:
    """A record may be sealed while this request waits, and no edition may start behind one."""
    received = col(EntryRow.received)
    just_ahead = select(func.max(received)).where(received > now, received <= now + CLOCK_SKEW)
    return db.exec(just_ahead).one() or now


def propose_edit(
    db: Session, book_id: str, edit: Callable[[Rulebook], Changes], since: date, now: datetime
) -> Proposal:
    """Lay an edit over the edition that will be in force on `since`."""
    books = rulebooks(db)
    start = end_of(since - DAY, books.zone)
    base = books.current(book_id, max(start, now) if since >= day_of(now, books.zone) else start)
    dated: Changes = {("since",): since, ("edition",): f"As edited from {full_date(since)}"}
    file, dropped = _changed(base, {**edit(base.book), **dated})
    if not content_changes(base, file) or not (proposal := propose(db, file.text, now)):
        raise Invalid.field("", "This changes nothing.")
    proposal.since = since
    if dropped:
        proposal.remarks.append(
            f"Worked cases that no longer hold are dropped: {'; '.join(dropped)}."
        )
    return proposal


def _changed(base: RulebookFile, changes: Changes) -> tuple[RulebookFile, list[str]]:
    """Edit a file, less the translations and the cases that this makes wrong. Name those cases."""
    file = RulebookFile(edited(base.text, changes))
    if stale := stale_translations(file):
        file = RulebookFile(edited(file.text, dict.fromkeys(stale)))
    if not (failing := case_faults(file)):
        return file, []
    cases = file.data[CASES]
    document = tomlkit.parse(file.text)
    for place in sorted(failing, reverse=True):
        del cast(list[object], document[CASES])[place]
    return RulebookFile(tomlkit.dumps(document)), [cases[place]["name"] for place in failing]


def _name_sites(db: Session, proposal: Proposal) -> None:
    covered = covered_by(proposal.files[0].book), col(Site.closed_at).is_(None)
    proposal.open_sites = db.exec(select(func.count()).select_from(Site).where(*covered)).one()
    names = db.exec(select(Site.name).where(*covered).order_by(col(Site.name)).limit(SITES_NAMED))
    proposal.site_names = [one_line(name, 60) for name in names]


def _own_keys(book_id: str, start: datetime, books: Rulebooks) -> set[KeyPath]:
    """Return what the editions with this start set, each against what preceded it when added.

    Today's predecessor would not do: it may since have taken the same value. A reissue is stored
    after the edition whose changes it carries, so those are not counted as its own.
    """
    own: set[KeyPath] = set()
    before: tuple[datetime, Edition] | None = None
    for edition in books.library.by_book[book_id]:
        begins = start_of(edition, books.zone)
        if begins < start and (before is None or begins >= before[0]):
            before = begins, edition
        elif begins == start and before is None:
            return {WHOLE_FILE}
        elif begins == start and before:
            own.update(content_changes(books.file_of(before[1]), books.file_of(edition)))
    return own


def _reissue_for_the_west(proposal: Proposal, base: RulebookFile) -> None:
    """Replace an edition that has just begun here, or it would still begin at sites to the west."""
    new, since = proposal.files[0], base.book.since
    if since and start_of(new.edition, FAR_WEST) < start_of(base.edition, FAR_WEST):
        proposal.files.append(RulebookFile(edited(new.text, {("since",): since}), new.not_before))


def _reissue_scheduled(
    proposal: Proposal, base: RulebookFile, start: datetime, books: Rulebooks
) -> None:
    """Carry the changes into each later edition, except where that sets the same thing itself."""
    new = proposal.files[0]
    carried = {path: now for path, (_, now) in content_changes(base, new).items()}
    for begins, edition in books.library.timeline(new.book.id, books.zone):
        if begins <= start:
            continue
        later, day = books.file_of(edition), day_of(begins, books.zone)
        own = _own_keys(new.book.id, begins, books)
        for path in [path for path in carried if any(_overlap(path, other) for other in own)]:
            del carried[path]
            label = label_of(path, new.book, base.book)
            proposal.remarks.append(
                f"{label}: from {full_date(day)} the scheduled edition decides."
            )
        if carried:
            try:
                reissued, _ = _changed(later, carried)
                check_file(reissued)
            except Invalid as error:
                why = f"This does not fit the edition of {full_date(day)}. Edit that first. {error}"
                raise Invalid.field("", why) from None
            proposal.files.append(RulebookFile(reissued.text, new.not_before))
            proposal.remarks.append(f"The edition of {full_date(day)} keeps its own changes too.")


def _overlap(one: KeyPath, other: KeyPath) -> bool:
    return one[: len(other)] == other[: len(one)]


def publish(db: Session, proposal: Proposal, author: str, now: datetime) -> None:
    """Store a proposal that was made under `Installation.locked`."""
    for file in proposal.files:
        store_edition(db, file, author, now)
    book = proposal.files[0].book
    what = "; ".join(map(str, proposal.changes)) or f"the edition “{book.edition}”"
    record_change(db, author, one_line(f"{book.name}, {proposal.when}. {what}", 1000), now)
    mark_for_refresh(db, now, covered_by(book))


def add_file(db: Session, text: str, author: str, now: datetime) -> Proposal | None:
    Installation.locked(db)
    if proposal := propose(db, text, now):
        publish(db, proposal, author, now)
    return proposal
