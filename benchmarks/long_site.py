"""Builds a site that has run for years: its inspections, defects, photos and hourly radar rain.

python -m benchmarks.long_site FOLDER YEARS
"""

import io
import random
import sys
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks.printing import open_runtime
from benchmarks.scale import state
from inspector.core.runtime import Runtime, utc_now
from inspector.logbook.photos import imaging, originals
from inspector.models.tables import Photo

DAYS_BETWEEN_DEFECTS = 14
# Far beyond the scale benchmark's cells, so that one installation can hold both.
FIRST_CELL = 900


def add_long_site(runtime: Runtime, years: float, number: int = 0, *, photos: bool = True) -> str:
    """Add a site under both rulebooks, with a radar cell and a crew member. Return its id.

    Give each long site of one installation its own `number`.
    """
    season, cell = state.Season(utc_now(), round(years * 365)), FIRST_CELL + 3 * number
    story, site_number = _story(season), cell * state.SITES_PER_CELL
    if not photos:
        story = [{name: v for name, v in entry.items() if name != "photos"} for entry in story]
    stored = _add_photos(runtime, story, number)
    with runtime.database.write() as db:
        state.store_rain(db, cell, season)
        crew = state.add_crew(db, site_number // state.SITES_PER_CREW)
        return state.add_site(db, site_number, crew, story, stored.__getitem__).id


def _story(season: state.Season) -> list[dict[str, Any]]:
    story = state.begun_story(season, "Casey Sample")
    story.rounds(1)
    story.visits(20)
    for days_ago in range(9, season.days - 8, DAYS_BETWEEN_DEFECTS):
        state.add_repaired_washout(story, days_ago)
    return sorted(story.entries, key=lambda entry: entry["at"])


def _add_photos(runtime: Runtime, story: list[dict[str, Any]], number: int) -> dict[str, Photo]:
    """Store a photo and its previews for each entry that has one.

    One scene is encoded once, and the bytes after its end give each copy its own digest. It is
    grainy, as gravel and grass are, so that it compresses no better than a real one.
    """
    grain = Image.frombytes("RGB", (200, 150), random.Random(1).randbytes(200 * 150 * 3))
    grain.resize((1600, 1200)).save(scene := io.BytesIO(), "JPEG", quality=85)
    made, photos = imaging.make_previews(scene.getvalue()), {}
    for entry in (entry for entry in story if "photos" in entry):
        data = scene.getvalue() + f"{number} {entry['id']}".encode()
        photo = originals.put_file(runtime, data, "image/jpeg", "ready")
        for size, preview in made.previews.items():
            runtime.store.put(originals.key_of(size, photo.digest), preview)
        photos[photo.digest], entry["photos"] = photo.sqlmodel_update(made.metadata), [photo.digest]
    return photos


if __name__ == "__main__":
    print(add_long_site(open_runtime(Path(sys.argv[1])), float(sys.argv[2])))
