"""The field forms' shells. They hold nothing of any site, so that one copy can serve all."""

from itertools import groupby

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from inspector.errors import Forbidden, NotFound
from inspector.logbook.photos import PHOTO_LIMIT
from inspector.logbook.powers import why_not
from inspector.web.context import actor
from inspector.web.field.forms import CAUSES, FORMS, GAUGE_ON_INSPECTION

blueprint = Blueprint("record", __name__)


@blueprint.get("/sites/<site_id>/record")
def menu(site_id: str) -> ResponseReturnValue:
    allowed = (form for form in FORMS.values() if form.group and actor().may_record(form.kind))
    groups = {group: list(forms) for group, forms in groupby(allowed, lambda form: form.group)}
    return render_template("site/record.html", groups=groups)


@blueprint.get("/record/<kind>")
def shell(kind: str) -> ResponseReturnValue:
    if kind not in FORMS:
        raise NotFound("There is no such form.")
    if not actor().may_record(kind):
        raise Forbidden(why_not(actor(), kind))
    template = "field/inspection.html" if kind == "inspection" else "field/form.html"
    return render_template(
        template,
        spec=FORMS[kind],
        photo_limit=PHOTO_LIMIT,
        causes=CAUSES,
        gauge_fields=GAUGE_ON_INSPECTION,
    )
