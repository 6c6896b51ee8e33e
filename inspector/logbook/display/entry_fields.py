"""Formats each field of an entry as a label and text."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import cached_property
from typing import Any, NamedTuple

from inspector.core.formatting import dollars, full_date, one_line
from inspector.core.languages import ENGLISH, current_language, speaking, tr, tr_later, tr_plural
from inspector.logbook.display.document_fields import document_fields
from inspector.logbook.display.entry_names import name_by_id
from inspector.logbook.display.facility_fields import facility_fields
from inspector.logbook.display.lot_fields import lot_fields
from inspector.logbook.display.statements import quoted_statement
from inspector.logbook.forms import FORMS
from inspector.logbook.forms.paper_logs import CREW_GONE, NO_CREW
from inspector.logbook.forms.spec import NOTE, FormField, when
from inspector.models import entries as kinds
from inspector.models.entries import Entry
from inspector.rules.books.listed import tr_listed
from inspector.rules.books.translating import tr_book
from inspector.rules.duty import Duty
from inspector.rules.site_state import SiteState

RESULTS = {
    "ok": tr_later("OK"),
    "needs_repair": tr_later("Needs repair"),
    "not_applicable": tr_later("Not applicable"),
}
MEASURES = {"in": tr_later("{amount} in"), "ft": tr_later("{amount} ft")}
SIGNED = tr_later("Signed")
MAY_BE_PICKED = {
    ("defect", "note"),
    ("sediment", "note"),
    ("control_installed", "name"),
    ("inspection", "phase"),
}
MINOR = (
    *("at", "type", "weather", "earth_worked", "from_paper", "send", "parcel", "owner", "duties"),
    *("inspector_title", "qualification"),
)


class FieldText(NamedTuple):
    label: str
    value: str
    brief: bool  # Shown in short listings too.
    failed: bool = False  # A check that needs repair.
    english: bool = False  # A paper's own term, which is never translated.


def check_key(check: kinds.Check, state: SiteState) -> tuple[str | None, ...]:
    """Return a check's key among its visit's `parts`."""
    lot = [state.lots.key(check.lot)] if check.lot else []
    return check.ref, check.practice, *lot


class EntryFormatter:
    def __init__(self, state: SiteState, duties: Iterable[Duty] = ()) -> None:
        """`duties` are read only if an entry names one."""
        self.state, self._given = state, duties

    @cached_property
    def duties(self) -> dict[str, Duty]:
        return {duty.key: duty for duty in self._given}

    def parts(self, entry: Entry, *, brief: bool = False) -> dict[object, FieldText]:
        """Format an entry. With `brief`, most of what a short listing leaves out is skipped."""
        found: dict[object, FieldText] = {}
        for field in FORMS[entry.kind].fields if entry.kind in FORMS else (when(), NOTE):
            value = getattr(entry, field.name, None)
            if field.name == "lot":
                continue  # `lot_fields` follows its renamings.
            if brief and field.name in MINOR:
                continue
            if value not in (None, "", ()) and (value or field.widget != "flag"):
                found[field.name] = self._field(entry, field, value)
            elif field.name == "inches":
                found[field.name] = FieldText(tr(field.label), tr("Unknown"), True)
        for check in entry.checks if isinstance(entry, kinds.Round) else ():
            failed = check.result == "needs_repair"
            if brief and not failed:
                continue
            result = tr(RESULTS[check.result])
            if check.units:
                result = tr(
                    "{result}: {units}. The rest are OK", result=result, units=_numbers(check.units)
                )
            found[check_key(check, self.state)] = FieldText(
                self._checked(check, entry), result, brief=failed, failed=failed
            )
        others = (
            *self._without_inputs(entry),
            *self._by_link(entry),
            *_of_a_document(entry, self.state),
            *(FieldText(label, text, True) for label, text in lot_fields(entry, self.state)),
            *(() if brief else _provenance(entry, self.state)),
        )
        return found | {part.label: part._replace(label=tr(part.label)) for part in others}

    def terms(self, entry: Entry, but: Sequence[str] = ()) -> list[FieldText]:
        """Return the fields that a letter states: those of the entry's form, except `but`."""
        parts = self.parts(entry)
        names = (field.name for field in FORMS[entry.kind].fields if field.name not in but)
        return [parts[name] for name in names if name in parts]

    def differences(self, old: Entry, new: Entry) -> list[str]:
        """Describe how one version of an entry differs from an earlier one."""
        was, now = self.parts(old), self.parts(new)
        found = [tr("The photos changed")] if old.photos != new.photos else []
        for key, part in (was | now).items():
            before, after = (
                one_line(v[key].value) if key in v else tr("empty") for v in (was, now)
            )
            if before != after and key != SIGNED:
                found.append(
                    tr("{label}: {new} (was {old})", label=part.label, new=after, old=before)
                )
        return found

    def _field(self, entry: Entry, field: FormField, value: Any) -> FieldText:
        is_paper = isinstance(entry, kinds.Paper) and entry.heading is not None
        english = is_paper and not isinstance(value, date | bool)
        with speaking(ENGLISH if english else current_language.get()):
            words = self._in_words(entry, field, value)
        return FieldText(tr(field.label), words, field.name not in MINOR, english=english)

    def _without_inputs(self, entry: Entry) -> Iterator[FieldText]:
        if isinstance(entry, kinds.Defect) and entry.practice:
            yield FieldText(tr_later("Practice"), self._practice(entry.practice, entry), True)
        if isinstance(entry, kinds.Defect) and entry.units:
            yield FieldText(tr_later("Which"), _numbers(entry.units), True)
        if isinstance(entry, kinds.Plan):
            sheets = tr_plural("{n} sheet", "{n} sheets", len(entry.sheets))
            yield FieldText(tr_later("File"), f"{entry.name}, {sheets}", True)
        if isinstance(entry, kinds.RainFile):
            file = tr("{file}, for the gauge “{gauge}”", file=entry.name, gauge=entry.gauge)
            yield FieldText(tr_later("File"), file, True)
            yield from (
                FieldText(label, text, label == "Total", english=True)
                for label, text in entry.understood
            )
        if isinstance(entry, kinds.Pin):
            yield FieldText(tr_later("Pinned"), name_by_id(entry.ref, self.state), True)
            place = tr("{x:.0%} across, {y:.0%} down", x=entry.x, y=entry.y)
            yield FieldText(tr_later("Place on the sheet"), place, False)
        if isinstance(entry, kinds.PermitIssued):
            yield from _from_the_application(entry)
        if isinstance(entry, kinds.CityVisit) and entry.not_remedied:
            letters = [name_by_id(ref, self.state) for ref in entry.not_remedied]
            yield FieldText(tr_later("Still not met"), _listed(letters), True)
        yield from (FieldText(label, text, True) for label, text in facility_fields(entry))
        if isinstance(entry, kinds.RecordLinked):
            yield FieldText(tr_later("The log goes on at"), entry.site_name, True)
        if isinstance(entry, kinds.StopWork) and entry.drafted_by:
            yield FieldText(tr_later("Drafted by"), entry.drafted_by, False)

    def _by_link(self, entry: Entry) -> Iterator[FieldText]:
        say = self.state.say
        if isinstance(entry, kinds.RepairReported):
            yield FieldText(tr_later("Defect"), name_by_id(entry.ref, self.state), True)
            sent = f"{entry.sent_by}, {say.stamp(entry.sent)}"
            yield FieldText(tr_later("Link made by"), sent, True)
        report = self.state.by_id.get(entry.report or "") if isinstance(entry, kinds.Fix) else None
        if isinstance(report, kinds.RepairReported):
            first = self.state.history.versions_of(entry.id).entries[0]
            accepted = f"{first.author}, {say.stamp(first.received or first.at)}"
            yield FieldText(tr_later("Repaired by"), report.made_by, True)
            yield FieldText(tr_later("Accepted by"), accepted, True)

    def _checked(self, check: kinds.Check, visit: Entry) -> str:
        if check.lot:
            return self.state.lots.label(check.lot)
        if check.ref:
            return name_by_id(check.ref, self.state)
        return self._practice(check.practice or "", visit)

    def _practice(self, key: str, entry: Entry) -> str:
        return tr_book(self.state.rules.practice_name(key, entry.at))

    def _in_words(self, entry: Entry, field: FormField, value: Any) -> str:
        if field.name in ("duty", "duties", "missing"):
            return _listed(self._duties(entry, value if isinstance(value, tuple) else (value,)))
        if isinstance(value, tuple):
            return _listed([self._in_words(entry, field, one) for one in value])
        if field.source in ("control_types", "checks"):
            return self._practice(value, entry)
        if field.widget in ("pick", "picks"):
            return name_by_id(value, self.state)
        if isinstance(value, bool):
            return tr("Yes") if value else tr("No")
        if field.name == "at":
            return self.state.say.stamp(entry)
        if isinstance(value, date):
            return self.state.say.stamp(value) if isinstance(value, datetime) else full_date(value)
        if field.widget == "number":
            return _amount(value, field.unit)
        return _text(entry, field, value)

    def _duties(self, entry: Entry, keys: Sequence[str]) -> Sequence[str]:
        if isinstance(entry, kinds.Paper) and entry.heading and entry.heading.duties:
            return entry.heading.duties
        named = ((key, self.duties.get(key)) for key in keys)
        return [duty.label if duty else key for key, duty in named]


def _text(entry: Entry, field: FormField, value: Any) -> str:
    if (entry.kind, field.name) in MAY_BE_PICKED:
        return tr_listed(value)
    if isinstance(entry, kinds.LogKept) and value in (NO_CREW, CREW_GONE):
        return tr(value)
    return tr(field.choices[value]) if value in field.choices else str(value)


def _of_a_document(entry: Entry, state: SiteState) -> Iterator[FieldText]:
    if isinstance(entry, kinds.Document):
        yield from (FieldText(*pair, True) for pair in document_fields(entry, state))
        yield FieldText(tr_later("File's digest"), entry.file[:16], False)


def _from_the_application(permit: kinds.PermitIssued) -> Iterator[FieldText]:
    lists = {
        tr_later("Application"): [permit.application] if permit.application else [],
        tr_later("Planned controls"): [control.name for control in permit.controls],
        tr_later("Practices"): [
            f"{one.name}, to pass to {one.keeper}" for one in permit.facilities
        ],
    }
    return (
        FieldText(label, _listed(items), False, english=True)
        for label, items in lists.items()
        if items
    )


def _provenance(entry: Entry, state: SiteState) -> Iterator[FieldText]:
    if statement := quoted_statement(entry, state):
        signer = entry.author or tr("Its author")
        yield FieldText(SIGNED, f"{signer}: {statement}", False)
    if place := entry.position:
        where = f"{place.latitude:.5f}, {place.longitude:.5f}"
        if place.accuracy_m:
            where = tr(
                "{position}, within {meters:,.0f} m", position=where, meters=place.accuracy_m
            )
        yield FieldText(tr_later("Phone's position"), where, False)
    for number, digest in enumerate(entry.photos, 1):
        if digest in entry.captions:
            label = tr("Caption of photo {number}", number=number)
            yield FieldText(label, entry.captions[digest], False)


def _listed(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else "\n".join(f"{n}. {i}" for n, i in enumerate(items, 1))


def _amount(value: Any, unit: str) -> str:
    if unit == "$":
        return dollars(value)
    amount = f"{float(value):.12g}"
    if unit in MEASURES:
        return tr(MEASURES[unit], amount=amount)
    return f"{amount}{'' if unit == '%' else ' '}{unit}".strip()


def _numbers(units: Sequence[int]) -> str:
    return tr("no. {numbers}", numbers=", ".join(map(str, units)))
