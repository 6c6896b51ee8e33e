"""The kinds of control, and the site-wide practices that every inspection checks."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from inspector.models.values import Shape


class Practice(Shape):
    name: str
    source: str | None = None
    look_for: str | None = None
    maintain: str | None = None
    # What "needs repair" records. Sediment off the site has a clock of its own.
    opens: Literal["defect", "sediment"] = "defect"


class Catalogue(Shape):
    controls: dict[str, Practice]
    site_wide: dict[str, Practice]

    def name_of(self, key: str) -> str:
        practice = self.controls.get(key) or self.site_wide.get(key)
        return practice.name if practice else key.replace("_", " ").capitalize()


@cache
def catalogue() -> Catalogue:
    text = (files("inspector.rules.books") / "checklist.toml").read_text("utf-8")
    return Catalogue.model_validate(tomllib.loads(text))
