"""Uploading a gauge file: upload, answer questions about its format, preview and save."""

import threading
from zoneinfo import ZoneInfo

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from inspector.core.errors import Invalid, Question, TooLarge
from inspector.core.formatting import one_line
from inspector.core.runtime import utc_now
from inspector.imports.staging import staged
from inspector.logbook.photos.originals import store_site_file
from inspector.logbook.submit import submit_entries
from inspector.models.values import zone_names
from inspector.rain.files.options import AMOUNTS, UNITS, GaugeFileOptions
from inspector.rain.files.read import read_gauge_file
from inspector.rain.uploads import Sent, Upload
from inspector.reports.sheets import CSV, XLSX
from inspector.tabular.dates import ORDERS
from inspector.web.access import accepts_table
from inspector.web.context import actor, locked_site, now, query_text, read, runtime, site, write
from inspector.web.forms.base import form_page, refusals_on
from inspector.web.forms.table_upload import TableForm

blueprint = Blueprint("gauge_files", __name__, url_prefix="/sites/<site_id>/rain/files")
# Parse one file at a time, since a large one takes hundreds of megabytes.
_reading = threading.Lock()


@blueprint.route("", methods=["GET", "POST"])
@accepts_table
def choose(site_id: str) -> ResponseReturnValue:
    form = TableForm()
    if form.is_valid_post():
        with refusals_on(form):
            digest, name = form.stage()
            return redirect(url_for(".preview", site_id=site_id, sha256=digest, name=name))
    return form_page("rain/gauge_file_upload.html", form)


def _answers() -> GaugeFileOptions:
    chosen = {"unit": UNITS, "date_order": ORDERS, "amounts": AMOUNTS}
    given = {name: query_text(name) for name, known in chosen.items() if query_text(name) in known}
    typed = {name: query_text(name) or None for name in ("station", "column", "sheet", "tip")}
    zone = query_text("timezone")
    return GaugeFileOptions(
        ZoneInfo(zone) if zone in zone_names() else site().zone, **given, **typed
    )


def _sent(digest: str, data: bytes) -> Sent:
    found = read_gauge_file(data, _answers())
    gauge = one_line(query_text("gauge"), 60) or found.gauge
    return Sent(one_line(query_text("name")) or "Gauge file", digest, gauge, found)


@blueprint.get("/<sha256>")
def preview(site_id: str, sha256: str) -> ResponseReturnValue:
    data, question, refusal = staged(runtime().store, actor().id, sha256), None, None
    sent = upload = None
    try:
        with _reading:
            upload = Upload(read(), site(), sent := _sent(sha256, data), now())
    except Question as asked:
        question = asked
    except (Invalid, TooLarge) as error:
        refusal = error.reason
    page = render_template(
        "rain/gauge_file_preview.html",
        sent=sent,
        upload=upload,
        question=question,
        refusal=refusal,
        zone=_answers().zone.key,
        amounts=AMOUNTS,
        zones=sorted(zone_names()),
    )
    return page, 422 if refusal else 200


@blueprint.post("/<sha256>")
def keep(site_id: str, sha256: str) -> ResponseReturnValue:
    data = staged(runtime().store, actor().id, sha256)
    with _reading:
        sent = _sent(sha256, data)
        store_site_file(
            runtime(), site_id, actor(), data, XLSX if data[:2] == b"PK" else CSV, "none"
        )
        with write() as db:
            upload = Upload(db, locked_site(db), sent, utc_now())
            if not upload.merge.adds_nothing:
                upload.store_readings(db)
                submit_entries(db, upload.site, actor(), [upload.entry], upload.now)
    flash(f"{sent.name}: {upload.outcome}.")
    return redirect(url_for("rain.days", site_id=site_id))
