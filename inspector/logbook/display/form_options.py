"""Builds the option lists for a site's forms: its defects, controls, orders and so on."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache

from inspector.core.formatting import one_line
from inspector.core.languages import tr, tr_later
from inspector.logbook.display.entry_names import lapse_in_words, name_by_id, name_of
from inspector.logbook.forms import FORMS
from inspector.logbook.forms.enforcement import GROUNDS
from inspector.models import entries as kinds
from inspector.models.entries import Entry, RecordedBy
from inspector.models.values import FrozenModel, Moment, name_key
from inspector.rules.books.listed import PHASES, tr_listed
from inspector.rules.books.translating import tr_book
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import group_duties
from inspector.rules.site import permits
from inspector.rules.site.priority_reasons import RECENT
from inspector.rules.site.requests import unanswered
from inspector.rules.site.reviews import allowed_until, open_demands, rejection_of, reviews
from inspector.rules.site_state import SiteState, first

_DUE = {
    "open": tr_later("Open. Due {deadline}"),
    "overdue": tr_later("Overdue. Due {deadline}"),
    "late": tr_later("Late. Due {deadline}"),
}
_SETTLED = tr_later("Already dealt with in the log")
_FOLLOWED_KINDS = {
    kind
    for model in kinds.KINDS.values()
    if issubclass(model, kinds.FollowUp)
    for kind in model.follows
}


class Option(FrozenModel):
    """One option of a list. One that is not `open` is offered only in corrections."""

    id: str
    label: str
    open: bool = True
    detail: str | None = None
    item: str | None = None  # A defect's control or practice, or a control's kind.
    lot: str | None = None  # The lot of a defect that is not a control's.
    count: int | None = None
    stored_name: str | None = None  # A control's name, if its label is a translation.
    photos: tuple[str, ...] = ()
    fix_photos: list[str] = []
    city: bool = False  # The city reviews its repair.
    version: str | None = None  # The latest repair or rejection, for a review's `based_on`.
    follow_up_after: Moment | None = None  # A visit after this is a letter's follow-up.
    stayed: bool = False
    done: str | None = None  # What a defect's repair says was done.


Lists = dict[str, list[Option]]


def option_lists(state: SiteState, duties: Sequence[Duty], *, for_city: bool) -> Lists:
    """Return the site's option lists, by the name that fields give as their `source`."""
    lists = _site_lists(state) | {
        "orders": _options(state, state.of(kinds.StopWork), state.orders_in_force),
        "void": _voided(state),
        "waivable": _waivable(state, duties),
    }
    if for_city:
        lists |= _city_lists(state, duties)
    for source, model in _follow_ups():
        if source not in lists and (
            for_city or model.recorded_by in (RecordedBy.PERMITTEE, RecordedBy.ANYONE)
        ):
            lists[source] = awaiting_options(state, model)
    return lists


@cache
def _follow_ups() -> list[tuple[str, type[kinds.FollowUp]]]:
    """List each follow-up entry class with the name of the list that its form picks from."""
    models = ((form, kinds.KINDS[kind]) for kind, form in FORMS.items())
    return [(form.needs, m) for form, m in models if issubclass(m, kinds.FollowUp) and form.needs]


def _site_lists(state: SiteState) -> Lists:
    gone = {e.ref for e in state.of(kinds.StockpileSecured) if e.method == "removed"}
    piles = state.of(kinds.Stockpile)
    places: list[kinds.Work | kinds.WorkStopped | kinds.StabilizationOrdered] = [
        *state.of(kinds.Work),
        *state.of(kinds.WorkStopped),
        *state.of(kinds.StabilizationOrdered),
    ]
    recent, letters = state.of(kinds.Inspection)[-3:], state.of(kinds.Demand)
    listed, phases = state.checklist, [*PHASES, *(inspection.phase for inspection in recent)]
    return {
        "control_types": [Option(id=k, label=tr_book(c.name)) for k, c in listed.controls.items()],
        "checks": [Option(id=k, label=tr_book(c.name)) for k, c in listed.checks.items()],
        "retired": _options(
            state, state.of(kinds.CheckRetired), [*state.retired_checks().values()]
        ),
        "repaired": _repaired(state),
        "planned": [_planned(control, state) for control in permits.controls_to_install(state)],
        "defects": _options(
            state, [*state.of(kinds.Defect), *letters], [*state.open_defects, *open_demands(state)]
        ),
        "sediment": _options(state, state.of(kinds.Sediment), state.open_sediment),
        "stockpiles": _options(state, piles, [pile for pile in piles if pile.id not in gone]),
        "areas": _text_options(one.area for one in places if not state.lots.find(one.area)),
        "phases": [Option(id=one.id, label=tr_listed(one.id)) for one in _text_options(phases)],
    }


def _city_lists(state: SiteState, duties: Sequence[Duty]) -> Lists:
    findings = [entry for entry in state.entries if entry.is_reviewed]
    unsettled = [*([] if state.close_out else state.open_findings), *open_demands(state)]
    fixed = [finding for finding in unsettled if state.fixes(finding)]
    requests = [r for r in state.of(kinds.Request) if r.kind in kinds.RequestRefused.follows]
    waiting, papers, site = unanswered(state), _servable(state), state.log.site
    practices = permits.facilities(state)
    return {
        # The city still has to judge sediment that the crew has cleaned up.
        "sediment": _options(state, state.of(kinds.Sediment), [*state.open_sediment, *unsettled]),
        "findings": _options(state, findings, unsettled),
        "fixes": _options(state, findings, fixed),
        "lapses": _lapses(state, duties),
        "papers": _options(state, papers, papers),
        "parties": _text_options([site.owner_name, site.permittee_name]),
        "facilities": _text_options(
            p.name if isinstance(p, kinds.PlannedFacility) else p.facility for p in practices
        ),
        "keepers": _text_options([*(practice.keeper for practice in practices), site.owner_name]),
        "requests": _options(state, requests, waiting),
        "modifications": _options(state, state.of(kinds.ModificationRequested), waiting),
        "revocations": _options(state, state.of(kinds.PermitRevoked), state.revocations),
    }


def _voided(state: SiteState) -> list[Option]:
    """List voided entries, which an old link, a draft or a correction may still refer to."""
    gone = (
        t
        for t in state.history.versions_by_id.values()
        if t.void and t.latest.kind in _FOLLOWED_KINDS
    )
    return [Option(id=t.id, label=tr_listed(name_by_id(t.id, state)), open=False) for t in gone]


def _planned(control: kinds.PlannedControl, state: SiteState) -> Option:
    return Option(
        id=control.name,
        label=tr_listed(control.name),
        detail=tr_book(state.rules.practice_name(control.practice, state.now)),
        item=control.practice,
        count=control.count,
    )


def _fixes(entry: Entry, state: SiteState) -> Sequence[Entry]:
    return state.fixes(entry) if entry.is_reviewed else []


def _servable(state: SiteState) -> list[Entry]:
    return [entry for entry in state.of(kinds.Paper) if entry.kind in kinds.SERVABLE]


def _lapses(state: SiteState, duties: Sequence[Duty]) -> list[Option]:
    """List the lapsed duties, with those that can be cited first."""
    lapsed = [group for group in group_duties(duties) if group.duty.status in ("overdue", "late")]
    return [
        Option(
            id=group.duty.key,
            label=f"{group.duty.title}: {'can' if group.citable(state.now) else 'cannot'} be cited",
            detail=lapse_in_words(group.duty, state),
            open=group.duty.closed is None or state.now - group.duty.closed < 3 * RECENT,
        )
        for group in sorted(
            lapsed, key=lambda group: (not group.citable(state.now), bool(group.duty.closed))
        )
    ]


def _waivable(state: SiteState, duties: Sequence[Duty]) -> list[Option]:
    named = {*state.waivers, *(request.duty for request in state.of(kinds.WaiverRequested))}
    owed = {duty.key for duty in duties if duty.status in ("open", "overdue", "late")}
    return [
        Option(
            id=duty.key,
            label=duty.label,
            detail=tr(
                _DUE.get(duty.status, _SETTLED), deadline=state.say.deadline(duty.when("due"))
            ),
            open=duty.key in owed,
        )
        for duty in sorted(duties, key=lambda duty: duty.due, reverse=True)
        if state.may_waive(duty.key) and duty.key in owed | named
    ]


def _text_options(words: Iterable[str | None]) -> list[Option]:
    spellings: dict[str, str] = {}
    for word in filter(None, words):
        spellings.setdefault(name_key(word), word)
    return [Option(id=word, label=word) for word in spellings.values()]


def awaiting_options(state: SiteState, end: type[kinds.FollowUp]) -> list[Option]:
    entries, ended = [e for e in state.entries if e.kind in end.follows], state.following(end)
    return _options(state, entries, [e for e in entries if not first(ended.get(e.id, []), e.at)])


def _options(
    state: SiteState, entries: Sequence[Entry], still_open: Sequence[Entry]
) -> list[Option]:
    open_ids = {entry.id for entry in still_open}
    return [
        Option(
            id=entry.id,
            label=tr_listed(name_of(entry, state)),
            open=entry.id in open_ids,
            detail=_detail(entry, state),
            item=_item(entry),
            lot=entry.lot if isinstance(entry, kinds.Defect) and not entry.ref else None,
            count=entry.count if isinstance(entry, kinds.ControlInstalled) else None,
            stored_name=_stored_name(entry),
            photos=entry.photos if entry.id in open_ids else (),
            fix_photos=[
                d for fix in _fixes(entry, state) for d in fix.photos if entry.id in open_ids
            ],
            city=entry.is_reviewed,
            version=(state.last_step(entry.id) or entry).id if entry.is_reviewed else None,
            follow_up_after=_follow_up_after(entry, state) if entry.id in open_ids else None,
            stayed=isinstance(entry, kinds.StopWork) and entry in state.stayed_orders,
        )
        for entry in entries
    ]


def _stored_name(entry: Entry) -> str | None:
    if isinstance(entry, kinds.ControlInstalled) and tr_listed(entry.name) != entry.name:
        return entry.name
    return None


def _item(entry: Entry) -> str | None:
    if isinstance(entry, kinds.Defect):
        return entry.ref or (None if entry.lot else entry.practice)
    return (
        entry.practice if isinstance(entry, kinds.ControlInstalled | kinds.CheckRetired) else None
    )


def _repaired(state: SiteState) -> list[Option]:
    """List the crew's repaired defects. The recent ones with no record yet are open."""
    if not state.rules.using("action_log", "repeat_repair"):
        return []
    repairs, recorded = state.following(kinds.Repair), state.following(kinds.CorrectiveAction)
    done = [one for one in state.of(kinds.Defect) if one.id in repairs and not one.is_finding]
    waiting = [
        defect
        for defect in done
        if defect.id not in recorded
        and (defect.significant or state.now - repairs[defect.id][0].at < RECENT)
    ]
    return [
        one.model_copy(update={"done": repairs[one.id][-1].note}) if one.open else one
        for one in _options(state, done, waiting)
    ]


def _follow_up_after(entry: Entry, state: SiteState) -> datetime | None:
    if not isinstance(entry, kinds.Demand):
        return None
    return allowed_until(entry, reviews(state)[entry.id], state)


def _about_control(control: kinds.ControlInstalled, state: SiteState) -> str | None:
    kind = state.rules.practice_name(control.practice, state.now)
    practice = state.checklist.controls.get(control.practice)
    said = [] if kind == control.name else [tr_book(kind)]
    if practice and practice.maintain:
        condition = tr_book(practice.maintain).lower()
        said.append(tr("Usually due for upkeep when {condition}", condition=condition))
    return ". ".join(said) or None


def _detail(entry: Entry, state: SiteState) -> str | None:
    if isinstance(entry, kinds.ControlInstalled):
        return _about_control(entry, state)
    if isinstance(entry, kinds.StopWork):
        lifts = (
            [tr("What will lift it: {terms}", terms=entry.lifts.rstrip("."))] if entry.lifts else []
        )
        found = one_line(entry.note).rstrip(".")
        return ". ".join([*(tr(GROUNDS[ground]) for ground in entry.grounds), found, *lifts])
    if entry.is_reviewed:
        said = [tr("Found by the city, {day}", day=state.say.day(entry.at))]
        if isinstance(entry, kinds.Demand):
            said = [one_line(entry.remedy or entry.note, 500).rstrip(".")]
            last = reviews(state)[entry.id].fix_by
            said += [tr("By the end of {day}", day=state.say.day(last))] if last else []
        said += [rejected.why] if (rejected := rejection_of(entry.id, state)) else []
        for fix in _fixes(entry, state)[-1:]:
            said += [
                tr("A repair was reported {day}", day=state.say.day(fix.at)),
                one_line(fix.note or ""),
            ]
        return ". ".join(filter(None, said))
    if isinstance(entry, kinds.Defect | kinds.Sediment | kinds.Stockpile):
        return tr("Since {day}", day=state.say.day(entry.at))
    return one_line(entry.note) if entry.note else None
