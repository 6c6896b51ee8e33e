"""Each person's private calendar feed."""

from flask import Blueprint, Response, g, render_template, url_for
from flask.typing import ResponseReturnValue

from inspector.accounts import credentials
from inspector.accounts.locks import lock_user
from inspector.accounts.users import actor_for
from inspector.core.errors import NotFound
from inspector.core.languages import speaking, tr
from inspector.core.runtime import mail_sender
from inspector.models.tables import User
from inspector.web.access import public
from inspector.web.context import now, read, write

blueprint = Blueprint("calendar", __name__)


@blueprint.post("/account/calendar")
def new_address() -> ResponseReturnValue:
    with write() as db:
        lock_user(db, g.user.id)
        credentials.revoke_all(db, g.user.id, "calendar")
        secret = credentials.issue(db, "calendar", g.user.id, now())
    address = mail_sender(read()).base_url + url_for(".feed", secret=secret)
    return render_template("duties/calendar.html", address=address)


@blueprint.get("/calendar/<secret>.ics")
@public
def feed(secret: str) -> ResponseReturnValue:
    from inspector.notify.reminders.calendar import calendar_of

    credential = credentials.find(read(), "calendar", secret, now())
    if credential is None:
        raise NotFound(tr("This calendar address has been replaced or revoked."))
    user = read().get_one(User, credential.user_id)
    # A calendar's server fetches this, so the request's own language says nothing.
    with speaking(user.reads):
        events = calendar_of(read(), mail_sender(read()), actor_for(read(), user), now())
    return Response(events, mimetype="text/calendar")
