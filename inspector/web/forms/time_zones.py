"""The time zones that a form offers."""

from functools import cache
from importlib.resources import files

from wtforms import Form, SelectField
from wtforms.fields.choices import SelectChoice

from inspector.models.values import zone_names
from inspector.web.context import installation

US_ZONES = [f"America/{city}" for city in ("New_York", "Chicago", "Denver", "Los_Angeles")]


@cache
def _current_zones() -> list[str]:
    """List each country's zones, which leaves out old names such as US/Central."""
    lines = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines()
    return sorted(["UTC", *(line.split("\t")[2] for line in lines if not line.startswith("#"))])


def home_zone() -> str:
    return installation().city.timezone


def zone_choices(form: Form, field: SelectField) -> list[SelectChoice]:
    """Offer the likely zones first. An old name that was stored or sent stays a choice."""
    held = [name for name in (field.object_data, field.data) if name in zone_names()]
    names = dict.fromkeys((home_zone(), *US_ZONES, *_current_zones(), *held))
    return [SelectChoice(name) for name in names]
