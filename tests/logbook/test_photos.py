import csv
import io

import pytest
from PIL import Image, ImageChops, ImageStat
from PIL.TiffImagePlugin import IFDRational

from inspector.logbook.photos import decoding, formats, imaging
from inspector.models.tables import Photo
from tests.support import shared
from tests.support.logs import entry
from tests.support.town import digest, jpeg

T = Image.Transpose
# How each EXIF orientation stores an upright picture.
STORED = {2: T.FLIP_LEFT_RIGHT, 3: T.ROTATE_180, 4: T.FLIP_TOP_BOTTOM, 5: T.TRANSPOSE,
          6: T.ROTATE_90, 7: T.TRANSVERSE, 8: T.ROTATE_270}  # fmt: skip


def quarters():
    picture = Image.new("RGB", (240, 160), "white")
    for colour, corner in (("red", (0, 0)), ("lime", (120, 0)), ("blue", (0, 80))):
        picture.paste(Image.new("RGB", (120, 80), colour), corner)
    return picture


def difference(one, other):
    return max(ImageStat.Stat(ImageChops.difference(one, other)).mean)


def fetch(town, data, part="", by="crew", site=None):
    return town.api(by).get(f"/api/v1/sites/{site or town.site}/photos/{digest(data)}{part}")


def preview(town, data):
    assert town.put_photo(data).status_code == 201
    return Image.open(io.BytesIO(fetch(town, data, "/preview").data))


@pytest.mark.parametrize("form", ["JPEG", "HEIF", "PNG", "WEBP", "AVIF", "TIFF"])
def test_every_orientation_is_turned_upright_once(town, form):
    for orientation in range(1, 9):
        exif, out = Image.Exif(), io.BytesIO()
        exif[0x0112], exif[0x010F] = orientation, "A camera"
        stored = quarters().transpose(STORED[orientation]) if orientation > 1 else quarters()
        stored.save(out, form, exif=exif.tobytes())
        shown = preview(town, out.getvalue())
        assert (shown.format, shown.size, dict(shown.getexif())) == ("JPEG", (240, 160), {})
        assert difference(shown, quarters()) < 8, orientation
    assert {(photo.width, photo.height) for photo in town.rows(Photo)} == {(240, 160)}


@pytest.mark.parametrize("orientation", [2, 3, 4, 6, 8])
def test_real_photos_in_each_orientation_match_the_upright_one(town, orientation):
    upright, turned = (shared(f"photos/orientation-{n}.jpg").read_bytes() for n in (1, orientation))
    assert difference(preview(town, upright), preview(town, turned)) < 8


@pytest.mark.long
def test_every_real_photo_gives_its_size_time_and_place():
    for row in csv.DictReader(shared("photos/expected.csv").read_text().splitlines()):
        data = shared(f"photos/{row['file']}").read_bytes()
        found, name = imaging.make_previews(data), row["file"]
        width, height = int(row["upright_width"]), int(row["upright_height"])
        assert formats.media_type(data), name
        assert (found.metadata["width"], found.metadata["height"]) == (width, height), name
        assert found.metadata.get("taken", "") == row["taken_at"] + row["offset"], name
        for axis in ("latitude", "longitude"):
            expected = pytest.approx(float(row[axis]), abs=1e-5) if row[axis] else None
            assert found.metadata.get(axis) == expected, name
        shown = Image.open(io.BytesIO(found.previews["preview"]))
        assert shown.width / shown.height == pytest.approx(width / height, abs=0.01), name


def test_the_original_is_kept_byte_for_byte_and_stored_once(town):
    data = jpeg(size=(3200, 2400))
    town.add("defect", photos=[digest(data)])
    assert "Photo not received" in town.page("/log").words
    assert [town.put_photo(data).status_code for _ in range(2)] == [201, 200]
    assert fetch(town, data).data == data
    assert Image.open(io.BytesIO(fetch(town, data, "/preview").data)).size == (1600, 1200)
    assert town.page("/log").page.select(".gallery img")
    assert len(town.rows(Photo)) == 1


def test_bytes_that_do_not_match_or_are_no_photo_are_refused(town):
    path = f"/api/v1/sites/{town.site}/photos/{digest(jpeg())}"
    assert "do not match" in town.api().put(path, data=jpeg()[:-1]).json["detail"]
    for data in (b"", b"<svg xmlns='http://www.w3.org/2000/svg'/>"):
        assert "not a photo" in town.put_photo(data).json["detail"]
    assert town.put_photo(jpeg() + bytes(50 * 2**20)).status_code == 413
    assert town.rows(Photo) == []


@pytest.mark.parametrize(
    "data", [jpeg()[:40], jpeg(size=(64, 64))], ids=["unreadable", "over budget"]
)
def test_a_photo_with_no_preview_is_still_kept(town, monkeypatch, data):
    monkeypatch.setattr(decoding, "MEMORY_BUDGET", 64 * 64 * 4)
    town.put_photo(data)
    town.add("defect", photos=[digest(data)])
    town.tick()
    assert fetch(town, data).data == data
    assert fetch(town, data, "/preview").status_code == 404
    assert "No preview" in town.page("/log").words


def test_damaged_exif_and_a_missing_end_marker_still_give_a_preview(town):
    assert preview(town, jpeg(exif=b"Exif\0\0II*\0\xff\xff\xff\x7f")[:-2]).size == (64, 48)


def test_naming_another_sites_photo_does_not_open_it(town):
    theirs = town.add_site(by="rival")
    town.put_photo(jpeg())
    town.add("defect", photos=[digest(jpeg())], by="rival", site=theirs)
    assert fetch(town, jpeg(), by="rival", site=theirs).status_code == 404


def test_a_24_megapixel_original_downloads_byte_for_byte(town):
    data = jpeg(size=(6000, 4000))
    assert preview(town, data).size == (1600, 1067)
    assert fetch(town, data).data == data


def test_cmyk_and_multi_picture_files_keep_their_colours(town):
    for form, mode, more in (
        ("JPEG", "CMYK", {}),
        ("MPO", "RGB", {"save_all": True, "append_images": [quarters().rotate(180)]}),
    ):
        out = io.BytesIO()
        quarters().convert(mode).save(out, form, **more)
        assert difference(preview(town, out.getvalue()), quarters()) < 8, form


@pytest.mark.parametrize("name", ["iphone-multipicture-p3.jpg", "iphone-gps-offset-p3.heic"])
def test_display_p3_is_converted_not_merely_relabelled(name):
    with Image.open(shared(f"photos/{name}")) as photo:
        profile = photo.info["icc_profile"]
    shown = imaging.make_previews(jpeg((200, 100, 50), icc_profile=profile, quality=100)).previews[
        "preview"
    ]
    # Worked out from the P3 and sRGB primaries.
    assert Image.open(io.BytesIO(shown)).getpixel((9, 9)) == pytest.approx((215, 93, 31), abs=4)


@pytest.mark.parametrize(
    "gps",
    [
        {},
        {1: "N", 2: (0, 0, 0), 3: "E", 4: (0, 0, 0)},
        {1: "N", 2: (IFDRational(0, 0),) * 3, 3: "W", 4: (1, 0, 0)},
    ],
    ids=["absent", "zero", "not a number"],
)
def test_a_blank_place_or_date_is_unknown(gps):
    exif = Image.Exif()
    exif[0x8825], exif[0x8769] = gps, {0x9003: "0000:00:00 00:00:00"}
    assert imaging.make_previews(jpeg(exif=exif.tobytes())).metadata == {"width": 64, "height": 48}


def test_a_photos_size_time_place_and_caption_are_shown(town):
    exif = Image.Exif()
    exif[0x8825] = {1: "N", 2: (42, 30, 0), 3: "W", 4: (88, 45, 0)}
    exif[0x8769] = {0x9003: "2026:06:01 11:58:00", 0x9011: "-05:00"}
    data = jpeg(exif=exif.tobytes())
    town.put_photo(data)
    town.add("defect", photos=[digest(data)], captions={digest(data): "Looking north"})
    town.tick()
    words = town.page("/log/1").words
    assert "64 by 48 px, taken Jun 1, 2026, 11:58 AM UTC-05:00, at 42.50000, -88.75000" in words
    assert "Looking north" in words
    assert town.post(entry("work", captions={digest(data): "Of what?"})).status_code == 422


def test_a_photo_used_again_is_one_file_and_the_city_sees_it(town):
    theirs, photos = town.add_site(by="rival", name="Oak Lane"), [digest(jpeg())]
    town.put_photo(jpeg())
    town.add("inspection", photos=photos * 2)
    assert "Used before" not in town.page("/log", "staff").words
    town.go("06-08 12:00")
    town.add("inspection", photos=photos)
    assert town.page("/log", "staff").words.count("Used before, on Mon, Jun 1") == 1
    town.put_photo(jpeg(), by="rival", site=theirs)
    town.add("inspection", photos=photos, by="rival", site=theirs)
    assert "Used before, at Prairie View" in town.browser("staff").get(f"/sites/{theirs}/log").words
    assert "Prairie View" not in town.browser("rival").get(f"/sites/{theirs}/log").words
    assert len(town.rows(Photo)) == 1


def test_a_signed_in_browser_may_send_a_large_photo_too(town):
    client, data = town.browser(), jpeg() + bytes(3 * 2**20)
    token = {"X-CSRFToken": client.get("/api/v1/session").json["csrf_token"]}
    path = f"/api/v1/sites/{town.site}/photos/{digest(data)}"
    assert client.put(path, data=data, headers=token, content_type="image/jpeg").status_code == 201


def test_a_heic_over_the_budget_is_previewed_from_its_own_thumbnail(monkeypatch):
    out = io.BytesIO()
    quarters().resize((1200, 800)).save(out, "HEIF", thumbnails=[480])
    monkeypatch.setattr(decoding, "MEMORY_BUDGET", 3_000_000)
    shown = Image.open(io.BytesIO(imaging.make_previews(out.getvalue()).previews["preview"]))
    assert difference(shown, quarters().resize((480, 320))) < 8
