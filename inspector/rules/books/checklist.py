"""The kinds of control, and the site-wide practices that every inspection checks."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from inspector.models.values import FrozenModel


class Practice(FrozenModel):
    name: str
    source: str | None = None
    look_for: str | None = None
    maintain: str | None = None
    # What "needs repair" records. Sediment off the site has a clock of its own.
    opens: Literal["defect", "sediment"] = "defect"


class Checklist(FrozenModel):
    controls: dict[str, Practice]
    site_wide: dict[str, Practice]

    def name_of(self, key: str) -> str:
        practice = self.controls.get(key) or self.site_wide.get(key)
        return practice.name if practice else key.replace("_", " ").capitalize()


@cache
def checklist() -> Checklist:
    text = (files("inspector.rules.books") / "checklist.toml").read_text("utf-8")
    return Checklist.model_validate(tomllib.loads(text))
