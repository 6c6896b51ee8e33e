"""The forms for inspections, rain, earthwork, controls and notices."""

from typing import Any

from inspector.core.languages import tr_later
from inspector.logbook.forms.spec import NOTE, EntryForm, FormField, pick, statement, when
from inspector.models.values import HEAVY_INCHES, MOST_INCHES

ROUND, RAIN, GROUND = "Inspections and repairs", "Rain", "Earthwork and stockpiles"
CONTROLS = "Controls and notices"

NOTICES = {
    "start": "The start of land disturbance",
    "installation": "Controls installed",
    "stormwater_start": "The start of stormwater work",
    "stormwater_completion": "Finished stormwater work",
}
AREA = FormField("area", "Area", source="areas", hint="Leave it empty for the whole site.")
LOT = FormField("lot", "Lot")  # Shown only on a site with lots.
PAPER = FormField("from_paper", "This was made on paper, and I am entering it afterward", "flag")
SETBACK_HINT = "To the nearest lake, stream, wetland, ditch, drainage way or road drain."
CAUSES = {"storm": "A storm", "work": "The work", "unknown": "Unknown"}
METHODS = {
    "mulch": "Mulched",
    "vegetation": "Vegetated",
    "tarp": "Tarped",
    "other": "Other cover",
    "removed": "Removed",
}
TYPES = {"weekly": "Weekly", "rain": "After rain", "other": "Other"}
WEATHER = {word: word for word in ("Clear", "Cloudy", "Rain", "Snow")}
TITLE = FormField(
    "inspector_title",
    "Title",
    required=True,
    hint="Your job, such as superintendent.",
    offer="inspector_title",
    by_rule=True,
)
REPAIRED = pick("Repair", "repaired", "No repair is waiting for a record.")


RAIN_UNIT: dict[str, Any] = {"unit": "in", "unusual_from": HEAVY_INCHES, "most": MOST_INCHES}
# Filled in on an inspection, these are saved as a separate gauge entry.
GAUGE_ON_INSPECTION = (
    FormField("gauge_inches", "Rain in the gauge", "number", **RAIN_UNIT),
    FormField(
        "gauge_start",
        "Gauge last emptied",
        "moment",
        hint=tr_later("Empty it again now."),
        offer="gauge_emptied",
    ),
)


PILE = pick("Stockpile", "stockpiles", "This site has no stockpile on record.")

# fmt: off
FORMS = (
    EntryForm("inspection", ROUND, "Inspection", "Inspect the site", (
        when("Date and time"),
        FormField("inspector", "Inspector", required=True, offer="name"),
        TITLE,
        FormField("qualification", "Qualification", required=True, offer="qualification",
                  hint="The course that you passed, or your certificate.", by_rule=True),
        FormField("snow_covered", "Snow covers the site: a short inspection", "flag", by_rule=True),
        FormField("type", "Type", "choice", True, choices=TYPES, offer="type"),
        FormField("weather", "Weather", "choice", True, choices=WEATHER),
        FormField("phase", "Phase of construction", required=True, source="phases", offer="phase"),
        FormField("earth_worked", "Is earth being worked?", "yes_no", True),
        FormField("discharge", "Water leaving the site", "note", by_rule=True,
                  hint="If any is: where, and its color, odor, solids, foam and sheen."),
        FormField("unsafe_areas", "Areas unsafe to inspect", "note", by_rule=True,
                  hint="Which, and why."),
        PAPER, NOTE,
    ), submit="Sign and save", template="round", signed=True),
    EntryForm("defect", ROUND, "Defect", "Report a defect", (
        LOT,
        FormField("ref", "Control", "pick", source="controls"),
        statement("What is wrong"),
        FormField("off_site", "It damaged adjoining ground, or silted a culvert or sewer", "flag"),
        FormField("significant", "It needs a new control or a major repair", "flag", by_rule=True),
        FormField("delay", "Why it cannot be fixed in the usual time", "note", by_rule=True),
        FormField("fix_by", "To be fixed by the end of", "day", offer="fix_by", city_only=True),
        when("Found"),
    ), facility_title="Finding", facility_task="Add a finding"),
    EntryForm("repair", ROUND, "Repair", "Record a repair", (
        pick("Defect", "defects", "This site has no open defect."),
        FormField("note", "What was done", "note"),
        when("Repaired"),
    )),
    EntryForm("corrective_action", ROUND, "Corrective action", "Sign a corrective action", (
        REPAIRED,
        statement("What was done"),
        FormField("plan_must_change", "Must the pollution prevention plan change?", "yes_no", True),
        TITLE, when(),
    ), submit="Sign and save", signed=True),
    EntryForm("repeat_explained", ROUND, "Repeated fix explained", "Say why a fix is routine", (
        REPAIRED, statement("Why it is still routine maintenance"), when(),
    )),
    EntryForm("sediment", ROUND, "Sediment off the site", "Report sediment off the site", (
        FormField("cause", "Cause", "choice", True, choices=CAUSES),
        LOT,
        FormField("note", "Where it is", "note"),
        when("Found"),
    )),
    EntryForm("cleanup", ROUND, "Clean-up", "Record a clean-up", (
        pick("Sediment", "sediment", "No sediment is waiting to be cleaned up."),
        FormField("note", "What was done", "note"),
        when("Cleaned up"),
    )),
    EntryForm("street_swept", ROUND, "Street swept", "Record street sweeping", (
        FormField("cleans", "This also cleaned up", "picks", source="sediment"),
        when("Swept"), NOTE,
    )),
    EntryForm("gauge", RAIN, "Gauge reading", "Read the rain gauge", (
        FormField("inches", "Rain in the gauge", "number", True, keypad=True, **RAIN_UNIT),
        FormField("start", "Gauge last emptied", "moment", True, offer="gauge_emptied"),
        when("Read"),
        NOTE,
    ), "Empty the gauge after you read it."),
    EntryForm("no_runoff", RAIN, "No-runoff statement", "State that there was no runoff", (
        FormField("start", "From", "moment", True),
        when("To"),
        FormField("snow", "It fell as snow", "flag"),
        FormField("note", "How you know", "note"),
    ), "You state, under your name, that what fell between these times caused no runoff. "
       "Some permits then ask for no inspection. Others excuse it only if it was snow.",
       "Sign and save"),
    EntryForm("work_started", GROUND, "Work started", "Record the start of work", (
        when("Land first disturbed"), NOTE,
    ), "This starts the inspection clocks. Any permit and notice come first."),
    EntryForm("work", GROUND, "Earth worked", "Record earthwork", (AREA, when(), NOTE),
        "A named area gets clocks of its own."),
    EntryForm("work_stopped", GROUND, "Earthwork stopped", "Record that earthwork stopped", (
        AREA, when("Stopped"), NOTE,
    ), "For ground that is finished, or will lie idle so long that it must be stabilized."),
    EntryForm("stabilization_started", GROUND, "Stabilizing started", "Start stabilizing", (
        AREA, FormField("note", "How", "note"), when("Started"),
    )),
    EntryForm("stabilized", GROUND, "Ground stabilized", "Record stabilized ground", (
        AREA, FormField("note", "How", "note"), when(),
    ), "It counts as stabilized until it is worked again."),
    EntryForm("stockpile", GROUND, "Stockpile placed", "Record a stockpile", (
        FormField("name", "Name", required=True, hint="Such as “Topsoil, north end”."),
        LOT,
        FormField("setback_ft", "Distance from water", "number", unit="ft", hint=SETBACK_HINT),
        when("Placed"), NOTE,
    )),
    EntryForm("stockpile_moved", GROUND, "Stockpile moved", "Move a stockpile", (
        PILE,
        FormField("setback_ft", "Distance from water", "number", True, SETBACK_HINT, unit="ft"),
        when("Moved"), NOTE,
    )),
    EntryForm("stockpile_secured", GROUND, "Stockpile secured", "Cover or remove a stockpile", (
        PILE, FormField("method", "How", "choice", True, choices=METHODS), when(), NOTE,
    )),
    EntryForm("control_installed", CONTROLS, "Controls installed", "Add controls", (
        when("Installed"), NOTE,
    ), "Each one joins the checklist of every inspection.", template="controls", page="controls"),
    # No menu offers this one. It corrects a control, and opens links that name one.
    EntryForm("control_installed", "", "Control installed", "Add a control", (
        FormField("practice", "Kind", "choice", True, source="control_types"),
        FormField("name", "Name", required=True, hint="Such as “South silt fence”."),
        FormField("count", "How many", "number", hint="Like controls are checked as one."),
        when("Installed"), NOTE,
    ), "It joins the checklist of every inspection."),
    EntryForm("control_removed", CONTROLS, "Control removed", "Remove a control", (
        pick("Control", "controls", "This site has no control on record."), when("Removed"), NOTE,
    ), "It leaves the checklist."),
    EntryForm("check_retired", CONTROLS, "Check retired", "Retire a check", (
        FormField("practice", "Check", "choice", True, source="checks"),
        statement("Why it never applies here"), when(),
    ), "It leaves this site's inspections. The log and the city's visits still show it.",
        photos="none"),
    EntryForm("check_restored", CONTROLS, "Check restored", "Restore a retired check", (
        pick("Check", "retired", "No check is retired."), when(), NOTE,
    ), photos="none"),
    EntryForm("notice", CONTROLS, "Notice to the city", "Notify the city", (
        FormField("about", "About", "choice", True, choices=NOTICES),
        FormField("refs", "Controls", "picks", True, source="controls",
              only_when=("about", "installation"), when_empty="Add the controls first."),
        FormField("send", "Email this notice to the city", "flag",
              hint="It then counts from when it is sent."),
        when("Given"),
        FormField("note", "Note", "note",
                  hint="If you gave it some other way, say how and to whom."),
    )),
    EntryForm("stormwater_started", CONTROLS, "Stormwater work started",
        "Record the start of stormwater work", (when(), NOTE)),
    EntryForm("stormwater_completed", CONTROLS, "Stormwater work finished",
        "Record finished stormwater work", (when(), NOTE)),
    EntryForm("void", "", "Void", "Void an entry", (statement("Why"), when()),
        "The entry stays in the log, struck through, and counts for nothing. This cannot be "
        "undone.",
        "Void the entry", grave=True, photos="none"),
)
# fmt: on
