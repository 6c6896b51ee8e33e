"""Imports a contractor's past inspections of one site."""

import hashlib
import re
from collections.abc import Mapping
from datetime import datetime
from itertools import pairwise

from sqlmodel import Session

from inspector.core.errors import Question
from inspector.duties.load import load_state
from inspector.imports import cells
from inspector.imports.cells import ImportPreview
from inspector.logbook.search import searchable
from inspector.logbook.submit import submit_entries
from inspector.models.actor import Actor
from inspector.models.entries import Inspection
from inspector.models.tables import Site
from inspector.rules.site_state import SiteState
from inspector.tabular.records import Column, TableRecord, TableRecords, When, clock_of

NO_TIME = "The time of day was not recorded, and is taken as noon."


def _type(text: str) -> str:
    word = re.sub(r"\b(no|non|not|pre|before)\W*\w+|storm ?water", "", text.lower())
    if re.search(r"\b(post)?(rain|storm|precip)", word):
        return "rain"
    return "weekly" if re.search("week|routine", word) else "other"


COLUMNS = {
    "at": Column(
        "Date",
        r"(inspection|insp)?date(and)?(time|ofinspection|inspected)?|inspected(on)?",
        vague="when|day",
    ),
    "time": Column("Time", r"(start|inspection)?time(ofinspection|in)?", clock_of),
    "inspector": Column(
        "Inspector",
        r"inspector\w*|(inspected|completed|done|checked)by",
        cells.name,
        "name|initials|who",
    ),
    "phase": Column("Phase", r"\w*phase\w*|stage|activity", cells.name),
    "type": Column("Type", r"(inspection)?type(ofinspection)?|reason", cells.name),
    "weather": Column("Weather", r"weather\w*", cells.name),
    "note": Column("Note", r"notes?|comments?|remarks?|observations?|findings?", str),
    "site": Column("Site", r"(site|project|job)(name)?", cells.name),
    "side": Column("By", "by", cells.name),
    "state": Column("Record", "record", cells.name),
}


def preview(
    db: Session, site: Site, data: bytes, answers: Mapping[str, str], now: datetime
) -> ImportPreview[Inspection]:
    records = TableRecords(data, COLUMNS, ["at"], answers, site.zone)
    state = load_state(db, site, now)
    found: ImportPreview[Inspection] = ImportPreview(records)
    here = state.of(Inspection)
    known = {_duplicate_key(e.at, e.inspector, state) for e in here}
    own = (e for e in here if not e.id.startswith("past-") or NO_TIME not in (e.note or ""))
    days = {_duplicate_key(e.at, e.inspector, state)[0][:10] + searchable(e.inspector) for e in own}
    seen, by_id = set(state.history.first_ids), dict[str, list[Inspection]]()
    for record in _of_one_site(list(records), site.name, answers.get("site")):
        if (made := _inspection(record, records, state)) is None:
            found.faults += record.faults
            continue
        # Rows of one time and inspector that say different things are different inspections.
        alike = by_id.setdefault(made.id, [])
        alike += [] if made in alike else [made]
        moment, who = _duplicate_key(made.at, made.inspector, state)
        if place := alike.index(made):
            made = made.model_copy(update={"id": f"{made.id}-{place}"})
        untimed = not ("time" in record.values or record.values["at"].has_time)
        logged = moment[:10] + who in days if untimed else (moment, who) in known
        if made.id in seen or (logged and not place):
            found.already += 1
        else:
            found.ready.append(made)
            seen.add(made.id)
    return found


def _duplicate_key(at: datetime, inspector: str, state: SiteState) -> tuple[str, str]:
    return f"{at.astimezone(state.zone):%F %R}", searchable(inspector)


def _of_one_site(
    records: list[TableRecord], own_name: str, chosen: str | None
) -> list[TableRecord]:
    """Keep one site's rows. A row with no site name takes the name from the row above."""
    for above, record in pairwise(records):
        if "site" in above.values:
            record.values.setdefault("site", above.values["site"])
    names = {searchable(n): n for r in records if (n := r.values.get("site"))}
    if set(names) <= {searchable(own_name)}:
        return records
    if not chosen or chosen not in names.values():
        doubt = f"Which of the list's sites is {own_name}? Only its rows are brought in."
        raise Question("site", doubt, {name: name for name in names.values()})
    return [r for r in records if searchable(r.values.get("site", chosen)) == searchable(chosen)]


def _inspection(record: TableRecord, records: TableRecords, state: SiteState) -> Inspection | None:
    values, side = record.values, record.values.get("side", "")
    if side.lower() not in ("city", "permittee", ""):
        values.setdefault("inspector", side)
    elif side.lower() == "city" or values.get("state") == "Void":
        column = "side" if side.lower() == "city" else "state"
        records.refuse(record, column, "It is void, or the city's.")
    for name in ("at", "inspector"):
        if name not in values and not any(f.column == records.title(name) for f in record.faults):
            records.refuse(record, name, "This is required.")
    if record.faults:
        return None
    when: When = values["at"]
    if clock := values.get("time"):
        when = When(records.moment(when.moment.date(), clock), True)
    at = cells.instant(when, state.zone, state.now)
    if at > state.now or (state.close_out and at > state.close_out.at):
        records.refuse(record, "at", "This is in the future, or after the site was closed.")
    kind = values.get("type")
    own_words = (
        f"Type: {kind}" if kind and kind.lower() not in ("weekly", "rain", "other") else None
    )
    note = cells.notes_of(record, own_words, None if when.has_time else NO_TIME)
    identity = repr(_duplicate_key(when.moment, values["inspector"], state))
    made = Inspection(
        id=f"past-{hashlib.sha256(identity.encode()).hexdigest()[:24]}",
        kind="inspection",
        at=at,
        inspector=values["inspector"],
        phase=values.get("phase", "Not recorded"),
        from_paper=True,
    )
    more = {"type": kind and _type(kind), "weather": values.get("weather"), "note": note}
    return None if record.faults else made.model_copy(update={k: v for k, v in more.items() if v})


def import_rows(
    db: Session, site: Site, actor: Actor, found: ImportPreview[Inspection], now: datetime
) -> None:
    """Append the previewed inspections. The caller has held the site's lock since the preview."""
    if found.ready:
        submit_entries(
            db, site, actor, sorted(found.ready, key=lambda entry: entry.at), now, imported=True
        )
