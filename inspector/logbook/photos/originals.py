"""Photos: originals kept byte for byte under their digest, and previews made from them."""

import hashlib
import threading
from collections.abc import Iterable

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from inspector.core.errors import Invalid, MissingFile, NotFound, TooLarge
from inspector.core.languages import tr
from inspector.core.runtime import Runtime, utc_now
from inspector.core.workers import long_wait
from inspector.duties.priority import sent_elsewhere_first
from inspector.duties.refresh import mark_for_refresh
from inspector.logbook.photos import formats, picture_worker
from inspector.models.actor import Actor
from inspector.models.statements import among, insert_once
from inspector.models.tables import EntryRow, Photo, Site, SitePhoto

PHOTO_LIMIT = 50 * 2**20
# One at a time, so that two requests for a photo decode it once, and few originals are in memory.
_decoding = threading.Lock()
_OF_SITE = (
    select(Photo)
    .join(SitePhoto)
    .where(SitePhoto.site_id == bindparam("site"), among(col(Photo.digest), "digests"))
)


def key_of(size: str, digest: str) -> str:
    return f"{size}/{digest[:2]}/{digest}"


def add_photo(
    runtime: Runtime, site_id: str, actor: Actor, data: bytes, expected: str | None = None
) -> tuple[str, bool]:
    """Store a site's photo. Return its digest, and whether it is new to the site."""
    if expected is not None and expected.lower() != hashlib.sha256(data).hexdigest():
        raise Invalid.field(
            "sha256", tr("The bytes do not match the digest. Send the photo again.")
        )
    return store_site_file(runtime, site_id, actor, data, photo_type(data))


def photo_type(data: bytes, field: str = "photo") -> str:
    if len(data) > PHOTO_LIMIT:
        raise TooLarge(tr("A photo may be {most} MB at most.", most=PHOTO_LIMIT >> 20))
    media_type = formats.media_type(data)
    if media_type is None:
        raise Invalid.field(field, tr("This is not a photo. Use JPEG, PNG, HEIC, AVIF or WebP."))
    return media_type


def put_file(runtime: Runtime, data: bytes, media_type: str, preview: str = "pending") -> Photo:
    """Store a file and return its row to insert, so that no row ever points at a missing file."""
    digest = hashlib.sha256(data).hexdigest()
    runtime.store.put(key_of("original", digest), data)
    return Photo(digest=digest, size=len(data), media_type=media_type, preview=preview)


def store_private_file(
    runtime: Runtime, data: bytes, media_type: str, preview: str = "pending"
) -> str:
    """Store a file that belongs to no site, and return its digest."""
    photo = put_file(runtime, data, media_type, preview)
    with runtime.database.write() as db:
        insert_once(db, photo)
    return photo.digest


def store_logo(runtime: Runtime, data: bytes) -> str:
    """Store the picture from a form's `file` field with its previews, and return its digest."""
    digest = store_private_file(runtime, data, photo_type(data, "file"))
    if ensure_previews(runtime, digest) != "ready":
        raise Invalid.field(
            "file", tr("This picture cannot be read. Save it again as a PNG or JPEG.")
        )
    return digest


def store_site_file(
    runtime: Runtime,
    site_id: str,
    actor: Actor,
    data: bytes,
    media_type: str,
    preview: str = "pending",
) -> tuple[str, bool]:
    photo = put_file(runtime, data, media_type, preview)
    with runtime.database.write() as db:
        return photo.digest, attach_to_site(db, site_id, actor, photo)


def attach_to_site(db: Session, site_id: str, actor: Actor, photo: Photo) -> bool:
    """Record that a site has received a file. Return False if it already had."""
    digest, now = photo.digest, utc_now()
    insert_once(db, photo)
    new = insert_once(
        db, SitePhoto(site_id=site_id, digest=digest, sender_id=actor.id, received=now)
    )
    if new and sent_elsewhere_first(db, site_id, [digest]):
        mark_for_refresh(db, now, col(Site.id) == site_id)
    return new


def site_photos(db: Session, site_id: str, digests: Iterable[str]) -> dict[str, Photo]:
    """Return those of `digests` that the site has received, with their rows."""
    named = list(set(digests))
    found = db.exec(_OF_SITE, params={"site": site_id, "digests": named}) if named else ()
    return {photo.digest: photo for photo in found}


def find_photo(db: Session, site_id: str, digest: str) -> Photo:
    digest = digest.lower()
    found = site_photos(db, site_id, [digest] if digest.isalnum() else [])
    if not found:
        raise NotFound(tr("This site has not received that photo."))
    return found[digest]


def is_named(db: Session, site_id: str, digest: str) -> bool:
    named = (EntryRow.site_id == site_id, col(EntryRow.sealed).contains(digest))
    return db.exec(select(EntryRow.seq).where(*named).limit(1)).first() is not None


def original(runtime: Runtime, photo: Photo) -> bytes:
    return runtime.store.get(key_of("original", photo.digest))


def intact_original(runtime: Runtime, digest: str) -> bytes | None:
    """Return an original, or None if it is lost or damaged, so that an export can carry on."""
    try:
        data = runtime.store.get(key_of("original", digest))
    except MissingFile:
        return None
    return data if hashlib.sha256(data).hexdigest() == digest else None


def preview(runtime: Runtime, photo: Photo, size: str) -> bytes:
    state = ensure_previews(runtime, photo.digest) if photo.preview == "pending" else photo.preview
    if state != "ready":
        raise NotFound(tr("This photo has no preview. Its original is kept."))
    return runtime.store.get(key_of(size, photo.digest))


def ensure_previews(runtime: Runtime, digest: str) -> str:
    """Make a photo's previews if they are pending, and return its preview state."""
    with long_wait(), _decoding:
        with runtime.database.read() as db:
            photo = db.get_one(Photo, digest)
        if photo.preview != "pending":
            return photo.preview
        result = picture_worker.make_previews(original(runtime, photo))
        for size, data in result.previews.items():
            runtime.store.put(key_of(size, digest), data)
        with runtime.database.write() as db:
            photo = db.get_one(Photo, digest)
            photo.sqlmodel_update(result.metadata)
            photo.preview = "ready" if result.previews else "none"
        return photo.preview
