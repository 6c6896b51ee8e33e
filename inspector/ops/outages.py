"""Tells an outage, which passes, from a fault in the program, and names its cause."""

from sqlalchemy import exc

from inspector.core.errors import DISK_FULL, NO_ROOM, Unavailable

FULL = "The database's disk is full."
BUSY = "The database is too busy."
CLASH = "The database gave this up, as it clashed with another change."
# By the start of PostgreSQL's SQLSTATE, or of SQLite's name for the error.
CAUSES = {
    "53100": FULL,
    "SQLITE_FULL": FULL,
    "SQLITE_IOERR": "The database's disk failed, or is full.",
    "SQLITE_CORRUPT": "The database is damaged.",
    "SQLITE_NOTADB": "The database is damaged.",
    "42P01": "The database is damaged: a table is missing.",
    "25006": "The database is read-only.",
    "SQLITE_READONLY": "The database is read-only.",
    "40": CLASH,
    "53": BUSY,
    "55P03": BUSY,
    "57014": BUSY,
    "SQLITE_BUSY": BUSY,
}
# A statement that is wrong stays wrong, and a phone must not hold its whole queue back for it.
OUR_FAULTS = (exc.IntegrityError, exc.DataError, exc.ProgrammingError, exc.NotSupportedError)


def code_of(error: BaseException | None) -> str:
    """The database's own code for an error. Unlike its message, this quotes no data."""
    cause = getattr(error, "orig", error)
    return getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None) or ""


def cause_of_outage(error: BaseException | None) -> str | None:
    """In fixed words that anyone may read. None if it is no outage."""
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return DISK_FULL
    if isinstance(error, exc.TimeoutError):
        return BUSY
    if not isinstance(error, exc.DBAPIError):
        return None
    known = (words for start, words in CAUSES.items() if code_of(error).startswith(start))
    return next(known, None if isinstance(error, OUR_FAULTS) else "The database did not answer.")
