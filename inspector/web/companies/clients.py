"""A company's clients, its logo, and previews of each client's weekly summary."""

from collections import Counter
from typing import Any

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, FileField

from inspector.companies import clients, summaries
from inspector.companies.sites import clients_of, sites_of
from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import tr, tr_later
from inspector.core.runtime import mail_sender
from inspector.logbook.photos import originals
from inspector.logbook.photos.plans import PDF
from inspector.models.tables import Client, Photo
from inspector.reports.client_summary import ClientSummary, client_summary
from inspector.reports.client_summary_mail import summary_mail
from inspector.web import downloads
from inspector.web.access import accepts_file
from inspector.web.companies.context import company, for_managers, locked_company
from inspector.web.context import now, read, runtime, write
from inspector.web.forms.base import (
    PostForm,
    form_page,
    prose,
    refusals_on,
    saving,
    text,
    uploads,
    worded_later,
)
from inspector.web.forms.repeats import claim_form
from inspector.web.heavy.handing_off import heavy

blueprint = for_managers(Blueprint("clients", __name__, url_prefix="/company/clients"))
CLIENT = "/<int(max=2147483647):client_id>"


class NewClientForm(PostForm):
    name = text(tr_later("New client's name"), required=True)


class ClientForm(PostForm):
    name = text(tr_later("Name"), required=True)
    emails = prose(
        tr_later("Email addresses"),
        worded_later(lambda: tr("One on each line, up to {most}.", most=clients.MOST_ADDRESSES)),
    )
    summary_on = BooleanField(
        tr_later("Mail the weekly summary"),
        description=tr_later("It goes each Monday, and shows orders and missed deadlines too."),
    )


class LogoForm(PostForm):
    file = FileField(
        tr_later("Logo"), description=tr_later("A PNG or JPEG."), render_kw={"accept": "image/*"}
    )


@blueprint.route("", methods=["GET", "POST"])
def listing() -> ResponseReturnValue:
    form = NewClientForm()
    if form.is_valid_post():
        with saving(form) as db:
            sent = claim_form(db, url_for(".listing"))
            client = clients.create_client(db, locked_company(db), form.data["name"])
            sent.location = url_for(".edit", client_id=client.id)
            return redirect(sent.location)
    return form_page(
        "companies/clients.html",
        form,
        clients=clients_of(read(), company().id),
        site_counts=Counter(held.client_id for held, _ in sites_of(read(), company().id)),
        stopped=summaries.stopped_addresses(read(), company().id),
    )


def _values(client: Client) -> dict[str, Any]:
    emails = "\n".join(client.emails)
    return {"name": client.name, "emails": emails, "summary_on": client.summary_on}


@blueprint.route(CLIENT, methods=["GET", "POST"])
def edit(client_id: int) -> ResponseReturnValue:
    client = clients.find_client(read(), company().id, client_id)
    form = ClientForm(**_values(client))
    form.watch(_values(client))
    if form.is_valid_post():
        with saving(form) as db:
            claim_form(db, url_for(".listing"))
            locked = clients.find_client(db, locked_company(db).id, client_id)
            form.check_unchanged(_values(locked))
            emails, on = clients.addresses_in(form.data["emails"]), form.data["summary_on"]
            clients.change_client(db, locked, form.data["name"], emails, on, now())
            flash(tr("Saved."))
            return redirect(url_for(".listing"))
    stopped = summaries.stopped_addresses(read(), company().id)
    return form_page(
        "companies/client.html",
        form,
        client=client,
        sites=summaries.sites_for(read(), client),
        stopped=[email for email in client.emails if email in stopped],
    )


@blueprint.post(f"{CLIENT}/remove")
def remove(client_id: int) -> ResponseReturnValue:
    with write() as db:
        claim_form(db, url_for(".listing"))
        client = clients.find_client(db, locked_company(db).id, client_id)
        if request.form.get("name", client.name) != client.name:  # Its id has passed to another.
            raise NotFound(tr("There is no such client."))
        flash(tr("{client} is no longer a client.", client=client.name))
        clients.remove_client(db, client)
    return redirect(url_for(".listing"))


@blueprint.get(f"{CLIENT}/preview")
def preview(client_id: int) -> ResponseReturnValue:
    client = clients.find_client(read(), company().id, client_id)
    return render_template(
        "companies/summary_preview.html", client=client, summary=_summary(client)
    )


@blueprint.get(f"{CLIENT}/preview/mail")
def preview_mail(client_id: int) -> ResponseReturnValue:
    html = summary_mail(_required_summary(client_id)).render("html", mail_sender(read()))
    policy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
    return Response(html, headers={"Content-Security-Policy": policy})


@blueprint.get(f"{CLIENT}/preview.pdf")
@heavy
def preview_pdf(client_id: int) -> ResponseReturnValue:
    from inspector.reports.client_summary_pdf import client_summary_pdf

    summary = _required_summary(client_id)
    return downloads.download(client_summary_pdf(runtime(), summary), summary.file_name, PDF)


def _summary(client: Client) -> ClientSummary | None:
    monday = summaries.latest_due(read(), client, now()).date() - summaries.WEEK
    sites = summaries.sites_for(read(), client)
    return client_summary(runtime(), read(), client, sites, monday, now())


def _required_summary(client_id: int) -> ClientSummary:
    summary = _summary(clients.find_client(read(), company().id, client_id))
    if summary is None:
        raise NotFound(tr("This client has no open site and no news, so it gets no summary."))
    return summary


@blueprint.route("/logo", methods=["GET", "POST"])
@accepts_file
def logo() -> ResponseReturnValue:
    form = LogoForm()
    if form.is_valid_post():
        with refusals_on(form):
            digest = None if "remove" in request.form else _keep_logo()
            with write() as db:
                locked_company(db).logo = digest
            flash(tr("Saved."))
            return redirect(url_for(".listing"))
    return form_page("companies/logo.html", form)


def _keep_logo() -> str:
    if not (sent := uploads("file")):
        raise Invalid.field("file", tr("Choose a picture."))
    return originals.store_logo(runtime(), sent[0])


@blueprint.get("/logo/picture")
def logo_picture() -> ResponseReturnValue:
    if not (digest := company().logo):
        raise NotFound(tr("No logo is set."))
    return downloads.preview(read().get_one(Photo, digest), "thumbnail")
