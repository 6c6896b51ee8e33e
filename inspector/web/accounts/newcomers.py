"""Staff's list of the accounts that are still limited, with those at a limit first."""

from functools import partial

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import bindparam
from sqlmodel import col, func, or_, select

from inspector.accounts import newcomers
from inspector.core import quotas
from inspector.core.errors import NotFound
from inspector.logbook.photos.originals import PHOTO_LIMIT
from inspector.models.tables import Quota, User
from inspector.web.access import for_staff
from inspector.web.context import now, read, write
from inspector.web.paging import page_from

blueprint = for_staff(Blueprint("newcomers", __name__, url_prefix="/new-accounts"))
UNITS: dict[quotas.Kind, str] = {
    "sites": "sites",
    "applications": "applications",
    "files": "MB of files",
    "forms": "MB of entries",
    "imports": "imports",
    "messages": "messages",
}


def _threshold(kind: quotas.Kind) -> int:
    """Return the use beyond which the next file, form or other thing may be refused."""
    return quotas.MOST[kind] - {"files": PHOTO_LIMIT, "forms": 2**20}.get(kind, 1)


_AT_A_LIMIT = or_(
    *(getattr(Quota, kind) > bindparam(kind, callable_=partial(_threshold, kind)) for kind in UNITS)
)
_LIMITED = (
    select(User)
    .join(Quota, col(Quota.user_id) == User.quota_id)
    .where(col(User.active), col(User.password_hash).is_not(None))
)
NUMBER_AT_A_LIMIT = _LIMITED.with_only_columns(func.count(col(User.id))).where(_AT_A_LIMIT)


def _usage(quota: Quota) -> list[tuple[str, bool]]:
    """Word each thing that has been used, and say whether it is at its limit."""
    found = []
    for kind, unit in UNITS.items():
        used, most = getattr(quota, kind), quotas.in_units(kind, quotas.MOST[kind])
        if shown := quotas.in_units(kind, used):
            found.append((f"{shown} of {most} {unit}", used > _threshold(kind)))
    return found


@blueprint.get("")
def listing() -> ResponseReturnValue:
    page = page_from(_LIMITED.order_by(_AT_A_LIMIT.desc(), col(User.id).desc()))
    shown = col(Quota.user_id).in_({user.quota_id for user in page.items})
    found = read().exec(select(Quota, User).join(User, col(User.id) == Quota.user_id).where(shown))
    groups = {quota.user_id: (founder, _usage(quota)) for quota, founder in found}
    return render_template("accounts/newcomers.html", page=page, groups=groups)


@blueprint.post("/<int(max=2147483647):user_id>/lift")
def lift(user_id: int) -> ResponseReturnValue:
    with write() as db:
        if (user := db.get(User, user_id)) is None:
            raise NotFound("There is no such person.")
        founder = db.get(User, user.quota_id) if user.quota_id else None
        newcomers.lift(db, user, "by staff", now())
    stay = f" {founder.name}, who invited them, still does." if founder and founder.quota_id else ""
    flash(f"{user.name} has no limits now.{stay}")
    return redirect(url_for(".listing"))
