"""Transferring a site to a new permittee."""

from datetime import timedelta

from flask import Blueprint, flash, redirect
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, HiddenField

from inspector.core.errors import Forbidden
from inspector.duties.load import load_state
from inspector.duties.paths import entry_path
from inspector.enforcement import transfers
from inspector.logbook.permissions import denial_reason
from inspector.models.entries import PermitTransferred
from inspector.models.parsing import validate
from inspector.rules.site_state import latest
from inspector.web.access import for_staff
from inspector.web.context import actor, locked_site, now, site_state
from inspector.web.forms.base import PostForm, email, form_page, once, prose, saving, text

blueprint = for_staff(Blueprint("transfers", __name__, url_prefix="/sites/<site_id>"))
RECENT = timedelta(hours=24)


class TransferForm(PostForm):
    id = once()
    seen = HiddenField("Form")  # The last transfer when the page was opened.
    permittee_name = text("New permittee", required=True)
    permittee_email = email("New permittee's email", "They are invited to the crew.")
    keep_crew = BooleanField(
        "The present crew stays",
        description="Otherwise they lose access to this log, and the link on their sign stops. "
        "Their entries stay.",
    )
    note = prose("Note")


@blueprint.route("/transfer", methods=["GET", "POST"])
def transfer(site_id: str) -> ResponseReturnValue:
    if not actor().may_record("permit_transferred"):
        raise Forbidden(denial_reason(actor(), "permit_transferred"))
    last = latest(site_state().of(PermitTransferred))
    form = TransferForm(seen=last.id if last else "none")
    if form.is_valid_post():
        with saving(form) as db:
            given = form.given("id", "permittee_name", "permittee_email", "note")
            paper = validate(
                PermitTransferred, {"kind": "permit_transferred", "at": now(), **given}
            )
            site = locked_site(db)
            last = latest(load_state(db, site, now()).of(PermitTransferred))
            unseen = last and form.seen.data not in ("", None, last.id)
            if last and last.id != paper.id and (unseen or now() - last.at < RECENT):
                form.confirm(
                    f"{last.author} has just transferred it to {last.permittee_name}. "
                    "This adds a second transfer: to mend the first, correct its entry."
                )
            transfers.transfer(db, site, actor(), paper, keep_crew=form.keep_crew.data)
            flash(f"The site is transferred to {paper.permittee_name}.")
            return redirect(entry_path(site_id, paper.id))
    return form_page("enforcement/transfer.html", form)
