"""Keeps a mistyped position's rain, or an imported first pass, as a reading's earlier figures."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from inspector.models.logfile import Reading, Revision
from inspector.rules.rain.sources import VIA_PASS_1, VIA_PASS_2


def corrected(wrong: Iterable[Reading], right: Iterable[Reading], when: datetime) -> list[Reading]:
    """Return the right place's readings, as the site came to know them from `when` on.

    Rain that the wrong place had shown stays on record as a replaced figure. No figure of the
    right place counts as known before `when`, so that nobody is cited for rain never shown.
    """
    shown = {reading.end: reading for reading in wrong if reading.inches or reading.earlier}
    found = {reading.end: reading for reading in right}
    unknown = {"inches": None, "known": None, "via": None, "grid": None, "earlier": ()}
    for end in shown.keys() - found.keys():
        found[end] = shown[end].model_copy(update=unknown)
    return [_joined(shown.get(end), reading, when) for end, reading in sorted(found.items())]


def second_pass(imported: Reading, fed: Reading) -> Reading | None:
    """Return an imported first pass as the feed's wet second pass revises it, if it does."""
    revises = (imported.via, fed.via) == (VIA_PASS_1, VIA_PASS_2) and fed.inches != imported.inches
    if not (revises and fed.inches):
        return None
    return _reading(fed, list(_figures(imported)), dict(list(_figures(fed))[-1]))


def _joined(wrong: Reading | None, right: Reading, when: datetime) -> Reading:
    before = [figure for figure in _figures(wrong) if figure.known <= when] if wrong else []
    figures = list(_figures(right))
    at_first = [f.model_copy(update={"known": when}) for f in figures if f.known <= when][-1:]
    still_shown = wrong is not None and wrong.inches is not None
    if still_shown and before and at_first and _same(before[-1], at_first[0]):
        at_first = []
    history = [*before, *at_first, *(figure for figure in figures if figure.known > when)]
    current = dict(history.pop()) if right.inches is not None else {}
    return _reading(right, history, current)


def _same(one: Revision, other: Revision) -> bool:
    return (one.inches, one.via, one.grid) == (other.inches, other.via, other.grid)


def _figures(reading: Reading) -> Iterator[Revision]:
    yield from reading.earlier
    if reading.inches is not None:
        named = {"via": reading.via, "grid": reading.grid}
        given = {name: value for name, value in named.items() if value}
        yield Revision(inches=reading.inches, known=reading.known or reading.end, **given)


def _reading(hour: Reading, earlier: Sequence[Revision], current: dict[str, object]) -> Reading:
    """Build a reading with its empty fields unset, so that an exported log omits them."""
    given = {name: value for name, value in current.items() if value is not None}
    given |= {"earlier": tuple(earlier)} if earlier else {}
    span = {"source": hour.source, "start": hour.start, "end": hour.end, "inches": None}
    return Reading.model_validate(span | given)
