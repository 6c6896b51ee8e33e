"""A page of the list of sites, as plain rows: 50 objects of the ORM took a tenth of its time."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, exists
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.duties.changes import AFTER_DEADLINE
from inspector.models.site import SiteProfile
from inspector.models.statements import columns_of, fetch
from inspector.models.tables import DutyChange, Photo, Site, SitePhoto
from inspector.web.context import now, read
from inspector.web.duties.agenda import WORST_FIRST, first_shown
from inspector.web.paging import ListPage, page_in, paged, rows_skipped

CHANGES_SHOWN_FOR = timedelta(days=30)


class ListedSite(NamedTuple):
    id: str
    name: str
    profile_json: dict[str, Any]
    latest_photos: list[str]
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
    cover: str | None  # Its newest photo, if that can be shown.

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
_COVER = (
    select(SitePhoto.digest)
    .join(Photo)
    .where(SitePhoto.site_id == Site.id, Photo.preview != "none")
    .where(SitePhoto.digest == col(Site.latest_photos)[0].as_string())
    .scalar_subquery()
)
_COLUMNS = (*columns_of(Site, *ListedSite._fields[:-2]), _CHANGED, _COVER)


def listed_sites(chosen: SelectOfScalar[Site]) -> ListPage[ListedSite]:
    query = paged(chosen.order_by(*WORST_FIRST)).with_only_columns(*_COLUMNS)
    rows = fetch(read(), query, skipped=rows_skipped(), since=now() - CHANGES_SHOWN_FOR)
    return page_in(list(map(ListedSite._make, rows)))


def covers_of(page: ListPage[ListedSite]) -> dict[str, str]:
    older = first_shown({site.id: site.latest_photos[1:] for site in page.items if not site.cover})
    return older | {site.id: site.cover for site in page.items if site.cover}
