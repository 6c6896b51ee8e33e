"""A contractor's past inspections of one site."""

import hashlib
import re
from collections.abc import Mapping
from datetime import datetime, time

from sqlmodel import Session

from inspector.duties.load import load_ground_facts
from inspector.errors import Question
from inspector.imports import cells
from inspector.imports.cells import Preview
from inspector.logbook.append import append
from inspector.logbook.chain import searchable
from inspector.models.actor import Actor
from inspector.models.entries import Inspection
from inspector.models.tables import Site
from inspector.rules.facts import Facts
from inspector.tabular.records import Column, Record, Records, When, clock_of

NO_TIME = "The time of day was not recorded, and is taken as noon."


def _type(text: str) -> str:
    word = text.lower()
    return (
        "rain"
        if re.search("rain|storm|precip", word)
        else "weekly"
        if re.search("week|routine", word)
        else "other"
    )


COLUMNS = {
    "at": Column(
        "Date",
        r"(inspection|insp)?date(and)?(time|ofinspection|inspected)?|inspected(on)?|when|day",
    ),
    "time": Column("Time", r"(start|inspection)?time(ofinspection|in)?", clock_of),
    "inspector": Column(
        "Inspector",
        r"inspector\w*|(inspected|completed|done|checked)by|name|initials|who",
        cells.name,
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
) -> Preview[Inspection]:
    records, facts = (
        Records(data, COLUMNS, ["at"], answers, site.zone),
        load_ground_facts(db, site, now),
    )
    found: Preview[Inspection] = Preview(records)
    known = {_mark(e.at, e.inspector, facts) for e in facts.of(Inspection)}
    days = {(moment[:10], who) for moment, who in known}
    seen = set(facts.history.first_ids)
    for record in _of_one_site(list(records), answers.get("site")):
        made = _inspection(record, records, facts)
        if made is None:
            found.faults += record.faults
            continue
        moment, who = _mark(made.at, made.inspector, facts)
        untimed = NO_TIME in (made.note or "")
        if made.id in seen or (moment, who) in known or (untimed and (moment[:10], who) in days):
            found.already += 1
        else:
            found.ready.append(made)
            seen.add(made.id)
    return found


def _mark(at: datetime, inspector: str, facts: Facts) -> tuple[str, str]:
    return f"{at.astimezone(facts.zone):%F %R}", searchable(inspector)


def _of_one_site(records: list[Record], chosen: str | None) -> list[Record]:
    names = list({searchable(n): n for r in records if (n := r.values.get("site"))}.values())
    if len(names) < 2:
        return records
    if not chosen or chosen not in names:
        raise Question(
            "site", "The list covers several sites. Which is this one?", {n: n for n in names}
        )
    return [r for r in records if searchable(r.values.get("site", "")) == searchable(chosen)]


def _inspection(record: Record, records: Records, facts: Facts) -> Inspection | None:
    values, side = record.values, record.values.get("side", "")
    if side.lower() not in ("city", "permittee", ""):
        values.setdefault("inspector", side)
    elif side.lower() == "city" or values.get("state") == "Void":
        records.refuse(
            record, "state" if side.lower() != "city" else "side", "It is void, or the city's."
        )
    for name in ("at", "inspector"):
        if name not in values and not any(f.column == records.title(name) for f in record.faults):
            records.refuse(record, name, "This is required.")
    if record.faults:
        return None
    when: When = values["at"]
    if clock := values.get("time"):
        when = When(
            datetime.combine(when.moment.date(), time.min, facts.zone) + clock.since_midnight, True
        )
    at = cells.instant(when, facts.zone, facts.now)
    if at > facts.now or (facts.close_out and at > facts.close_out.at):
        records.refuse(record, "at", "This is in the future, or after the site was closed.")
    kind = values.get("type")
    own_words = (
        f"Type: {kind}" if kind and kind.lower() not in ("weekly", "rain", "other") else None
    )
    note = cells.notes_of(record, own_words, None if when.has_time else NO_TIME)
    identity = repr(_mark(when.moment, values["inspector"], facts))
    made = Inspection(
        id=f"past-{hashlib.sha256(identity.encode()).hexdigest()[:24]}",
        kind="inspection",
        at=at,
        inspector=values["inspector"],
        phase=values.get("phase", "Not recorded"),
        paper=True,
    )
    more = {"type": kind and _type(kind), "weather": values.get("weather"), "note": note}
    return None if record.faults else made.model_copy(update={k: v for k, v in more.items() if v})


def bring_in(
    db: Session, site: Site, actor: Actor, found: Preview[Inspection], now: datetime
) -> None:
    """The caller holds the site's lock, and made `found` under it."""
    if found.ready:
        append(db, site, actor, sorted(found.ready, key=lambda entry: entry.at), now, imported=True)
