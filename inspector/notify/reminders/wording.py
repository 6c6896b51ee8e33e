"""The wording of reminders. Dates are written in full, because mail may be read days later."""

from collections.abc import Sequence

from inspector.core.formatting import TimeFormatter, count, one_line
from inspector.duties.paths import closing_kinds, form_path, settling_path, site_path
from inspector.logbook.forms import FORMS
from inspector.models.actor import Actor
from inspector.notify.message import MailMessage, MailSection
from inspector.notify.reminders.pending import GAUGE_KEY, PendingReminder, SiteReminders
from inspector.rules.duty_groups import DutyGroup
from inspector.rules.rain.forecast import describe_forecast, repairs_in
from inspector.rules.rain.gaps import hours_in

CREW = Actor(None, "a member")
MOST_REPAIRS = 10


def reminder_section(pending: PendingReminder, owed: SiteReminders, recipient: str) -> MailSection:
    if pending.line is None:
        return _gauge_item(owed) if pending.key == GAUGE_KEY else _forecast_item(owed)
    line, duty, say = pending.line, pending.line.duty, owed.say
    overdue = duty.status == "overdue"
    member = recipient in owed.members
    label = "Advisory" if duty.advisory else "Overdue" if overdue else None
    remarks, kinds = _remarks(line, say, member), closing_kinds(owed.site, duty, CREW)
    if pending.backup:
        label, remarks = (
            "Under 6 hours left",
            ["You are this site's backup, and no inspection is in its log yet."],
        )
    return MailSection(
        title=f"{label}. {line.headline(say)}" if label else line.headline(say),
        paragraphs=[duty.why, *remarks],
        place=one_line(owed.site.name),
        fine_print=line.citations + (". The deadline is assumed." if duty.assumed else "."),
        button=FORMS[kinds[0]].task if kinds else "See what is needed",
        path=settling_path(owed.site, duty, CREW) if member else None,
        urgent=overdue and not duty.advisory,
    )


def _remarks(line: DutyGroup, say: TimeFormatter, member: bool) -> list[str]:
    duty, remarks = line.duty, []
    if duty.status == "overdue" and duty.due != duty.opened:
        remarks.append(f"It was due by {say.deadline(duty.due)}.")
    if duty.rain and duty.rain.learned_late and duty.cite_after:
        citable = say.moment(duty.cite_after)
        remarks.append(f"The rain figures came late, so this cannot be cited before {citable}.")
    if not member:
        # Do not say that the crew was told: they may have turned these reminders off.
        remarks.append("It is for the site's crew to record this in the log.")
    return remarks


def _gauge_item(owed: SiteReminders) -> MailSection:
    say, gaps = owed.say, owed.silences
    return MailSection(
        title="Read the rain gauge: rainfall is unknown",
        paragraphs=[
            f"The site has no figure for {count(hours_in(gaps), 'hour')} between "
            f"{say.moment(gaps[0][0])} and {say.moment(gaps[-1][1])}. Unknown is not dry: "
            "an inspection may be owed."
        ],
        place=one_line(owed.site.name),
        button=FORMS["gauge"].task,
        path=form_path("gauge", owed.site.id),
    )


def _forecast_item(owed: SiteReminders) -> MailSection:
    assert owed.forecast
    say, (found, _), repairs = owed.say, owed.forecast, repairs_in(owed.lines)
    still_open = [f"Still open: {line.duty.about}" for line in repairs[:MOST_REPAIRS]]
    return MailSection(
        title=f"Rain forecast: {describe_forecast(found, owed.lines, say)}",
        paragraphs=["Check the controls before it comes.", *still_open],
        place=one_line(owed.site.name),
        fine_print=f"National Weather Service, issued {say.moment(found.issued)}. "
        "A forecast opens no duty: an inspection is owed only once the rain has fallen.",
        button="Open the site",
        path=site_path(owed.site.id),
    )


def reminder_message(items: Sequence[MailSection]) -> MailMessage:
    lead = items[0]
    more = f" (and {len(items) - 1} more)" if len(items) > 1 else ""
    subject = one_line(f"{one_line(lead.place or '', 50)}: {lead.title}", 170) + more
    reason = (
        "You are on the crew, or on record as the owner, permittee or backup, of each site above."
    )
    return MailMessage(subject, items, reason)
