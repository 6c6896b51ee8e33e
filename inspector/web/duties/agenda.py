"""A crew's day: a row for each site, with the one next thing to do there."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.core.calendar import day_of
from inspector.core.formatting import TimeFormatter, inches, sentence
from inspector.core.languages import tr
from inspector.duties.cache import current_duties
from inspector.duties.tasks import Task, tasks_of
from inspector.logbook.sites import IS_THEIRS, is_mine, visible_sites
from inspector.models.statements import only
from inspector.models.tables import Site
from inspector.models.tables.logbook import IS_CONSTRUCTION
from inspector.rain.forecasts import thaw_sign
from inspector.rules.duty import Duty, Rainfall
from inspector.rules.rain.forecast import Outlook, describe_forecast
from inspector.rules.site.standing import Standing
from inspector.web.companies.context import position
from inspector.web.context import actor, now, query_text, read
from inspector.web.paging import ListPage, page_from, paged, read_page

WORST_FIRST = (col(Site.standing), col(Site.next_due), col(Site.id))
RAIN_SHOWN_FOR = timedelta(days=2)
# What a crew's day shows of a site.
_IN_BRIEF = only(
    Site,
    *("name", "profile_json", "latitude", "longitude", "latest_photos", "standing", "requests"),
    *("watch_start", "closed_at", "permitted_at", "last_inspected", "stopped", "stayed"),
    *("on_paper", "frozen_at", "wet_while_frozen", "gauge_requests", "sweep_error"),
)
_UNFINISHED = Site.standing < Standing.CLOSED
_THEIR_OPEN_SITES = paged(
    select(Site)
    .options(_IN_BRIEF)
    .where(IS_THEIRS, IS_CONSTRUCTION, _UNFINISHED)
    .order_by(*WORST_FIRST)
)


@dataclass(frozen=True)
class SiteRow:
    site: Site
    tasks: list[Task]
    rain: list[Rainfall]  # What has lately called for an inspection.

    @property
    def task(self) -> Task | None:
        return self.tasks[0] if self.tasks else None

    @property
    def others(self) -> list[Task]:
        """The rest of what is pressing, worst first."""
        return sorted((t for t in self.tasks[1:] if t.is_pressing), key=lambda t: t.standing)

    @property
    def to_inspect(self) -> bool:
        return any(task.is_inspection and task.is_pressing for task in self.tasks)

    @property
    def is_done(self) -> bool:
        seen, zone = self.site.last_inspected, self.site.zone
        return bool(seen and day_of(seen, zone) == day_of(now(), zone)) and not self.to_inspect

    @property
    def group(self) -> str:
        if not (self.task and self.task.is_pressing):
            return "later"
        return "inspect" if self.task.is_inspection else "other"


@dataclass(frozen=True)
class MineOrAll:
    """How many open sites are the actor's own, how many they see, and which are shown."""

    mine: int
    every: int
    shows_mine: bool


def _unfinished() -> SelectOfScalar[Site]:
    return visible_sites(actor()).where(_UNFINISHED)


def mine_or_all() -> MineOrAll | None:
    """Return the choice, for someone in a company who has sites of their own and sees more."""
    if not position():
        return None
    flags = _unfinished().with_only_columns(is_mine(read(), actor(), now()), col(Site.id))
    own = read().connection().execute(flags).scalars().all()
    if all(own) or not any(own):
        return None
    return MineOrAll(sum(own), len(own), query_text("show") != "all")


def open_sites() -> ListPage[Site]:
    """Return a page of the actor's sites, worst first: only their own, unless they ask for all."""
    if (choice := mine_or_all()) and choice.shows_mine:
        mine = _unfinished().where(is_mine(read(), actor(), now()))
        return page_from(mine.order_by(*WORST_FIRST))
    if actor().oversees:
        return page_from(_unfinished().order_by(*WORST_FIRST))
    return read_page(_THEIR_OPEN_SITES, user=actor().id, now=now())


def _row(site: Site, duties: Sequence[Duty]) -> SiteRow:
    tasks = tasks_of(site, (duty for duty in duties if duty.closed is None), now())
    since = now() - RAIN_SHOWN_FOR
    rain = [duty.rain for duty in duties if duty.rain and not duty.advisory and duty.opened > since]
    return SiteRow(site, tasks, rain)


def site_rows(sites: Sequence[Site]) -> list[SiteRow]:
    found = current_duties(read(), [site.id for site in sites], now(), now() - RAIN_SHOWN_FOR)
    rows = [_row(site, found[site.id]) for site in sites]
    rows.sort(key=lambda row: row.site.name)
    return sorted(rows, key=lambda row: (not row.task, row.task.order if row.task else ()))


def next_to_inspect(after: Site) -> Task | None:
    """Return the most pressing inspection at the actor's other sites."""
    rows = site_rows([site for site in open_sites().items if site.id != after.id])
    owed = (task for row in rows for task in row.tasks if task.is_inspection and task.is_pressing)
    return min(owed, key=lambda task: task.order, default=None)


def weather(
    rows: Sequence[SiteRow], coming: dict[str, Outlook]
) -> tuple[list[str], dict[str, str]]:
    """Return sentences on the heaviest rain lately and to come, and each site's sign of a thaw."""
    sites = [row.site for row in rows]
    by_id = {site.id: site for site in sites}
    falls = [(fall, row.site) for row in rows for fall in row.rain]
    lines = []
    if falls:
        fall, site = max(falls, key=lambda pair: (pair[0].inches, pair[0].stop))
        rain = {
            "inches": inches(fall.inches),
            "day": TimeFormatter(site.zone, now()).day(fall.stop),
        }
        lines.append(
            tr("up to {inches} fell by {day}", **rain)
            if sites[1:]
            else tr("{inches} fell by {day}", **rain)
        )
    if wet := [(found.period.inches, key) for key, found in coming.items() if found.period]:
        key = max(wet)[1]
        lines.append(describe_forecast(coming[key], (), TimeFormatter(by_id[key].zone, now())))
    signs = {
        site.id: sign for site in sites if (sign := thaw_sign(site, coming.get(site.id), now()))
    }
    return [f"{sentence(line)}." for line in lines], signs
