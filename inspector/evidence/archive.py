"""Writes zip files as a stream, and reads them with errors that name the damaged member."""

import hashlib
import os
import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipExtFile, ZipFile, ZipInfo

from inspector.core.errors import UserError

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


class ZipStream:
    """Each method gives the archive's next bytes, so that it is never held whole."""

    def __init__(self, now: datetime) -> None:
        self._waiting: list[bytes] = []
        self._zip = ZipFile(cast(IO[bytes], self), "w")
        self._dated = now.timetuple()[:6]
        self.digests: dict[str, str] = {}

    def write(self, data: bytes) -> int:
        self._waiting.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        """Nothing leaves until it is asked for."""

    def _drain(self) -> Iterator[bytes]:
        waiting, self._waiting = self._waiting, []
        yield from filter(None, waiting)

    def add(self, name: str, parts: Iterable[bytes], *, packed: bool = False) -> Iterator[bytes]:
        """What is `packed` already, as photos are, is stored as it is."""
        info, digest = ZipInfo(name, self._dated), hashlib.sha256()
        info.compress_type, info.external_attr = ZIP_STORED if packed else ZIP_DEFLATED, 0o644 << 16
        # A stream cannot go back to widen a header, so one of unknown size starts wide.
        with self._zip.open(info, "w", force_zip64=not isinstance(parts, list)) as member:
            for part in parts:
                digest.update(part)
                member.write(part)
                yield from self._drain()
        self.digests[name] = digest.hexdigest()

    def finish(self) -> Iterator[bytes]:
        self._zip.close()
        yield from self._drain()


def save(path: Path, parts: Iterable[bytes]) -> None:
    """Write a file atomically, readable only by its owner."""
    try:
        with tempfile.NamedTemporaryFile(
            dir=path.parent, prefix=f".{path.name}.", delete=False
        ) as draft:
            try:
                draft.writelines(parts)
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(path)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"{path} could not be written: {error.strerror}.") from None


class Archive:
    def __init__(self, opened: ZipFile) -> None:
        self._zip = opened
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
