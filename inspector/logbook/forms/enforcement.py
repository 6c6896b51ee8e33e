"""The forms of the city's visits, warnings and orders."""

from inspector.logbook.forms.permits import ASK, PERMIT, TOLD
from inspector.logbook.forms.site import PAPER, WEATHER
from inspector.logbook.forms.spec import NOTE, EntryForm, FormField, pick, statement, when

VISITS, LADDER, AFTER = "Visits and findings", "Warnings and orders", "After an order"
GROUNDS = {
    "no_permit": "Land is being disturbed without a permit",
    "plan_not_followed": "The erosion control plan is not being followed",
    "conditions_not_met": "The permit's conditions are not being met",
}
VISIT_TYPES = {
    "routine": "Routine",
    "follow_up": "Follow-up or reinspection",
    "complaint": "Complaint",
    "final": "Final",
}
SERVICE = {
    "hand": "By hand",
    "certified_mail": "Certified mail",
    "email": "Email",
    "other": "Other",
}
OUTCOMES = {word: word.capitalize() for word in ("upheld", "modified", "reversed", "withdrawn")}

FOUND = statement("What was found")
LAPSES = FormField("duties", "Lapsed duties", "picks", source="lapses")
DEMAND = (
    FOUND,
    LAPSES,
    FormField("remedy", "What must be done", "note", True),
    FormField("fix_by", "To be done by the end of", "day", offer="fix_by"),
    when("Issued"),
)
FINDING = pick("Finding", "findings", "This site has no open finding.")
ORDER = pick("Order", "orders", "No order is in force on this site.")
UNLIFTED = pick("Order", "unlifted", "This site has no order to lift.")
PAPER_FIELD = pick("Paper", "papers", "The city has issued no warning or order here.")
GIVEN_TO = FormField("given_to", "Given to", required=True)

# fmt: off
FORMS = (
    EntryForm("city_visit", VISITS, "City visit", "Record a city visit", (
        when("Date and time"),
        FormField("inspector", "Inspector", required=True, offer="name"),
        FormField("type", "Type", "choice", True, choices=VISIT_TYPES, offer="visit_type"),
        FormField("weather", "Weather", "choice", choices=WEATHER),
        FormField("earth_worked", "Is earth being worked?", "yes_no", True),
        PAPER, NOTE,
    ), "Answer the checks that you made. A city visit does not count as the permittee's "
       "inspection. The crew can read all that you write here.", "Sign and save",
       template="round", signed=True,
       facility_title="Facility inspection", facility_task="Inspect the facility"),
    EntryForm("fix_accepted", VISITS, "Repair accepted", "Accept the repair", (
        FINDING, when(), NOTE,
    ), "This closes the finding, as of when its repair was reported.", "Accept the repair"),
    EntryForm("fix_rejected", VISITS, "Repair rejected", "Reject the repair", (
        pick("Finding", "fixes", "No repair is waiting for review."), statement("Why"),
        FormField("fix_by", "New deadline", "day", hint="Leave it empty to keep the present one."),
        when(),
    ), "The finding stays open, and the crew is emailed.", "Reject the repair"),
    EntryForm("verbal_warning", LADDER, "Verbal warning", "Record a verbal warning", (
        GIVEN_TO, statement("What was said"), when("Given"),
    )),
    EntryForm("written_warning", LADDER, "Written warning", "Issue a written warning", DEMAND,
        TOLD, "Issue the warning", offline=False,
        lead="This site does not meet the city's erosion control requirements. Put it right, or "
             "the city may take further action."),
    EntryForm("violation_notice", LADDER, "Notice of violation", "Issue a notice of violation",
        DEMAND, TOLD, "Issue the notice", grave=True, offline=False,
        lead="The city has found this site in violation of its erosion control requirements."),
    EntryForm("citation", LADDER, "Citation", "Record a citation", (
        FOUND, LAPSES, GIVEN_TO,
        FormField("number", "Citation number"),
        FormField("amount", "Forfeiture", "number", unit="$"),
        when("Issued"),
    ), "The citation itself is written on the court's form. This is the log's record of it.",
        grave=True, offline=False,
        lead="The city has issued a citation for this site. This is a record of it, not the "
             "citation itself."),
    EntryForm("stop_work", LADDER, "Stop-work order", "Draft a stop-work order", (
        FormField("grounds", "Grounds", "choices", True, choices=GROUNDS),
        FOUND, LAPSES,
        FormField("allowed", "Corrective work still allowed", "note"),
        FormField("lifts", "What will lift the order", "note"),
        FormField("parcel", "Parcel"), FormField("owner", "Owner"),
        when("Issued"),
    ), "The order stops all construction on the site. Its crew, permittee and owner are "
       "emailed at once.", "Save the order", grave=True, offline=False, staff_page="orders/new",
        lead="All construction on this site must stop now. It may resume only when the city "
             "lifts this order in writing."),
    EntryForm("permit_revoked", LADDER, "Permit revoked", "Revoke a permit", (
        PERMIT, FOUND, LAPSES, when("Revoked"),
    ), TOLD, "Revoke the permit", grave=True, offline=False,
        lead="The permit below is revoked. Work under it must stop. The site's controls must "
             "still be inspected and maintained."),
    EntryForm("referred", LADDER, "Referred to the attorney", "Refer to the attorney", (
        statement("What is referred", "The crew can read this. Keep advice in a staff note."),
        when("Referred"),
    ), offline=False),
    EntryForm("city_work", LADDER, "Work done by the city", "Record work done by the city", (
        statement("What was done"), FormField("cost", "Cost", "number", True, unit="$"),
        when("Done"),
    ), offline=False),
    EntryForm("deposit_forfeited", LADDER, "Deposit forfeited", "Record a forfeited deposit", (
        statement("Why"), FormField("amount", "Amount", "number", True, unit="$"), when(),
    ), offline=False),
    EntryForm("order_posted", AFTER, "Order posted", "Record the posting", (
        ORDER, FormField("note", "Where it is posted", "note"), when("Posted"),
    ), "Photograph the placard where it stands.", photos="required"),
    EntryForm("served", AFTER, "Served", "Record service", (
        PAPER_FIELD,
        FormField("recipient", "Recipient", required=True, source="parties"),
        FormField("method", "How", "choice", True, choices=SERVICE),
        FormField("reference", "Tracking number or address"),
        when("Served"), NOTE,
    ), "Record each recipient separately. The email sent at issue does not count as service."),
    EntryForm("stop_work_lifted", AFTER, "Stop-work order lifted", "Lift the order", (
        UNLIFTED, FormField("note", "Why it is lifted", "note"), when("Lifted"),
    ), TOLD, "Lift the order", offline=False,
        lead="The stop-work order below is lifted. Any other order stands."),
    EntryForm("permit_reinstated", AFTER, "Permit reinstated", "Reinstate a permit", (
        pick("Revocation", "revocations", "No permit is revoked here."), when("Reinstated"), NOTE,
    ), TOLD, "Reinstate the permit", offline=False,
        lead="The permit is reinstated, with its conditions and its last valid day unchanged."),
    EntryForm("appealed", AFTER, "Appeal filed", "Record an appeal", (
        PAPER_FIELD, FormField("appellant", "Filed by", required=True, source="parties"),
        when("Filed"), NOTE,
    ), "An appeal alone stays nothing.", offline=False),
    EntryForm("appeal_decided", AFTER, "Appeal decided", "Record an appeal's outcome", (
        pick("Appeal", "appeals", "No appeal is pending."),
        FormField("outcome", "Outcome", "choice", True, choices=OUTCOMES), when("Decided"), NOTE,
    ), "This changes no order by itself. A designee lifts or corrects it.", offline=False),
    EntryForm("order_stayed", AFTER, "Order stayed", "Record a stay", (
        ORDER, FormField("granted_by", "Granted by", required=True), when("Stayed"), NOTE,
    ), "While it is stayed, the order is not in force.", offline=False),
    EntryForm("stay_ended", AFTER, "Stay ended", "End a stay", (
        pick("Stay", "stays", "No order is stayed."), when("Ended"), NOTE,
    ), "The order is in force again, unless it has been lifted.", offline=False),
    EntryForm("acknowledged", ASK, "Receipt acknowledged", "Acknowledge receipt", (
        pick("Paper", "unacknowledged", "There is nothing to acknowledge."), when(), NOTE,
    ), "You state, under your name, that you have received it. That is not an admission.",
        "Sign and save", photos="none"),
    EntryForm("reinspection_requested", ASK, "Reinspection requested", "Ask for a reinspection", (
        statement("What has been fixed"), when("Asked"),
    ), "An order stays in force until the city lifts it in writing.", "Send the request"),
)
# fmt: on
