"""Decides which of a site's gauges a file is from."""

import calendar
import re
from collections.abc import Collection, Sequence
from pathlib import PurePath

from inspector.core.formatting import one_line, sentence
from inspector.models.entries import RainFile
from inspector.models.logfile import Reading
from inspector.rain.files.read import GaugeFile
from inspector.rain.files.spans import GaugeReading
from inspector.rules.rain.sources import FILE
from inspector.tabular.table import Table

NAME_LIMIT = 60
_MONTH = "|".join([*calendar.month_name[1:], *calendar.month_abbr[1:]])
_GENERAL = rf"rain|rainfall|the|of|in|at|by|from|site|daily|{_MONTH}"
_NAMED_GAUGE = re.compile(
    rf"\b(?!(?:{_GENERAL})\b)[^\W\d_]+ (?:rain )?gau?ge\b|\bgau?ge #?(?:\d\d?|[a-e])\b", re.I
)


def choose_gauge(
    table: Table,
    found: GaugeFile,
    file_name: str,
    incoming: Sequence[GaugeReading],
    files: Sequence[RainFile],
    stored: Sequence[Reading],
    taken: Collection[str],
) -> str:
    """Return the gauge's name, and ask before a file replaces what may be another gauge's rain.

    `stored` are the standing readings in the file's span, and `taken` the other side's gauges.
    """
    named = _stated_name(table, found, file_name)
    namesakes = [file.gauge for file in files if _stem(file.name) == _stem(file_name)]
    guess: str | None = named or next(reversed(namesakes), found.layout)
    if named and _agrees(found.layout, incoming, stored):
        guess = found.layout  # Its earlier files came in under the layout's name.
    guess = _unused(guess, taken) if guess else None
    options = {file.gauge: file.gauge for file in files if file.gauge not in taken}
    doubt = ""
    if guess and not named and guess not in namesakes and _agrees(guess, incoming, stored) is False:
        doubt = f"It gives other rain than “{guess}” has for the same days. Which gauge is it?"
        own = _unused(one_line(PurePath(file_name).stem, NAME_LIMIT), [*options, *taken])
        options = {name: f"“{name}”, whose figures it corrects" for name in options}
        options, guess = options | {own: f"another gauge, “{own}”"}, None
    table.choices.offer("gauge", "Gauge", options, lasting=False, typed=True)
    chosen = one_line(table.choices.decide("gauge", guess, doubt), NAME_LIMIT) or found.layout
    return next((f.gauge for f in files if f.gauge.casefold() == chosen.casefold()), chosen)


def _stated_name(table: Table, found: GaugeFile, file_name: str) -> str | None:
    if found.station:
        return one_line(f"{found.layout} {found.station}", NAME_LIMIT)
    sheet = table.choices.offered.get("sheet")
    places = [table.header.cell(table.column("rain")), *table.titles, file_name]
    texts = (re.sub("[-_]", " ", text) for text in [*places, (sheet and sheet.value) or ""])
    name = next(filter(None, map(_NAMED_GAUGE.search, texts)), None)
    return sentence(one_line(name[0].lower().replace(" rain ", " "), NAME_LIMIT)) if name else None


def _stem(file_name: str) -> list[str]:
    """Return a file's name without what changes from month to month."""
    words = re.findall(r"[^\W\d_]+", PurePath(file_name).stem.lower())
    return [word for word in words if not re.fullmatch(f"{_MONTH}|copy|v", word, re.I)]


def _agrees(gauge: str, incoming: Sequence[GaugeReading], stored: Sequence[Reading]) -> bool | None:
    """Return whether most of a gauge's wet readings are in the file, or None if it has none."""
    start, end = (incoming[0].end, incoming[-1].end) if incoming else (None, None)
    own = [
        r for r in stored if r.source == FILE + gauge and start and end and start <= r.end <= end
    ]
    wet = {(r.end, r.inches) for r in own if r.inches}
    same = wet.intersection((reading.end, reading.amount) for reading in incoming)
    return len(same) * 2 > len(wet) if wet else None


def _unused(name: str, names: Collection[str]) -> str:
    numbered = (f"{name[: NAME_LIMIT - 4]} {n}" for n in range(2, len(names) + 3))
    return next(one for one in (name, *numbered) if one not in names)
