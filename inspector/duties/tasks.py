"""Turns a site's unclosed duties into what its crew has to do, most pressing first."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from inspector.models.tables import Site
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import DutyGroup, group_duties
from inspector.rules.site.standing import Standing, standing_of_duty

# A lapse older than this gets no worse by the hour, so it yields to deadlines that can be kept.
OLD_LAPSE = timedelta(days=2)
# This near its deadline, a duty is the crew's again, though the city has not answered a request.
WAIT_FOR_CITY_UNTIL = timedelta(days=2)


@dataclass(frozen=True)
class Task:
    """One thing to do. The duties that one inspection settles share a task."""

    site: Site
    groups: tuple[DutyGroup, ...]  # The most pressing first.
    now: datetime

    @property
    def group(self) -> DutyGroup:
        return self.groups[0]

    @property
    def duty(self) -> Duty:
        return self.group.duty

    @property
    def standing(self) -> Standing:
        return standing_of_duty(self.duty, self.now)

    @property
    def is_inspection(self) -> bool:
        return any(kind.endswith("inspection") for kind in self.duty.closes_with)

    @property
    def lapse(self) -> DutyGroup | None:
        """The worst of its other duties, if that has lapsed and is worse than the first."""
        worst = min(self.groups, key=lambda group: standing_of_duty(group.duty, self.now))
        standing = standing_of_duty(worst.duty, self.now)
        return worst if standing <= Standing.OVERDUE and standing < self.standing else None

    @property
    def request(self) -> str | None:
        """The kind of an unanswered request that would settle it."""
        keys = {twin.key for twin in self.group.twins} if not self.groups[1:] else set()
        return next((kind for key, kind in self.site.requests if key in keys), None)

    @property
    def awaits_city(self) -> bool:
        """Whether there is nothing to do but wait. A request stops no clock, so not for long."""
        asked = (
            self.request
            and self.duty.due - self.now > WAIT_FOR_CITY_UNTIL
            and not self.is_inspection
        )
        return bool(self.duty.reported or asked)

    @property
    def is_pressing(self) -> bool:
        return _is_pressing(self.duty, self.now) and not self.awaits_city

    @property
    def order(self) -> tuple[bool, bool, bool, bool, bool, datetime]:
        may_wait = self.is_pressing and not self.is_inspection
        old, duty = _is_old(self.duty, self.now), self.duty
        return self.awaits_city, not self.is_pressing, duty.advisory, old, may_wait, duty.due

    @property
    def closing(self) -> dict[str, object]:
        """What a phone needs to tell that an entry of its own has settled the task."""
        return {
            "opened": max(group.duty.opened for group in self.groups).isoformat(),
            "closes_with": ["inspection"] if self.groups[1:] else self.duty.closes_with,
            "form_fields": self.duty.form_fields,
        }


def _is_old(duty: Duty, now: datetime) -> bool:
    return now - duty.due > OLD_LAPSE


def _is_pressing(duty: Duty, now: datetime) -> bool:
    called_for = duty.rain or duty.rejection or duty.type.set_by_city
    return standing_of_duty(duty, now) <= Standing.DUE_SOON or bool(called_for)


def tasks_of(site: Site, unclosed: Iterable[Duty], now: datetime) -> list[Task]:
    return tasks_of_groups(site, group_duties(unclosed), now)


def tasks_of_groups(site: Site, unclosed: Iterable[DutyGroup], now: datetime) -> list[Task]:
    def urgency(group: DutyGroup) -> tuple[bool, bool, bool, datetime]:
        duty = group.duty
        return not _is_pressing(duty, now), duty.advisory, _is_old(duty, now), duty.due

    groups = sorted(unclosed, key=urgency)
    visit = tuple(group for group in groups if "inspection" in group.duty.closes_with)
    parts = [*filter(None, [visit]), *((group,) for group in groups if group not in visit)]
    return sorted((Task(site, part, now) for part in parts), key=lambda task: task.order)
