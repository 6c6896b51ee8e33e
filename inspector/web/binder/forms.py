"""The form of each kind of document."""

from datetime import date
from typing import Any

from wtforms import BooleanField, FileField, SelectMultipleField

from inspector.core.languages import tr_later
from inspector.logbook.display.document_fields import LABELS
from inspector.models.values import parse_day
from inspector.web.forms.base import PostForm, prose, text
from inspector.web.forms.unlikely_dates import day_questions

ACCEPT = {"accept": "application/pdf,image/*"}
DAYS = ("dated", "expires")
UNUSUAL_DAYS = 6 * 366


def _day(kind: str, name: str, hint: str = "", *, required: bool = False) -> Any:
    return text(LABELS[kind][name], hint, required=required, check=parse_day, type="date")


class DocumentForm(PostForm):
    file = FileField(tr_later("A PDF or a photo"), render_kw=ACCEPT)

    def details(self, kind: str, today: date) -> dict[str, Any]:
        """Return what was typed, once any unlikely date has been confirmed."""
        given, questions = self.given(*LABELS[kind]), []
        for name in (name for name in DAYS if given.get(name)):
            day = given[name] = parse_day(given[name])
            ahead = UNUSUAL_DAYS if name == "expires" else 0
            # A certificate may have been earned decades ago.
            back = None if (kind, name) == ("qualification", "dated") else UNUSUAL_DAYS
            questions += day_questions(self[name], day, today, back=back, ahead=ahead)
        self.confirm(*questions)
        return given


class PermitForm(DocumentForm):
    number = text(LABELS["permit_coverage"]["number"], required=True)
    dated = _day("permit_coverage", "dated")
    expires = _day("permit_coverage", "expires")


class PreventionPlanForm(DocumentForm):
    dated = _day("prevention_plan", "dated")


class AmendmentForm(DocumentForm):
    changes = prose(LABELS["plan_amendment"]["changes"], required=True)
    dated = _day("plan_amendment", "dated", required=True)
    authorized_by = text(LABELS["plan_amendment"]["authorized_by"], required=True)
    refs = SelectMultipleField(LABELS["plan_amendment"]["refs"])


class QualificationForm(DocumentForm):
    holder = text(
        LABELS["qualification"]["holder"],
        tr_later("The name as it is on their inspections."),
        required=True,
        list="inspectors",
    )
    title = text(LABELS["qualification"]["title"], required=True)
    dated = _day("qualification", "dated")
    expires = _day("qualification", "expires")
    everywhere = BooleanField(tr_later("On all my open sites"))


class OtherForm(DocumentForm):
    title = text(LABELS["other_document"]["title"], required=True)
    dated = _day("other_document", "dated")


FORMS: dict[str, type[DocumentForm]] = {
    "permit_coverage": PermitForm,
    "prevention_plan": PreventionPlanForm,
    "plan_amendment": AmendmentForm,
    "qualification": QualificationForm,
    "other_document": OtherForm,
}
