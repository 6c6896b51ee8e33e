"""A site's log, and one entry of it."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from inspector.errors import NotFound
from inspector.models.entries import Void
from inspector.web.album import Album
from inspector.web.context import actor, facts, rows
from inspector.web.paging import page_of
from inspector.web.timeline import Timeline

blueprint = Blueprint("log", __name__, url_prefix="/sites/<site_id>/log")


@blueprint.get("")
def entries(site_id: str) -> ResponseReturnValue:
    timeline = Timeline(rows(), facts())
    page = page_of(timeline.threads())
    events = [timeline.event(thread) for thread in page.items]
    return render_template(
        "site/log.html",
        page=page,
        events=events,
        photos=Album(events),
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
        photos=Album([event, *related]),
        records=[*event.rows, *([timeline.rows[void.id]] if void else [])],
        may_amend=not void and actor().may_amend(event.entry.kind, event.rows[0].record.side),
    )
