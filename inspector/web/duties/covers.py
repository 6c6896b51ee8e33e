"""The photo that stands for a site in a list: its latest that can be shown."""

from collections.abc import Sequence

from sqlmodel import col, func, select

from inspector.duties.summary import PHOTOS_KEPT
from inspector.models.statements import among, fetch
from inspector.models.tables import Photo, Site, SitePhoto
from inspector.web.context import read

_SHOWN = (
    select(SitePhoto.digest)
    .join(Photo)
    .where(SitePhoto.site_id == Site.id, Photo.preview != "none")
)
# The database stops at the first that it finds, which is nearly always the newest.
COVER = func.coalesce(
    *(
        _SHOWN.where(SitePhoto.digest == col(Site.latest_photos)[n].as_string()).scalar_subquery()
        for n in range(PHOTOS_KEPT)
    )
)
_COVERS = select(Site.id, COVER).where(among(col(Site.id), "sites"))


def cover_photos(sites: Sequence[Site]) -> dict[str, str | None]:
    with_photos = [site.id for site in sites if site.latest_photos]
    return dict(map(tuple, fetch(read(), _COVERS, sites=with_photos))) if with_photos else {}
