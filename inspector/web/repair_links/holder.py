"""What a repair link's holder can reach. Every address names a repair by its number in the link."""

import uuid

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import Session, col, update

from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import tr, tr_later
from inspector.core.runtime import utc_now
from inspector.duties import paths
from inspector.duties.load import lock_site
from inspector.logbook.photos import formats, originals
from inspector.models.tables import RepairLink, User
from inspector.repair_links import links, reports
from inspector.repair_links.repairs import RepairJob, repairs_of
from inspector.web import downloads
from inspector.web.access import accepts, public
from inspector.web.context import now, read, runtime, write
from inspector.web.forms.base import PostForm, once, prose, text, uploads

blueprint = Blueprint("repair_link", __name__, url_prefix=paths.REPAIR_LINK)
STAGES = ("rejected", "open", "reported", "done")


class ReportForm(PostForm):
    id = once()
    made_by = text(tr_later("Your name"), required=True, limit=80)
    note = prose(tr_later("What you did"), limit=500)


def _find(
    db: Session, secret: str, number: int, *, lock: bool = False
) -> tuple[RepairLink, RepairJob]:
    link = links.find_by_secret(db, runtime().secret_key, secret, now())
    items = [item for item in links.items_for_holder(db, link) if item.number == number]
    for item in items if lock else ():
        lock_site(db, item.site_id)
    if (job := repairs_of(db, items, utc_now()).get(number)) is None:
        raise NotFound(tr("This repair is no longer on the list."))
    return link, job


def _urgency(job: RepairJob) -> tuple[int, bool, object]:
    return STAGES.index(job.stage), not job.duty, job.duty.due if job.duty else job.damage.at


@blueprint.get("")
@public
def page(secret: str) -> ResponseReturnValue:
    link = links.find_by_secret(read(), runtime().secret_key, secret, now())
    jobs = repairs_of(read(), links.items_for_holder(read(), link), now())
    return render_template(
        "repair_links/holder.html",
        secret=secret,
        link=link,
        sender=read().get_one(User, link.sender_id).name,
        jobs=sorted(jobs.items(), key=lambda pair: _urgency(pair[1])),
        new_id=lambda: uuid.uuid4().hex,
        photo_limit=reports.PHOTO_LIMIT,
        photo_signature=formats.SIGNATURE_PATTERN,
    )


def _note_opened(db: Session, link: RepairLink) -> None:
    unopened = col(RepairLink.id) == link.id, col(RepairLink.opened).is_(None)
    db.exec(update(RepairLink).where(*unopened).values(opened=now()))


@blueprint.post("/opened")
@public
def opened(secret: str) -> ResponseReturnValue:
    """The page's script calls this. A mail filter or a message's preview fetches only the page."""
    link = links.find_by_secret(read(), runtime().secret_key, secret, now())
    if not ("user" in g and g.user.id == link.sender_id):
        with write() as db:
            _note_opened(db, link)
    return "", 204


@blueprint.post("/<int:number>")
@public
@accepts(reports.PHOTO_LIMIT)
def report(secret: str, number: int) -> ResponseReturnValue:
    """Take a report with its photo, or with only the photo's digest, to be quick on one bar."""
    _find(read(), secret, number)
    form, sent = ReportForm(), uploads("photo")[:1]
    if not form.validate():
        wrong = next(field for field in form if field.errors)
        raise Invalid.field("", f"{tr(str(wrong.label.text))}: {tr(wrong.errors[0])}")
    digest = reports.check_photo(sent[0]) if sent else request.form.get("sha256")
    if not digest:
        raise Invalid.field("", tr("Take a photo of the repair."))
    given = {name: value for name, value in form.data.items() if value} | {"photos": [digest]}
    with write() as db:
        link, job = _find(db, secret, number, lock=True)
        reports.report_repair(db, link, job, given, utc_now())
        _note_opened(db, link)
    if not sent:
        return "", 204
    with runtime().database.read() as db:
        link, job = _find(db, secret, number)
    if job.stage != "done":
        reports.store_photo(runtime(), link, job, sent[0])
    return redirect(url_for(".page", secret=secret))


@blueprint.put("/<int:number>/photo")
@public
@accepts(reports.PHOTO_LIMIT)
def put_photo(secret: str, number: int) -> ResponseReturnValue:
    link, job = _find(read(), secret, number)
    try:
        reports.store_photo(runtime(), link, job, request.get_data())
    except NotFound:
        if job.stage == "done":
            raise NotFound(tr("The crew has marked this done, so no photo is needed.")) from None
        raise
    return "", 204


@blueprint.get("/<int:number>/photos/<sha256>")
@public
def photo(secret: str, number: int, sha256: str) -> ResponseReturnValue:
    """Serve a preview of one of the defect's photos. An original's metadata may identify people."""
    _, job = _find(read(), secret, number)
    if sha256 not in job.photos or job.stage == "done":
        raise NotFound(tr("This repair has no such photo."))
    return downloads.asked_preview(originals.find_photo(read(), job.site.id, sha256))


@blueprint.get("/<int:number>/place")
@public
def place(secret: str, number: int) -> ResponseReturnValue:
    from inspector.repair_links.plan_detail import around_pin

    _, job = _find(read(), secret, number)
    if job.pin is None or job.stage == "done":
        raise NotFound(tr("This repair has no place on the plan."))
    sheet = originals.find_photo(read(), job.site.id, job.pin.sheet)
    detail = around_pin(originals.preview(runtime(), sheet, "preview"), job.pin)
    return downloads.upload(detail, "place", "image/jpeg")
