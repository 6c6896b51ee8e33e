"""Short names for entries, for use where one entry refers to another."""

from inspector.core.calendar import last_day
from inspector.core.formatting import TimeFormatter, one_line
from inspector.core.languages import ENGLISH, speaking, tr, tr_later
from inspector.logbook.display.document_fields import TITLES
from inspector.logbook.forms import FORMS
from inspector.logbook.forms.site import NOTICES
from inspector.models import entries as kinds
from inspector.models.actor import NO_ACCOUNT
from inspector.models.entries import Entry
from inspector.rules.books.listed import tr_listed
from inspector.rules.books.translating import tr_book
from inspector.rules.clocks.repairs import defect_name
from inspector.rules.duty import Duty
from inspector.rules.site.orders import number_of
from inspector.rules.site_state import SiteState

VISIT_CHANGED = tr_later("The visit that recorded this was corrected or voided.")
WITHOUT_FORM = {
    **TITLES,
    "site_changed": tr_later("Site details changed"),
    "plan": tr_later("Plan uploaded"),
    "rain_file": tr_later("Gauge file uploaded"),
    "rain_sealed": tr_later("Rain and rules sealed for an evidence packet"),
    "pin": tr_later("Pinned on the plan"),
    "repair_reported": tr_later("Repair reported"),
    "repair_rejected": tr_later("Reported repair rejected"),
    "record_linked": tr_later("Linked to a permitted site"),
    "facility_registered": tr_later("Added to the register of facilities"),
    "facility_removed": tr_later("Taken off the register"),
    "facility_document": tr_later("Document filed"),
    "owner_letter": tr_later("Letter to the owner"),
    "owner_certification": tr_later("Owner's certification"),
    "certification_reviewed": tr_later("Certification reviewed"),
    "lots_added": tr_later("Lots added"),
    "lots_changed": tr_later("Lots changed"),
    "lots_sold": tr_later("Lots sold"),
    "lots_removed": tr_later("Lots removed"),
    "lot_renamed": tr_later("Lot renamed"),
    "lots_linked": tr_later("Linked to the buyer's site"),
    "lots_bought": tr_later("Lots bought"),
}
NOUNS = {
    "inspection": tr_later("inspection"),
    "city_visit": tr_later("visit"),
    "defect": tr_later("defect"),
    "sediment": tr_later("sediment"),
    "repair_reported": tr_later("report"),
    "control_installed": tr_later("control"),
    "stockpile": tr_later("stockpile"),
    "notice": tr_later("notice"),
    "no_runoff": tr_later("statement"),
    "stop_work": tr_later("order"),
    "stabilization_ordered": tr_later("order"),
    "written_warning": tr_later("warning"),
    "violation_notice": tr_later("notice of violation"),
    "citation": tr_later("citation"),
    "appealed": tr_later("appeal"),
    "lots_sold": tr_later("sale"),
}


def title_of(kind: str) -> str:
    return tr(FORMS[kind].title if kind in FORMS else WITHOUT_FORM[kind])


def reason_for(void: kinds.Void) -> str:
    """Return why an entry was voided: as typed, or translated if the server voided it."""
    return tr(void.note) if void.note == VISIT_CHANGED else void.note


def noun_for(entry: Entry) -> str:
    """Return the noun that completes "See the …"."""
    if entry.is_finding:
        return tr("finding")
    if isinstance(entry, kinds.Request):
        return tr("request")
    return tr(NOUNS[entry.kind]) if entry.kind in NOUNS else tr("earlier entry")


def name_of(entry: Entry, state: SiteState) -> str:
    if isinstance(entry, kinds.ControlInstalled):
        name, several = tr_listed(entry.name), (entry.count or 1) > 1
        return one_line(
            tr("{name} 1 to {count}", name=name, count=entry.count) if several else name
        )
    if isinstance(entry, kinds.Stockpile):
        return state.lots.before(entry.lot, one_line(entry.name))
    if isinstance(entry, kinds.CheckRetired):
        check = tr_book(state.rules.practice_name(entry.practice, entry.at))
        return one_line(f"{check}: {entry.note}")
    if isinstance(entry, kinds.Defect):
        return defect_name(entry, state)
    if isinstance(entry, kinds.Sediment) and (entry.note or entry.lot):
        what = one_line(tr_listed(entry.note or "")) or title_of(entry.kind)
        return state.lots.before(entry.lot, what)
    if isinstance(entry, kinds.Notice):
        event = tr(NOTICES[entry.about]).lower()
        return tr("Notice of {event}, {when}", event=event, when=state.say.stamp(entry))
    return f"{heading_of(entry, state)}, {state.say.stamp(entry)}"


def heading_of(entry: Entry, state: SiteState) -> str:
    """Return what its own log calls an entry. A facility's has words of its own."""
    form = FORMS.get(entry.kind) if state.log.site.facility else None
    return form.facility_title if form and form.facility_title else numbered(entry)


def numbered(entry: Entry) -> str:
    """Return an entry's title and number, such as "Stop-work order SWO-2026-001"."""
    if entry.is_finding:
        return tr("Finding: {kind}", kind=title_of(entry.kind).lower())
    return " ".join(filter(None, [title_of(entry.kind), number_of(entry)]))


@speaking(ENGLISH)
def lapse_in_words(duty: Duty, state: SiteState) -> str:
    """Describe a lapsed duty for a letter: its deadline, how it ended, and its rule."""
    say, due = state.say, "at once"
    if duty.due != duty.opened:
        year = last_day(duty.due, state.zone).year
        due = f"by {TimeFormatter(state.zone).deadline(duty.when('due'))}, {year}"
    ending = f"{duty.ending} {say.stamp(duty.when('closed'))}" if duty.closed else "not done"
    if duty.reported:
        ending = f"repair reported {say.stamp(duty.when('reported'))}"
    caveat = " The deadline is the city's reading of the rule." if duty.assumed else ""
    if duty.advisory:
        caveat = " The deadline is advice."
    elif duty.unverified and duty.rain:
        caveat = " It rests on an airport's figure, so it cannot be cited."
    elif duty.unverified:
        caveat = " The city has not confirmed that it is unmet."
    elif duty.status in ("overdue", "late") and not duty.citable(state.now):
        caveat = " It is late on the strict reading only."
    return f"{duty.label}: due {due}; {ending}. {duty.citation}.{caveat}"


def name_by_id(entry_id: str, state: SiteState) -> str:
    return name_of(state.history.as_counted(state.history.versions_of(entry_id)), state)


def author_name(author: str) -> str:
    """Return a sealed author's name, with our own words in the reader's language."""
    name = author.removesuffix(NO_ACCOUNT)
    if name == author:
        return author
    return tr("{name} (no account)", name=tr("Someone") if name == "Someone" else name)
