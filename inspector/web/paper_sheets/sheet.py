"""Printing a site's checklist, and the page that its QR code opens."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import FileField

from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import LANGUAGES, speaking, tr, tr_later
from inspector.duties import paths
from inspector.logbook.photos.plans import PDF
from inspector.paper_sheets import links
from inspector.web import context
from inspector.web.access import accepts, public
from inspector.web.context import installation, locked_site, now, read, runtime, site, write
from inspector.web.downloads import download
from inspector.web.forms.base import PostForm, form_page, refusals_on, text, uploads

blueprint = Blueprint("paper_sheet", __name__)


class SheetForm(PostForm):
    photo = FileField(tr_later("Photo"), render_kw={"accept": "image/*"})
    name = text(tr_later("Your name"), limit=80, autocomplete="name")


@blueprint.route(f"{paths.SITE}/checklist", methods=["GET", "POST"])
def choose(site_id: str) -> ResponseReturnValue:
    key = runtime().secret_key
    if request.method == "POST":
        with write() as db:
            if "revoke" in request.form:
                links.revoke(db, locked_site(db), g.user, now())
                flash(tr("The code on sheets that are already printed no longer works."))
            else:
                links.make_link(db, locked_site(db), key, g.user, now())
        return redirect(url_for(".choose", site_id=site_id))
    return render_template(
        "paper_sheets/choose.html",
        link=links.live_link(read(), site(), key),
        takes_sheets=links.takes_sheets(site()),
    )


@blueprint.get(f"{paths.SITE}/checklist-<language>.pdf")
def printed(site_id: str, language: str) -> ResponseReturnValue:
    from inspector.paper_sheets.sheet_pdf import sheet_pdf

    if language not in LANGUAGES:
        raise NotFound(tr("There is nothing at this address."))
    key, address, url = runtime().secret_key, context.server_address(), None
    if (link := links.live_link(read(), site(), key)) and not address.misleads:
        url = address.url + url_for(".send", secret=links.secret_of(link, key))
    state = context.site_state()
    with speaking(language):
        data = sheet_pdf(state, installation().name, url)
    return download(data, f"checklist-{site_id}-{language}.pdf", PDF)


@blueprint.route("/sheet/<secret>", methods=["GET", "POST"])
@public
@accepts(links.PHOTO_LIMIT)
def send(secret: str) -> ResponseReturnValue:
    form, (_, found) = SheetForm(), links.find_by_secret(read(), runtime().secret_key, secret)
    form.photo.flags.required = True
    if form.is_valid_post():
        with refusals_on(form):
            if not (sent := uploads("photo")):
                raise Invalid.field("photo", tr("This is required."))
            links.receive(runtime(), secret, sent[0], form.name.data or None)
            flash(tr("The photo has arrived. Keep the sheet in the binder."))
            return redirect(url_for(".send", secret=secret))
    return form_page("paper_sheets/send.html", form, site_name=found.name)
