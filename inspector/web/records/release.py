"""Reviewing what a request would release, deciding about it, and the release itself."""

import hmac

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from inspector.core.errors import Invalid, MissingFile, NotFound, TooLarge
from inspector.core.formatting import TimeFormatter
from inspector.logbook.photos.originals import intact_original
from inspector.models.tables import Photo, RecordsDecision, RecordsRelease
from inspector.records import files, releases
from inspector.records.release_plan import Planned, ReleasePlan, dates_in_words, plan_release
from inspector.web import downloads
from inspector.web.access import for_staff
from inspector.web.context import actor, installation, now, query_text, read, runtime, write
from inspector.web.forms.base import form_page, refusals_on
from inspector.web.heavy.handing_off import in_worker, is_collecting
from inspector.web.records.forms import RedactForm, ReleaseForm, WithholdForm

blueprint = for_staff(Blueprint("release", __name__, url_prefix="/report/requests/<request_id>"))
ALLOWED = {"name": "Staff chose to name the complainant.", "send": "Staff read the file."}


def _plan(request_id: str) -> ReleasePlan:
    return plan_release(runtime(), read(), releases.find_request(read(), request_id), now())


def _item(plan: ReleasePlan, key: str) -> Planned:
    if found := next((item for item in plan.items if item.source.key == key), None):
        return found
    raise NotFound("This request has no such item.")


def _decide(request_id: str, kind: str, target: str, reason: str) -> None:
    what = {"kind": kind, "target": target, "reason": reason}
    with write() as db:
        decision = RecordsDecision(request_id=request_id, author=actor().name, at=now(), **what)
        releases.decide(db, decision)


def _back(request_id: str, item: Planned | None = None) -> ResponseReturnValue:
    anchor = f"item-{item.number}" if item else None
    return redirect(url_for(".review", request_id=request_id, _anchor=anchor))


@blueprint.route("", methods=["GET", "POST"])
def review(request_id: str) -> ResponseReturnValue:
    is_releasing = request.method == "POST" or is_collecting()
    return in_worker(lambda: _review(request_id)) if is_releasing else _review(request_id)


def _review(request_id: str) -> ResponseReturnValue:
    asked = releases.find_request(read(), request_id)
    if done := read().get(RecordsRelease, request_id):
        if request.method == "POST":
            flash(f"{done.author} had already released this. Nothing more was released.")
            return _back(request_id)
        return render_template(
            "records/released.html",
            asked=asked,
            release=done,
            dates=dates_in_words(asked),
            released=TimeFormatter(installation().city.zone).stamp(done.at),
        )
    form = ReleaseForm(recipient=asked.requester)
    try:
        plan = _plan(request_id)
    except TooLarge as error:
        flash(str(error))
        return redirect(url_for("records.change", request_id=request_id))
    if form.is_valid_post():
        with refusals_on(form):
            previewed, recipient = form.previewed.data or "", form.recipient.data or ""
            try:
                releases.release(runtime(), plan, previewed, recipient, actor().name, now())
            except TooLarge as error:
                raise Invalid.field("", str(error)) from None
            return _back(request_id)
    form.previewed.data = plan.fingerprint
    return form_page("records/review.html", form, plan=plan, dates=dates_in_words(asked))


@blueprint.route("/redact", methods=["GET", "POST"])
def redact(request_id: str) -> ResponseReturnValue:
    asked, form = releases.find_request(read(), request_id), RedactForm()
    if form.is_valid_post():
        with refusals_on(form):
            _decide(request_id, "redact", form.words.data or "", form.why.data or "")
            return _back(request_id)
    return form_page("records/redact.html", form, asked=asked)


@blueprint.route("/items/<key>", methods=["GET", "POST"])
def item(request_id: str, key: str) -> ResponseReturnValue:
    done = read().get(RecordsRelease, releases.find_request(read(), request_id).id)
    if done and request.method == "GET":
        return _back(request_id)
    plan, form = _plan(request_id), WithholdForm()
    planned, allowed = _item(plan, key), request.form.get("allow", "")
    with refusals_on(form):
        if allowed in ALLOWED:
            _decide(request_id, allowed, key, ALLOWED[allowed])
            return _back(request_id, planned)
        if form.is_valid_post():
            _decide(request_id, "withhold", key, form.reason.data or "")
            return _back(request_id, planned)
    return form_page("records/item.html", form, plan=plan, item=planned)


@blueprint.post("/undo")
def undo(request_id: str) -> ResponseReturnValue:
    kind, _, target = request.form.get("decision", "").partition(":")
    with write() as db:
        releases.undo(db, request_id, kind, target)
    return _back(request_id)


def _code(request_id: str, digest: str) -> str:
    """Sign a file's address, so that each thumbnail need not gather the whole request again."""
    message = f"records-file:{request_id}:{digest}".encode()
    return hmac.new(runtime().secret_key.encode(), message, "sha256").hexdigest()[:32]


@blueprint.context_processor
def _file_urls() -> dict[str, object]:
    def file_url(request_id: str, digest: str, small: int | None = None) -> str:
        code = _code(request_id, digest)
        return url_for(".file", request_id=request_id, sha256=digest, code=code, small=small)

    return {"file_url": file_url}


@blueprint.get("/photos/<sha256>")
def file(request_id: str, sha256: str) -> ResponseReturnValue:
    """Show one of the request's files. A picture is the copy that would go."""
    asked = releases.find_request(read(), request_id)
    signed = hmac.compare_digest(query_text("code").encode(), _code(request_id, sha256).encode())
    if not signed or (stored := read().get(Photo, sha256)) is None:
        raise NotFound("This request has no such file.")
    if files.can_be_copied(runtime(), stored):
        return downloads.preview(stored, "thumbnail" if "small" in request.args else "preview")
    return downloads.original(stored, f"request-{asked.received}-{sha256[:8]}")


@blueprint.get("/release.zip")
def download(request_id: str) -> ResponseReturnValue:
    asked = releases.find_request(read(), request_id)
    if (done := read().get(RecordsRelease, request_id)) is None:
        raise NotFound("This request has not been released.")
    if (data := intact_original(runtime(), done.digest)) is None:
        raise MissingFile("The stored zip is lost or damaged. Restore it from a backup.")
    return downloads.download(data, f"records-{asked.received}-{done.digest[:8]}.zip", releases.ZIP)
