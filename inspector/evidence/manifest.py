"""The manifest of an evidence packet."""

from typing import Literal

from inspector.models.values import Digest, FrozenModel, Instant, Text

MANIFEST, LOG, DUTIES, PHOTOS = "manifest.json", "log.json", "duties.json", "photos/"


class Manifest(FrozenModel):
    format: Literal[1]
    site: Text
    exported: Instant
    program: Text
    rules_stamp: Digest
    length: int
    head: Digest
    files: dict[str, Digest]
    not_received: list[Digest]
    lost: list[Digest] = []  # Received, but now missing or damaged in the store.
