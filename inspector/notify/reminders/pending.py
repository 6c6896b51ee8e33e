"""Works out which reminders a site needs at a given moment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from sqlmodel import Session

from inspector.core.calendar import day_of, local_moment
from inspector.core.formatting import TimeFormatter
from inspector.core.quotas import willing_readers
from inspector.duties.cache import unclosed_duties
from inspector.duties.changes import reopen_counts
from inspector.duties.readings import Radar
from inspector.duties.recipients import CompanyContacts, company_contacts, crews_of, responsible_for
from inspector.duties.unknown_rain import GAUGE_MEMORY, load_gauge_requests
from inspector.models.tables import Site
from inspector.notify.reminders.stages import (
    MORNING,
    backup_stage,
    current_stage,
    managers_stage,
    text_stage,
)
from inspector.notify.user_numbers import numbers_of
from inspector.rain.forecasts import outlooks_for, thaw_sign
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import DutyGroup, group_duties
from inspector.rules.rain.forecast import Outlook
from inspector.rules.rain.gaps import Span
from inspector.rules.rain.gauge_requests import GaugeRequest

GAUGE_KEY, FORECAST_KEY, THAW_KEY = "gauge", "forecast", "thaw"
# By this long after a moment, a working feed has given the hour that it falls in.
FEED_CATCHES_UP = timedelta(hours=3)


@dataclass(frozen=True)
class PendingReminder:
    """A reminder of a duty group at one stage, or (with no group) of the gauge or the weather."""

    key: str
    stage: str
    recipients: frozenset[str]
    group: DutyGroup | None = None
    backup: bool = False
    escalated: bool = False


def load_site_reminders(db: Session, sites: Sequence[Site], now: datetime) -> list["SiteReminders"]:
    """Load the reminder data of any number of sites, in a fixed number of queries."""
    ids = [site.id for site in sites]
    duties = unclosed_duties(db, ids, now)
    reopened, crews = reopen_counts(db, ids), crews_of(db, ids)
    companies = company_contacts(db, ids, now)
    for site_id, company in companies.items():
        crews[site_id] |= {user.email: user.muted for user in company.reminded}
    radar, outlooks = Radar(db, sites, now - GAUGE_MEMORY), outlooks_for(db, sites, now)
    numbers = numbers_of(db, {email for crew in crews.values() for email in crew})
    willing = willing_readers(db, sites)
    return [
        SiteReminders(
            site=site,
            now=now,
            groups=group_duties(duties[site.id]),
            reopened=reopened[site.id],
            members=crews[site.id],
            company=companies[site.id],
            numbers={email: numbers[email] for email in crews[site.id] if email in numbers},
            has_radar=radar.feeds(site),
            gauge_requests=load_gauge_requests(db, site, radar, now),
            held_until=_held_until(duties[site.id], site, radar),
            forecast=outlooks.get(site.id),
            only=willing.get(site.id),
        )
        for site in sites
    ]


def _held_until(duties: Sequence[Duty], site: Site, radar: Radar) -> dict[str, datetime]:
    """Hold back advice that radar is about to settle, rather than mail it and then retract it."""
    return {
        duty.key: duty.opened + FEED_CATCHES_UP
        for duty in duties
        if duty.rain and duty.clock == "rain_possible" and radar.feeds(site)
        if radar.is_whole(site, duty.rain.start, duty.opened - FEED_CATCHES_UP)
    }


@dataclass
class SiteReminders:
    site: Site
    now: datetime
    groups: list[DutyGroup]
    reopened: Counter[str]
    members: dict[str, list[str]]  # The crew, and the inspector or else the managers.
    company: CompanyContacts
    numbers: dict[str, str]  # Of the members who get texts.
    has_radar: bool
    gauge_requests: list[GaugeRequest]
    held_until: dict[str, datetime]
    forecast: tuple[Outlook, str | None] | None
    only: set[str] | None = None  # All whom a newcomer's site may remind.

    @property
    def say(self) -> TimeFormatter:
        return TimeFormatter.absolute(self.site.zone, self.now)

    @property
    def unknown_spans(self) -> list[Span]:
        return [gap for request in self.gauge_requests for gap in request.gaps]

    @cached_property
    def pending_reminders(self) -> dict[tuple[str, str], PendingReminder]:
        found = [
            pending
            for group in self.groups
            if not group.duty.reported and self.held_until.get(group.duty.key, self.now) <= self.now
            for pending in self._for_group(group)
        ]
        today = day_of(self.now, self.site.zone)
        if self.now >= local_moment(today, MORNING, self.site.zone) and self._gauge_wanted():
            found.append(PendingReminder(GAUGE_KEY, today.isoformat(), self._subscribers("gauge")))
        if self.forecast and (storm := self.forecast[1]):
            found.append(PendingReminder(FORECAST_KEY, storm, self._subscribers("forecast")))
        if self.thaw_sign:  # At most once a week.
            week = f"{today:%G-%V}"
            found.append(PendingReminder(THAW_KEY, week, self._subscribers("forecast")))
        if self.only is not None:
            found = [replace(one, recipients=one.recipients & self.only) for one in found]
        # Where two rulebooks give one duty different deadlines, the earlier is the one to tell.
        return {(pending.key, pending.stage): pending for pending in reversed(found)}

    @property
    def thaw_sign(self) -> str | None:
        return thaw_sign(self.site, self.forecast[0] if self.forecast else None, self.now)

    def _for_group(self, group: DutyGroup) -> Iterator[PendingReminder]:
        duty = group.duty
        stage = current_stage(duty, self.site.zone, self.now)
        # A reopened duty gets new stage names, so that its reminders are sent again.
        again = f"#{self.reopened[duty.key]}" if self.reopened[duty.key] else ""
        if stage and (again or not stage.overdue or duty.key not in self.site.imported_lapses):
            topic = "overdue" if stage.overdue else "rain" if duty.rain else "ahead"
            recipients = self._subscribers("advisory" if duty.advisory else topic)
            # A facility's owner is reminded by `facilities.reminders`, with their own link.
            if stage.overdue and not (duty.advisory or duty.unverified or self.site.is_facility):
                recipients |= responsible_for(self.site)
            if stage.overdue and not duty.advisory:
                recipients |= self._managers("overdue")
            yield PendingReminder(group.key, stage.name + again, recipients, group)
        near = managers_stage(duty, self.site.zone) if self.company.managers else None
        if near and near.moment <= self.now <= duty.due:
            managers = self._managers("rain" if duty.rain else "ahead")
            yield PendingReminder(group.key, near.name + again, managers, group, escalated=True)
        if self.numbers and (text := text_stage(duty, self.site.zone, self.now)):
            wanting = self._subscribers("rain" if duty.rain else "ahead")
            yield PendingReminder(
                group.key, text + again, wanting.intersection(self.numbers), group
            )
        backup, backup_due = self.site.profile_json.get("backup_email"), backup_stage(duty)
        if backup and backup_due and backup_due.moment <= self.now <= duty.due:
            yield PendingReminder(
                group.key, backup_due.name + again, frozenset([backup]), group, backup=True
            )

    def _subscribers(self, topic: str) -> frozenset[str]:
        return frozenset(email for email, muted in self.members.items() if topic not in muted)

    def _managers(self, topic: str) -> frozenset[str]:
        """Return the managers who want a topic, and are not reminded as the crew is."""
        wanting = (user.email for user in self.company.managers if topic not in user.muted)
        return frozenset(wanting).difference(self.members)

    def can_open(self, email: str) -> bool:
        return email in self.members or any(user.email == email for user in self.company.managers)

    def _gauge_wanted(self) -> bool:
        """Return whether rain is unknown for any hour since the site was added to the product."""
        return any(end > self.site.created for _, end in self.unknown_spans)
