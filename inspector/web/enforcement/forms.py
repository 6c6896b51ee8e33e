"""Forms that only city staff use."""

from datetime import time
from typing import Any

from wtforms import HiddenField, MultipleFileField, SelectMultipleField

from inspector.core.calendar import day_of, local_moment
from inspector.core.errors import Invalid
from inspector.logbook.forms import FORMS
from inspector.logbook.forms.enforcement import GROUNDS
from inspector.logbook.photos.originals import photo_type, store_private_file
from inspector.models.parsing import validate
from inspector.models.site import SiteProfile
from inspector.models.tables import StaffNote
from inspector.models.values import parse_day
from inspector.tabular.numbers import parse_position
from inspector.web.context import actor, installation, now, rulebooks, runtime
from inspector.web.forms.base import REQUIRED, PostForm, choices, once, prose, text, uploads
from inspector.web.forms.unlikely_dates import day_questions
from inspector.web.maps import zone_of
from inspector.web.sites.forms import position_field

ORDER, LETTER = FORMS["stop_work"], FORMS["written_warning"]


def photo_field(label: str = "Photos") -> MultipleFileField:
    hint = "50 MB in all. If the form comes back with an error, choose them again."
    return MultipleFileField(label, description=hint, render_kw={"accept": "image/*,.heic"})


class NoteForm(PostForm):
    id = once()
    words = prose("Note", required=True)
    files = photo_field()

    def keep_photos(self) -> list[str]:
        typed = [(data, photo_type(data, "files")) for data in uploads("files")]
        return list(dict.fromkeys(store_private_file(runtime(), *photo) for photo in typed))

    def note(self, site_id: str, kind: str, photos: list[str], **more: Any) -> StaffNote:
        fields: dict[str, Any] = {
            "id": self.id.data,
            "text": self.words.data,
            "photos": photos,
        } | more
        return StaffNote(site_id=site_id, kind=kind, at=now(), author=actor().name, **fields)


class ComplaintForm(NoteForm):
    words = prose("What was reported", required=True)
    complainant = text("Who reported it")
    contact = text("How to reach them")
    received = text("Received on", "Leave it empty for today.", check=parse_day, type="date")

    def complaint(self, site_id: str, photos: list[str]) -> StaffNote:
        note = self.note(site_id, "complaint", photos, **self.given("complainant", "contact"))
        if self.received.data:
            day, zone = parse_day(self.received.data), installation().city.zone
            if day > day_of(now(), zone):
                raise Invalid.field("received", "Give today or an earlier day.")
            if day < day_of(now(), zone):
                note.at, note.recorded = local_moment(day, time(12), zone), now()
        return note

    def date_questions(self) -> list[str]:
        if not self.received.data:
            return []
        today = day_of(now(), installation().city.zone)
        return day_questions(self.received, parse_day(self.received.data), today, back=30)


class UnpermittedSiteForm(ComplaintForm):
    """The form for adding a site that has no permit and no crew."""

    address = text("Address", "A crew that is invited later will see this.", required=True)
    parcel = text("Parcel number")
    owner_name = text("Owner")
    position = position_field("It puts the site on the map.")
    words = prose("What was reported", "Leave it empty if nobody complained.")

    def profile(self) -> SiteProfile:
        latitude, longitude = (
            parse_position(self.position.data) if self.position.data else (None, None)
        )
        place = {
            "latitude": latitude,
            "longitude": longitude,
            "timezone": zone_of(self.position.data) or installation().city.timezone,
        }
        known = self.given("address", "parcel", "owner_name")
        return validate(
            SiteProfile,
            {"name": self.address.data, "rulebooks": rulebooks().usual(now()), **known, **place},
        )

    def first_note(self, site_id: str, photos: list[str]) -> StaffNote:
        if self.words.data or self.complainant.data or self.contact.data:
            return self.complaint(site_id, photos)
        return self.note(site_id, "note", photos, text="Added with no permit on record.")


class PaperForm(PostForm):
    """The fields that orders and letters share: the violations, and their evidence."""

    id = once()
    duties = SelectMultipleField(
        ORDER["duties"].label, description="Each one checked is set out with its rule."
    )
    note = prose(ORDER["note"].label, required=True)
    photos = SelectMultipleField("Photos from the log")
    files = photo_field("Add photos")

    def terms(self) -> dict[str, Any]:
        """Return the filled-in fields that belong in the entry."""
        skipped = ("id", "version", "files")
        return {name: value for name, value in self.data.items() if value and name not in skipped}


class LetterForm(PaperForm):
    remedy = prose(LETTER["remedy"].label, required=True)
    fix_by = text(LETTER["fix_by"].label, check=parse_day, type="date")


class OrderForm(PaperForm):
    version = HiddenField("Version", default="0")
    grounds = SelectMultipleField("Grounds", [REQUIRED], choices=choices(GROUNDS))
    allowed = prose(ORDER["allowed"].label, required=True)
    lifts = prose(ORDER["lifts"].label, required=True)
    parcel = text("Parcel")
    owner = text("Owner", "Who holds title to the land.")
