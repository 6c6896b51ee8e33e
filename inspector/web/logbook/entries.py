"""Pages for a site's log and for a single entry."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from inspector.core.errors import NotFound
from inspector.core.languages import ENGLISH, speaking, tr
from inspector.duties import paths
from inspector.logbook.display.entry_fields import EntryFormatter
from inspector.logbook.display.timeline import Event
from inspector.models.entries import Paper, Request, StopWork
from inspector.reports.paper_copy import PaperCopy
from inspector.reports.report_data import ReportData
from inspector.rules.site.orders import order_status
from inspector.rules.site.requests import answer_to
from inspector.web import context
from inspector.web.context import actor, now, query_text, read, rows, runtime, site, site_state
from inspector.web.logbook.next_actions import next_steps
from inspector.web.logbook.photo_details import PhotoDetails
from inspector.web.paging import page_of
from inspector.web.reports import printing

blueprint = Blueprint("log", __name__, url_prefix=paths.SITE + paths.LOG)


@blueprint.get("")
def entries(site_id: str) -> ResponseReturnValue:
    timeline = context.timeline()
    page = page_of(timeline.newest_first())
    events = [timeline.event(versions) for versions in page.items]
    return render_template(
        "logbook/log.html",
        page=page,
        events=events,
        photos=PhotoDetails(events),
        opening=rows()[0].record,
    )


@blueprint.get(paths.FIND_ENTRY)
def find(site_id: str) -> ResponseReturnValue:
    row = next((row for row in rows() if row.entry_id == query_text("id")), None)
    if row is None:
        raise NotFound(tr("This site's log has no such entry."))
    return redirect(url_for(".entry", site_id=site_id, seq=row.seq))


def _event(seq: int) -> Event:
    if not 0 < seq < len(rows()):
        raise NotFound(tr("This site's log has no such entry."))
    found = rows()[seq].record.entry
    return context.timeline().event_of(found.amends or found.id)


@blueprint.get("/<int:seq>")
def entry(site_id: str, seq: int) -> ResponseReturnValue:
    timeline, event = context.timeline(), _event(seq)
    related, void = timeline.about(event.versions.id), event.versions.void
    answer = answer_to(event.entry, site_state()) if isinstance(event.entry, Request) else None
    if answer and answer.id not in (other.versions.id for other in related):
        related.append(timeline.event_of(answer.id))
    return render_template(
        "logbook/entry.html",
        event=event,
        related=related,
        photos=PhotoDetails([event, *related]),
        records=[*event.rows, *([timeline.rows[void.id]] if void else [])],
        may_amend=not void and actor().may_amend(event.entry.kind, event.rows[0].record.side),
        steps=[] if void else next_steps(event.entry),
        status=order_status(event.versions.id, site_state())
        if isinstance(event.entry, StopWork)
        else None,
    )


@blueprint.get("/<int:seq>/<any(notice, placard):sheet>.pdf")
def printed(site_id: str, seq: int, sheet: str) -> ResponseReturnValue:
    event = _event(seq)
    if not (isinstance(paper := event.entry, Paper) and paper.heading):
        raise NotFound(tr("The city did not issue this entry as a paper."))
    return printing.printed(
        PaperCopy(paper, paper.heading, EntryFormatter(site_state()), *_reprint_marks(event)), sheet
    )


@blueprint.get("/<int:seq>/report.pdf")
def report(site_id: str, seq: int) -> ResponseReturnValue:
    return printing.report(ReportData(runtime(), read(), site(), now()), seq)


@speaking(ENGLISH)
def _reprint_marks(event: Event) -> tuple[str, str]:
    """Return the watermark and the remark for a reprinted paper."""
    versions, say = event.versions, site_state().say
    if versions.void:
        return "WITHDRAWN", f"Withdrawn {say.stamp(versions.void)}."
    remark = f"As corrected {say.stamp(event.rows[-1].received)}." if len(event.rows) > 1 else ""
    status = order_status(versions.id, site_state()) if isinstance(event.entry, StopWork) else None
    if status and status.word != "in force":
        return (
            status.word.upper(),
            f"{status.word.capitalize()} {say.stamp(status.cause)}. {remark}",
        )
    return "", remark
