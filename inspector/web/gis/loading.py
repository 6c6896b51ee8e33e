"""The admin's pages for loading the town's parcels."""

from heapq import nsmallest

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import FileField

from inspector.core.errors import Invalid, Question, TooLarge
from inspector.core.formatting import count
from inspector.gis.attributes import NONE, ROLES, text_of
from inspector.gis.layer import FILE_LIMIT
from inspector.gis.loading import doubts_about, load_parcels, remove_parcels
from inspector.gis.reading import ParcelFile, read_parcels
from inspector.gis.search import current_load
from inspector.gis.shapes import miles_between
from inspector.imports.staging import stage, staged
from inspector.web.access import accepts
from inspector.web.context import actor, now, query_text, read, runtime
from inspector.web.forms.base import PostForm, form_page, refusals_on
from inspector.web.heavy.handing_off import heavy

blueprint = Blueprint("parcel_files", __name__, url_prefix="/admin/parcels")
ROWS_SHOWN, OUTLINES_SHOWN = 5, 300


class UploadForm(PostForm):
    file = FileField(
        "The county's file",
        description=f"GeoJSON or a zipped shapefile. {FILE_LIMIT >> 20} MB at most.",
        render_kw={"data-limit": FILE_LIMIT},
    )


@blueprint.route("", methods=["GET", "POST"])
@accepts(FILE_LIMIT)
def upload() -> ResponseReturnValue:
    form = UploadForm()
    form.file.flags.required = True
    if form.is_valid_post():
        with refusals_on(form):
            if not (sent := request.files.get("file")):
                raise Invalid.field("file", "Choose a file.")
            digest = stage(runtime().store, actor().id, sent.read())
            return redirect(url_for(".check", upload=digest, name=text_of(sent.filename)))
    return form_page("gis/upload.html", form, load=current_load(read()))


def _near_the_middle(file: ParcelFile) -> list[object]:
    rows = nsmallest(
        OUTLINES_SHOWN,
        file.rows,
        key=lambda row: miles_between(file.middle, (row["latitude"], row["longitude"])),
    )
    return [row["outline"] for row in rows if row["outline"]]


@blueprint.route("/check", methods=["GET", "POST"])
@heavy
def check() -> ResponseReturnValue:
    """Show how the file is read. The choices are in the address, so what is shown is loaded."""
    data = staged(runtime().store, actor().id, query_text("upload"))
    given = {key: query_text(key) for key in ("layer", "projection", *ROLES)}
    form, name = PostForm(), text_of(query_text("name")) or "a file"
    page = {"name": name, "given": given, "roles": ROLES, "no_attribute": NONE}
    try:
        file = read_parcels(data, given)
    except Question as question:
        return form_page("gis/question.html", form, question=question, **page)
    except (Invalid, TooLarge) as error:
        flash(f"{name} was not read. {error.reason}", "warn")
        return redirect(url_for(".upload"))
    doubts = doubts_about(read(), file, now())
    if form.is_valid_post():
        with refusals_on(form):
            form.confirm(*doubts)
            read().rollback()  # On SQLite, a long read would hold up the writes.
            load_parcels(runtime().database, file, name, actor().name, now())
            flash(f"Loaded {count(len(file.rows), 'parcel')}.")
            return redirect(url_for(".upload"))
    return form_page(
        "gis/check.html",
        form,
        file=file,
        doubts=doubts,
        rows=file.rows[:: max(1, len(file.rows) // ROWS_SHOWN)][:ROWS_SHOWN],
        outlines=_near_the_middle(file),
        load=current_load(read()),
        **page,
    )


@blueprint.post("/remove")
def remove() -> ResponseReturnValue:
    remove_parcels(runtime().database, actor().name, now())
    flash("The parcels are removed. No site has changed.")
    return redirect(url_for(".upload"))
