"""The server's status page. The guard restricts everything under /admin/ to admins."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import col, select

from inspector.core.calendar import DAY
from inspector.core.errors import UserError
from inspector.core.formatting import TimeFormatter, count, one_line
from inspector.core.runtime import mail_sender
from inspector.core.secret_key import key_in_database
from inspector.duties.health import stalled_jobs
from inspector.models.tables import Coverage, FeedState, GridFile, JobRun, Message, Site, User
from inspector.notify.channels.base import NOT_SET_UP
from inspector.notify.delivery import holds_with_messages, retry_all, settle_failed
from inspector.notify.trial_mail import send_test
from inspector.ops import clock_faults, metrics, misdated_entries
from inspector.rain.feeds import TITLES
from inspector.rain.outage_alerts import is_silent
from inspector.web.context import actor, installation, now, read, runtime, write
from inspector.web.forms.repeats import claim_form
from inspector.web.paging import PAGE, ListPage, page_from

blueprint = Blueprint("ops", __name__, url_prefix="/admin")


@blueprint.get("/status")
def status() -> ResponseReturnValue:
    db = read()
    troubled = Message.is_unsent()
    held = select(Message).where(troubled).order_by(col(Message.error).is_(None), col(Message.id))
    unplaced = select(Site, Coverage.error).join(Coverage).where(col(Coverage.until).is_(None))
    bad = select(GridFile.error).where(
        col(GridFile.error).is_not(None), GridFile.end > now() - 2 * DAY
    )
    listed = page_from(misdated_entries.MISDATED)
    return render_template(
        "ops/status.html",
        settings=runtime().settings,
        sender=mail_sender(read()),
        key_is_in_database=bool(key_in_database(installation())),
        jobs=db.exec(select(JobRun).order_by(col(JobRun.name))).all(),
        stalled=stalled_jobs(db, now()),
        clock_faults=clock_faults.open_faults(db),
        clock_behind=clock_faults.seems_behind(db, now()),
        misdated=ListPage(misdated_entries.describe(db, listed.items), listed.number, listed.more),
        backlog=metrics.backlog(db, now()),
        outbox=metrics.outbox(db),
        database=(metrics.database_kind(db), metrics.database_size(db)),
        originals=metrics.originals(db),
        in_a_folder=runtime().store.folder is not None,
        disks=metrics.disks(runtime()),
        in_bytes=metrics.in_bytes,
        held=page_from(held),
        holds=holds_with_messages(db),
        any_failed=db.exec(held.where(col(Message.error).is_not(None)).limit(1)).first(),
        not_set_up=NOT_SET_UP,
        faulty=db.exec(select(Site).where(col(Site.sweep_error).is_not(None)).limit(PAGE)).all(),
        feeds=[(name, title, db.get(FeedState, name)) for name, title in TITLES.items()],
        is_silent=is_silent,
        bad_grids=db.exec(bad.order_by(col(GridFile.end).desc()).limit(3)).all(),
        say=TimeFormatter(installation().city.zone, now()),
        unplaced=db.exec(unplaced.where(col(Coverage.error).is_not(None)).limit(PAGE)).all(),
    )


@blueprint.post("/clock")
def settle_clock() -> ResponseReturnValue:
    with write() as db:
        if request.form.get("action") == "repair":
            clock_faults.repair_and_report(db, now())
            flash("Duties and reminders will be worked out again.")
        else:
            clock_faults.dismiss(db, request.form.get("action", 0, type=int))
    return redirect(url_for(".status"))


@blueprint.post("/mail/<int(max=2147483647):message_id>")
def settle_mail(message_id: int) -> ResponseReturnValue:
    retry = request.form.get("action") == "retry"
    with write() as db:
        settled = settle_failed(db, message_id, now(), retry=retry)
    if settled:
        flash("It will be tried again." if retry else "It will not be sent.")
    else:
        flash("That message is no longer waiting, so nothing was changed.", "warn")
    return redirect(url_for(".status"))


@blueprint.post("/mail/retry")
def retry_mail() -> ResponseReturnValue:
    with write() as db:
        number = retry_all(db, now())
    flash(f"{count(number, 'message')} will be tried again." if number else "Nothing is held now.")
    return redirect(url_for(".status"))


@blueprint.post("/mail/test")
def test_mail() -> ResponseReturnValue:
    with write() as db:
        claim_form(db, url_for(".status"), "That test was already tried.")
        address = db.get_one(User, actor().id).email
    try:
        flash(send_test(runtime(), address))
    except UserError as error:
        flash(one_line(str(error), 200), "warn")
    return redirect(url_for(".status"))
