"""The photo store: a local folder or an S3 bucket."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit
from urllib.request import url2pathname

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from inspector.core.errors import MissingFile, Unavailable, UserError
from inspector.core.languages import tr, tr_later

# One of these sets is required. Otherwise obstore would contact the cloud metadata service.
CREDENTIALS = (
    ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
    ("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"),
    ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",),
    ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
    ("AWS_METADATA_ENDPOINT",),
)
# Short timeouts: clients retry, and a waiting request ties up a server thread.
RETRY_TIMEOUT, READ_TIMEOUT = timedelta(seconds=3), timedelta(seconds=10)
PARTS_AT_ONCE = 2  # Few, so that each 5 MB part uploads within READ_TIMEOUT.
PART_SIZE = 8 * 2**20
FULL = tr_later("its disk is full")
REFUSED = tr_later("it refused the server's credentials")
# obstore gives the cause only in its message.
CAUSES = {
    "No space left": FULL,
    "quota exceeded": FULL,
    "507 Insufficient": FULL,
    "NoSuchBucket": tr_later("its bucket does not exist"),
    "403 Forbidden": REFUSED,
    "401 Unauthorized": REFUSED,
    "Permission denied": tr_later("the server may not use its folder"),
    "Read-only file": tr_later("its disk is read-only"),
    "BadScheme": tr_later("its address is plain HTTP, and AWS_ALLOW_HTTP is not set"),
}


class Store:
    def __init__(self, url: str) -> None:
        self.folder: Path | None = None
        self._files: LocalStore | S3Store
        if url.startswith("s3://"):
            self._files = _bucket(url)
        elif "://" in url and not url.startswith("file://"):
            raise UserError(
                "INSPECTOR_PHOTOS_URL is not usable: give a folder or an s3:// address."
            )
        else:
            self.folder = Path(url2pathname(urlsplit(url).path) if "://" in url else url)
            self.folder.mkdir(parents=True, exist_ok=True)
            self._files = LocalStore(self.folder)

    def put(self, key: str, data: bytes | IO[bytes]) -> None:
        with _translate_errors(tr_later("The photo store could not keep the file: {cause}.")):
            self._files.put(key, data, max_concurrency=PARTS_AT_ONCE)
            if self.folder and os.name == "posix":
                _fsync(self.folder / key)
                _fsync((self.folder / key).parent)

    def get(self, key: str) -> bytes:
        with (
            _translate_errors(tr_later("The photo store could not read the file: {cause}.")),
            self._ignore_missing_file(),
        ):
            return bytes(self._files.get(key).bytes())
        raise MissingFile(
            tr("The store has lost the file {key}. Restore it from a backup.", key=key)
        )

    def parts(self, key: str) -> Iterator[bytes]:
        """Read a file that may be too large to hold in memory."""
        with _translate_errors(tr_later("The photo store could not read the file: {cause}.")):
            size = self._files.head(key)["size"]
            for start in range(0, size, PART_SIZE):
                yield bytes(self._files.get_range(key, start=start, length=PART_SIZE))

    def delete(self, key: str) -> None:
        """Delete a temporary file. Evidence is never deleted."""
        with (
            _translate_errors(
                tr_later("The photo store could not remove a passing file: {cause}.")
            ),
            self._ignore_missing_file(),
        ):
            self._files.delete(key)

    def older_than(self, prefix: str, moment: datetime) -> list[str]:
        with _translate_errors(tr_later("The photo store could not list its files: {cause}.")):
            listed = [item for batch in self._files.list(prefix) for item in batch]
        return [item["path"] for item in listed if item["last_modified"] < moment]

    @contextmanager
    def _ignore_missing_file(self) -> Iterator[None]:
        """Suppress the error for a missing file, but not for a missing folder or bucket."""
        try:
            yield
        except FileNotFoundError as error:
            if not (self.folder.is_dir() if self.folder else "NoSuchKey" in str(error)):
                raise


def _bucket(url: str) -> S3Store:
    if not any(all(map(os.environ.get, names)) for names in CREDENTIALS):
        raise UserError(
            "INSPECTOR_PHOTOS_URL is in S3, and there are no credentials for it. "
            "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    with suppress(BaseError, ValueError):
        return S3Store.from_url(
            url,
            retry_config={"max_retries": 2, "retry_timeout": RETRY_TIMEOUT},
            client_options={
                # Once it is given any option, obstore no longer reads this one itself.
                "allow_http": os.environ.get("AWS_ALLOW_HTTP", "").lower() in ("true", "1"),
                "connect_timeout": RETRY_TIMEOUT,
                "read_timeout": READ_TIMEOUT,
                "timeout": timedelta(minutes=2),
            },
        )
    raise UserError("INSPECTOR_PHOTOS_URL is not usable: give s3://BUCKET or s3://BUCKET/PREFIX.")


@contextmanager
def _translate_errors(failure: str) -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        usual = tr_later("it cannot be reached, or has failed")
        cause = next((words for sign, words in CAUSES.items() if sign in str(error)), usual)
        raise Unavailable(tr(failure, cause=tr(cause))) from error


def _fsync(path: Path) -> None:
    """Sync a path to disk. obstore does not, and a stored photo must survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
