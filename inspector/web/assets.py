"""The version of what browsers keep, and each page's script as one file."""

import hashlib
import re
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from pathlib import Path

import inspector

PACKAGE = Path(inspector.__file__).parent
SCRIPTS = PACKAGE / "static" / "js"
PAGE_SCRIPTS = ("page", "form", "phone", "plan", "map")
KEPT_FOR = timedelta(days=365)
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)


@cache
def version() -> str:
    """Changes with anything that a kept page or asset is made from."""
    digest = hashlib.sha256()
    for folder in ("static", "templates", "web", "rules", "logbook"):
        for path in sorted((PACKAGE / folder).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


@cache
def joined_script(name: str) -> str:
    """A module after all that it imports.

    On one bar of signal each round trip costs half a second, and a page has twenty modules.
    They end up in one scope, so their top-level names must differ, or the browser refuses it.
    """
    return "\n".join(_sources(SCRIPTS / f"{name}.js", set()))


def _sources(path: Path, seen: set[Path]) -> Iterator[str]:
    seen.add(path.resolve())
    source = path.read_text("utf-8")
    for imported in _IMPORT.findall(source):
        if (path.parent / imported).resolve() not in seen:
            yield from _sources(path.parent / imported, seen)
    yield _IMPORT.sub("", source)
