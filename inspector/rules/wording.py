"""The English of each duty's message: a short phrase, and one sentence with its figures.

Each is whole, so that it can be translated. The city's own visits are English only.
"""

from typing import NamedTuple

from inspector.core.languages import tr_later


class Wording(NamedTuple):
    about: str
    why: str


WORDS = {
    "whole_site": tr_later("the site"),
    "weekly": tr_later("weekly"),
    "routine": tr_later("routine"),
    "storm": tr_later("from a storm"),
    "work": tr_later("from the work"),
    "unknown": tr_later("of unknown cause"),
    "erosion": tr_later("erosion control permit"),
    "stormwater": tr_later("stormwater permit"),
    "written_warning": tr_later("written warning"),
    "violation_notice": tr_later("notice of violation"),
    "clocks_started": "clocks started",
    "last_visited": "last visited",
    "last_inspected": "last inspected",
    "registered": "added to the register",
    "findings_made": "findings made",
    "close_out_requested": "close-out requested",
    "frozen_working": tr_later("while it is frozen"),
    "frozen_idle": tr_later("while it is frozen"),
    "stabilized": tr_later("while it is stabilized"),
    "dry_season": tr_later("in the dry season"),
    "significant": tr_later("It needs a new control or a major repair"),
    "delayed": tr_later("The log says why it cannot be mended sooner"),
    "off_site": tr_later("It lies off the site"),
    "control": tr_later("This kind of control is given longer"),
}

DUTIES = {
    "routine.first": Wording(
        tr_later("{pace:word}, clocks started {since:day}"),
        tr_later(
            "The site's clocks started on {since:day}, so the next inspection is due "
            "{allowed:within}."
        ),
    ),
    "routine.rule_began": Wording(
        tr_later("{pace:word}, rule began {since:day}"),
        tr_later(
            "This rule began to cover the site on {since:day}, so the next inspection is due "
            "{allowed:within}."
        ),
    ),
    "routine.in_app": Wording(
        tr_later("{pace:word}, in the app from {since:day}"),
        tr_later(
            "The log is kept in the app from {since:day}, so the next inspection is due "
            "{allowed:within}."
        ),
    ),
    "routine.paper": Wording(
        tr_later("{since:day} to {last:day}"),
        tr_later("The paper log must show an inspection from {since:day} to {last:day}."),
    ),
    "routine.inspection": Wording(
        tr_later("{pace:word}, last inspected {since:day}"),
        tr_later(
            "The site was inspected on {since:day}, so the next inspection is due {allowed:within}."
        ),
    ),
    "routine.duty_waived": Wording(
        tr_later("{pace:word}, last one waived {since:day}"),
        tr_later(
            "The city waived an inspection on {since:day}, so the next inspection is due "
            "{allowed:within}."
        ),
    ),
    "routine.inspections_suspended": Wording(
        tr_later("{pace:word}, resumed {since:day}"),
        tr_later(
            "Inspections resumed after a suspension on {since:day}, so the next inspection is "
            "due {allowed:within}."
        ),
    ),
    "routine.frozen": Wording(
        tr_later("{pace:word}, resumed {since:day}"),
        tr_later(
            "Inspections resumed after the frost on {since:day}, so the next inspection is due "
            "{allowed:within}."
        ),
    ),
    "routine.slower_schedule": Wording(
        tr_later("{pace:word}, resumed {since:day}"),
        tr_later(
            "Inspections resumed on {since:day}, so the next inspection is due {allowed:within}."
        ),
    ),
    "routine.slowed": Wording(
        tr_later("slower schedule, counted from {since:day}"),
        tr_later(
            "The site is inspected less often {period:word}, so the next inspection is due "
            "{allowed:within} of {since:day}."
        ),
    ),
    "routine.resumed": Wording(
        tr_later("{pace:word}, usual schedule resumed {since:day}"),
        tr_later(
            "The usual schedule resumed on {since:day}, so the next inspection is due "
            "{allowed:within}."
        ),
    ),
    "rain": Wording(
        tr_later("{inches:inches} of rain on {opened:day}"),
        tr_later(
            "By {sources:sources}, {inches:inches} fell, reaching {threshold:inches} "
            "{opened:at}, so an inspection is due {allowed:within}."
        ),
    ),
    "rain.more_than": Wording(
        tr_later("{inches:inches} of rain on {opened:day}"),
        tr_later(
            "By {sources:sources}, {inches:inches} fell, passing {threshold:inches} "
            "{opened:at}, so an inspection is due {allowed:within}."
        ),
    ),
    "rain.storm_end": Wording(
        tr_later("{inches:inches} of rain on {opened:day}"),
        tr_later(
            "By {sources:sources}, {inches:inches} fell in a storm that ran to {stop:moment}, "
            "so an inspection is due {allowed:within} of its end."
        ),
    ),
    "rain.total": Wording(
        tr_later("{inches:inches} of rain by {opened:day}"),
        tr_later(
            "By {sources:sources}, {inches:inches} fell between {start:moment} and "
            "{opened:moment}; the timing is unknown, so an inspection is due {allowed:within} "
            "of the reading."
        ),
    ),
    "rain.overlap": Wording(
        tr_later("up to {most:inches} of rain by {opened:day}"),
        tr_later(
            "By {sources:sources}, readings that overlap between {start:moment} and "
            "{opened:moment} add up to {most:inches}, or to {inches:inches} if they are of the "
            "same water, so an inspection is advised."
        ),
    ),
    "rain.split": Wording(
        tr_later("up to {most:inches} of rain by {opened:day}"),
        tr_later(
            "By {sources:sources}, {first:inches} and then {later:inches} fell between "
            "{start:moment} and {opened:moment}, and {threshold:inches} of it may have come "
            "within {window} hours, so an inspection is advised."
        ),
    ),
    "snowmelt": Wording(
        tr_later("snowmelt from {inches:inches} of snow on {fell:day}"),
        tr_later(
            "Meltwater from the {inches:inches} of snow of {fell:day} left the site {seen:at}, "
            "so an inspection is due {allowed:within}."
        ),
    ),
    "discharge": Wording(
        tr_later("a discharge on {seen:day}"),
        tr_later("Water left the site {seen:at}, so an inspection is due {allowed:within}."),
    ),
    "daily_dewatering": Wording(
        tr_later("dewatering on {day:day}"),
        tr_later(
            "The log shows dewatering on {day:day}, so it is inspected that day, during the "
            "discharge."
        ),
    ),
    "daily_gauge": Wording(
        tr_later("the reading for {day:day}"),
        tr_later("The gauge is read each day, so a reading is due on {day:day}."),
    ),
    "repair": Wording(
        "{defect:listed}",
        tr_later("A defect was found {found:at}, so its repair is due {allowed:within}."),
    ),
    "repair.longer": Wording(
        "{defect:listed}",
        tr_later(
            "A defect was found {found:at}. {reason:word}, so its repair is due {allowed:within}."
        ),
    ),
    "repeat_repair": Wording(
        tr_later("{defect:listed}, repair no. {times}"),
        tr_later(
            "This control has been repaired {times} times. If it was the same fix in the same "
            "place, log it as corrective action, or say why it is still routine."
        ),
    ),
    "action_log": Wording(
        "{defect:listed}",
        tr_later(
            "A significant repair was finished {repaired:at}, so its signed record is due "
            "{allowed:within}."
        ),
    ),
    "finding": Wording(
        "{defect:listed}",
        tr_later(
            "The city found this on {found:day} and wants it fixed by the end of {last:day}. "
            "Report the repair with a photo; only the city closes it."
        ),
    ),
    "remedy": Wording(
        "{letter:word}{number}: {remedy}",
        tr_later(
            "The city's {letter:word}{number} of {sent:day} asks for this by the end of "
            "{last:day}. Report the repair with a photo; only the city closes it."
        ),
    ),
    "stabilization_order": Wording(
        tr_later("{area:area}, ordered {ordered:day}"),
        tr_later(
            "On {ordered:day} the city ordered {area:area} stabilized by the end of {last:day}."
        ),
    ),
    "sediment": Wording(
        tr_later("sediment off the site, {cause:word}"),
        tr_later(
            "Sediment {cause:word} was found off the site on {found:day}, so it must be gone by "
            "the end of {last:day}."
        ),
    ),
    "sediment.described": Wording(
        "{note:listed}",
        tr_later(
            "Sediment {cause:word} was found off the site on {found:day}, so it must be gone by "
            "the end of {last:day}."
        ),
    ),
    "stockpile": Wording(
        tr_later("{name:lot}, piled {placed:day}"),
        tr_later(
            "The stockpile was placed on {placed:day} and must be covered before it turns "
            "{days} days old on {turns:day}."
        ),
    ),
    "setback": Wording(
        tr_later("{name:lot} is {feet} ft from water or drainage"),
        tr_later(
            "The stockpile stands {feet} ft from water or drainage, and {least} ft is the least "
            "allowed."
        ),
    ),
    "idle": Wording(
        tr_later("no work logged on {area:area} since {since:day}"),
        tr_later(
            "With no work on {area:area} after {since:day}, it has been idle more than "
            "{allowed:span} once {last:day} ends, and must be stabilized by then."
        ),
    ),
    "idle.advice": Wording(
        tr_later("no work logged on {area:area} since {since:day}"),
        tr_later(
            "With no work on {area:area} after {since:day}, it has been idle more than "
            "{allowed:span} once {last:day} ends, and the city may order it stabilized."
        ),
    ),
    "stabilize_start": Wording(
        tr_later("work on {area:area} stopped {since:day}"),
        tr_later(
            "Work on {area:area} stopped on {since:day}, so stabilizing must start "
            "{allowed:within}."
        ),
    ),
    "stabilize_finish.start": Wording(
        tr_later("{area:area}, begun {since:day}"),
        tr_later(
            "Stabilizing {area:area} began on {since:day}, so it must be finished {allowed:within}."
        ),
    ),
    "stabilize_finish.work_stopped": Wording(
        tr_later("work on {area:area} stopped {since:day}"),
        tr_later(
            "Work on {area:area} stopped on {since:day}, so it must be stabilized {allowed:within}."
        ),
    ),
    "start_notice": Wording(
        tr_later("work started {started:day}"),
        tr_later("Work started {started:at}, and the city was owed {hours} hours' notice."),
    ),
    "install_notice": Wording(
        tr_later("{control:listed} installed {installed:day}"),
        tr_later(
            "The control was installed on {installed:day}, and the city is owed notice within "
            "{days} days."
        ),
    ),
    "install_notice.several": Wording(
        tr_later("{control:listed} 1 to {count} installed {installed:day}"),
        tr_later(
            "The control was installed on {installed:day}, and the city is owed notice within "
            "{days} days."
        ),
    ),
    "stormwater_start_notice": Wording(
        tr_later("stormwater work started {day:day}"),
        tr_later(
            "Stormwater work started on {day:day}, and the city was owed {days} business days' "
            "notice."
        ),
    ),
    "stormwater_completion_notice": Wording(
        tr_later("stormwater work finished {day:day}"),
        tr_later(
            "Stormwater work was finished on {day:day}, and the city is owed notice within "
            "{days} business days."
        ),
    ),
    "no_permit": Wording(
        tr_later("work started {started:day} with no permit on record"),
        tr_later("Work started {started:at} with no erosion control permit on record."),
    ),
    "permit.issued": Wording(
        tr_later("{permit:word} issued {issued:date}"),
        tr_later(
            "The {permit:word} was issued on {issued:date} and runs for {length:span}, through "
            "{last:date}."
        ),
    ),
    "permit.with_building": Wording(
        tr_later("{permit:word} issued {issued:date}"),
        tr_later(
            "The {permit:word} was issued on {issued:date} and runs as long as the building "
            "permit, through {last:date}."
        ),
    ),
    "permit.extended": Wording(
        tr_later("{permit:word} extended {issued:date}"),
        tr_later("The {permit:word} was extended on {issued:date}, through {last:date}."),
    ),
    "visit": Wording(
        "{cause:word} {since:day}",
        "{cause:Word} {since:day}, so the city's visit is due {allowed:within}.",
    ),
    "late_grading": Wording(
        "earth worked {worked:day}",
        "Earth was worked on {worked:day}, after the seeding deadline of {deadline:day}.",
    ),
    "note.not_in_binder": Wording(
        "", tr_later("The city did not find it in the binder on {day:day}.")
    ),
    "note.not_looked": Wording(
        "", tr_later("The log is on paper, and no visit since the deadline has found it undone.")
    ),
    "note.airport": Wording(
        "", tr_later("It rests on the airport's figure, so it cannot be cited.")
    ),
    "note.radar": Wording(
        "", tr_later("The permit names a gauge or a weather station, not radar.")
    ),
    "note.moved": Wording(
        "", tr_later("That time falls outside work, so it runs to the end of {last:day}.")
    ),
    "note.untimed": Wording(
        "", tr_later("No time was recorded, so the hours count from the end of that day.")
    ),
    "note.between": Wording(
        "", tr_later("The next day had as much rain, so this day's inspection is excused.")
    ),
    "note.expired": Wording(
        "", tr_later("The edition ended on {until:date}, and is assumed to go on.")
    ),
    "note.lot_active": Wording(
        "", tr_later("The lot is assumed to have been worked when it was marked active.")
    ),
    "note.lot_worked": Wording(
        "", tr_later("That day's work on the whole site is assumed to have included this lot.")
    ),
    "note.rejected": Wording("", tr_later("It rejected a repair on {day:day}: {note}")),
    "note.reported": Wording(
        "", tr_later("{name} reported a repair {reported:at}. The crew has yet to accept it.")
    ),
    "rejected.repair": Wording("", tr_later("The city rejected the repair on {day:day}: {note}")),
    "rejected.no_runoff": Wording(
        "", tr_later("The city rejected the no-runoff statement on {day:day}: {note}")
    ),
}
