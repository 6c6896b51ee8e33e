"""What the crews record, and the mail that must follow. No table of the product's is read."""

import itertools
from dataclasses import dataclass
from datetime import timedelta

import pytest

from inspector.core.runtime import utc_now
from inspector.models.tables import Member
from tests.support.grids import REAL_CONUS, grid_file, real, redated
from tests.support.logs import entry
from tests.support.town import digest, jpeg

HOUR = timedelta(hours=1)
DESIGNEE = "designee@example.org"
RAIN = "in of rain"
AREA = (34, -93, 100, 100)  # Around a storm over Arkansas, in the real grid.
DEFECT_SHARE = 0.15
# Over half a megabyte, an upload goes through a temporary file.
LARGE_SHARE, LARGE, SMALL = 0.02, 700_000, 20_000


@dataclass(frozen=True)
class Place:
    id: str
    name: str
    crew: tuple[str, ...]


@dataclass(frozen=True)
class Owed:
    """One person must be mailed an item about this site that holds these words."""

    recipient: str
    site: str
    words: str


@dataclass(frozen=True)
class Visit:
    site: str
    sender: str
    entries: list[dict]
    photos: dict[str, bytes]
    owed: list[Owed]


def position_of(number):
    """Each of these 25 cells had over half an inch in the real grid."""
    return {"latitude": 33.138 + number % 5 / 100, "longitude": -92.302 + number // 5 % 5 / 100}


def storm_file(end):
    try:
        return redated(real(REAL_CONUS), end)
    except pytest.skip.Exception:
        return grid_file(end, area=AREA, everywhere=20)


class Season:
    """Work began two days ago and it rained this morning, so every site owes an inspection.

    The phones' inspections are from before that rain, and no defect is repaired. So whatever the
    order of arrival, each storm and each defect stays owed, and its crew must hear of it once.
    """

    def __init__(self, town, bucket, clients, chance):
        self.chance, self.now, self.numbers = chance, utc_now(), itertools.count()
        self.people = [f"crew{n}" for n in range(clients)]
        self.places, self.begun, self.visits = [], set(), []
        town.add_user("designee", role="city", designee=True)
        for name in self.people:
            town.add_user(name, role="contractor")
        for number in range(clients):
            self.places.append(self._open(town, number))
        end = self.now.replace(minute=0, second=0, microsecond=0) - 4 * HOUR
        bucket.files["CONUS", 2, end] = storm_file(end)

    def _open(self, town, number):
        """Two crews share each site, and each site has a radar cell of its own."""
        crew = (self.people[number], self.people[number - 1])
        name = f"Lot {number:03}"
        site = town.add_site(crew[0], name=name, **position_of(number))
        with town.runtime.database.write() as db:
            db.add(Member(site_id=site, user_id=town.users[crew[1]].id))
        long_ago = (self.now - 144 * HOUR).isoformat()
        town.add("permit_issued", at=long_ago, site=site)
        town.add("notice", at=long_ago, about="start", site=site, by=crew[0])
        return Place(site, name, crew)

    def visit(self, *, with_notice=False):
        """A notice is mailed at once, where a reminder may wait for the rain job."""
        place, mark = self.chance.choice(self.places), f"visit{next(self.numbers):05}"
        photos = {digest(data): data for data in self._photos()}
        entries, owed = [], []

        def add(kind, hours_ago, **fields):
            at = (self.now - hours_ago * HOUR).isoformat()
            entries.append(entry(kind, id=f"{mark}-{kind}", at=at, **fields))

        def tell_the_crew(words):
            owed.extend(Owed(f"{name}@example.org", place.name, words) for name in place.crew)

        if place not in self.begun:
            self.begun.add(place)
            add("work_started", 48)
            tell_the_crew(RAIN)
        add("inspection", self.chance.randint(30, 40), photos=list(photos))
        if self.chance.random() < DEFECT_SHARE:
            add("defect", 0, note=f"Gap {mark}")
            tell_the_crew(f"Gap {mark}")
        if with_notice:
            add("notice", 0, about="start", send=True, note=f"Word of {mark}")
            owed.append(Owed(DESIGNEE, place.name, f"Word of {mark}"))
        self.visits.append(Visit(place.id, self.chance.choice(place.crew), entries, photos, owed))
        return self.visits[-1]

    def _photos(self):
        for _ in range(self.chance.randint(1, 2)):
            size = LARGE if self.chance.random() < LARGE_SHARE else SMALL
            # Cameras too put their own bytes after the picture's end.
            yield jpeg(tuple(self.chance.randbytes(3))) + self.chance.randbytes(size)
