"""What to call an entry where another one points at it."""

from inspector.models.entries import ControlInstalled, Defect, Entry, Sediment, Stockpile
from inspector.rules.clocks.ground import defect_name
from inspector.rules.facts import Facts
from inspector.rules.wording import one_line
from inspector.web.field.forms import FORMS

WITHOUT_FORM = {
    "site_changed": "Site details changed",
    "plan": "Plan uploaded",
    "pin": "Pinned on the plan",
}


def title_of(kind: str) -> str:
    return FORMS[kind].title if kind in FORMS else WITHOUT_FORM[kind]


def name_of(entry: Entry, facts: Facts) -> str:
    if isinstance(entry, ControlInstalled):
        return one_line(entry.label)
    if isinstance(entry, Stockpile):
        return one_line(entry.name)
    if isinstance(entry, Defect):
        return defect_name(entry, facts)
    if isinstance(entry, Sediment) and entry.note:
        return one_line(entry.note)
    return f"{title_of(entry.kind)}, {facts.say.stamp(entry.at)}"


def name_by_id(entry_id: str, facts: Facts) -> str:
    return name_of(facts.history.as_counted(facts.history.thread(entry_id)), facts)
