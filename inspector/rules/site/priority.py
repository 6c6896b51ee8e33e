"""Finds the reasons that a site needs the city's attention, each with its text and weight.

What a permittee reports of its own accord weighs nothing unless it is then left overdue, so that
an honest log never ranks worse than a silent one.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from inspector.core.formatting import count, full_date, one_line, sentence
from inspector.models import entries as kinds
from inspector.models.entries import Entry, RecordedBy
from inspector.rules.assess import city_duties
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import DutyGroup, group_duties
from inspector.rules.not_seen import SEEN_BY_A_VISIT
from inspector.rules.site.duplicate_photos import reused_photos
from inspector.rules.site.orders import ban_name, banned_by, number_of, order_status
from inspector.rules.site.paper_log import on_paper
from inspector.rules.site.permits import final_inspection, guarantee_in_hand
from inspector.rules.site.priority_reasons import (
    RECENT,
    Concern,
    Errand,
    Reason,
    Weight,
    desk,
    entry_reason,
    go,
)
from inspector.rules.site.requests import unanswered
from inspector.rules.site.reviews import open_demands, reviews
from inspector.rules.site.standing import soon_after
from inspector.rules.site_state import SiteState, first

START_EXPECTED_WITHIN = timedelta(days=14)
NOTICE_WAITS = timedelta(days=14)
LATE_RECEIPT = timedelta(hours=24)
INSPECTIONS_WITHOUT_DEFECT = 12
TERMS = ("erosion_permit", "stormwater_permit")
# Clocks whose lapse leaves nothing to see on the ground.
PAPERWORK = (
    *TERMS,
    *("start_notice", "install_notice", "stormwater_start_notice", "stormwater_completion_notice"),
    *("action_log", "daily_gauge"),
)
# What follows a duty's title to say how it lapsed, where the title alone would not.
LAPSES = {
    **dict.fromkeys(TERMS, "ran out"),
    **dict.fromkeys(("routine", "rain", "snowmelt", "daily_dewatering"), "missed"),
    "repair": "not made",
    "finding": "not repaired",
    **dict.fromkeys(("remedy", "stabilization_order"), "not met"),
}
REVIEW_REPAIR = desk("A repair awaits review")


def reasons_for(state: SiteState, duties: Sequence[Duty], opened: datetime) -> Iterator[Reason]:
    """Yield every reason found in the log and duties. `opened` is when the site was added."""
    # With no permit on record, a missing start notice adds nothing to the missing permit.
    lapsed = (duty for duty in duties if duty.reported or duty.status in ("overdue", "late"))
    listed = (d for d in lapsed if d.clock != "start_notice" or state.permits("erosion"))
    yield from filter(None, (_lapse(group, state) for group in group_duties(listed)))
    yield from _orders(state)
    yield from _breaches_taken_back(state)
    yield from _awaiting_city(state)
    yield from _visits_due(state)
    yield from _completion(state)
    yield from _irregularities(state, opened)
    yield from _letters(state)
    if not state.close_out:
        yield from _work_while_suspended(state)
        yield from _nothing_reported(state)
        yield from _crew_left_paper(state)


def _lapse(group: DutyGroup, state: SiteState) -> Reason | None:
    duty, say, citable = group.duty, state.say, group.citable(state.now)
    what, until, errand = duty.label, None, None
    verb = "ran out at the" if duty.clock in TERMS else "was due by"
    due = "" if duty.due == duty.opened else f" {verb} {say.deadline(duty.due)}"
    if duty.reported:
        concern, weight, errand = Concern.INBOX, Weight.FIX_REPORTED, REVIEW_REPAIR
        text = f"A repair reported {say.day(duty.reported)} awaits review: {duty.about}"
    elif duty.closed and citable and duty.clock in ("routine", "rain"):
        concern, weight, until = Concern.CITABLE, Weight.PAST_LAPSE, duty.closed + RECENT
        text = f"{what}{due}, and was {duty.ending} {say.day(duty.closed)}"
    elif duty.status == "overdue" and duty.unverified and duty.clock in SEEN_BY_A_VISIT:
        concern, weight, text = Concern.VISIT, Weight.DEMAND_PASSED, what + due
        errand = go(f"{duty.title}: see whether it was done")
    elif duty.status != "overdue" or duty.unverified:
        return None
    elif citable:
        concern, text, errand = Concern.CITABLE, what + due, _violation(duty)
        weight = Weight.NO_PERMIT if duty.clock == "no_permit" else Weight.CITABLE
    elif duty.advisory:
        concern, weight, text = Concern.ADVISORY, Weight.ADVISORY, what + due
    else:
        concern, weight, text = Concern.STRICT, Weight.STRICT, what + due
        text += f", and can be cited after {say.deadline(duty.cite_after or duty.due)}"
    key = f"{concern.name}:{group.key}:{duty.reported or ''}"
    return Reason(
        key=key,
        concern=concern,
        weight=weight,
        text=text,
        errand=errand,
        duty=duty.key,
        assumed=duty.assumed and not duty.reported,
        until=until,
    )


def _violation(duty: Duty) -> Errand:
    text = f"Violation: {duty.title} {LAPSES.get(duty.clock, '')}".rstrip()
    return desk(text) if duty.clock in PAPERWORK else go(text)


def _orders(state: SiteState) -> Iterator[Reason]:
    say, bans = state.say, [*state.orders_in_force, *state.revocations]
    for ban in bans:
        done = {"served": ban.id in state.following(kinds.Served)}
        if isinstance(ban, kinds.StopWork):
            done = {"posted": ban.id in state.following(kinds.OrderPosted), **done}
        missing = " or ".join(word for word in done if not done[word])
        text = f"Under {ban_name(ban)} since {say.day(ban.at)}"
        text += f", not yet {missing}" if missing else ""
        errand = go(f"Under {ban_name(ban)}" + (f", not yet {missing}" if missing else ""))
        yield entry_reason(ban, "ban", Concern.ORDER, Weight.ORDER, text, errand)
    for order in state.stayed_orders:
        since = say.day(order_status(order.id, state).since)
        text = f"{sentence(ban_name(order))} has been stayed since {since}, and is not lifted"
        errand = desk(f"{sentence(ban_name(order))} is stayed, not lifted")
        yield entry_reason(order, "stayed", Concern.RECORD, Weight.STAYED_ORDER, text, errand)
    works = state.entries if state.of(kinds.StopWork, kinds.PermitRevoked) else ()
    breaches = {by.id: (work, by) for work in works if (by := banned_by(work, state))}
    for work, cause in breaches.values():
        text = f"Work was logged on {say.day(work.at)} under {ban_name(cause)}"
        if cause in bans:
            errand = go(f"Work under {ban_name(cause)}")
            yield entry_reason(work, "breach", Concern.ORDER, Weight.WORK_UNDER_ORDER, text, errand)
        else:
            yield entry_reason(
                work, "breach", Concern.RECORD, Weight.NONE, text, until=work.at + RECENT
            )


def _breaches_taken_back(state: SiteState) -> Iterator[Reason]:
    amended = (t for t in state.history.versions_by_id.values() if t.void or len(t.entries) > 1)
    for history in amended:
        ban = next(filter(None, (banned_by(version, state) for version in history.entries)), None)
        if ban and (history.void or not banned_by(history.latest, state)):
            change = history.void or history.latest
            text = f"Work logged under {ban_name(ban)} was then "
            text += "voided" if history.void else "given another time"
            until = (change.received or change.at) + RECENT
            yield entry_reason(
                history.entries[0], "undone", Concern.RECORD, Weight.NONE, text, until=until
            )


def _awaiting_city(state: SiteState) -> Iterator[Reason]:
    for found in () if state.close_out else state.open_findings:
        if isinstance(found, kinds.Sediment) and (cleanup := first(state.fixes(found))):
            text = f"A clean-up reported {state.say.day(cleanup.at)} awaits review"
            errand = desk("A clean-up awaits review")
            yield entry_reason(cleanup, "cleanup", Concern.INBOX, Weight.FIX_REPORTED, text, errand)
    for request in unanswered(state):
        urgent = isinstance(request, kinds.ReinspectionRequested)
        weight = Weight.REINSPECTION if urgent else Weight.REQUEST
        asked = f"The permittee asked for {request.asks_for}"
        text, errand = f"{asked} on {state.say.day(request.at)}", (go if urgent else desk)(asked)
        yield entry_reason(request, "request", Concern.INBOX, weight, text, errand)
    for sent in state.awaiting(kinds.OwnerCertification, kinds.CertificationReviewed):
        text = "A certification awaits review"
        yield entry_reason(sent, "certified", Concern.INBOX, Weight.FIX_REPORTED, text, desk(text))
    for notice in state.awaiting(kinds.Notice, kinds.NoticeReceived):
        topic = notice.about.replace("_", " ")
        text = f"A notice of {topic}, given {state.say.day(notice.at)}, is not marked received"
        unmarked = None if state.close_out else desk(f"A notice of {topic} is not marked received")
        yield entry_reason(
            notice,
            "notice",
            Concern.INBOX,
            Weight.NONE,
            text,
            unmarked,
            until=notice.at + NOTICE_WAITS,
        )


def _visits_due(state: SiteState) -> Iterator[Reason]:
    for duty in (duty for duty in city_duties(state) if duty.closed is None):
        common = {"concern": Concern.VISIT, "assumed": duty.assumed}
        what, by = duty.label, state.say.deadline(duty.due)
        soon = soon_after(duty)
        stages = [
            ("soon", Weight.VISIT_SOON, f"{what} is due by {by}", soon, duty.due),
            ("late", Weight.VISIT_OVERDUE, f"{what} was due by {by}", duty.due, None),
        ]
        if duty.advisory:
            stages = [("advice", Weight.ADVISORY, f"{what}. {duty.action}", duty.opened, None)]
        errands = {"soon": go(f"{duty.title} is due soon"), "late": go(f"{duty.title} is late")}
        for stage, weight, text, since, until in stages:
            fields = {"key": f"{stage}:{duty.key}", "weight": weight, "text": text}
            more = {"since": since, "until": until, "errand": errands.get(stage)}
            yield Reason.model_validate(common | fields | more)


def _completion(state: SiteState) -> Iterator[Reason]:
    finished = first(state.of(kinds.StormwaterCompleted))
    if finished and state.permits("stormwater") and not final_inspection(state):
        text = f"Stormwater work finished {state.say.day(finished.at)} awaits its final inspection"
        errand = go("Stormwater work awaits its final inspection")
        yield entry_reason(finished, "final", Concern.VISIT, Weight.VISIT_SOON, text, errand)
    if (held := guarantee_in_hand(state)) and held.expires:
        text = (
            f"The financial guarantee is not released, and runs only to {full_date(held.expires)}"
        )
        since = state.end_of(held.expires) - RECENT
        errand = desk(f"The guarantee runs only to {full_date(held.expires)}")
        yield entry_reason(
            held, "guarantee", Concern.INBOX, Weight.ADVISORY, text, errand, since=since
        )


def _letters(state: SiteState) -> Iterator[Reason]:
    letters = open_demands(state)
    found = reviews(state) if letters else {}
    for letter in letters:
        review = found[letter.id]
        if review.fix_by and not (review.found_unmet or review.shown):
            name = number_of(letter) or "a warning"
            still = "it is not accepted as met" if review.visited else "nobody has been back since"
            text = (
                f"The time allowed by {name} ran out on {state.say.day(review.fix_by)}, and {still}"
            )
            errand = (desk if review.visited else go)(f"{sentence(name)} ran out, and {still}")
            since = state.end_of(review.fix_by)
            yield entry_reason(
                letter, "demand", Concern.VISIT, Weight.DEMAND_PASSED, text, errand, since=since
            )
        elif review.repairs and not review.fix_by:
            text = f"A repair reported {state.say.day(review.repairs[0].at)} awaits review"
            yield entry_reason(
                review.repairs[0], "repair", Concern.INBOX, Weight.FIX_REPORTED, text, REVIEW_REPAIR
            )


def _work_while_suspended(state: SiteState) -> Iterator[Reason]:
    worked = {
        found.entry.id: (work, found)
        for work in state.of(kinds.Work)
        if (found := state.suspension_at(work.at))
    }
    for work, suspension in worked.values():
        text = f"Earth was worked on {state.say.day(work.at)}, while inspections are suspended"
        yield entry_reason(
            work,
            "suspended",
            Concern.VISIT,
            Weight.WORK_WHILE_SUSPENDED,
            text,
            go("Earthwork while inspections are suspended"),
            until=suspension.end,
        )


def _nothing_reported(state: SiteState) -> Iterator[Reason]:
    if (permit := first(state.permits("erosion"))) and not state.start_of_work:
        text = f"Permitted on {state.say.day(permit.at)}, but no start of work is logged"
        since = permit.at + START_EXPECTED_WITHIN
        errand = desk("No start logged since its permit")
        yield entry_reason(
            permit, "no start", Concern.RECORD, Weight.NEVER_STARTED, text, errand, since=since
        )
    inspections = state.of(kinds.Inspection)
    reported = any(
        not found.is_finding for found in (*state.of(kinds.Sediment), *state.of(kinds.Defect))
    )
    if len(inspections) >= INSPECTIONS_WITHOUT_DEFECT and not reported:
        text = f"{count(len(inspections), 'inspection')} have reported no defect at all"
        yield Reason(key="spotless", concern=Concern.RECORD, weight=Weight.SPOTLESS, text=text)


def _crew_left_paper(state: SiteState) -> Iterator[Reason]:
    """Ask the city once a crew inspects in the app. Any new mark is its answer."""
    if not on_paper(state) or state.paper_marks[-1].author == kinds.SERVER_NAME:
        return  # `duties/priority.py` asks about the server's mark, as soon as there is a crew.
    if made := first(state.of(kinds.Inspection), state.paper_marks[-1].at):
        text = f"The crew logged an inspection on {state.say.day(made.at)}, but the log is on paper"
        errand = desk("The crew uses the app: move its log there?")
        yield entry_reason(made, "paper", Concern.INBOX, Weight.REQUEST, text, errand)


def _irregularities(state: SiteState, opened: datetime) -> Iterator[Reason]:
    """Yield late entries, reused photos and no-runoff statements. None changes the ranking."""
    say = state.say
    late: dict[datetime, list[Entry]] = {}
    for entry in state.entries:
        # A correction keeps the original's date, so judge the first version's receipt.
        received = state.history.versions_by_id[entry.id].entries[0].received
        if received and received > opened and received - entry.at > LATE_RECEIPT:
            done = isinstance(entry, kinds.Stabilized | kinds.StormwaterCompleted)
            if (done or entry.recorded_by is RecordedBy.PERMITTEE) and not entry.visit:
                late.setdefault(received, []).append(entry)
    for received, (entry, *more) in late.items():
        text = f"{sentence(entry.kind.replace('_', ' '))} dated {say.day(entry.at)} "
        text += f"was received only on {say.day(received)}"
        text += f", with {len(more):,} more" if more else ""
        yield entry_reason(
            entry, "late", Concern.RECORD, Weight.NONE, text, until=received + RECENT
        )
    for entry, _, earlier in reused_photos(state):
        yield reuse(entry, f"on {say.day(earlier.at)}", state)
    for claim in state.awaiting(kinds.NoRunoff, kinds.NoRunoffRejected):
        text = f"The permittee stated that the rain up to {say.day(claim.at)} caused no runoff"
        yield entry_reason(
            claim, "no runoff", Concern.RECORD, Weight.NONE, text, until=claim.at + NOTICE_WAITS
        )


def reuse(entry: Entry, where: str, state: SiteState) -> Reason:
    text = f"A photo logged on {state.say.day(entry.at)} was used before, {one_line(where)}"
    until = max(entry.at, entry.received or entry.at) + RECENT
    return entry_reason(entry, "reuse", Concern.RECORD, Weight.NONE, text, until=until)
