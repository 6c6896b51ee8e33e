"""For a monitor: whether the database answers and the jobs are running."""

from flask import Blueprint
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import DBAPIError

from inspector.duties.health import stalled_jobs
from inspector.web.context import now, read
from inspector.web.guard import public

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
@public
def healthz() -> ResponseReturnValue:
    try:
        stalled = stalled_jobs(read(), now())
    except DBAPIError:
        return {"ok": False, "reason": "The database does not answer."}, 503
    if stalled:
        return {
            "ok": False,
            "reason": f"These jobs have not run lately: {', '.join(stalled)}.",
        }, 503
    return {"ok": True}
