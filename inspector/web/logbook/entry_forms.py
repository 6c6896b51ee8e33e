"""A site's menu of forms, and each form's shell.

A shell is a page with no site or user data, so that phones can cache it. Scripts fill it in.
"""

from urllib.parse import urlencode

from flask import Blueprint, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.core.errors import NotFound
from inspector.core.languages import tr
from inspector.duties import paths
from inspector.duties.tasks import tasks_of
from inspector.logbook import forms
from inspector.logbook.display.available_forms import available_kinds, kinds_ended_by_closing
from inspector.logbook.display.form_options import option_lists
from inspector.logbook.forms.site import CAUSES, GAUGE_ON_INSPECTION
from inspector.logbook.photos.formats import SIGNATURE_PATTERN
from inspector.logbook.photos.originals import PHOTO_LIMIT
from inspector.web.context import actor, duties, now, site, site_state

blueprint = Blueprint("record", __name__)


@blueprint.get("/sites/<site_id>/record")
def menu(site_id: str) -> ResponseReturnValue:
    kinds = available_kinds(
        site_state(), option_lists(site_state(), duties(), for_city=actor().oversees)
    )
    over = kinds & kinds_ended_by_closing(site_state())
    groups = forms.menu(actor(), kinds - over)
    tasks = tasks_of(site(), (duty for duty in duties() if duty.closed is None), now())
    pressing = (
        task.duty.closes_with[0] for task in tasks if task.is_pressing and not actor().staff
    )
    return render_template(
        "logbook/menu.html",
        likely=forms.likely(actor(), groups, pressing),
        groups=groups,
        earlier=forms.menu(actor(), over),
    )


@blueprint.get(paths.FORM)
def shell(kind: str) -> ResponseReturnValue:
    if kind not in forms.FORM_PAGES:
        raise NotFound(tr("There is no such form."))
    site_id, staff_page = request.args.get("site", "")[:32], forms.FORM_PAGES[kind].staff_page
    if staff_page and actor().staff and site_id.isalnum() and "corrects" not in request.args:
        return redirect(f"{paths.site_path(site_id)}/{staff_page}")
    page = render_template(
        f"logbook/phone/{forms.FORM_PAGES[kind].template}.html",
        spec=forms.FORM_PAGES[kind],
        photo_limit=PHOTO_LIMIT,
        photo_signature=SIGNATURE_PATTERN,
        causes=CAUSES,
        gauge_fields=GAUGE_ON_INSPECTION,
    )
    response = make_response(page)
    if site_id:
        # The browser can then fetch the site while it is still fetching the script.
        bundle = f"{url_for('api.bundle')}?{urlencode({'site': site_id})}"
        response.headers["Link"] = f"<{bundle}>; rel=preload; as=fetch; crossorigin"
    return response
