"""The city's own rain gauge."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import col, select

from inspector.core.calendar import DAY, day_of
from inspector.core.formatting import TimeFormatter
from inspector.models.tables import CityReading, Installation
from inspector.models.values import HEAVY_INCHES, parse_instant
from inspector.rain.city_gauge import add_reading, correct_reading, find_reading
from inspector.rain.site_readings import check_amount
from inspector.tabular.numbers import parse_decimal
from inspector.web.access import for_staff
from inspector.web.context import actor, installation, now, read
from inspector.web.forms.base import PostForm, form_page, once, saving, text
from inspector.web.forms.unlikely_dates import day_questions
from inspector.web.paging import page_from

blueprint = for_staff(Blueprint("city_gauge", __name__, url_prefix="/gauge"))
# Ask for confirmation of a reading that is older, or spans longer, than this.
USUAL_DAYS = 14


def _zone() -> ZoneInfo:
    return installation().city.zone


def parse_inches(typed: str) -> Decimal:
    if not re.fullmatch(r"\d{1,4}([.,]\d{0,3})?|[.,]\d{1,3}", typed, re.ASCII):
        raise ValueError("Give inches as a plain number, like 0.62.")
    return parse_decimal(typed, thousands=False)


def parse_wall_time(typed: str) -> datetime:
    try:
        wall = datetime.fromisoformat(typed)
    except ValueError:
        raise ValueError("Give a date and a time.") from None
    return parse_instant(wall.replace(tzinfo=wall.tzinfo or _zone())).astimezone(UTC)


class FigureForm(PostForm):
    inches = text("Inches in the gauge", required=True, check=parse_inches, inputmode="decimal")

    def amount_questions(self) -> list[str]:
        """Return a question about very heavy rain. Raises Invalid for an impossible amount."""
        check_amount(inches := parse_inches(self.data["inches"]), "inches")
        return [f"{inches} inches is very heavy rain."] if inches >= HEAVY_INCHES else []


class ReadingForm(FigureForm):
    id = once()
    start = text("Gauge last emptied", required=True, check=parse_wall_time, type="datetime-local")
    end = text("Read", required=True, check=parse_wall_time, type="datetime-local")

    def time_questions(self) -> list[str]:
        start, end = (day_of(parse_wall_time(self.data[n]), _zone()) for n in ("start", "end"))
        today = day_of(now(), _zone())
        return [
            *day_questions(self.start, start, today, back=(today - end).days + USUAL_DAYS),
            *day_questions(self.end, end, today, back=USUAL_DAYS),
        ]

    def reading(self) -> CityReading:
        return CityReading(
            id=self.data["id"],
            start=parse_wall_time(self.data["start"]),
            end=parse_wall_time(self.data["end"]),
            inches=str(parse_inches(self.data["inches"])),
            author=actor().name,
            known=now(),
        )


@blueprint.route("", methods=["GET", "POST"])
def readings() -> ResponseReturnValue:
    newest_first = select(CityReading).order_by(col(CityReading.end).desc())
    last = read().exec(newest_first.where(col(CityReading.inches).is_not(None))).first()
    offered = {"start": last.end if last else now() - DAY, "end": now()}
    form = ReadingForm(**{n: f"{at.astimezone(_zone()):%FT%R}" for n, at in offered.items()})
    if form.is_valid_post():
        with saving(form) as db:
            amount = form.amount_questions()
            add_reading(db, form.reading())
            form.confirm(*amount, *form.time_questions())  # Last: no error follows a yes.
            flash("The reading is saved. Every active site takes it within a minute.")
            return redirect(url_for(".readings"))
    return form_page(
        "rain/city_gauge.html",
        form,
        page=page_from(newest_first),
        say=TimeFormatter(_zone(), now()),
    )


def _figure(reading: CityReading) -> dict[str, str]:
    return {"The reading": "withdrawn" if reading.inches is None else f"{reading.inches} in"}


@blueprint.route("/<reading_id>", methods=["GET", "POST"])
def correct(reading_id: str) -> ResponseReturnValue:
    form, withdrawn = FigureForm(), "withdraw" in request.form
    reading = find_reading(read(), reading_id)
    form.watch({}, _figure(reading))
    if withdrawn or form.is_valid_post():
        with saving(form) as db:
            inches = None if withdrawn else parse_inches(form.data["inches"])
            Installation.locked(db)
            stored = find_reading(db, reading_id)
            if inches != (Decimal(stored.inches) if stored.inches else None):
                form.check_unchanged({}, _figure(stored))
                form.confirm(*([] if withdrawn else form.amount_questions()))
                correct_reading(db, reading_id, inches, actor().name, now())
            done = "withdrawn" if withdrawn else "corrected"
            flash(f"The reading is {done}. Its old figure is kept.")
            return redirect(url_for(".readings"))
    return form_page(
        "rain/city_gauge_reading.html", form, reading=reading, say=TimeFormatter(_zone(), now())
    )
