"""A site's standing: the worst thing that is true of it, as one word."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from enum import IntEnum

from inspector.core.languages import tr, tr_context
from inspector.rules.duty import Duty
from inspector.rules.site.paper_log import on_paper
from inspector.rules.site_state import SiteState


class Standing(IntEnum):
    """Worst first. The numbers are stored, and leave room between them."""

    STOPPED = 10
    REVOKED = 15
    VIOLATION = 20
    OVERDUE = 30
    ADVISORY = 40
    DUE_SOON = 50
    UP_TO_DATE = 60
    PAPER_LOG = 65  # Nothing is pressing that the city knows of, but it cannot see the log.
    NOT_STARTED = 70
    CLOSED = 80

    @property
    def label(self) -> str:
        """The one word for it, in pages and in mail."""
        return _LABELS[self]()


_LABELS: dict[Standing, Callable[[], str]] = {
    Standing.STOPPED: lambda: tr_context("standing", "Stop-work order"),
    Standing.REVOKED: lambda: tr_context("standing", "Permit revoked"),
    Standing.VIOLATION: lambda: tr_context("standing", "Violation"),
    Standing.OVERDUE: lambda: tr_context("standing", "Overdue"),
    Standing.ADVISORY: lambda: tr_context("standing", "Advisory"),
    Standing.DUE_SOON: lambda: tr_context("standing", "Due soon"),
    Standing.UP_TO_DATE: lambda: tr_context("standing", "Up to date"),
    Standing.PAPER_LOG: lambda: tr("Paper log"),
    Standing.NOT_STARTED: lambda: tr_context("standing", "Not started"),
    Standing.CLOSED: lambda: tr_context("standing", "Closed"),
}


def soon_after(duty: Duty) -> datetime:
    return duty.due - timedelta(duty.type.soon_days if duty.soon_days is None else duty.soon_days)


def standing_of_duty(duty: Duty, now: datetime) -> Standing:
    if duty.status == "overdue":
        if duty.advisory:
            return Standing.ADVISORY
        return Standing.VIOLATION if duty.citable(now) else Standing.OVERDUE
    return (
        Standing.DUE_SOON if now > soon_after(duty) and not duty.reported else Standing.UP_TO_DATE
    )


def base_standing(state: SiteState) -> Standing:
    """Return the standing that the site would have with no unclosed duty."""
    if state.orders_in_force:
        return Standing.STOPPED
    if state.close_out:
        return Standing.CLOSED
    if state.revocations:
        return Standing.REVOKED
    if state.watch is None:
        return Standing.NOT_STARTED
    return Standing.PAPER_LOG if on_paper(state) else Standing.UP_TO_DATE


def standing_with(standing: int, unclosed: Iterable[Duty], now: datetime) -> int:
    """Return the worst of `standing` and the standings of duties that are due soon or overdue."""
    of_duties = (standing_of_duty(duty, now) for duty in unclosed)
    return min([standing, *(one for one in of_duties if one < Standing.UP_TO_DATE)])


def turning_points(duty: Duty) -> Iterator[datetime]:
    """Yield the times just after which an unclosed duty's standing changes."""
    yield from (soon_after(duty), duty.due, duty.cite_after or duty.due)
