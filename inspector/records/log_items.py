"""A log's entries as items, each with its corrections and its void."""

from collections.abc import Iterator
from datetime import datetime

from sqlmodel import Session

from inspector.duties import load
from inspector.duties.cache import all_duties
from inspector.logbook.display.entry_names import title_of
from inspector.logbook.display.redaction import contacts_in
from inspector.logbook.display.site_profile import describe_profile
from inspector.logbook.display.timeline import Event, Timeline
from inspector.logbook.forms import FORMS
from inspector.models.entries import Entry, OwnerLetter, Paper, Plan
from inspector.models.tables import Site
from inspector.records.items import Attachment, Item, Period, filled, key_of
from inspector.reports.paper_copy import PaperCopy

PARTIES = ("Owner", "Permittee", "Backup")


def load_timeline(db: Session, site: Site, now: datetime) -> Timeline:
    rows = load.load_rows(db, site.id)
    moment = load.not_before_last_receipt(now, rows)
    state = load.state_from_entries(db, site, load.entries_of(rows), moment)
    return Timeline(rows, state, all_duties(db, site.id, now))


def log_items(site: Site, timeline: Timeline, period: Period) -> Iterator[Item]:
    """Yield the site's details, and each entry that is dated, corrected or voided in the period."""
    state = timeline.state
    details = tuple(describe_profile(site.profile, state).items())
    # The log repeats these wherever the details were changed.
    contacts = tuple(contacts_in("\n".join(text for label, text in details if label in PARTIES)))
    yield Item(key_of("site", site.id), "Details", "Details", site.created, "", details, contacts)
    for versions in reversed(timeline.newest_first()):
        changes = [*versions.entries[1:], *filter(None, [versions.void])]
        moments = [*(entry.at for entry in versions.entries), *(one.received for one in changes)]
        if period.holds(site.zone, *moments):
            event, void = timeline.event(versions), versions.void
            every = [*versions.entries, *filter(None, [void])]
            yield Item(
                key_of("entry", site.id, versions.id),
                title_of(event.entry.kind),
                event.title + (" (void)" if void else ""),
                event.entry.at,
                state.say.stamp(event.entry),
                filled(_rows(event, timeline)),
                tuple(words for entry in every for words in own_words(entry)),
                tuple(file for entry in every for file in _attachments(entry)),
            )


def _rows(event: Event, timeline: Timeline) -> Iterator[tuple[str, str | None]]:
    entry, say, void = event.entry, timeline.state.say, event.versions.void
    is_letter = isinstance(entry, Paper) and entry.heading
    if isinstance(entry, Paper) and entry.heading:
        copy = PaperCopy(entry, entry.heading, timeline.formatter)
        yield from copy.addressing()[1:]
        yield "Opening", FORMS[entry.kind].lead if entry.kind in FORMS else None
    if isinstance(entry, OwnerLetter):
        yield "About", entry.about
    for detail in event.details:
        if detail.key != "at" or detail.replaced:
            yield detail.label, detail.value or "(removed)"
            yield from ((f"{detail.label}, earlier", old) for old in detail.replaced)
    if isinstance(entry, Paper) and entry.heading:
        yield from entry.heading.wording
        yield "Signature", copy.signature()
    yield "Recorded by", None if is_letter else event.rows[0].record.author
    for row in event.rows[1:]:
        yield "Corrected", f"{row.record.author or 'Its author'}, {say.stamp(row.received)}"
    if void:
        yield "Voided", f"{void.author or 'Its author'}, {say.stamp(void)}: {void.note}"
    yield "Remarks", "\n".join(event.marks)


def own_words(entry: Entry) -> list[str]:
    fields = FORMS[entry.kind].fields if entry.kind in FORMS else ()
    typed = [getattr(entry, field.name, None) for field in fields if field.widget == "note"]
    typed += entry.items if isinstance(entry, OwnerLetter) else ()
    return [words for words in (entry.note, *typed, *entry.captions.values()) if words]


def _attachments(entry: Entry) -> list[Attachment]:
    # A plan's sheets are pictures of its file, in which no words could be searched for.
    digests = [d for d in entry.files() if not (isinstance(entry, Plan) and d in entry.sheets)]
    name = getattr(entry, "name", None) or title_of(entry.kind)
    return [Attachment(d, "" if d in entry.photos else name, in_log=True) for d in digests]
