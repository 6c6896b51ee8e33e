"""Makes pending photo previews, and deletes abandoned uploads."""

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
    runtime, result = context.runtime, JobResult("0 photos looked at")
    with runtime.database.read() as db:
        digests = db.exec(select(Photo.digest).where(Photo.preview == "pending")).all()
    # Two workers would go down the same list in step, and both decode every photo.
    lease = Lease(runtime.database, "previews")
    if digests and not lease.hold():
        return None
    try:
        _make_previews(context, lease, digests, result)
        clear_old(runtime.store, utc_now())
    except Unavailable as error:  # The other photos would fail too, each after its own wait.
        result.trouble = [str(error)]
    finally:
        if digests:
            lease.release()
    return result


def _make_previews(
    context: JobContext, lease: Lease, digests: Sequence[str], result: JobResult
) -> None:
    for number, digest in enumerate(digests, 1):
        if context.stopping.is_set() or not lease.hold():
            return
        try:
            ensure_previews(context.runtime, digest)
        except MissingFile as error:
            result.trouble = [str(error)]
        result.summary = f"{count(number, 'photo')} looked at"
