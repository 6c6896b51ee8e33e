"""Reads lots as people give them: typed ranges, or a table with a builder and a state."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from inspector.core.errors import Invalid
from inspector.core.formatting import one_line
from inspector.core.languages import speaking, tr
from inspector.models.entries import MOST_LOTS, LotState, NewLot
from inspector.models.parsing import validate
from inspector.models.values import name_key
from inspector.rules.site.lots import LOT_STATES, as_ranges
from inspector.tabular.records import BLANK, DITTO, data_rows
from inspector.tabular.roles import Role, named
from inspector.tabular.table import Table

# Both ends have the same letters, or the second has none. So "2-B" is a name, not a range.
TO = r"\s*(?:[-\u2010-\u2015]|\.{2,3}|…|to|through|thru|hasta|al|a)\s*"
RANGE = re.compile(rf"([^\d]*?)([0-9]{{1,9}}){TO}([^\d\s]*\s?)([0-9]{{1,9}})", re.I)
# Several lots, mistyped: "1 2 3", "1-12 15", "1A-5A".
NEARLY_A_RANGE = re.compile(rf"\d\s+\d|\d[a-z]?{TO}[a-z]?\d", re.I)
ROLES = {
    "lot": Role("Lot", named("(lots?|lotes?)(no|number|name|id)?|no|number|name"), needed=True),
    "builder": Role("Builder", named("(home)?builder(name)?|constructor|contractor")),
    "state": Role("State", named("(lot)?(state|status)|estado")),
}


def names_in(typed: str) -> Iterator[str]:
    """Yield each name in a text like "1-12, 15, A1-A4". Quotes keep "2-14" as one name."""
    for part in filter(None, map(str.strip, re.findall(r'\s*"[^"]*"|[^,;\n]+', typed))):
        if part.startswith('"'):
            yield part.strip('"')
            continue
        part = re.sub(
            r"^(?:(?:lots?|lotes?|from|del?)\s+)+#?|^#", "", " ".join(part.split()), flags=re.I
        )
        if found := RANGE.fullmatch(part):
            yield from _range(found)
        elif NEARLY_A_RANGE.search(part):
            raise _not_a_range(part)
        else:
            yield part


def _range(found: re.Match[str]) -> Iterator[str]:
    letters, first, again, last = found.groups()
    if name_key(again) not in ("", name_key(letters)) or int(last) < int(first):
        raise _not_a_range(found[0])
    if int(last) - int(first) >= MOST_LOTS:
        raise _too_many("lots")
    return (f"{letters}{n:0{len(first)}}" for n in range(int(first), int(last) + 1))


def _not_a_range(typed: str) -> Invalid:
    why = tr(
        "“{typed}” is not a range like 1-60 or A1-A12. If it is one lot, put it in quotes.",
        typed=one_line(typed),
    )
    return Invalid.field("lots", why)


def as_typed(names: Iterable[str]) -> str:
    """Return a text from which `names_in` reads these names."""
    return as_ranges(n if re.fullmatch(r"[A-Za-z]*\d+[A-Za-z]?", n) else f'"{n}"' for n in names)


def _too_many(field: str) -> Invalid:
    return Invalid.field(field, tr("A site can have at most {most:,} lots.", most=MOST_LOTS))


def _state(cell: str) -> LotState | None:
    for language in ("en", "es"):
        with speaking(language):
            for state, label in LOT_STATES.items():
                if name_key(cell.replace("_", " ")) == name_key(tr(label)):
                    return state
    return None


def read_typed(typed: str, usual: NewLot) -> list[NewLot]:
    """Read ranges, or a pasted table. `usual` gives the state and builder of lots with none."""
    lines = [re.split("[,;]", line) for line in typed.splitlines() if line.strip()]
    has_words = any(
        len(cell.strip()) > 2 and not re.search(r"\d", cell)
        for cells in lines
        for cell in cells[1:]
    )
    if "\t" in typed or (lines[1:] and has_words):
        return read_table(typed.encode(), usual, "lots")
    return _limited(({"name": name} for name in names_in(typed)), usual, "lots")


def read_table(data: bytes, usual: NewLot, field: str = "file") -> list[NewLot]:
    """With no headings, the lot is the first column, and a builder and a state may follow."""
    table = Table(data, ROLES, {})
    if table.column("lot") is None:
        table = Table(data, ROLES, {"heading_row": "0"})
    table.check()
    return _limited(_rows(table, field), usual, field)


def _rows(table: Table, field: str) -> Iterator[dict[str, str | None]]:
    columns = [table.column(role) for role in ROLES]
    has_headings, above = columns[0] is not None, ["", "", ""]
    for row in data_rows(table):
        cells = map(row.cell, columns if has_headings else range(3))
        above = [
            was if DITTO.fullmatch(now) else now for now, was in zip(cells, above, strict=True)
        ]
        name, builder, state = ("" if BLANK.fullmatch(cell) else cell for cell in above)
        if not has_headings and _state(builder):
            builder, state = state, builder
        if not name:
            raise Invalid.field(field, tr("Line {line} names no lot.", line=row.line))
        if _is_remark(name) and not (builder or state):
            why = tr("Line {line} looks like a note, not a lot. Delete it.", line=row.line)
            raise Invalid.field(field, why)
        if state and not _state(state):
            why = tr(
                "Line {line}: “{typed}” is not one of {states}.",
                line=row.line,
                typed=one_line(state),
                states=", ".join(map(tr, LOT_STATES.values())),
            )
            raise Invalid.field(field, why)
        # In a table "2-14" is usually block 2, lot 14, so a cell is never a range.
        name = re.sub(r"^(?:lot|lote)\s+", "", name, flags=re.I)
        yield {"name": name, "builder": builder, "state": _state(state)}


def _is_remark(cell: str) -> bool:
    return ":" in cell or cell.startswith("*") or len(re.findall(r"[^\W\d]{2,}", cell)) > 3


def _limited(rows: Iterable[Mapping[str, str | None]], usual: NewLot, field: str) -> list[NewLot]:
    given = list(islice(rows, MOST_LOTS + 1))
    if len(given) > MOST_LOTS:
        raise _too_many(field)
    if not given or not all((row["name"] or "").strip() for row in given):
        raise Invalid.field(field, tr("Give the lots, like 1-60."))
    shared = usual.model_dump(exclude_defaults=True)
    return [validate(NewLot, shared | {k: v for k, v in row.items() if v}) for row in given]
