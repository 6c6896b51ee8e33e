"""Builders for entries, readings and log files."""

import itertools
from datetime import datetime
from zoneinfo import ZoneInfo

from inspector.models.logfile import LogFile
from inspector.models.parsing import validate
from inspector.rules.assess import assess

ZONE = ZoneInfo("America/Chicago")
CONTRACT = ("rule", "subject", "opened", "due", "closed", "status", "cite_after")
USUAL = {
    "inspection": {"inspector": "A. Peña", "phase": "Rough grading"},
    "defect": {"note": "Fence down"},
    "void": {"note": "Wrong site"},
    "control_installed": {"practice": "silt_fence", "name": "South line"},
    "stockpile": {"name": "Topsoil"},
    "permit_issued": {"permit": "erosion"},
    "permit_extended": {"permit": "erosion"},
    "city_visit": {"inspector": "Staff Sample"},
    "violation_notice": {"note": "Sediment in the street"},
    "stop_work": {"grounds": ["conditions_not_met"], "note": "Sediment in the street"},
}
_ids = itertools.count()


def at(text):
    """Parse "06-01 07:00" (in 2026), or a full date and time, in the site's time zone."""
    wall = datetime.fromisoformat(text if text[4] == "-" else f"2026-{text}")
    return datetime.fromisoformat(wall.replace(tzinfo=ZONE).isoformat())


def iso(text):
    return at(text).isoformat()


def entry(kind, when=None, **fields):
    moment = at(when) if when else datetime.now(ZONE)
    usual = {"id": f"e{next(_ids)}", "kind": kind, "at": moment.isoformat()}
    return {**usual, **USUAL.get(kind, {}), **fields}


def reading(start, end, inches, source="radar", **more):
    return {"source": source, "start": iso(start), "end": iso(end), "inches": inches, **more}


def log(*entries, rain=(), more=None, **site):
    profile = {"name": "Prairie View", "timezone": ZONE.key, "rulebooks": ["whitewater"], **site}
    return {
        "format": 1,
        "site": profile,
        "entries": list(entries),
        "rain": list(rain),
        **(more or {}),
    }


def duties(data, moment, rule=None):
    found = assess(validate(LogFile, data), at(moment) if isinstance(moment, str) else moment)
    return [duty for duty in found if rule in (None, duty.name)]


def contract(listed):
    """Return the duties' contract fields, sorted so that lists can be compared."""
    return sorted(([duty[name] for name in CONTRACT] for duty in listed), key=repr)
