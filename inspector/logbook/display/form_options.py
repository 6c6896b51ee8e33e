"""What forms can name on a site, and which of those things still await something."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache

from inspector.core.formatting import one_line
from inspector.logbook.display.entry_names import lapse_in_words, name_by_id, name_of
from inspector.logbook.forms import FORMS
from inspector.logbook.forms.enforcement import GROUNDS
from inspector.models import entries as kinds
from inspector.models.entries import Entry, Maker
from inspector.models.values import Moment, Shape, name_key
from inspector.rules.books.checklist import catalogue
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import lines_of
from inspector.rules.site import permits
from inspector.rules.site.priority_reasons import RECENT
from inspector.rules.site.requests import unanswered
from inspector.rules.site.reviews import allowed_until, open_demands, rejection_text, reviews
from inspector.rules.site_state import Facts, first

PHASES = ("Clearing", "Rough grading", "Utilities", "Building", "Paving", "Final grading")


_NAMED = {
    kind
    for model in kinds.KINDS.values()
    if issubclass(model, kinds.FollowUp)
    for kind in model.follows
}


class Option(Shape):
    """Something that a form can name. One that is not `open` is offered only in corrections."""

    id: str
    label: str
    open: bool = True
    detail: str | None = None
    item: str | None = None  # The control or practice that it is about.
    count: int | None = None
    photos: tuple[str, ...] = ()
    fix_photos: list[str] = []
    city: bool = False  # The city reviews its repair.
    version: str | None = None  # The latest repair or rejection, for a review's `based_on`.
    follow_up_after: Moment | None = None  # A visit after this is a letter's follow-up.
    stayed: bool = False


Lists = dict[str, list[Option]]


def choices(facts: Facts, duties: Sequence[Duty], *, for_city: bool) -> Lists:
    """By the name that a field gives as its `source`."""
    lists = _ground(facts) | {
        "orders": _options(facts, facts.of(kinds.StopWork), facts.orders_in_force),
        "void": _voided(facts),
        "waivable": _waivable(facts, duties),
    }
    if for_city:
        lists |= _city(facts, duties)
    for source, model in _follow_ups():
        if source not in lists and (for_city or model.maker in (Maker.PERMITTEE, Maker.ANYONE)):
            lists[source] = _awaiting(facts, model)
    return lists


@cache
def _follow_ups() -> list[tuple[str, type[kinds.FollowUp]]]:
    """Each with its form's list. Unless that is made here, it holds what has had no such entry."""
    models = ((form, kinds.KINDS[kind]) for kind, form in FORMS.items())
    return [(form.needs, m) for form, m in models if issubclass(m, kinds.FollowUp) and form.needs]


def _ground(facts: Facts) -> Lists:
    gone = {e.ref for e in facts.of(kinds.StockpileSecured) if e.method == "removed"}
    piles = facts.of(kinds.Stockpile)
    places: list[kinds.Work | kinds.StabilizationOrdered] = [
        *facts.of(kinds.Work),
        *facts.of(kinds.StabilizationOrdered),
    ]
    recent, letters = facts.of(kinds.Inspection)[-3:], facts.of(kinds.Demand)
    return {
        "planned": [_planned(control) for control in permits.controls_to_install(facts)],
        "defects": _options(
            facts,
            [*facts.of(kinds.Defect), *letters],
            [*facts.open_defects, *open_demands(facts)],
        ),
        "sediment": _options(facts, facts.of(kinds.Sediment), facts.open_sediment),
        "stockpiles": _options(facts, piles, [pile for pile in piles if pile.id not in gone]),
        "areas": _words(one.area for one in places),
        "phases": _words([*PHASES, *(inspection.phase for inspection in recent)]),
    }


def _city(facts: Facts, duties: Sequence[Duty]) -> Lists:
    findings = [entry for entry in facts.entries if entry.is_reviewed]
    unsettled = [*([] if facts.close_out else facts.open_findings), *open_demands(facts)]
    fixed = [finding for finding in unsettled if facts.fixes(finding)]
    requests = [r for r in facts.of(kinds.Request) if r.kind in kinds.RequestRefused.follows]
    waiting, papers, site = unanswered(facts), _servable(facts), facts.log.site
    practices = permits.facilities(facts)
    return {
        # The city still has to judge sediment that the crew has cleaned up.
        "sediment": _options(facts, facts.of(kinds.Sediment), [*facts.open_sediment, *unsettled]),
        "findings": _options(facts, findings, unsettled),
        "fixes": _options(facts, findings, fixed),
        "lapses": _lapses(facts, duties),
        "papers": _options(facts, papers, papers),
        "parties": _words([site.owner_name, site.permittee_name]),
        "facilities": _words(
            p.name if isinstance(p, kinds.PlannedFacility) else p.facility for p in practices
        ),
        "keepers": _words([*(practice.keeper for practice in practices), site.owner_name]),
        "requests": _options(facts, requests, waiting),
        "modifications": _options(facts, facts.of(kinds.ModificationRequested), waiting),
        "revocations": _options(facts, facts.of(kinds.PermitRevoked), facts.revocations),
    }


def _voided(facts: Facts) -> list[Option]:
    """An old link, a draft or an entry that is being corrected may still name one of these."""
    gone = (t for t in facts.history.threads.values() if t.void and t.latest.kind in _NAMED)
    return [Option(id=t.id, label=name_by_id(t.id, facts), open=False) for t in gone]


def _planned(control: kinds.PlannedControl) -> Option:
    return Option(
        id=control.name,
        label=control.name,
        detail=catalogue().name_of(control.practice),
        item=control.practice,
        count=control.count,
    )


def _fixes(entry: Entry, facts: Facts) -> Sequence[Entry]:
    return facts.fixes(entry) if entry.is_reviewed else []


def _servable(facts: Facts) -> list[Entry]:
    return [entry for entry in facts.of(kinds.Paper) if entry.kind in kinds.SERVABLE]


def _lapses(facts: Facts, duties: Sequence[Duty]) -> list[Option]:
    """Those that can be cited come first."""
    lapsed = [line for line in lines_of(duties) if line.duty.status in ("overdue", "late")]
    return [
        Option(
            id=line.duty.key,
            label=f"{line.duty.title}: {'can' if line.citable(facts.now) else 'cannot'} be cited",
            detail=lapse_in_words(line.duty, facts),
            open=line.duty.closed is None or facts.now - line.duty.closed < 3 * RECENT,
        )
        for line in sorted(
            lapsed, key=lambda line: (not line.citable(facts.now), bool(line.duty.closed))
        )
    ]


def _waivable(facts: Facts, duties: Sequence[Duty]) -> list[Option]:
    named = {*facts.waivers, *(request.duty for request in facts.of(kinds.WaiverRequested))}
    owed = {duty.key for duty in duties if duty.status in ("open", "overdue", "late")}
    return [
        Option(
            id=duty.key,
            label=duty.label,
            detail=f"{duty.status.capitalize()}. Due {facts.say.deadline(duty.due)}",
            open=duty.key in owed,
        )
        for duty in sorted(duties, key=lambda duty: duty.due, reverse=True)
        if facts.may_waive(duty.key) and duty.key in owed | named
    ]


def _words(words: Iterable[str | None]) -> list[Option]:
    spellings: dict[str, str] = {}
    for word in filter(None, words):
        spellings.setdefault(name_key(word), word)
    return [Option(id=word, label=word) for word in spellings.values()]


def _awaiting(facts: Facts, end: type[kinds.FollowUp]) -> list[Option]:
    entries, ended = [e for e in facts.entries if e.kind in end.follows], facts.following(end)
    return _options(facts, entries, [e for e in entries if not first(ended.get(e.id, []), e.at)])


def _options(facts: Facts, entries: Sequence[Entry], still_open: Sequence[Entry]) -> list[Option]:
    open_ids = {entry.id for entry in still_open}
    return [
        Option(
            id=entry.id,
            label=name_of(entry, facts),
            open=entry.id in open_ids,
            detail=_detail(entry, facts),
            item=(entry.ref or entry.practice) if isinstance(entry, kinds.Defect) else None,
            count=entry.count if isinstance(entry, kinds.ControlInstalled) else None,
            photos=entry.photos if entry.id in open_ids else (),
            fix_photos=[
                d for fix in _fixes(entry, facts) for d in fix.photos if entry.id in open_ids
            ],
            city=entry.is_reviewed,
            version=(facts.last_step(entry.id) or entry).id if entry.is_reviewed else None,
            follow_up_after=_follow_up_after(entry, facts) if entry.id in open_ids else None,
            stayed=isinstance(entry, kinds.StopWork) and entry in facts.stayed_orders,
        )
        for entry in entries
    ]


def _follow_up_after(entry: Entry, facts: Facts) -> datetime | None:
    if not isinstance(entry, kinds.Demand):
        return None
    return allowed_until(entry, reviews(facts)[entry.id], facts)


def _about_control(control: kinds.ControlInstalled) -> str | None:
    kind = catalogue().name_of(control.practice)
    practice = catalogue().controls.get(control.practice)
    said = [] if kind == control.name else [kind]
    if practice and practice.maintain:
        said.append(f"Usually due for upkeep when {practice.maintain.lower()}")
    return ". ".join(said) or None


def _detail(entry: Entry, facts: Facts) -> str | None:
    if isinstance(entry, kinds.ControlInstalled):
        return _about_control(entry)
    if isinstance(entry, kinds.StopWork):
        lifts = [f"What will lift it: {entry.lifts.rstrip('.')}"] if entry.lifts else []
        found = one_line(entry.note).rstrip(".")
        return ". ".join([*(GROUNDS[ground] for ground in entry.grounds), found, *lifts])
    if entry.is_reviewed:
        said = [f"Found by the city, {facts.say.day(entry.at)}"]
        if isinstance(entry, kinds.Demand):
            said = [one_line(entry.remedy or entry.note, 500).rstrip(".")]
            last = reviews(facts)[entry.id].fix_by
            said += [f"By the end of {facts.say.day(last)}"] if last else []
        said += [rejection_text(entry.id, facts) or ""]
        for fix in _fixes(entry, facts)[-1:]:
            said += [f"A repair was reported {facts.say.day(fix.at)}", one_line(fix.note or "")]
        return ". ".join(filter(None, said))
    if isinstance(entry, kinds.Defect | kinds.Sediment | kinds.Stockpile):
        return f"Since {facts.say.day(entry.at)}"
    return one_line(entry.note) if entry.note else None
