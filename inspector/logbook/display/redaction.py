"""Removes email addresses and phone numbers from a log that is shown to outsiders."""

import json
import re
from collections.abc import Sequence, Set
from typing import Any

from inspector.models.record import SealedRow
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
DROPPED |= {"owner_phone", "permittee_phone", "backup_phone", "buyer_email"}
# Identifiers that may look like phone numbers are kept, as are the log's ids and digests.
# All other text is scrubbed, so that a new field is redacted by default.
KEPT = {"number", "parcel", "license", "application", "duty", "duties"}
KEPT_IN_DUTIES = {"key", "subject", "form_fields", "opened_by", "closed_by"}
_DIGEST = re.compile("[0-9a-f]{64}")


def contacts_in(text: str) -> list[str]:
    """Return the email addresses and phone numbers in a text."""
    return _CONTACT.findall(text)


def _scrubbed(value: Any, kept: Set[str], ids: Set[str]) -> Any:
    if isinstance(value, dict):
        dropped = DROPPED | ({"type"} if value.get("type") == "complaint" else set())
        return {
            name: part if name in kept else _scrubbed(part, _kept_in(name, kept), ids)
            for name, part in value.items()
            if name not in dropped
        }
    if isinstance(value, list):
        return [_scrubbed(part, kept, ids) for part in value]
    if isinstance(value, str) and value not in ids and not _DIGEST.fullmatch(value):
        return _CONTACT.sub(_blank, value)
    return value


def _kept_in(name: str, kept: Set[str]) -> Set[str]:
    """Return the fields to keep under `name`. A heading's `duties` are text, not keys."""
    return kept - {"duties"} if name == "heading" else kept


def _blank(found: re.Match[str]) -> str:
    """Return a placeholder no longer than the match, so that the text still fits its field."""
    return WITHHELD if len(found[0]) >= len(WITHHELD) else "[…]"


def redact_rows(rows: Sequence[SealedRow]) -> list[SealedRow]:
    """Return redacted copies. Each keeps its original hash, which no longer matches its text."""
    ids = {row.entry_id for row in rows}
    texts = (json.dumps(_scrubbed(json.loads(row.sealed), KEPT, ids)) for row in rows)
    return [row._replace(sealed=text) for row, text in zip(rows, texts, strict=True)]


def redact_duties(duties: Sequence[Duty]) -> list[Duty]:
    plain = (duty.model_dump(mode="json") for duty in duties)
    return [Duty.from_words(_scrubbed(duty, KEPT_IN_DUTIES, set())) for duty in plain]
