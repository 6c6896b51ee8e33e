"""Emails admins once when a feed has returned nothing new for six hours."""

from datetime import datetime, timedelta

from sqlmodel import Session, select

from inspector.core.formatting import TimeFormatter
from inspector.duties.recipients import admins
from inspector.models.tables import FeedState, Installation
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection
from inspector.rain.feeds import AIRPORT_FEED, MRMS, NWS, STAGE4, TITLES

TOO_LONG = timedelta(hours=6)
CONSEQUENCES = {
    MRMS: "Its hours are being asked of the other feeds. Those that none has are unknown, and "
    "crews are asked to read their gauges.",
    STAGE4: "Hours that no other feed has are unknown, and crews are asked to read their gauges.",
    AIRPORT_FEED: "It stands in when radar is silent. Check the airport's id.",
    NWS: "Sites get no forecast. No duty depends on one.",
}


def is_silent(state: FeedState) -> bool:
    since = state.silent_since
    return bool(since and state.tried and state.tried - since >= TOO_LONG)


def alert_admins(db: Session, now: datetime) -> None:
    silent = [s for s in db.exec(select(FeedState)) if is_silent(s) and not s.admins_told]
    if not silent:
        return
    say = TimeFormatter(Installation.of(db).city.zone)
    items = [
        MailSection(
            f"{TITLES[state.name]} has been silent since {say.moment(state.silent_since or now)}",
            [state.error or "It answers, but with nothing new.", CONSEQUENCES[state.name]],
            fine_print="On the server, “inspector doctor” tries each feed and says what is wrong.",
            button="See the server's status",
            path="/admin/status",
            urgent=state.name in (MRMS, STAGE4),
        )
        for state in silent
    ]
    names = " and ".join(TITLES[state.name] for state in silent)
    message = MailMessage(f"Rain feed silent for six hours: {names}", items, "You are an admin.")
    outbox.enqueue_for(db, outbox.fresh_key("silent"), admins(db), message, now)
    for state in silent:
        state.admins_told = True
