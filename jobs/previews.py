"""Makes the previews that nobody has asked for yet, and clears uploads that were left waiting."""

from collections.abc import Sequence

from sqlmodel import select

from inspector.core.errors import MissingFile, Unavailable
from inspector.core.formatting import count
from inspector.core.runtime import utc_now
from inspector.imports.staging import clear_old
from inspector.jobs.job import JobContext, JobResult
from inspector.jobs.lease import Lease
from inspector.logbook.photos.originals import ensure_previews
from inspector.models.tables import Photo


def run(context: JobContext) -> JobResult | None:
    runtime, outcome = context.runtime, JobResult("0 photos looked at")
    with runtime.database.read() as db:
        digests = db.exec(select(Photo.digest).where(Photo.preview == "pending")).all()
    # Two workers would go down the same list in step, and both decode every photo.
    lease = Lease(runtime.database, "previews")
    if digests and not lease.hold():
        return None
    try:
        _develop(context, lease, digests, outcome)
        clear_old(runtime.store, utc_now())
    except Unavailable as error:  # The other photos would fail too, each after its own wait.
        outcome.trouble = [str(error)]
    finally:
        if digests:
            lease.release()
    return outcome


def _develop(context: JobContext, lease: Lease, digests: Sequence[str], outcome: JobResult) -> None:
    for number, digest in enumerate(digests, 1):
        if context.stopping.is_set() or not lease.hold():
            return
        try:
            ensure_previews(context.runtime, digest)
        except MissingFile as error:
            outcome.trouble = [str(error)]
        outcome.summary = f"{count(number, 'photo')} looked at"
