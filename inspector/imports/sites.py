"""Imports a city's or a company's list of sites, or corrects those that it brought in before."""

import uuid
from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, col, func, select

from inspector.core import quotas
from inspector.core.errors import Conflict, FieldError, Invalid
from inspector.core.formatting import TimeFormatter
from inspector.core.languages import tr, tr_later
from inspector.duties.load import lock_site
from inspector.duties.rulebooks import rulebooks
from inspector.imports import corrections, site_changes
from inspector.imports.corrections import Difference, SiteLog
from inspector.imports.site_changes import Listed
from inspector.imports.site_company import CompanyColumns
from inspector.imports.site_matching import Places, place_keys
from inspector.imports.site_permits import PermitsReader
from inspector.imports.site_rows import SiteRow, SiteRows, new_profile, usual_permits
from inspector.logbook.display.site_profile import permits_text
from inspector.logbook.log_files import excuse_from_mail
from inspector.logbook.sites import open_site, visible_sites
from inspector.logbook.submit import submit_entries
from inspector.models.actor import Actor
from inspector.models.logfile import FORMAT, LogFile
from inspector.models.site import SiteProfile
from inspector.models.tables import Company, Installation, Site, StaffNote
from inspector.rules.site_state import SiteState
from inspector.tabular.records import RowFault, TableRecords
from inspector.tabular.table import Table

FROM_THE_LIST = "From the list that this site was imported from:\n"
CHANGED = tr_later("It was imported or changed meanwhile.")


class SiteListImport:
    def __init__(
        self, db: Session, actor: Actor, table: Table, now: datetime, company: Company | None = None
    ) -> None:
        self.company = CompanyColumns(db, actor, company, now) if company else None
        self.db, self.actor, self.now, self.books = db, actor, now, rulebooks(db)
        self.say, records = TimeFormatter(self.books.zone), TableRecords(table, self.books.zone)
        if not {"name", "address"} & set(records.places):
            why = tr("No column is taken for the site's name or address. Choose one below.")
            raise Invalid.field("file", why)
        self.apply = corrections.wants_corrections(table.choices)
        # A site's form calls the town's rulebook by the city's name, so a list may too.
        town = self.books.town if actor.has_city else None
        names = {town: Installation.of(db).name} if town else {}
        self.reader = PermitsReader(self.books.books(now).values(), names)
        source = SiteRows(records, actor, self.books, self.reader, now)
        rows = list(source)
        table.choices.settle()
        places = Places(db, actor, table.choices, self._repeats)
        self.known_ids = set(places.by_handle)
        for row in rows:
            places.add(row)
        table.choices.settle()
        self.faults, self.left_out, self.already = source.faults, source.left_out, 0
        self.ready, self.differences = list[Listed](), list[Difference]()
        for place in places.listed():
            self._add(place.rows, place.site)
        self._keep_to_quota()
        self.faults.sort(key=lambda fault: fault.line)
        if self.differences:
            corrections.offer_corrections(table.choices)

    def _add(self, rows: Sequence[SiteRow], site: Site | None) -> None:
        try:
            listed = self._listed(rows, site)
            if self.company:
                self.company.compare(listed, rows, apply=self.apply)
        except Invalid as error:
            self.faults.append(RowFault(rows[0].line, "", error.reason))
            return
        name = listed.profile.name
        self.differences += [d._replace(what=f"{name}: {d.what}") for d in listed.differences]
        if site is None or listed.entries or listed.is_corrected:
            self.ready.append(listed)
        else:
            self.already += len(rows)

    def _keep_to_quota(self) -> None:
        """Leave out the sites that a new account has no room for, as storing them would."""
        if (room := quotas.left(self.db, self.actor.id, "sites")) is None:
            return
        over = {one.lines[0] for one in [one for one in self.ready if not one.site_id][room:]}
        self.faults += [RowFault(line, "", str(quotas.refusal_of("sites"))) for line in over]
        self.ready = [one for one in self.ready if one.lines[0] not in over]

    def _listed(self, rows: Sequence[SiteRow], site: Site | None) -> Listed:
        given, covered, note = site_changes.merged(rows)
        held = site.profile if site else None
        permits = site_changes.merged_permits(rows, held, self.reader, self.books)
        profile = held or new_profile(
            given,
            permits or usual_permits(given, covered, self.books, self.now),
            self.books,
            self.now,
        )
        listed = Listed(profile, [row.line for row in rows], note)
        if site is None:
            log = LogFile.model_construct(
                format=FORMAT, site=profile, entries=[], **self.books.for_log
            )
            state = SiteState(log, self.now)
            listed.entries = site_changes.distinct_entries(rows, state)
        else:
            stored = SiteLog(self.db, site, self.actor, self.now)
            state, listed.site_id, listed.head = stored.state, site.id, stored.rows[-1].hash
            entries = site_changes.distinct_entries(rows, state)
            site_changes.compare_profile(
                listed, given, covered, permits, stored, self.books, self.apply
            )
            site_changes.compare_entries(listed, entries, stored, self.apply)
            if not rows[0].site_id:  # In our own export, the other columns are not notes.
                self._compare_note(listed)
        listed.permits = permits_text(profile, state)
        corrections.check_entries([*listed.corrections, *listed.entries], state)
        return listed

    def _compare_note(self, listed: Listed) -> None:
        """Keep only what the notes of earlier imports lack, and list it as a difference."""
        query = select(StaffNote.text).where(StaffNote.site_id == listed.site_id)
        earlier = [text for text in self.db.exec(query) if text.startswith(FROM_THE_LIST)]
        known = {line for text in earlier for line in text.splitlines()}
        lines = (listed.note or "").splitlines()
        listed.note = "\n".join(line for line in lines if line not in known) or None
        if listed.note and earlier and self.actor.staff:
            listed.differences.append(Difference("Staff note", "", listed.note, self.apply))

    def _repeats(self, row: SiteRow, site: Site) -> bool:
        try:
            listed = self._listed([row], site)
        except Invalid:
            return False
        return not (listed.entries or listed.differences)

    @property
    def is_empty(self) -> bool:
        return not self.ready

    def adding(self) -> list[Listed]:
        return [listed for listed in self.ready if listed.entries or not listed.site_id]

    def shown(self) -> object:
        return [
            (
                one.site_id,
                one.profile.model_dump(exclude={"tracked_from"}),
                one.note,
                one.in_company,
                one.differences,
                corrections.contents(one.entries, self.say),
            )
            for one in self.ready
        ]

    def store(self, db: Session, listed: Listed, now: datetime) -> None:
        """Import one site, in a transaction of its own so that a long list holds nobody up."""
        if self.company:
            self.company.lock(db)
        Installation.locked(db)
        if listed.site_id:
            site = lock_site(db, listed.site_id)
            if site.head != listed.head:
                raise Conflict([FieldError("", tr(CHANGED))])
        elif self._came_in_meanwhile(db, listed.profile):
            raise Conflict([FieldError("", tr(CHANGED))])
        else:
            site = open_site(db, self.actor, listed.profile, now, imported=True)
            self.known_ids.add(site.id)
        if self.company:
            self.company.store(db, site, listed, now)
        if entries := [*listed.corrections, *listed.entries]:
            submit_entries(db, site, self.actor, entries, now, imported=True)
        if listed.note and self.actor.staff:
            # The other columns may hold anything, so only staff see them.
            text = FROM_THE_LIST + listed.note
            note_id, author = uuid.uuid4().hex, self.actor.name
            db.add(
                StaffNote(
                    id=note_id, site_id=site.id, kind="note", at=now, author=author, text=text
                )
            )
        if not listed.site_id:
            excuse_from_mail(db, site, now)

    def _came_in_meanwhile(self, db: Session, profile: SiteProfile) -> bool:
        seen = visible_sites(self.actor).with_only_columns(col(Site.id))
        if db.exec(select(func.count()).select_from(seen.subquery())).one() == len(self.known_ids):
            return False
        keys = set(place_keys(vars(profile)).values())
        new = (db.get_one(Site, one) for one in set(db.scalars(seen)) - self.known_ids)
        return any(keys.intersection(place_keys(site.profile_json).values()) for site in new)
