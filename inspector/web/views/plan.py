"""The erosion control plan: uploading it, and the shell that shows it."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import FileField

from inspector.errors import Invalid
from inspector.logbook.append import append
from inspector.logbook.draw_pdf import SHEET_LIMIT
from inspector.logbook.plans import store_plan
from inspector.web.context import actor, locked_site, now, runtime, write
from inspector.web.desk.base import DeskForm, form_page, refusals_on
from inspector.web.guard import takes_a_file

blueprint = Blueprint("plan", __name__)


class PlanForm(DeskForm):
    file = FileField(
        "The plan",
        description=f"A PDF of up to {SHEET_LIMIT} sheets, or an image. 50 MB at most.",
        render_kw={"accept": "application/pdf,image/*"},
    )


@blueprint.get("/plan")
def viewer() -> ResponseReturnValue:
    return render_template("field/plan.html")


@blueprint.route("/sites/<site_id>/plan", methods=["GET", "POST"])
@takes_a_file
def upload(site_id: str) -> ResponseReturnValue:
    form = PlanForm()
    form.file.flags.required = True
    if form.is_valid_post():
        with refusals_on(form):
            sent = request.files.get("file")
            if not sent:
                raise Invalid.field("file", "Choose a file.")
            plan = store_plan(runtime(), site_id, actor(), sent.filename or "", sent.read())
            with write() as db:
                append(db, locked_site(db), actor(), [plan], max(now(), plan.at))
            return redirect(url_for(".viewer", site=site_id))
    return form_page("site/plan.html", form)
