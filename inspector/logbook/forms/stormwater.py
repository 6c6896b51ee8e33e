"""The forms that finish a stormwater permit."""

from inspector.logbook.forms.permits import TOLD
from inspector.logbook.forms.spec import NOTE, EntryForm, FormField, when

FINISHING = "Finishing the stormwater permit"
GUARANTEES = {
    "performance_bond": "Performance bond",
    "maintenance_bond": "Maintenance bond",
    "surety_bond": "Surety bond",
    "letter_of_credit": "Irrevocable letter of credit",
    "other": "Another guarantee",
}

# fmt: off
FORMS = (
    EntryForm("as_built_certified", FINISHING, "Certified as built",
        "Record the as-built certification", (
        FormField("engineer", "Engineer", required=True),
        FormField("license", "License number", required=True),
        FormField("departures", "Where the work departs from the plan", "note"),
        when("Certified"), NOTE,
    ), template="as_built", offline=False),
    EntryForm("stormwater_inspected", FINISHING, "Final stormwater inspection",
        "Record the final inspection", (
        FormField("passed", "The practices agree with the approved plan", "yes_no", True),
        FormField("note", "Findings", "note", hint="If they do not, say what must be fixed."),
        when("Inspected"),
    ), TOLD, offline=False,
        lead="The city has inspected the finished stormwater practices, with the result below."),
    EntryForm("guarantee_held", FINISHING, "Financial guarantee", "Record a guarantee", (
        FormField("form", "Kind", "choice", True, choices=GUARANTEES),
        FormField("amount", "Amount", "number", True, unit="$"),
        FormField("expires", "Expires", "day", unusual_from=5 * 365),
        FormField("issuer", "Bank or surety"),
        FormField("note", "Terms of its release", "note"),
        when("Received"),
    ), "A renewed or reduced guarantee takes the place of the last one.", offline=False),
    EntryForm("guarantee_released", FINISHING, "Guarantee released", "Release the guarantee", (
        when("Released"), NOTE,
    ), TOLD, "Release the guarantee", grave=True, offline=False,
        lead="The city releases the financial guarantee for this site's stormwater permit."),
    EntryForm("maintenance_assigned", FINISHING, "Maintenance handed over",
        "Hand over maintenance", (
        FormField("facility", "Practice", required=True, source="facilities"),
        FormField("keeper", "Maintained from now on by", required=True, source="keepers"),
        when("Handed over"), NOTE,
    ), TOLD, offline=False,
        lead="The maintenance of the practice below passes from the permittee as set out here."),
)
# fmt: on
