"""A log as outsiders see it: with no way to reach the people in it."""

import json
import re
from collections.abc import Sequence
from typing import Any

from inspector.models.record import Sealed
from inspector.rules.duty import Duty

WITHHELD = "[withheld]"
_GAP = r" ?[-.\u2010-\u2015]? ?"
_UNIT = r" ?(?:gal|ft|feet|lf|sf|sq|cy|yd|cfs|gpm|lb|ton|ac|in\.|%)"
# No US area code or exchange starts with 0 or 1. A range of figures has its unit after it.
_CONTACT = re.compile(
    r"[\w.%+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    rf"|(?<!\d)(?:\+?1{_GAP})?\(?[2-9]\d\d\)?{_GAP}[2-9]\d\d{_GAP}\d{{4}}(?!\d)"
    rf"|(?<![\d.])[2-9]\d\d ?[-.\u2010-\u2015] ?\d{{4}}(?!\d|{_UNIT})",
    re.IGNORECASE,
)
DROPPED = {"owner_email", "permittee_email", "backup_email", "backup_name", "reference"}
# What people type. Ids, digests and times are left alone, whatever they look like.
TYPED = {
    *(
        "note",
        "name",
        "inspector",
        "phase",
        "weather",
        "area",
        "captions",
        "author",
        "about",
        "why",
    ),
    *("given_to", "recipient", "appellant", "granted_by", "owner", "owner_name", "permittee"),
    *("permittee_name", "remedy", "allowed", "lifts", "special_conditions", "added_controls"),
    *("equivalent", "certification", "wording", "understood", "gauge", "address", "letterhead"),
    *("imported_by", "drafted_by", "signer_title", "engineer", "departures", "issuer"),
    *("facility", "keeper"),
}


def _scrubbed(value: Any, typed: bool = False) -> Any:
    if isinstance(value, dict):
        dropped = DROPPED | ({"type"} if value.get("type") == "complaint" else set())
        kept = ((name, part) for name, part in value.items() if name not in dropped)
        worded = {"duties"} if "signer_title" in value or "city" in value else set()
        return {n: _scrubbed(part, typed or n in TYPED or n in worded) for n, part in kept}
    if isinstance(value, list):
        return [_scrubbed(part, typed) for part in value]
    return _CONTACT.sub(_blank, value) if typed and isinstance(value, str) else value


def _blank(found: re.Match[str]) -> str:
    """Never longer than what it replaces, so that the text still fits its field."""
    return WITHHELD if len(found[0]) >= len(WITHHELD) else "[…]"


def discreet_rows(rows: Sequence[Sealed]) -> list[Sealed]:
    """Copies for showing. Each keeps its true hash, which its text then no longer matches."""
    return [row._replace(sealed=json.dumps(_scrubbed(json.loads(row.sealed)))) for row in rows]


def discreet_duties(duties: Sequence[Duty]) -> list[Duty]:
    return [Duty.model_validate(_scrubbed(duty.model_dump(mode="json"))) for duty in duties]
