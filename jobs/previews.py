"""Makes the previews that nobody has asked for yet, and clears uploads that were left waiting."""

from contextlib import suppress

from sqlmodel import select

from inspector.errors import Unavailable
from inspector.jobs.job import Context, Outcome
from inspector.logbook.photos import make_previews
from inspector.logbook.staging import clear_old
from inspector.models.tables import Photo
from inspector.rules.wording import count
from inspector.runtime import utc_now


def run(context: Context) -> Outcome:
    with context.runtime.database.read() as db:
        digests = db.exec(select(Photo.digest).where(Photo.preview == "pending")).all()
    outcome = Outcome(f"{count(len(digests), 'photo')} looked at")
    for digest in digests:
        try:
            make_previews(context.runtime, digest)
        except Unavailable as error:
            outcome.trouble = [str(error)]
    with suppress(Unavailable):
        clear_old(context.runtime.store, utc_now())
    return outcome
