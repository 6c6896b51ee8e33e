"""The options with which a user resolves an ambiguous gauge file."""

from dataclasses import dataclass
from decimal import Decimal
from zoneinfo import ZoneInfo

UNITS = {"in": "inches", "mm": "millimeters", "tenths-mm": "tenths of a millimeter"}
MILLIMETERS = {"in": Decimal("25.4"), "mm": Decimal(1), "tenths-mm": Decimal("0.1")}
TIPS = {size: size for size in ("0.01in", "0.1mm", "0.2mm", "0.25mm", "0.5mm", "1mm")}
AMOUNTS = {"each": "each is the rain since the row before", "running": "each is a running total"}


@dataclass(frozen=True)
class GaugeFileOptions:
    """`zone` applies to times that have no zone in the file."""

    zone: ZoneInfo
    unit: str | None = None
    station: str | None = None
    date_order: str | None = None
    column: str | None = None
    sheet: str | None = None
    amounts: str | None = None
    tip: str | None = None
