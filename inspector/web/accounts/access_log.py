"""Admin pages for the access log, and for sign-in rules that apply to everyone."""

from datetime import date, datetime, time

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import col, func, or_, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.accounts import access_log, sessions
from inspector.accounts.city_settings import change_city
from inspector.core.calendar import DAY
from inspector.models.tables import AccessEvent, User
from inspector.web.access import sensitive
from inspector.web.context import actor, installation, now, query_text, read, write
from inspector.web.filters import chosen_days
from inspector.web.paging import page_from

blueprint = Blueprint("access", __name__, url_prefix="/admin/access")
TOPICS = {
    "": "Everything",
    "sign_in": "Sign-ins",
    "failed": "Failed sign-ins",
    "account": "Accounts and roles",
    "crew": "Crews",
    "token": "Sessions and tokens",
    "two_step": "Two-step sign-in",
    "setting": "Settings",
}


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, installation().city.zone)


def _chosen_events() -> SelectOfScalar[AccessEvent]:
    topic, (first, last) = query_text("topic"), chosen_days()
    kinds = tuple(access_log.FAILURES) if topic == "failed" else (topic,) if topic else ()
    query = access_log.latest(kinds, query_text("q"))
    if first:
        query = query.where(AccessEvent.at >= _start_of(first))
    if last:
        query = query.where(AccessEvent.at < _start_of(last + DAY))
    return query


@blueprint.get("")
def record() -> ResponseReturnValue:
    covered = (col(User.active), or_(User.role == "city", col(User.admin)))
    counts = select(func.count(), func.count(col(User.totp_key))).where(*covered)
    people, enrolled = read().exec(counts).one()
    return render_template(
        "accounts/access_log.html",
        page=page_from(_chosen_events()),
        topics=TOPICS,
        people=people,
        enrolled=enrolled,
    )


@blueprint.post("/two-step")
@sensitive
def require_two_step() -> ResponseReturnValue:
    required = request.form.get("required") == "yes"
    what = f"two-step sign-in is {'required' if required else 'optional'}"
    with write() as db:
        change_city(db, actor(), {"two_step_required": required}, what, now())
    flash(f"Saved: {what}.")
    return redirect(url_for(".record"))


@blueprint.post("/sign-out")
@sensitive
def sign_everyone_out() -> ResponseReturnValue:
    with write() as db:
        sessions.end_everyones(db, g.credential, now())
    flash("Every session but this one is ended.")
    return redirect(url_for(".record"))
