"""`inspector doctor`: tries each thing that the product depends on, once."""

import shutil
import uuid
from collections.abc import Callable
from contextlib import closing
from datetime import date
from decimal import Decimal
from functools import cache, cached_property, partial
from pathlib import Path

import click
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session, col, func, select, text

from inspector.core import formatting
from inspector.core.address import ServerAddress
from inspector.core.calendar import DAY, HOUR, top_of_hour
from inspector.core.errors import MissingFile, UserError
from inspector.core.runtime import mail_sender_of, open_database, open_store, utc_now
from inspector.core.secret_key import HOW_TO_MOVE, checked_key, key_in_database
from inspector.core.settings import MRMS_BUCKET, Settings, load_settings
from inspector.core.store import Store
from inspector.imports.staging import PREFIX
from inspector.logbook.photos.originals import key_of
from inspector.models.tables import Installation, Site, SitePhoto
from inspector.models.tables.logbook import IS_CONSTRUCTION
from inspector.notify.channels.base import ChannelDown
from inspector.notify.channels.smtp import SmtpClient
from inspector.ops import metrics
from inspector.ops.clock_faults import latest_future_time
from inspector.ops.outages import cause_of_outage
from inspector.rain.coverage import WATCHED
from inspector.rain.feeds import AIRPORT_FEED, MRMS, NWS, STAGE4, TITLES, Feeds, open_feeds
from inspector.rain.feeds.mrms import BEST_FIRST, CONUS, domain_of, name_of_hour
from inspector.rain.feeds.service import FeedError, Hours
from inspector.rules.rain.forecast import STALE_AFTER
from inspector.rules.rain.revisions import FEED_LAG

# Where the feeds are tried while no site has a position.
SAMPLE_POINT = (42.8336, -88.7323)
NEAREST_AIRPORT = "JVL"


class NotConfigured(Exception):
    """Raised by a check whose service is turned off or not configured."""


class Doctor:
    """The checks. Each returns a description of what it found, or raises an error."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.point, self.site_name = settings, SAMPLE_POINT, ""
        self.installation = Installation(name="", has_city=True)
        self.latest_photo: str | None = None
        self.mail_refusal: str | None = None

    def checks(self) -> dict[str, Callable[[], str]]:
        return {
            "Database": self.database,
            "Secret key": self.secret_key,
            "Photo store": self.photo_store,
            "Address": lambda: ServerAddress.of(self.settings, self.installation).check(),
            "Mail (SMTP)": self.mail,
            TITLES[MRMS]: self.mrms,
            TITLES[STAGE4]: self.stage4,
            TITLES[AIRPORT_FEED]: self.airport,
            TITLES[NWS]: self.forecast,
        }

    def database(self) -> str:
        database = open_database(self.settings)
        with database.write() as db:
            self.installation = Installation.locked(db)
            sites = db.exec(select(func.count()).select_from(Site).where(IS_CONSTRUCTION)).one()
            if site := db.exec(select(Site).where(WATCHED).limit(1)).first():
                self.point, self.site_name = (site.latitude or 0, site.longitude or 0), site.name
            newest = select(SitePhoto.digest).order_by(col(SitePhoto.id).desc()).limit(1)
            self.latest_photo = db.exec(newest).first()
            kind, size = metrics.database_kind(db), metrics.in_bytes(metrics.database_size(db))
            self.mail_refusal = metrics.mail_refusal(db)
            latest = latest_future_time(db, utc_now())
            file = database.engine.url.database
            risk = _fsync_warning(db) if database.is_postgresql else _disk_free(file)
        if latest:
            raise UserError(
                f"It holds work dated {latest:%F %R %Z}, but this machine's clock reads "
                f"{utc_now():%F %R %Z}. Check the clock, then run `inspector sweep`."
            )
        return f"{kind}, up to date, with {formatting.count(sites, 'site')} in {size}. {risk}"

    def secret_key(self) -> str:
        if self.installation.id is None:
            raise NotConfigured("It cannot be checked without the database.")
        in_database = key_in_database(self.installation)
        if not (in_database or self.installation.key_fingerprint):
            return "The first server to start will record its fingerprint."
        if checked_key(self.settings, self.installation) == in_database:
            return f"Warning: it is in the database that it protects. {HOW_TO_MOVE}"
        return "It is this installation's, and is kept outside the database."

    def photo_store(self) -> str:
        store, key = open_store(self.settings), f"{PREFIX}/doctor-{uuid.uuid4().hex}"
        store.put(key, key.encode())
        if store.get(key) != key.encode():
            raise UserError("A file came back changed.")
        store.delete(key)
        room = _disk_free(store.folder) if store.folder else ""
        return f"A file was written, read back and removed. {self._latest_photo_in(store)} {room}"

    def _latest_photo_in(self, store: Store) -> str:
        """Check that the store has the latest photo, which a wrong folder or bucket would lack."""
        if self.latest_photo is None:
            return ""
        try:
            store.get(key_of("original", self.latest_photo))
        except MissingFile:
            raise UserError(
                "It works, but lacks the latest photo. "
                "Is INSPECTOR_PHOTOS_URL the same on every machine?"
            ) from None
        return "The latest photo is there."

    def mail(self) -> str:
        if not self.settings.smtp_url:
            raise NotConfigured("INSPECTOR_SMTP_URL is not set, so no reminder can be sent.")
        sender = mail_sender_of(self.settings, self.installation)
        with closing(SmtpClient(self.settings, sender)) as client:
            client.probe()
        if self.mail_refusal:
            raise UserError(
                "It signs in, but mail was not accepted. Mend the cause, then run "
                f"`inspector mail test`. The last answer: {self.mail_refusal}"
            )
        return f"The server accepts mail from {sender.address}. Links lead to {sender.base_url}."

    @cached_property
    def feeds(self) -> Feeds:
        return open_feeds(self.settings, mail_sender_of(self.settings, self.installation).contact)

    @property
    def day(self) -> date:
        """Return yesterday, or the day before if that is December 31, which Stage IV lacks."""
        day = utc_now().date() - DAY
        return day - DAY if (day.month, day.day) == (12, 31) else day

    def _summarize(self, hours: Hours, place: str) -> str:
        if not hours:
            raise FeedError(f"It answered, but with no figures for {self.day} at {place}.")
        total = formatting.inches(sum(hours.values(), Decimal(0)))
        return f"{formatting.count(len(hours), 'hour')} of {self.day} at {place}: {total}."

    @property
    def place(self) -> str:
        point = ", ".join(map(str, self.point))
        return f"{self.site_name} ({point})" if self.site_name else point

    def mrms(self) -> str:
        if not (bucket := self.feeds.mrms):
            if self.settings.mrms_url:
                raise NotConfigured("INSPECTOR_MRMS_URL is off.")
            raise NotConfigured(
                "INSPECTOR_IEM_URL is off, so this is too until INSPECTOR_MRMS_URL is set. "
                f"NOAA's address is {MRMS_BUCKET}."
            )
        if (domain := domain_of(*self.point)) is None:
            raise FeedError(f"No grid covers {self.place}. Check that position.")
        listing, hour = cache(partial(bucket.listing, domain.name)), top_of_hour(utc_now())
        for end in (hour - n * HOUR for n in range(FEED_LAG // HOUR + 1)):
            for number in BEST_FIRST:
                name = name_of_hour(end, partial(listing, number))
                if grid := name and bucket.grid(name):
                    what = f"Pass {number} of the hour to {end:%F %R} UTC at {self.place}"
                    if (inches := grid.inches(*domain.center_of_cell(*self.point))) is None:
                        raise FeedError(f"{what} has no figure. The radar may not reach there.")
                    return f"{what}: {formatting.inches(inches)}."
        raise FeedError(
            f"It has no {domain.name} file for the six hours to {hour:%F %R} UTC. "
            "Check its address, and this machine's clock."
        )

    def stage4(self) -> str:
        if not self.feeds.stage4:
            result = "nothing fills MRMS's holes" if self.feeds.mrms else "sites depend on gauges"
            raise NotConfigured(f"INSPECTOR_IEM_URL is off, so {result}.")
        if domain_of(*self.point) not in (CONUS, None):
            raise NotConfigured(f"It covers only the contiguous states, so not {self.place}.")
        return self._summarize(self.feeds.stage4(*self.point, self.day).hours, self.place)

    def airport(self) -> str:
        if not self.feeds.airport:
            raise NotConfigured("INSPECTOR_IEM_URL is off.")
        if station := self.installation.city.airport:
            return self._summarize(self.feeds.airport(station, self.day), station)
        try:
            found = self._summarize(self.feeds.airport(NEAREST_AIRPORT, self.day), NEAREST_AIRPORT)
        except FeedError as error:
            found = str(error)
        raise NotConfigured(f"None is chosen under Admin, Settings. As a trial: {found}")

    def forecast(self) -> str:
        if not (self.feeds.grid_of and self.feeds.forecast):
            raise NotConfigured("INSPECTOR_NWS_URL is off, so sites get no forecast.")
        found = self.feeds.forecast(self.feeds.grid_of(*self.point))
        issued = f"issued {found.issued:%F %R %Z}"
        if utc_now() - found.issued > STALE_AFTER:
            raise FeedError(f"Its forecast is stale: {issued}. Check this machine's clock too.")
        return f"{formatting.count(len(found.periods), 'period')} for {self.place}, {issued}."


def _disk_free(place: str | Path | None) -> str:
    return f"Its disk has {metrics.in_bytes(shutil.disk_usage(place or '.').free)} free."


def _fsync_warning(db: Session) -> str:
    names = ("fsync", "synchronous_commit", "full_page_writes")
    off = [f"{name} is off" for name in names if db.scalar(text(f"SHOW {name}")) == "off"]
    return f"Warning: {', '.join(off)}, so a crash can lose receipted entries." if off else ""


def _advice(error: FeedError) -> str:
    if "certificate" in str(error).lower():
        return "If a proxy inspects this traffic, add its certificate to the system's."
    unreached = "did not answer" in str(error) or error.status == 404
    return "Check its address, and that this machine can reach it." if unreached else ""


def _run_check(check: Callable[[], str]) -> tuple[str, str]:
    try:
        return "ok", check()
    except NotConfigured as note:
        return "off", str(note)
    except DBAPIError as error:
        return "FAILED", f"{cause_of_outage(error) or ''} ({error.orig})"
    except FeedError as error:
        return "FAILED", f"{error} {f'It said: {error.detail}' if error.detail else _advice(error)}"
    except (UserError, ChannelDown) as error:
        return "FAILED", f"{error} {f'({error.__cause__})' if error.__cause__ else ''}"


@click.command()
def doctor() -> None:
    """Try the database, the photo store, mail and each rain feed, and say what is wrong."""
    failed = []
    for name, check in Doctor(load_settings()).checks().items():
        verdict, words = _run_check(check)
        click.echo(f"{verdict:<7}{name}: {formatting.one_line(words, 400)}")
        failed += [name] * (verdict == "FAILED")
    if failed:
        raise UserError(f"Not working: {', '.join(failed)}.")
