"""Who is told what, and when."""

import re
from datetime import timedelta

import pytest

from inspector.models.tables import Reminder, User
from inspector.notify.reminders.retractions import NOT_NAMED
from tests.support.commands import saved, succeed
from tests.support.logs import at, entry, log, reading
from tests.support.mail import link_in, text_of
from tests.support.rulebooks import FEDERAL
from tests.support.town import CREW, OWNER, PERMITTEE

EVERYONE = [CREW, OWNER, PERMITTEE]


def recipients(messages):
    return sorted(message["To"] for message in messages)


def mornings_with_mail(town, smtp, first, days):
    heard = {}
    for day in range(days):
        town.tick(at(f"{first} 08:00") + timedelta(days=day))
        if messages := smtp.take():
            heard[f"{at(f'{first} 08:00') + timedelta(days=day):%m-%d}"] = recipients(messages)
    return heard


def test_rain_is_mailed_at_once_as_text_and_html_with_a_link_to_the_form(town, feed, smtp):
    town.start_work()
    feed.rain(at("06-01 15:00"), 0.62)
    town.tick("06-01 15:00")
    (message,) = smtp.take()
    assert message["To"] == CREW
    assert message["From"] == "inspector@log.example.org"
    assert (
        message["Subject"]
        == "Prairie View: Inspect by 3:00 PM on Tue, Jun 2: 0.62 in of rain on Mon, Jun 1"
    )
    link = f"http://log.example.org/record/inspection?site={town.site}"
    assert link in text_of(message)
    assert f'href="{link}"' in message.get_body(["html"]).get_content()
    assert ">Inspect the site</a>" in message.get_body(["html"]).get_content()
    assert town.browser().get(link_in(message)).status_code == 200

    town.tick("06-02 15:00")
    assert smtp.messages == []
    town.tick("06-02 15:01")
    town.tick("06-03 15:01")
    assert recipients(smtp.messages) == EVERYONE
    assert all("Violation" in message["Subject"] for message in smtp.messages)


def test_fridays_rain_that_waits_for_monday_is_mailed_again_that_morning(town, smtp):
    town.site = town.add_site(**FEDERAL)
    town.add("work_started")
    town.go("06-05 18:00")
    town.add("gauge", start=at("06-05 17:00").isoformat(), inches=0.4)
    heard = []
    for when in ("06-05 18:00", "06-07 08:00", "06-08 06:59", "06-08 07:00", "06-08 20:00"):
        town.tick(when)
        heard += [when for message in smtp.take() if "0.40 in of rain" in text_of(message)]
    assert heard == ["06-05 18:00", "06-08 07:00"]


def test_a_gauge_reading_that_opens_a_duty_is_mailed_too(town, smtp):
    town.start_work()
    town.add("gauge", start=at("06-01 07:00").isoformat(), inches=0.5, by="staff")
    town.tick()
    assert "0.50 in of rain" in smtp.messages[0]["Subject"]


def test_a_weekly_inspection_is_mailed_the_day_before_and_when_overdue(town, smtp):
    town.start_work()
    assert mornings_with_mail(town, smtp, "06-02", 8) == {"06-07": [CREW], "06-09": EVERYONE}


def test_a_stockpile_is_mailed_at_15_days_the_day_before_and_at_20(town, smtp):
    town.add("stockpile")
    heard = mornings_with_mail(town, smtp, "06-02", 25)
    assert heard == {"06-16": [CREW], "06-19": [CREW], "06-21": EVERYONE}


@pytest.mark.long
@pytest.mark.parametrize(
    ("permit", "issued"), [("erosion", "2026-01-11"), ("stormwater", "2025-07-10")]
)
def test_a_permit_is_mailed_30_14_7_and_1_days_ahead(town, smtp, permit, issued):
    town.add("permit_issued", f"{issued} 10:00", permit=permit)
    ahead = {day: [CREW] for day in ("06-10", "06-26", "07-03", "07-09")}
    assert mornings_with_mail(town, smtp, "06-02", 45) == ahead | {"07-11": EVERYONE}


def test_advisory_duties_go_to_members_only(town, smtp):
    town.start_work()
    town.add("defect")
    town.go("06-08 12:00")
    town.add("inspection")
    town.tick("06-12 08:00")
    (message,) = smtp.messages
    assert message["To"] == CREW
    assert text_of(message).count("Advisory.") == 2


def test_twins_are_one_reminder_and_the_states_repair_binds(town, smtp):
    town.add("defect", "05-30 09:00", site=town.add_site(rulebooks=["whitewater", "wisconsin"]))
    town.tick()
    assert recipients(smtp.messages) == EVERYONE
    text = text_of(smtp.to(OWNER)[0])
    assert (text.count("Repair now"), "condition (g); Wisconsin NR 216.48(4)(b)" in text) == (
        1,
        True,
    )


def test_what_falls_due_together_for_one_person_is_one_message(town, feed, smtp):
    for site in (town.site, town.add_site(name="Oak Lane", latitude=44.0)):
        town.start_work(site=site)
    town.add("sediment", cause="work")
    feed.rain(at("06-01 13:00"), 0.7)
    town.tick("06-01 13:00")
    (message,) = smtp.messages
    assert message["Subject"].endswith("0.70 in of rain on Mon, Jun 1 (and 2 more)")
    assert all(name in text_of(message) for name in ("Prairie View", "Oak Lane", "Clean up"))


def test_a_defect_repaired_on_the_spot_sends_nothing(town, smtp):
    town.post(entry("defect", id="d"), entry("repair", ref="d"))
    town.tick()
    assert smtp.messages == []


def test_after_three_days_down_it_catches_up_and_sends_only_what_still_matters(town, feed, smtp):
    town.start_work()
    town.add("stockpile", "05-20 09:00")
    town.tick("06-06 09:00")
    smtp.take()
    feed.hours |= {at("06-06 15:00"): 0.8, at("06-09 06:00"): 0.6}
    town.go("06-07 09:00")
    town.add("inspection")
    town.tick("06-09 09:00")
    assert [duty["status"] for duty in town.duties("rain")] == ["met", "open"]
    assert None not in [reading["inches"] for reading in town.get("log")["rain"]]
    assert recipients(smtp.messages) == EVERYONE
    text = text_of(smtp.to(CREW)[0])
    assert (text.count("of rain"), text.count("Cover the stockpile"), "weekly" in text) == (
        1,
        1,
        False,
    )


def test_mail_held_by_an_outage_is_checked_against_the_log_before_it_goes(town, smtp):
    defect = town.add("defect")
    town.add("stockpile", "05-16 09:00")
    smtp.refusals[CREW] = ["451 Try later"]
    town.tick()
    town.add("repair", ref=defect)
    town.tick("06-01 13:00")
    (message,) = smtp.messages
    assert ("Cover the stockpile" in text_of(message), "Fence down" in text_of(message)) == (
        True,
        False,
    )


def test_an_imported_history_sends_no_backlog_but_what_is_still_open_is_mailed(
    town, smtp, tmp_path
):
    history = [entry("work_started", "03-02 07:00"), entry("defect", "04-01 09:00")]
    storms = [reading("04-02 14:00", "04-02 15:00", 1.0)]
    site = succeed(
        "import", saved(tmp_path, log(*history, rain=storms, owner_email=OWNER)), "--member", CREW
    )
    town.tick()
    assert {duty["status"] for duty in town.duties(site=site)} == {"overdue"}
    assert smtp.messages == []
    storms.append(reading("06-01 09:00", "06-01 10:00", 1.0))
    succeed("import", saved(tmp_path, log(*history, rain=storms, name="Other")), "--member", CREW)
    town.tick()
    assert ["Inspect by 10:00 AM on Tue, Jun 2" in m["Subject"] for m in smtp.messages] == [True]


@pytest.mark.long
@pytest.mark.parametrize(
    ("storm", "due"),
    [("03-07 15:00", "2026-03-08T16:00:00-05:00"), ("10-31 15:00", "2026-11-01T14:00:00-06:00")],
)
def test_across_a_clock_change_each_hour_is_read_once_and_24_hours_are_24(
    town, feed, smtp, storm, due
):
    town.go(storm)
    town.start_work(storm.replace("15:", "07:"))
    feed.rain(at(storm), 0.5)
    heard = []
    for half_hours in range(52):
        feed.asked["stage4"].clear()
        town.tick(at(storm) + timedelta(minutes=30 * half_hours))
        assert bool(feed.asked["stage4"]) == (half_hours % 2 == 1 or half_hours == 0), "after :12"
        heard += [half_hours for message in smtp.take() if message["To"] == CREW]
    assert (town.duties("rain")[0]["due"], heard) == (due, [0, 49])
    ends = [reading["end"] for reading in town.get("log")["rain"]]
    assert len(ends) == len(set(ends)) == 8 + 25


def test_an_order_and_its_end_are_mailed_to_members_permittee_and_owner(town, smtp):
    def mailed():
        town.tick()
        messages = smtp.take()
        assert recipients(messages) == EVERYONE
        return messages[0]["Subject"], text_of(messages[0])

    order = town.add("stop_work")
    subject, text = mailed()
    assert subject == "Stop-work order: Prairie View"
    assert all(
        part in text for part in ("conditions are not being met", "in the street", "Designee")
    )
    town.add("stop_work", corrects=order, note="Sediment in the creek")
    assert mailed()[0] == "Stop-work order corrected: Prairie View"
    lift = town.add("stop_work_lifted", ref=order)
    assert mailed()[0] == "Stop-work order lifted: Prairie View"
    town.add("void", ref=lift, by="designee")
    assert mailed()[0] == "Stop-work order in force again: Prairie View"
    town.add("void", ref=order, by="designee")
    assert mailed()[0] == "Stop-work order withdrawn: Prairie View"


def test_a_stay_does_not_read_as_the_orders_end(town, smtp):
    town.add("order_stayed", ref=town.add("stop_work"), granted_by="The board")
    town.tick()
    (stay,) = (message for message in smtp.to(CREW) if "stayed" in message["Subject"])
    assert "is paused, not lifted. It is in force again if the stay ends." in text_of(stay)


def test_a_withdrawn_decision_gives_its_reason(town, smtp):
    town.add("void", ref=town.add("written_warning", note="Mud at the gate"), by="designee")
    town.tick()
    (withdrawn,) = (message for message in smtp.to(CREW) if "Withdrawn" in message["Subject"])
    assert "Why: Wrong site" in text_of(withdrawn)


def test_peoples_text_stays_text_in_mail(town, smtp):
    name = "Peña\r\nBcc: x@example.org <b> =?utf-8?q?=0ABcc:_y?="
    town.add("stop_work", site=town.add_site(name=name), note="<b>bold</b>")
    town.tick()
    message = smtp.to(CREW)[0]
    assert message["Bcc"] is None
    assert message["Subject"] == "Stop-work order: " + name.replace("\r\n", " ")
    assert "<b>" not in message.get_body(["html"]).get_content()
    assert "<b>bold</b>" in text_of(message)


def test_a_lapse_recorded_after_an_import_is_mailed_whatever_its_date(town, smtp, tmp_path):
    site = succeed("import", saved(tmp_path, log()), "--member", CREW)
    town.add("stockpile", "06-01 09:00", setback_ft=5, site=site, by="staff")
    town.tick()
    assert "Move the stockpile now" in smtp.messages[0]["Subject"]


def test_a_duty_that_is_reopened_is_told_of_again(town, smtp):
    defect = town.add("defect")
    town.tick()
    town.add("void", ref=town.add("repair", ref=defect))
    town.tick()
    assert ["Repair by" in message["Subject"] for message in smtp.messages] == [True, True]


@pytest.mark.long
@pytest.mark.parametrize(("inspected", "told"), [(False, 1), (True, 0)])
def test_the_backup_is_told_once_when_a_rain_duty_has_under_six_hours(
    town, feed, smtp, inspected, told
):
    town.change_site("crew", backup_email="backup@example.org")
    town.start_work()
    feed.rain(at("06-01 15:00"), 0.62)
    town.tick("06-01 15:00")
    town.tick("06-02 09:00")
    assert recipients(smtp.take()) == [CREW]
    if inspected:
        town.add("inspection")
    for when in ("06-02 09:01", "06-02 14:00"):
        town.tick(when)
    assert recipients(smtp.messages) == ["backup@example.org"] * told
    assert all("Under 6 hours left. Inspect by 3:00 PM" in m["Subject"] for m in smtp.messages)


def test_a_person_chooses_their_mail_but_orders_always_come(town, feed, smtp):
    town.browser().submit("/account/mail", {"topics": ["rain"]})
    assert [
        box["value"] for box in town.browser().get("/account/mail").page.select("[checked]")
    ] == ["rain"]
    town.start_work()
    town.add("sediment", cause="work")
    town.add("defect")
    town.tick()
    town.tick("06-02 08:00")
    assert "has been told" not in text_of(smtp.to(OWNER)[0])
    assert recipients(smtp.take()) == [OWNER, PERMITTEE]
    feed.rain(at("06-02 09:00"), 0.62)
    town.add("stop_work")
    town.tick("06-02 09:00")
    assert [m["Subject"][:21] for m in smtp.to(CREW)] == [
        "Stop-work order: Prai",
        "Prairie View: Inspect",
    ]


def test_a_notice_is_mailed_to_the_city_once_and_only_if_asked(town, smtp):
    town.add("notice", about="start")
    town.add(
        "notice", about="start", send=True, corrects=town.add("notice", about="start", send=True)
    )
    town.tick()
    assert recipients(smtp.take()) == ["designee@example.org"]
    town.browser("designee").submit("/account/mail")
    town.add("notice", about="stormwater_start", send=True)
    town.tick()
    assert smtp.messages == []


@pytest.mark.long
def test_many_sites_make_a_short_mail_and_an_owner_with_no_account_hears_of_each(town, smtp):
    for number in range(30):
        site = town.add_site(name=f"Lot {number:02}", latitude=None, longitude=None)
        piles = (entry("stockpile", f"04-{30 - number:02} 09:00") for _ in range(2))
        town.post(*piles, site=site)
    town.tick()
    (crews,), (owners,) = smtp.to(CREW), smtp.to(OWNER)
    assert re.findall(r"Lot (\d+)", text_of(crews)) == [f"{n:02}" for n in range(29, 3, -1)]
    assert "24 more sites" in text_of(crews)
    assert "Open Today:\nhttp://log.example.org/\n" in text_of(crews).replace("\r", "")
    assert (len(re.findall(r"Lot \d+", text_of(owners))), "http" in text_of(owners)) == (30, False)
    assert text_of(owners).count("1 more") == 30
    assert max(len(message.as_bytes()) for message in (crews, owners)) < 25_000
    told = [one.told for one in town.rows(Reminder) if one.recipient == CREW]
    assert (len(told), told.count(NOT_NAMED)) == (60, 34)


def test_each_reader_has_their_own_language_and_the_record_stays_english(town, smtp):
    with town.runtime.database.write() as db:
        db.get_one(User, town.users["crew"].id).language = "es"
    town.add("stockpile", "05-01 09:00")
    town.tick()
    assert "El plazo era: final del mié 20 may." in text_of(smtp.to(CREW)[0])
    assert "It was due by end of Wed, May 20." in text_of(smtp.to(OWNER)[0])
    (told,) = {reminder.told for reminder in town.rows(Reminder)}
    assert told.startswith("Violation. Cover the stockpile now")
