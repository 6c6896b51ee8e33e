"""Where photos are kept: a folder, or an S3 bucket."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from inspector.errors import Missing, Refusal, Unavailable


class Store:
    def __init__(self, url: str) -> None:
        self._folder: Path | None = None
        self._files: LocalStore | S3Store
        if url.startswith("s3://"):
            self._files = S3Store.from_url(url)
        elif "://" in url and not url.startswith("file://"):
            raise Refusal("INSPECTOR_PHOTOS_URL is not usable: give a folder or an s3:// address.")
        else:
            self._folder = Path(url2pathname(urlsplit(url).path) if "://" in url else url)
            self._folder.mkdir(parents=True, exist_ok=True)
            self._files = LocalStore(self._folder)

    def put(self, key: str, data: bytes) -> None:
        try:
            self._files.put(key, data)
            if self._folder and os.name == "posix":
                _flush(self._folder / key)
                _flush((self._folder / key).parent)
        except (BaseError, OSError) as error:
            raise Unavailable("The photo could not be stored. Try again later.") from error

    def get(self, key: str) -> bytes:
        try:
            return bytes(self._files.get(key).bytes())
        except FileNotFoundError as error:
            raise Missing(
                f"The store has lost the file {key}. Restore it from a backup."
            ) from error
        except (BaseError, OSError) as error:
            raise Unavailable("The photo could not be read from storage.") from error

    def delete(self, key: str) -> None:
        """For what is only passing through. Evidence is never deleted."""
        with suppress(FileNotFoundError):
            try:
                self._files.delete(key)
            except BaseError as error:
                raise Unavailable("A passing file could not be removed from storage.") from error

    def older_than(self, prefix: str, moment: datetime) -> list[str]:
        try:
            listed = [item for batch in self._files.list(prefix) for item in batch]
        except (BaseError, OSError) as error:
            raise Unavailable("The storage could not be listed.") from error
        return [item["path"] for item in listed if item["last_modified"] < moment]


def _flush(path: Path) -> None:
    """A receipt promises that the photo outlives a power cut, and obstore does not sync."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
