"""A duty that turns out to have ended before the checkpoint is neither lost nor retracted."""

from inspector.jobs import deadlines
from inspector.models.tables import DutyChange
from tests.duties.test_batch_refresh import assert_as_if_worked_out_afresh
from tests.support.logs import iso


def assert_kept(town):
    assert_as_if_worked_out_afresh(town)
    assert "retracted" not in [change.kind for change in town.rows(DutyChange)]


def test_a_suspension_stamped_by_a_fast_clock_excuses_the_past_once_its_time_comes(town):
    town.start_work()
    town.go("06-15 12:00")
    town.add("inspections_suspended", since="2026-06-03", until="2026-06-30", note="Idle.")
    town.go("06-13 12:00")
    town.add("work")
    town.go("06-15 13:00")
    deadlines.run(town.context)
    assert_kept(town)


def test_a_repair_made_while_its_rulebook_was_dropped_is_kept(town):
    both = {"rulebooks": ["whitewater", "epa"], "choices": {"epa.schedule": "7-day"}}
    town.site = town.add_site(**both)
    town.start_work()
    defect = town.add("defect", note="Fence down", significant=True)
    town.go("06-02 12:00")
    earlier = [{"until": iso("06-02 12:00"), **both}]
    town.change_site("designee", earlier_rules=earlier)
    town.go("06-04 12:00")
    earlier.append({"until": iso("06-04 12:00"), "rulebooks": ["whitewater"]})
    town.change_site("designee", earlier_rules=earlier, **both)
    town.add("work")
    town.add("repair", "06-04 09:00", ref=defect)
    assert_kept(town)
