"""Printing a site's log, sharing it, and packing it as evidence."""

import logging
from collections.abc import Iterator

from flask import (
    Blueprint,
    Response,
    current_app,
    flash,
    g,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import DBAPIError
from sqlmodel import col, select

from inspector.accounts import share_links
from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import tr
from inspector.core.runtime import mail_sender
from inspector.evidence.packet import Packet, make_packet
from inspector.logbook.photos.plans import PDF
from inspector.models.tables import Credential, PacketRow, User
from inspector.reports.report_data import ReportData
from inspector.web.context import (
    actor,
    installation,
    locked_site,
    now,
    read,
    runtime,
    server_address,
    site,
    write,
)
from inspector.web.downloads import download
from inspector.web.filters import chosen_days
from inspector.web.heavy.handing_off import heavy
from inspector.web.residents.public_form import resident_form_url

blueprint = Blueprint("evidence", __name__, url_prefix="/sites/<site_id>")
log = logging.getLogger(__name__)
PACKETS_SHOWN = 5


def _link() -> tuple[Credential, str] | None:
    found = share_links.current_link(read(), current_app.config["SECRET_KEY"], site().id, now())
    return found and (
        found[0],
        mail_sender(read()).base_url + url_for("shared.log", secret=found[1]),
    )


@blueprint.get("/corrective-actions.pdf")
@heavy
def corrective_actions(site_id: str) -> ResponseReturnValue:
    from inspector.reports.corrective_actions_pdf import corrective_actions_pdf

    data = corrective_actions_pdf(ReportData(runtime(), read(), site(), now()))
    return download(data, f"corrective-actions-{site_id}.pdf", PDF)


@blueprint.route("/evidence", methods=["GET", "POST"])
def choose(site_id: str) -> ResponseReturnValue:
    if request.method == "POST":
        with write() as db:
            if "revoke" in request.form:
                share_links.stop_sharing(db, locked_site(db).id)
                flash(tr("The link is revoked. Take down any sign that has it."))
            else:
                share_links.share(
                    db, current_app.config["SECRET_KEY"], locked_site(db).id, g.user.id, now()
                )
        return redirect(url_for(".choose", site_id=site_id))
    link = _link()
    packets = select(PacketRow).filter_by(site_id=site().id).order_by(col(PacketRow.id).desc())
    return render_template(
        "evidence/exports.html",
        link=link,
        shared_by=link and read().get(User, link[0].user_id),
        packets=read().exec(packets.limit(PACKETS_SHOWN)).all(),
    )


@blueprint.get("/log.pdf")
@heavy
def printed(site_id: str) -> ResponseReturnValue:
    from inspector.reports.log_pdf import log_pdf

    data = log_pdf(ReportData(runtime(), read(), site(), now()), *chosen_days())
    return download(data, f"erosion-control-log-{site_id}.pdf", PDF)


def _require_reachable_address() -> None:
    if server_address().misleads:
        raise Invalid.field(
            "",
            tr(
                "The sign's QR code would lead to {address}, which no phone can open. "
                "An admin must first give the server's address, under Settings.",
                address=server_address().url,
            ),
        )


@blueprint.get("/residents-sign.pdf")
def residents_sign(site_id: str) -> ResponseReturnValue:
    from inspector.reports.sign_pdf import residents_sign_pdf

    if (url := resident_form_url(site())) is None:
        raise NotFound(tr("The city has not turned on its form for residents."))
    _require_reachable_address()
    data = residents_sign_pdf(site().profile, installation().name, url)
    return download(data, f"residents-sign-{site_id}.pdf", PDF)


@blueprint.get("/sign.pdf")
def sign(site_id: str) -> ResponseReturnValue:
    from inspector.reports.sign_pdf import sign_pdf

    if (link := _link()) is None:
        raise NotFound(tr("This site has no link for a regulator. Make one first."))
    _require_reachable_address()
    return download(
        sign_pdf(site().profile, installation().name, link[1], resident_form_url(site())),
        f"sign-{site_id}.pdf",
        PDF,
    )


@blueprint.get("/packet.zip")
@heavy
def packet(site_id: str) -> ResponseReturnValue:
    made = make_packet(runtime(), site().id, actor(), now())
    name = f"evidence-{site_id}-{now():%F}.zip"
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    row = PacketRow(site_id=site().id, made=made.now, author=actor().name, seal="")
    return Response(_sent_and_listed(made, row), mimetype="application/zip", headers=headers)


def _sent_and_listed(made: Packet, row: PacketRow) -> Iterator[bytes]:
    """Stream a packet, then keep its seal for the page. This runs after the request has ended."""
    yield from made.stream()
    row.seal = made.seal
    try:
        with made.runtime.database.write() as db:
            db.add(row)
    except DBAPIError:  # A full disk must not spoil the download. `verify` prints the seal too.
        log.exception("A packet's seal could not be kept")
