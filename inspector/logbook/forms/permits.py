"""The forms for the permittee's requests and the city's decisions on a permit."""

from inspector.logbook.forms.site import AREA
from inspector.logbook.forms.spec import NOTE, EntryForm, FormField, pick, statement, when
from inspector.models.entries import FINAL_COVER_PERCENT

ASK, PERMITS = "Ask the city", "The permit"
PERMIT = FormField(
    "permit", "Permit", "choice", True,
    choices={"erosion": "Erosion control", "stormwater": "Stormwater"},
)  # fmt: skip
CONDITIONS = FormField(
    "special_conditions", "Special conditions", "note", hint="They head every inspection."
)
DUTY = FormField(
    "duty", "Duty", "pick", True, source="waivable",
    hint="The city cannot waive the state's rules, nor a permit's term.",
    when_empty="This site has no duty that the city can waive.",
)  # fmt: skip
REASONS = {
    "idle": "The ground has been lying idle",
    "seeding_deadline": "Grading is going on past the seeding deadline",
}
BASES = {"cover": "Plant cover", "equivalent": "Equivalent measures"}
NO_CASE = {
    "unfounded": "No land is being disturbed",
    "exempt": "The work needs no permit",
    "duplicate": "The site has another log",
}
TOLD = "The site's crew, permittee and owner are emailed."
WAITS = "Every deadline keeps running until the city answers."

# fmt: off
FORMS = (
    EntryForm("extension_requested", ASK, "Extension requested", "Ask for an extension", (
        PERMIT, FormField("until", "Last day wanted", "day", True, unusual_from=2 * 365),
        statement("Why"), when("Asked"),
    ), WAITS, "Send the request", offline=False),
    EntryForm("modification_requested", ASK, "Plan change requested", "Ask to change the plan", (
        PERMIT, statement("What would change, and why"), when("Asked"),
    ), "Follow the approved plan until the city agrees in writing.", "Send the request",
        offline=False),
    EntryForm("waiver_requested", ASK, "Waiver requested", "Ask for a waiver", (
        DUTY, statement("Why"), when("Asked"),
    ), WAITS, "Send the request", offline=False),
    EntryForm("close_out_requested", ASK, "Close-out requested", "Ask for close-out", (
        FormField("note", "How the site is stabilized", "note"), when("Asked"),
    ), WAITS, "Send the request", offline=False),
    EntryForm("permit_issued", PERMITS, "Permit issued", "Record a permit", (
        PERMIT,
        FormField("number", "Number"),
        when("Issued"),
        FormField("building_permit_expires", "Building permit expires", "day",
              hint="The erosion control permit lasts at least this long.",
              only_when=("permit", "erosion"), unusual_from=3 * 365),
        CONDITIONS,
        NOTE,
    ), offline=False),
    EntryForm("notice_received", PERMITS, "Notice received", "Mark a notice received", (
        pick("Notice", "notices", "No notice is waiting."), when("Received"), NOTE,
    ), photos="none", offline=False),
    EntryForm("permit_extended", PERMITS, "Permit extended", "Extend a permit", (
        PERMIT,
        FormField("until", "New last valid day", "day", True, unusual_from=2 * 365),
        FormField("added_controls", "Added controls", "note", hint="Any that it depends on."),
        CONDITIONS, when("Granted"), NOTE,
    ), TOLD, "Grant the extension", offline=False,
        lead="The permit is extended on the terms below. Its other conditions stand."),
    EntryForm("modification_approved", PERMITS, "Plan change approved", "Approve a plan change", (
        PERMIT,
        FormField("ref", "Request", "pick", source="modifications"),
        statement("What is approved"), CONDITIONS, when("Approved"),
    ), TOLD, "Approve the change", offline=False,
        lead="The approved plan may be changed as set out below, and in no other way."),
    EntryForm("request_refused", PERMITS, "Request refused", "Refuse a request", (
        pick("Request", "requests", "No request is waiting."), statement("Why"), when("Refused"),
    ), TOLD, "Refuse the request", offline=False,
        lead="The request below is refused. The permit and its deadlines stand as they were."),
    EntryForm("stabilization_ordered", PERMITS, "Order to stabilize", "Order stabilization", (
        FormField("reason", "Reason", "choice", True, choices=REASONS),
        AREA,
        FormField("fix_by", "To be stabilized by the end of", "day", True),
        FormField("note", "What is required", "note"), when("Ordered"),
    ), TOLD, "Issue the order", offline=False,
        lead="You are ordered to stabilize the disturbed ground temporarily, as set out below."),
    EntryForm("duty_waived", PERMITS, "Duty waived", "Waive a duty", (
        DUTY, statement("Reason"), when("Waived"),
    ), TOLD, "Waive the duty", offline=False,
        lead="The city waives the one duty named below. This does not affect any state rule."),
    EntryForm("no_runoff_rejected", PERMITS, "No-runoff statement rejected",
        "Reject a no-runoff statement", (
        pick("Statement", "statements", "This site has no such statement standing."),
        statement("Why"), when("Rejected"),
    ), "The inspection that it excused is owed again, with its first deadline.",
        "Reject the statement", offline=False),
    EntryForm("inspections_suspended", PERMITS, "Inspections suspended", "Suspend inspections", (
        FormField("since", "First day", "day", True),
        FormField("until", "Last day", "day", True),
        statement("Why the site is inactive"), when("Granted"),
    ), "This pauses the city's weekly and rain inspections. The state's go on. To end it early, "
       "correct its last day.", "Suspend them", offline=False,
        lead="The city's weekly and rain inspections are not required on the days below, while "
             "the site is inactive. This does not affect any state rule."),
    EntryForm("permit_transferred", PERMITS, "Permit transferred", "Transfer to a new permittee", (
        FormField("permittee_name", "New permittee", required=True),
        FormField("permittee_email", "New permittee's email"),
        when("Transferred"), NOTE,
    ), offline=False, staff_page="transfer",
        lead="The site's permits pass to the new permittee, with their conditions and every "
             "duty that is still open."),
    EntryForm("closed_out", PERMITS, "Closed out", "Close out the site", (
        FormField("basis", "Stabilized by", "choice", True, choices=BASES),
        FormField("cover_percent", "Plant cover", "number", True, unit="%",
              hint=f"At least {FINAL_COVER_PERCENT}%, uniform and perennial, on unpaved ground.",
              only_when=("basis", "cover")),
        FormField("equivalent", "Equivalent measures", "note", True,
                  only_when=("basis", "equivalent")),
        FormField("controls_removed", "Temporary controls are removed", "yes_no", True),
        when("Confirmed"), NOTE,
    ), "This confirms final stabilization. It ends every clock except the stormwater permit's.",
        "Close out the site", grave=True, offline=False,
        lead="The city confirms that this site has reached final stabilization. Erosion control "
             "inspections are no longer required. Keep the log."),
    EntryForm("record_closed", PERMITS, "Closed with no permit", "Close a site with no permit", (
        FormField("reason", "Why", "choice", True, choices=NO_CASE), when("Closed"), NOTE,
    ), "This ends its clocks. It is not a close-out, and confirms nothing about the ground.",
        "Close the site", offline=False),
)
# fmt: on
