"""Writes zip files as a stream, and reads them with errors that name the damaged member."""

import hashlib
import os
import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipExtFile, ZipFile

from zipstream import ZipStream  # type: ignore[import-untyped]

from inspector.core.errors import UserError
from inspector.core.zips import BOUNDED_METHODS

ZIP_ERRORS = (
    BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    OSError,
)
# What a Mac adds to a folder that is unpacked and zipped again.
MACOS_FILES = re.compile(r"__MACOSX/.*|(.*/)?\.DS_Store")


class ArchiveWriter:
    """Streams a zip file, and records the SHA-256 digest of each member."""

    def __init__(self) -> None:
        self._zip = ZipStream()
        self.digests: dict[str, str] = {}

    def add(
        self, name: str, data: bytes | Iterator[bytes], *, compress: bool = True
    ) -> Iterator[bytes]:
        """Yield the archive's bytes for one more member."""
        parts, size = ([data], len(data)) if isinstance(data, bytes) else (data, None)
        method = ZIP_DEFLATED if compress else ZIP_STORED
        self._zip.add(self._hashed(name, parts), name, size=size, compress_type=method)
        yield from filter(None, self._zip.all_files())

    def _hashed(self, name: str, parts: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for part in parts:
            digest.update(part)
            yield part
        self.digests[name] = digest.hexdigest()

    def finish(self) -> Iterator[bytes]:
        yield from self._zip.footer()


def save(
    path: Path, parts: Iterable[bytes], before_replacing: Callable[[], object] = lambda: None
) -> None:
    """Write a file atomically, readable only by its owner."""
    try:
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "wb") as draft:
                draft.writelines(parts)
                draft.flush()
                os.fsync(descriptor)
            before_replacing()
            Path(name).replace(path)  # Windows cannot rename or remove a file that is open.
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"{path} could not be written: {error.strerror}.") from None


class Archive:
    def __init__(self, opened: ZipFile) -> None:
        self._zip = opened
        if any(part.compress_type not in BOUNDED_METHODS for part in opened.infolist()):
            raise UserError("it is compressed in an unusual way. Zip it again.")
        names = [
            i.filename
            for i in opened.infolist()
            if not (i.is_dir() or MACOS_FILES.fullmatch(i.filename))
        ]
        # An archive that was unpacked and zipped again has everything in one top folder.
        tops = {name.partition("/")[:2] for name in names}
        self._folder = "".join(next(iter(tops))) if len(tops) == 1 and "/" in names[0] else ""
        self.names = [name.removeprefix(self._folder) for name in names]
        if twice := [name for name, times in Counter(self.names).items() if times > 1]:
            raise UserError(f"it holds {twice[0]!a} twice.")

    @contextmanager
    def member(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with self._zip.open(self._folder + name) as file:
                yield file
        except KeyError:
            raise UserError(f"{name} is missing.") from None
        except ZIP_ERRORS as error:
            raise UserError(f"{name} is damaged ({error}).") from None

    def read(self, name: str, limit: int) -> bytes:
        with self.member(name) as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise UserError(f"{name} is over {limit >> 20} MB.")
        return data

    def digest(self, name: str) -> str:
        with self.member(name) as file:
            return hashlib.file_digest(cast(ZipExtFile, file), "sha256").hexdigest()


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Open a zip file, and prefix its path to any UserError raised while it is open."""
    try:
        opened = ZipFile(path)
    except ZIP_ERRORS as error:
        cause = getattr(error, "strerror", None) or "it is not a zip file, or it is cut short"
        raise UserError(f"{path}: {cause}.") from None
    try:
        with opened:
            yield Archive(opened)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
