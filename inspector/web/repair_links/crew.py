"""The crew's side of repair links: choosing repairs, sharing a link, and checking reports."""

from zoneinfo import ZoneInfo

from flask import Blueprint, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import Session, col
from wtforms import RadioField

from inspector.core.errors import Forbidden, Invalid
from inspector.core.languages import LANGUAGES, current_language, tr, tr_later
from inspector.core.runtime import mail_sender, utc_now
from inspector.duties import paths
from inspector.duties.cache import unclosed_duties
from inspector.logbook.sites import visible_sites
from inspector.models.tables import Site
from inspector.models.values import public_email
from inspector.notify import texts
from inspector.rain.forecasts import outlooks_for
from inspector.repair_links import links, messages, reports
from inspector.repair_links.repairs import RepairJob, SiteRepairs, repairs_of
from inspector.web.context import (
    actor,
    can_mail,
    installation,
    locked_site,
    now,
    query_text,
    read,
    runtime,
    write,
)
from inspector.web.forms.base import PostForm, choices, form_page, prose, saving, text
from inspector.web.forms.repeats import claim_form
from inspector.web.qr_codes import qr_code

blueprint = Blueprint("repairs", __name__)
MOST_SITES = 50


@blueprint.before_request
def _require_crew() -> None:
    if not actor().may_record("repair"):
        raise Forbidden("Repairs are the crew's to hand out and to accept.")


class SendForm(PostForm):
    to = text(tr_later("Email or mobile number"), required=True, limit=254, autocapitalize="none")
    language = RadioField(
        tr_later("Write it in"), choices=choices(LANGUAGES), default=current_language.get
    )


class RejectForm(PostForm):
    why = prose(tr_later("What is still wrong?"), required=True, limit=500)


def _sites_with_repairs() -> list[Site]:
    """List the actor's sites that owe a repair: the one asked for, then the nearest deadlines."""
    sites = read().exec(visible_sites(actor()).where(col(Site.closed_at).is_(None))).all()
    unclosed = unclosed_duties(read(), [site.id for site in sites], now())
    dues = {key: [d.due for d in duties if d.is_repair] for key, duties in unclosed.items()}
    asked = query_text("site")
    owing = [site for site in sites if dues[site.id] or site.id == asked]
    owing.sort(key=lambda site: (site.id != asked, min(dues[site.id], default=now())))
    return owing[:MOST_SITES]


def _value(job: RepairJob) -> str:
    return ":".join(job.key)


@blueprint.route(paths.REPAIRS, methods=["GET", "POST"])
def choose() -> ResponseReturnValue:
    form, sites = PostForm(), _sites_with_repairs()
    outlooks = outlooks_for(read(), sites, now())
    wet = {key: found[0] for key, found in outlooks.items() if found[0].heavy}
    sites.sort(key=lambda site: (site.id != query_text("site"), site.id not in wet))
    jobs = [job for site in sites for job in SiteRepairs(read(), site, now()).open()]
    sent = links.latest_links(read(), [site.id for site in sites], now())
    if request.method == "POST":
        ticked = set(request.form.getlist("repair"))
        with saving(form) as db:
            claimed = claim_form(db, paths.REPAIRS)
            chosen = [job.key for job in jobs if _value(job) in ticked]
            if len(chosen) < len(ticked):
                raise Invalid.field("", tr("One of those is no longer open. Check the list."))
            link = links.make_link(db, runtime().secret_key, g.user, chosen, now())
            claimed.location = url_for(".link", link_id=link.id)
            return redirect(claimed.location)
    else:
        unsent = [job for job in jobs if job.key not in sent and not job.report]
        ticked = {_value(job) for job in unsent if _is_suggested(job, set(wet))}
    return form_page(
        "repair_links/choose.html",
        form,
        reported=[job for job in jobs if job.report],
        waiting=[job for job in jobs if not job.report],
        value_of=_value,
        ticked=ticked,
        wet=wet,
        sent=sent,
        live=links.live_links(read(), actor(), now()),
        zone=_zone(sites),
    )


def _zone(owing: list[Site]) -> ZoneInfo:
    """Return the zone to date links in. A link still works when its repairs are all done."""
    site = owing[0] if owing else read().exec(visible_sites(actor()).limit(1)).first()
    return site.zone if site else installation().city.zone


def _is_suggested(job: RepairJob, wet: set[str]) -> bool:
    """Tick what the page was opened for: one site, the sites where rain is coming, or all."""
    if site_id := query_text("site"):
        return job.site.id == site_id
    return job.site.id in wet or not wet


@blueprint.route(f"{paths.REPAIRS}/links/<int:link_id>", methods=["GET", "POST"])
def link(link_id: int) -> ResponseReturnValue:
    found, form = links.find_for_crew(read(), actor(), link_id), SendForm()
    jobs = repairs_of(read(), links.items_seen_by(read(), actor(), found), now()).values()
    # A colleague on one of its sites may follow and revoke a link, but not learn its secret.
    key, sender = runtime().secret_key, mail_sender(read())
    is_own, is_live = found.sender_id == g.user.id, links.works(found, key, now())
    if form.is_valid_post():
        with saving(form) as db:
            if not (is_own and is_live):
                raise Forbidden(tr("This link cannot be sent. Make a new one."))
            claim_form(db, request.path)
            sent = links.find_for_crew(db, actor(), link_id)
            sent.sent_to, sent.language = _recipient(db, form.to.data or ""), form.language.data
            unfinished = [job for job in jobs if job.stage != "done"]
            messages.send_link(db, key, sent, g.user, unfinished, now())
            flash(
                tr(
                    "The link is on its way to {recipient}.",
                    recipient=texts.shown_number(sent.sent_to),
                )
            )
            return redirect(request.path)
    path = messages.link_path(found, key) if is_own and is_live else None
    # If nobody has set the server's address, the one that this phone reached it by is the best.
    base_url = request.host_url.rstrip("/") if sender.links_mislead else sender.base_url
    return form_page(
        "repair_links/link.html",
        form,
        link=found,
        is_live=is_live,
        qr_code=qr_code,
        url=path and base_url + path,
        jobs=list(jobs),
        can_send=(can_mail() or texts.texts_on(runtime().settings)) and not sender.links_mislead,
    )


def _recipient(db: Session, typed: str) -> str:
    settings = runtime().settings
    is_address = "@" in typed or (can_mail() and any(map(str.isalpha, typed)))
    if not is_address and texts.texts_on(settings):
        try:
            number = texts.normal_number(typed)
            # Here, so that a refusal is at the field and in the sender's language.
            texts.check_number(db, number)
        except Invalid as error:
            raise Invalid.field("to", error.reason) from None
        return number
    if not can_mail():
        raise Invalid.field("to", tr("This server sends no mail. Share the link from your phone."))
    try:
        return public_email(typed)
    except ValueError as error:
        raise Invalid.field("to", str(error)) from None


@blueprint.post(f"{paths.REPAIRS}/links/<int:link_id>/revoke")
def revoke(link_id: int) -> ResponseReturnValue:
    with write() as db:
        links.revoke(db, links.find_for_crew(db, actor(), link_id), now())
    flash(tr("The link no longer works."))
    return redirect(paths.REPAIRS)


@blueprint.post(f"{paths.SITE}/repairs/accept")
def accept(site_id: str) -> ResponseReturnValue:
    try:
        with write() as db:
            reports.accept(db, locked_site(db), actor(), request.form.get("report", ""), utc_now())
        flash(tr("Accepted. The repair is in the log."))
    except Invalid as error:
        flash(error.reason, "warn")
    return redirect(paths.REPAIRS)


@blueprint.post(f"{paths.SITE}/repairs/reject")
def reject(site_id: str) -> ResponseReturnValue:
    form, report_id = RejectForm(), request.form.get("report", "")
    if form.is_valid_post():
        with saving(form) as db:
            key, why = runtime().secret_key, form.why.data or ""
            reports.reject(db, key, locked_site(db), actor(), report_id, why, utc_now())
            flash(tr("Rejected. The link now shows why."))
            return redirect(paths.REPAIRS)
    return form_page("repair_links/reject.html", form, report_id=report_id)
