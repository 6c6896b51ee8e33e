"""Generates sites with 100 entries each, their crews, and a season of hourly rain."""

import hashlib
import random
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from sqlmodel import Session, insert

from benchmarks.scale.bench import Bench
from inspector.core.calendar import DAY, HOUR, top_of_hour
from inspector.core.runtime import Runtime, utc_now
from inspector.demo.story import Story
from inspector.duties.known_hours import ends_of
from inspector.duties.load import load_state
from inspector.duties.refresh import load_for_refresh, refresh
from inspector.logbook.chain import seal
from inspector.logbook.sealed_rain import unsealed_rain
from inspector.logbook.sites import blank_site, profile_entry
from inspector.models.actor import Actor
from inspector.models.entries import ENTRY, RainSealed, RecordedBy
from inspector.models.site import SiteProfile
from inspector.models.tables import (
    Cell,
    Coverage,
    FeedDay,
    Member,
    Photo,
    ReadingRow,
    Site,
    SitePhoto,
    User,
)
from inspector.rain.feeds import Feeds
from inspector.rain.feeds.stage4 import FeedReply
from inspector.rules.books.loader import sample_town
from inspector.rules.rain.forecast import Forecast, Period
from inspector.rules.rain.sources import RADAR

ENTRIES, SEASON_DAYS = 100, 150
SITES_PER_CELL, SITES_PER_CREW = 20, 5
RADAR_LAG = 2 * HOUR
WASHOUT = "Fence undercut at the low corner."
CITY = Actor(None, "Indra Sample", staff=True, designee=True)


class Season:
    """Rain every few days, of which a third is heavy. The last two days are dry."""

    def __init__(self, now: datetime, days: int = SEASON_DAYS) -> None:
        self.now, self.days, chance = now, days, random.Random(1)
        self.hours: dict[datetime, Decimal] = {}
        self.storm_ends: list[datetime] = []
        for number, days_ago in enumerate(range(3, days, 4)):
            heavy, start = number % 3 == 1, top_of_hour(now) - days_ago * DAY
            ends = [start + n * HOUR for n in range(1, chance.randint(6, 9))]
            for end in ends:
                self.hours[end] = Decimal(chance.randint(*((10, 25) if heavy else (1, 5)))) / 100
            self.storm_ends += ends[-1:] if heavy else []

    def day(self, day: date) -> dict[datetime, Decimal]:
        ends = (end for end in ends_of(day) if end <= utc_now() - RADAR_LAG)
        return {end: self.hours.get(end, Decimal(0)) for end in ends}

    def feeds(self) -> Feeds:
        """Return feeds that answer at once with this season's rain and a dry forecast."""
        dry = Period(start=self.now, end=self.now + 3 * DAY, inches=Decimal(0))
        return Feeds(
            stage4=lambda _latitude, _longitude, day: FeedReply(None, self.day(day)),
            grid_of=lambda latitude, longitude: f"{latitude},{longitude}",
            forecast=lambda _: Forecast(issued=utc_now(), periods=[dry]),
        )


def place_of(cell: int) -> dict[str, Any]:
    return {"latitude": 42.525 + cell // 50 / 20, "longitude": -90.975 + cell % 50 / 20}


def cell_id(cell: int) -> str:
    return f"cell{cell}"


def begun_story(season: Season, inspector: str) -> Story:
    story = Story(season.now, season.storm_ends, inspector, list(sample_town().book.checks))
    story.permit(season.days)
    story.begin(season.days - 6)
    return story


def add_repaired_washout(story: Story, days_ago: int) -> None:
    found = story.at(days_ago, 13)
    story.washout(found, WASHOUT, repaired=found + 3 * HOUR)


def story_of(number: int, season: Season) -> list[dict[str, Any]]:
    """Write a site's entries. Some sites are behind, missed a storm or have a fence down."""
    chance = random.Random(number)
    story = begun_story(season, f"Crew {number // SITES_PER_CREW} Sample")
    story.rounds(chance.randint(1, 8), missed_storm=1 if number % 7 == 0 else None)
    story.visits(chance.randint(5, 50))
    if number % 10 == 0:
        story.washout(story.at(1), WASHOUT)
    while len(story.entries) <= ENTRIES - 4:
        add_repaired_washout(story, chance.randint(9, season.days - 8))
    while len(story.entries) < ENTRIES:
        story.add("work", story.at(chance.randint(9, season.days - 8)))
    for entry in (entry for entry in story.entries if "photos" in entry):
        entry["photos"] = [hashlib.sha256(f"{number}{entry['id']}".encode()).hexdigest()]
    return sorted(story.entries, key=lambda entry: entry["at"])


def profile_of(number: int) -> SiteProfile:
    """Make a site's profile. A third of sites are large enough for the state's rules too."""
    large = number % 3 == 0
    return SiteProfile(
        name=f"Sample Site {number}",
        timezone="America/Chicago",
        rulebooks=("whitewater", "wisconsin") if large else ("whitewater",),
        address=f"{number} Sample Road",
        disturbed_sq_ft=90_000 if large else 20_000,
        permittee_name=f"Builder {number // SITES_PER_CREW} Sample",
        permittee_email=crew_address(number // SITES_PER_CREW),
        **place_of(number // SITES_PER_CELL),
    )


def crew_address(crew: int) -> str:
    return f"crew{crew}@example.org"


def add_cells(bench: Bench, season: Season, cells: range) -> None:
    for cell in cells:
        add_cell(bench.runtime, cell, season)
    bench.runtime.database.engine.dispose()


def add_cell(runtime: Runtime, cell: int, season: Season) -> None:
    """Add a radar cell with its sites and crews, as if their data had arrived day by day."""
    with runtime.database.write() as db:
        store_rain(db, cell, season)
        for number in range(cell * SITES_PER_CELL, (cell + 1) * SITES_PER_CELL):
            if number % SITES_PER_CREW == 0:
                crew = add_crew(db, number // SITES_PER_CREW)
            add_site(db, number, crew, story_of(number, season), _absent_photo)


def _absent_photo(digest: str) -> Photo:
    return Photo(digest=digest, size=1, media_type="image/jpeg", preview="ready")


def add_site(
    db: Session,
    number: int,
    crew: User,
    story: list[dict[str, Any]],
    photo_of: Callable[[str], Photo],
) -> Site:
    """Add a site whose cell's rain is stored, with its entries, photos and duties."""
    site = _sealed_site(db, number, Actor(crew.id, crew.name), story, photo_of)
    db.add(Member(site_id=site.id, user_id=crew.id))
    cell, since = number // SITES_PER_CELL, top_of_hour(site.created)
    db.add(Coverage(site_id=site.id, since=since, cell_id=cell_id(cell), **place_of(cell)))
    refresh(db, site, utc_now())
    _seal_rain(db, site)
    return site


def _seal_rain(db: Session, site: Site) -> None:
    """Seal the season's storms, as the site's entries would have done along the way."""
    now = utc_now()
    state, _ = load_for_refresh(db, site, load_state(db, site, now), None)
    entry = RainSealed(id="sealed", kind="rain_sealed", at=now)
    seal(db, site, entry, CITY, now, unsealed_rain(state, ()))
    site.sealed_until = site.checkpoint


def add_crew(db: Session, crew: int) -> User:
    name = f"Crew {crew} Sample"
    db.add(user := User(email=crew_address(crew), name=name, role="contractor", created=utc_now()))
    db.flush()
    return user


def _sealed_site(
    db: Session,
    number: int,
    crew: Actor,
    story: list[dict[str, Any]],
    photo_of: Callable[[str], Photo],
) -> Site:
    entries = [ENTRY.validate_python(entry) for entry in story]
    site = blank_site(db, profile_of(number), entries[0].at)
    seal(db, site, profile_entry(site.profile, site.created), crew, site.created)
    for entry in entries:
        author = CITY if entry.recorded_by in (RecordedBy.STAFF, RecordedBy.DESIGNEE) else crew
        seal(db, site, entry, author, entry.at)
    photos = {digest: entry.at for entry in entries for digest in entry.photos}
    db.add_all(map(photo_of, photos))
    db.flush()
    db.add_all(SitePhoto(site_id=site.id, digest=d, received=at) for d, at in photos.items())
    return site


def store_rain(db: Session, cell: int, season: Season) -> None:
    db.add(Cell(id=cell_id(cell), next_read=season.now, **place_of(cell)))
    db.flush()
    asked = {"asked": season.now, "answered": season.now}
    readings = []
    for day in (season.now.date() - n * DAY for n in range(season.days + 1, -1, -1)):
        hours = season.day(day)
        known = 2 ** len(hours) - 1
        db.add(FeedDay(cell_id=cell_id(cell), day=day, known_hours=known, **asked))
        readings += [
            {"start": end - HOUR, "end": end, "known": end, "inches": str(n), "dry": not n}
            for end, n in hours.items()
        ]
    same = {"cell_id": cell_id(cell), "source": RADAR, "earlier": []}
    db.exec(insert(ReadingRow), params=[same | reading for reading in readings])
