"""The forms of a records request."""

from typing import Any

from sqlmodel import col
from wtforms import HiddenField, SelectChoice, SelectMultipleField

from inspector.core.errors import Invalid
from inspector.logbook.search import letters, split_parcels
from inspector.logbook.sites import visible_logs
from inspector.models.tables import RecordsRequest, Site
from inspector.models.values import parse_day, storable
from inspector.records.gather import SITE_LIMIT
from inspector.web.context import actor, read, today
from inspector.web.forms.base import PostForm, once, prose, text

REASON_HINT = "The requester will read this."


class RequestForm(PostForm):
    id = once()
    requester = text("Who asked", required=True)
    received = text("Asked on", required=True, check=parse_day, type="date")
    parcels = prose("Parcel numbers", "One to a line.", limit=2000)
    site_ids = SelectMultipleField("Sites", description="Those on the parcels come by themselves.")
    first_day = text("Records from", check=parse_day, type="date")
    last_day = text("Through", check=parse_day, type="date")

    def __init__(self, **initial: Any) -> None:
        super().__init__(**initial)
        address = col(Site.profile_json)["address"].as_string()
        query = visible_logs(actor()).order_by(col(Site.name), col(Site.id))
        columns = query.with_only_columns(col(Site.id), col(Site.name), address)
        self.site_ids.choices = [
            SelectChoice(site_id, " · ".join(dict.fromkeys(filter(None, names))))
            for site_id, *names in read().connection().execute(columns)
        ]

    def request(self, request_id: str) -> RecordsRequest:
        first, last = (
            parse_day(f.data) if f.data else None for f in (self.first_day, self.last_day)
        )
        received, parcels = parse_day(self.received.data), split_parcels(self.parcels.data)
        if received > today():
            raise Invalid.field("received", "Give today or an earlier day.")
        if first and last and last < first:
            raise Invalid.field("last_day", "The last day comes before the first.")
        if not (parcels or self.site_ids.data):
            raise Invalid.field("parcels", "Give a parcel, or choose a site.")
        if len(self.site_ids.data or ()) > SITE_LIMIT:
            raise Invalid.field("site_ids", f"Choose {SITE_LIMIT} at most. Split the request.")
        return RecordsRequest(
            id=request_id,
            requester=self.requester.data or "",
            received=received,
            site_ids=sorted(set(self.site_ids.data or ())),
            parcels=list(dict.fromkeys(parcels)),
            first_day=first,
            last_day=last,
        )


def as_typed(request: RecordsRequest) -> dict[str, Any]:
    stored = request.model_dump(mode="json", exclude={"id"})
    return stored | {"parcels": "\n".join(request.parcels)}


def _enough_to_find(words: str) -> None:
    if len(letters(storable(words))) < 2:
        raise ValueError("Give at least two letters or digits.")


class RedactForm(PostForm):
    words = text(
        "Words to redact",
        "They are removed from every item.",
        required=True,
        check=_enough_to_find,
        limit=600,
    )
    why = text("Why these words", REASON_HINT, required=True, limit=600)


class WithholdForm(PostForm):
    reason = text("Why withhold it", REASON_HINT, required=True, limit=600)


class ReleaseForm(PostForm):
    previewed = HiddenField("Preview")
    recipient = text("Released to", required=True)
