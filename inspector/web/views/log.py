"""A site's log, and one entry of it."""

from collections.abc import Iterable

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from inspector.errors import NotFound
from inspector.logbook.photos import site_photos
from inspector.models.entries import Void
from inspector.models.tables import Photo
from inspector.web.context import actor, facts, read, rows, site
from inspector.web.paging import page_of
from inspector.web.timeline import Event, Timeline

blueprint = Blueprint("log", __name__, url_prefix="/sites/<site_id>/log")


def photos_of(events: Iterable[Event]) -> dict[str, Photo]:
    versions = (version for event in events for version in event.thread.versions)
    return site_photos(read(), site().id, (digest for v in versions for digest in v.photos))


@blueprint.get("")
def entries(site_id: str) -> ResponseReturnValue:
    timeline = Timeline(rows(), facts())
    page = page_of(timeline.threads())
    events = [timeline.event(thread) for thread in page.items]
    return render_template(
        "site/log.html",
        page=page,
        events=events,
        photos=photos_of(events),
        opening=rows()[0].record,
    )


@blueprint.get("/<int:seq>")
def entry(site_id: str, seq: int) -> ResponseReturnValue:
    if not 0 < seq < len(rows()):
        raise NotFound("This site's log has no such entry.")
    timeline, found = Timeline(rows(), facts()), rows()[seq].record.entry
    event = timeline.event_of(found.ref if isinstance(found, Void) else found.id)
    related = timeline.about(event.thread.id)
    void = event.thread.void
    return render_template(
        "site/entry.html",
        event=event,
        related=related,
        photos=photos_of([event, *related]),
        records=[*event.rows, *([timeline.rows[void.id]] if void else [])],
        may_amend=not void and actor().may_amend(found.kind, event.rows[0].record.side),
    )
