"""Turns the time that a rule allows into a deadline."""

from datetime import date, datetime, timedelta

from inspector.core.calendar import DAY, add_months, last_day
from inspector.models.entries import Entry
from inspector.rules.books.terms import Terms
from inspector.rules.duty import DutyDraft
from inspector.rules.messages import Message
from inspector.rules.site_state import SiteState

Allowed = tuple[int, str]


def plain_deadline(start: datetime, allowed: Allowed, terms: Terms, state: SiteState) -> datetime:
    amount, unit = allowed
    if unit == "hours":
        return start + timedelta(hours=amount)
    day = state.day(start)
    match unit:
        case "days":
            last = day + amount * DAY
        case "working_days":
            last = state.working_days.shift(day, amount)
        case "months":
            last = add_months(day, amount)
        case "calendar_weeks":
            last = end_of_week(day, amount, terms)
        case _:
            last = add_months(day.replace(day=1), amount + 1) - DAY
    return state.end_of(last)


def end_of_week(day: date, weeks_on: int, terms: Terms) -> date:
    into_week = day.isoweekday() % 7 if terms.option("week_starts") == "sunday" else day.weekday()
    return day + (6 + 7 * weeks_on - into_week) * DAY


def latest_time(entry: Entry, state: SiteState) -> datetime:
    """Return an entry's time, or the end of its day if it has only a date."""
    return state.end_of(state.day(entry.at)) if entry.untimed else entry.at


def may_follow(entry: Entry, cause: Entry, state: SiteState) -> bool:
    """Return whether an entry can have come after another. A bare date may be any time that day."""
    if entry.untimed or cause.untimed:
        return state.day(entry.at) >= state.day(cause.at)
    return entry.at >= cause.at


def deadline(
    since: datetime | Entry, terms: Terms, state: SiteState, allowed: Allowed | None = None
) -> tuple[datetime, list[Message]]:
    """Return a rule's deadline with notes on it. Pass an entry, whose time may be only a date."""
    allowed, notes = allowed or terms.allowed, []
    start = since if isinstance(since, datetime) else since.at
    if not isinstance(since, datetime) and since.untimed and allowed[1] == "hours":
        start, notes = latest_time(since, state), [state.message("note.untimed")]
    plain = plain_deadline(start, allowed, terms, state)
    match terms.option("days_off"):
        case "move":
            due = off_a_day_off(plain, state)
        case "move_if_no_working_hour":
            day = _next_day_with_work(start, state)
            due = (
                plain
                if state.working_days.hours_on(day, state.zone)[0] < plain
                else state.end_of(day)
            )
        case _:
            due = plain
    moved = [state.message("note.moved", last=last_day(due, state.zone))] if due != plain else []
    return due, notes + moved


def off_a_day_off(due: datetime, state: SiteState) -> datetime:
    """Return `due`, or the end of the next working day if it falls on a day off."""
    day = last_day(due, state.zone)
    return due if day in state.working_days else state.end_of(state.working_days.shift(day, 1))


def _next_day_with_work(start: datetime, state: SiteState) -> date:
    day, days = state.day(start), state.working_days
    return day if day in days and start < days.hours_on(day, state.zone)[1] else days.shift(day, 1)


def citable_after(due: datetime, terms: Terms, state: SiteState) -> datetime:
    lenient = terms.option("citable_after") == "next_working_day"
    return off_a_day_off(due, state) if lenient else due


def is_settled(
    opened: datetime, closer: Entry | None, checkpoint: datetime | None, state: SiteState
) -> bool:
    """Return whether a duty was over by the checkpoint. On paper, a binder may close it later."""
    if checkpoint is None or closer is None or state.paper_spans:
        return False
    return opened <= checkpoint and closer.at <= checkpoint


def draft_about(thing: Entry, due: datetime, closer: Entry | None, message: Message) -> DutyDraft:
    """Draft a duty that an entry opens, and that a follow-up to that entry closes."""
    return DutyDraft(
        tag=thing.id,
        subject=thing.id,
        opener=thing,
        opened=thing.at,
        due=due,
        closer=closer,
        message=message,
        form_fields={"ref": thing.id},
    )
