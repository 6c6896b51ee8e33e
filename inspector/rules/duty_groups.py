"""Groups twin duties (the same duty under two rulebooks) so that people see them once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from inspector.core.formatting import TimeFormatter
from inspector.core.languages import tr
from inspector.rules.duty import Duty


def twin_key(key: str) -> str:
    """Return a duty's key without its rulebook."""
    return key.partition(".")[2]


@dataclass(frozen=True)
class DutyGroup:
    twins: tuple[Duty, ...]

    @cached_property
    def duty(self) -> Duty:
        """The most binding twin: mandatory first, then the soonest citable, then the stated."""
        return min(self.twins, key=lambda d: (d.advisory, d.cite_after or d.due, d.assumed))

    @property
    def key(self) -> str:
        return twin_key(self.duty.key)

    @property
    def citations(self) -> str:
        return "; ".join(duty.citation for duty in self.twins)

    def citable(self, now: datetime) -> bool:
        return any(duty.citable(now) for duty in self.twins)

    def demand(self, say: TimeFormatter) -> str:
        """Say what to do and by when, such as "Inspect by 3:00 PM tomorrow"."""
        duty = self.duty
        if duty.closed:
            return duty.title
        if duty.reported:
            return tr("Repair reported, for the city to review")
        if duty.status == "overdue" or duty.due <= duty.opened:
            return tr("{action} now", action=duty.action)
        return tr("{action} by {deadline}", action=duty.action, deadline=say.deadline(duty.due))

    def headline(self, say: TimeFormatter) -> str:
        return f"{self.demand(say)}: {self.duty.about}"


def group_duties(duties: Iterable[Duty]) -> list[DutyGroup]:
    """Group twin duties, in order of deadline."""
    twins: dict[object, list[Duty]] = {}
    for duty in sorted(duties, key=lambda duty: (duty.due, duty.key)):
        same = duty.clock, duty.key.partition(":")[2], duty.due, duty.closed, duty.status
        twins.setdefault(same, []).append(duty)
    return [DutyGroup(tuple(group)) for group in twins.values()]


def on_time_or_not(duties: Iterable[Duty]) -> Iterator[Duty]:
    """Yield a site's duties that are known to be on time or not, under one rulebook each.

    Twins may differ in deadline, so they are matched by what they are about and when they closed.
    The rulebook under which they fared worst is the one that counts.
    """
    twins: dict[object, dict[str, list[Duty]]] = {}
    for duty in duties:
        doubtful = duty.advisory or duty.unverified or duty.timing_unknown
        if duty.status in ("met", "late", "overdue") and not doubtful:
            by_book = twins.setdefault((duty.clock, duty.subject, duty.closed), {})
            by_book.setdefault(duty.rule.partition(".")[0], []).append(duty)
    for by_book in twins.values():
        yield from min(by_book.values(), key=_strictness)


def _strictness(duties: list[Duty]) -> tuple[int, int, datetime]:
    lapses = sum(duty.status != "met" for duty in duties)
    return -lapses, -len(duties), min(duty.due for duty in duties)
