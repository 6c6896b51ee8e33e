"""The health check: whether the database answers, the jobs run and the clock is right."""

from flask import Blueprint
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import DBAPIError

from inspector.duties.health import stalled_jobs
from inspector.ops.clock_faults import is_stale
from inspector.web.access import public
from inspector.web.context import now, read

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
@public
def healthz() -> ResponseReturnValue:
    try:
        stalled, stale = stalled_jobs(read(), now()), is_stale(read(), now())
    except DBAPIError:
        return {"ok": False, "reason": "The database does not answer."}, 503
    reasons = [f"These jobs have not run lately: {', '.join(stalled)}."] if stalled else []
    if stale:
        reasons.append("Some work is dated later than the server's clock, and is stale.")
    return ({"ok": False, "reason": " ".join(reasons)}, 503) if reasons else {"ok": True}
