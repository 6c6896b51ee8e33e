"""A page of the list of sites, as plain rows: 50 objects of the ORM took a tenth of its time."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, exists
from sqlmodel import col
from sqlmodel.sql.expression import SelectOfScalar

from inspector.duties.changes import AFTER_DEADLINE
from inspector.models.site import SiteProfile
from inspector.models.statements import columns_of, fetch
from inspector.models.tables import DutyChange, Site
from inspector.web.context import now, read
from inspector.web.duties.agenda import WORST_FIRST
from inspector.web.duties.covers import COVER
from inspector.web.paging import ListPage, page_in, paged, rows_skipped

CHANGES_SHOWN_FOR = timedelta(days=30)


class ListedSite(NamedTuple):
    id: str
    name: str
    profile_json: dict[str, Any]
    standing: int
    last_inspected: datetime | None
    on_paper: bool
    stayed: bool
    unknown_hours: int
    sweep_error: str | None
    permitted_at: datetime | None
    watch_start: datetime | None
    closed_at: datetime | None
    changed: bool  # A duty changed after its deadline, lately.
    cover: str | None

    @property
    def profile(self) -> SiteProfile:
        return SiteProfile.model_validate(self.profile_json)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.profile_json["timezone"])


_CHANGED = exists().where(
    col(DutyChange.site_id) == Site.id,
    col(DutyChange.kind) == AFTER_DEADLINE,
    col(DutyChange.noticed) > bindparam("since"),
)
_COLUMNS = (*columns_of(Site, *ListedSite._fields[:-2]), _CHANGED, COVER)


def listed_sites(chosen: SelectOfScalar[Site]) -> ListPage[ListedSite]:
    query = paged(chosen.order_by(*WORST_FIRST)).with_only_columns(*_COLUMNS)
    rows = fetch(read(), query, skipped=rows_skipped(), since=now() - CHANGES_SHOWN_FOR)
    return page_in(list(map(ListedSite._make, rows)))
