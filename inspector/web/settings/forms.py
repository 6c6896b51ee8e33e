"""Forms for the city's settings."""

import re
from datetime import date
from decimal import Decimal
from typing import Any

from wtforms import BooleanField, FileField, StringField

from inspector.core.formatting import full_date
from inspector.core.settings import tile_template
from inspector.models.logfile import CityRules, RuleText, RuleValue
from inspector.models.values import parse_day
from inspector.rain.feeds.airport import station_id
from inspector.rules.books.loader import IN_FORCE, STATE_BOOK, Rule, Value
from inspector.web.forms.base import PostForm, prose, text
from inspector.web.sites.forms import CalendarForm, zone_field


def effective_date() -> StringField:
    hint = "Deadlines that began before this day stay as they were."
    return text("In effect from", hint, required=True, check=parse_day, type="date")


class LetterheadForm(PostForm):
    name = text("Name", "Such as “City of Whitewater”.", required=True)
    letterhead = prose("Letterhead", "Department, address and phone.", limit=400)
    file = FileField("Seal or logo", description="A PNG or JPEG.", render_kw={"accept": "image/*"})
    no_logo = BooleanField("Remove the present logo")
    director = text("Who has the authority", "Designees sign for this office.", required=True)
    timezone = zone_field()


class WordingForm(PostForm):
    ordinance = prose("Ordinance", "Its citation. Printed on warnings, notices and orders.")
    order_basis = prose("Authority for a stop-work order")
    waiting_period = prose("What follows if an order is ignored", "With any waiting period.")
    penalties = prose("Penalties")
    appeal = prose("How to appeal", "To whom, and within how long.")
    rulebook_title = text("Title of the city's requirements", "Leave it empty for Whitewater's.")
    practices_source = text("Where the site-wide practices come from", required=True)


class HolidaysForm(CalendarForm):
    since = effective_date()


class MapForm(PostForm):
    tiles_url = text(
        "Tile address",
        "With {z}, {x} and {y}. Leave it empty for the server's own setting.",
        check=tile_template,
    )


class AirportForm(PostForm):
    airport = text(
        "Airport id",
        "Near Whitewater: JVL (Janesville, 21 miles), RYV (Watertown, 23), BUU (Burlington, 24) "
        "or MSN (Madison, 37).",
        check=station_id,
    )


class RuleForm(PostForm):
    """The fields that every rule has. `rule_form` adds one for each of the rule's values."""

    in_force = BooleanField("This rule applies")
    since = effective_date()
    source = text(
        "Source of the new figures",
        "An ordinance or permit section. With none, they are shown as assumed.",
    )
    citation = text("Citation", required=True)
    summary = prose(
        "What it requires",
        "In your own words. If it quotes a figure that you changed, change it here too.",
        required=True,
    )

    def laid_over(self, rules: CityRules, rule: Rule) -> CityRules:
        since, source = parse_day(self.since.data), self.source.data or None
        values = {name: Decimal(self[name].data) for name in settable(rule)}
        changed = {
            name: amount
            for name, amount in values.items()
            if amount != (held := rule.values[name].on(since)).value
            or (source and held.assumed and self[f"{name}_sourced"].data)
        }
        if "in_force" in self and self.in_force.data != rule.in_force(since):
            changed[IN_FORCE] = Decimal(self.in_force.data)
        figures = [
            RuleValue(rule=rule.id, name=name, value=amount, since=since, source=source)
            for name, amount in changed.items()
        ]
        texts = rules.texts
        if "citation" in self and (self.citation.data, self.summary.data) != (
            rule.citation,
            rule.summary,
        ):
            own = RuleText(rule=rule.id, **self.given("citation", "summary"))
            texts = (*(each for each in texts if each.rule != rule.id), own)
        return rules.model_copy(update={"values": (*rules.values, *figures), "texts": texts})


def settable(rule: Rule) -> dict[str, Value]:
    """Return the values that the city may change. In state rules, only assumed ones qualify."""
    return {
        name: value
        for name, value in rule.values.items()
        if rule.book != STATE_BOOK or value.figures[0].assumed
    }


def _amount_field(value: Value) -> StringField:
    def check(typed: str) -> None:
        if not re.fullmatch(r"\d{1,4}(\.\d{1,2})?|\.\d{1,2}", typed, re.ASCII):
            raise ValueError("Give a plain number, like 7 or 0.5.")
        value.check(Decimal(typed))

    return text(value.label, required=True, check=check, inputmode="decimal")


def rule_form(rule: Rule, today: date) -> RuleForm:
    fields: dict[str, object] = {}
    for name, value in settable(rule).items():
        fields[name] = _amount_field(value)
        fields[f"{name}_sourced"] = BooleanField("The source below confirms this figure as it is")
    if rule.book == STATE_BOOK:
        fields |= dict.fromkeys(("in_force", "citation", "summary"))
    form: RuleForm = type("OneRuleForm", (RuleForm,), fields)(
        **rule_values(rule, today), since=today.isoformat()
    )
    return form


def rule_values(rule: Rule, today: date) -> dict[str, Any]:
    figures = {name: str(value.on(today).value) for name, value in rule.values.items()}
    words = {"citation": rule.citation, "summary": rule.summary}
    return {**figures, **words, "in_force": rule.in_force(today)}


def figures_to_come(rules: CityRules, rule: Rule, today: date) -> dict[str, str]:
    """Describe a rule's figures that take effect later, which its form does not show."""
    later = [
        f"{one.name.replace('_', ' ')} {one.value} from {full_date(one.since)}"
        for one in reversed(rules.values)
        if one.rule == rule.id and one.since and one.since > today
    ]
    return {"What takes effect later": "; ".join(later)}
