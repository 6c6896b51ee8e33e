"""Crew and staff who correct, void, repeat and race, beside a plain model of what they meant."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)

from inspector.core.runtime import utc_now
from inspector.duties.cache import all_duties
from tests.support.logs import duties, entry, iso, log

NOW, CONTROLS = "06-10 12:00", ("A", "B", "C")
DAYS, FAILURES = st.integers(2, 9), st.sets(st.sampled_from(CONTROLS), max_size=2)
KINDS = {"crew": "inspection", "staff": "city_visit"}


@dataclass
class Visit:
    id: str
    by: str
    minute: int
    day: int
    failures: set
    worked: bool
    inches: float | None
    versions: list
    void: bool = False

    @property
    def when(self):
        return f"06-{self.day:02} 09:{self.minute:02}"

    def entry(self, found=None, **more):
        checks = [{"ref": control, "result": "ok"} for control in CONTROLS]
        for check in (check for check in checks if check["ref"] in self.failures):
            check["result"] = "needs_repair"
            check.update({"found": found[check["ref"]]} if found else {})
        return entry(KINDS[self.by], self.when, checks=checks, earth_worked=self.worked, **more)


@dataclass
class Defect:
    id: str
    visit: Visit
    control: str
    on_the_spot: bool = False
    follow_ups: list = field(default_factory=list)
    gone: bool = False

    @property
    def is_backed(self):
        return not self.visit.void and self.control in self.visit.failures

    def has(self, kind):
        return any(one["kind"] == kind for one in self.follow_ups)


def signature(found):
    return sorted((d.rule, d.opened, d.due, d.status, str(d.closed)) for d in found)


class People(RuleBasedStateMachine):
    town = None
    visits, defects, orders = Bundle("visits"), Bundle("defects"), Bundle("orders")

    @initialize()
    def start(self):
        self.site, self.sent = self.town.add_site(), []
        self.all_visits, self.all_defects, self.lifted = [], [], set()
        self.opening = [entry("permit_issued", "05-20 09:00"), entry("work_started", "06-01 07:00")]
        self.send("designee", *self.opening)
        controls = [entry("control_installed", "06-01 08:00", id=c, name=c) for c in CONTROLS]
        self.send("crew", *controls)
        self.opening += controls

    def send(self, by, *entries, taken=True):
        reply = self.town.post(*entries, by=by, site=self.site)
        assert reply.status_code == (201 if taken else 422), reply.json
        self.sent += [(by, entries, reply.json)] if taken else []

    def race(self, by, *rivals):
        """Returns the entry that won, if any could."""
        with ThreadPoolExecutor(len(rivals)) as pool:
            replies = pool.map(lambda e: self.town.post(e, by=by, site=self.site), rivals)
            statuses = [reply.status_code for reply in replies]
        assert sorted(statuses)[1:] == [422] * (len(rivals) - 1)
        return rivals[statuses.index(201)] if 201 in statuses else None

    def notice_defects(self, visit, on_the_spot=False):
        """Learns the ids of the defects that a visit should have gained."""
        known = {defect.id for defect in self.all_defects}
        made = [e for e in self.town.entries("defect", self.site) if "corrects" not in e]
        new = [Defect(e["id"], visit, e["ref"], on_the_spot) for e in made if e["id"] not in known]
        held = {d.control for d in self.all_defects if d.visit is visit and not d.gone}
        assert sorted(d.control for d in new) == sorted(visit.failures - held)
        self.all_defects += new

    def let_go(self, by):
        """A defect goes once nothing calls for it, if the side that made it is the one acting."""
        for defect in self.all_defects:
            defect.gone |= defect.visit.by == by and not (defect.is_backed or defect.follow_ups)

    @rule(
        target=visits,
        by=st.sampled_from(list(KINDS)),
        day=DAYS,
        failures=FAILURES,
        worked=st.booleans(),
        inches=st.sampled_from([None, 0.2, 0.7]),
        described=st.booleans(),
        fixed=st.booleans(),
    )
    def visit(self, by, day, failures, worked, inches, described, fixed):
        name = f"visit-{len(self.all_visits)}"
        visit = Visit(name, by, len(self.all_visits), day, failures, worked, inches, [name])
        found = {c: f"{name}-{c}" for c in sorted(failures)} if described else {}
        during, fixed = {"when": visit.when, "visit": name}, fixed and described and by == "crew"
        parts = [entry("defect", id=defect, ref=c, **during) for c, defect in found.items()]
        parts += [entry("repair", ref=defect, **during) for defect in found.values() if fixed]
        parts += [entry("gauge", inches=inches, start=iso("06-01 09:00"), **during)] * bool(inches)
        self.send(by, visit.entry(found, id=name), *parts)
        self.all_visits.append(visit)
        self.notice_defects(visit, fixed)
        return visit

    @rule(target=defects, visit=visits)
    def look_at_its_defects(self, visit):
        return multiple(*(defect for defect in self.all_defects if defect.visit is visit))

    @rule(visit=visits, day=DAYS, failures=FAILURES, worked=st.booleans(), twice=st.booleans())
    def correct(self, visit, day, failures, worked, twice):
        if visit.void:
            self.send(visit.by, visit.entry(corrects=visit.id), taken=False)
            return
        visit.day, visit.failures, visit.worked = day, failures, worked
        made_from = {"corrects": visit.id, "based_on": visit.versions[-1]}
        won = self.race(visit.by, *(visit.entry(**made_from) for _ in range(1 + twice)))
        visit.versions.append(won["id"])
        self.let_go(visit.by)
        self.notice_defects(visit)

    @rule(visit=visits)
    def send_an_old_draft(self, visit):
        if visit.versions[1:]:
            old = entry(KINDS[visit.by], corrects=visit.id, based_on=visit.versions[-2])
            self.send(visit.by, old, taken=False)

    @rule(visit=visits)
    def void(self, visit):
        self.send(visit.by, entry("void", ref=visit.id), taken=not visit.void)
        visit.void = True
        self.let_go(visit.by)

    @rule(defect=defects)
    def repair(self, defect):
        own = defect.visit.by == "crew"
        done = (defect.on_the_spot or defect.has("repair")) if own else defect.has("fix_accepted")
        repair = entry("repair", ref=defect.id)
        self.send("crew", repair, taken=not (defect.gone or done))
        defect.follow_ups += [] if defect.gone or done else [repair]

    @rule(defect=defects)
    def void_a_repair(self, defect):
        if defect.visit.by == "crew" and defect.follow_ups:
            self.send("crew", entry("void", ref=defect.follow_ups.pop()["id"]))
            self.let_go("crew")

    @rule(defect=defects, accept=st.booleans())
    def review_from_two_tabs(self, defect, accept):
        if defect.visit.by == "staff" and defect.follow_ups:
            last = defect.follow_ups[-1]
            verdict = {"ref": defect.id, "note": "Seen", "based_on": last["id"]}
            kind = "fix_accepted" if accept else "fix_rejected"
            if last["kind"] == "repair":
                won = self.race("staff", entry(kind, **verdict), entry(kind, **verdict))
                defect.follow_ups.append({k: v for k, v in won.items() if k != "based_on"})
            elif last["kind"] == "fix_accepted" or not accept:
                self.send("staff", entry(kind, **verdict), taken=False)

    @rule(target=orders)
    def stop_work(self):
        self.send("designee", order := entry("stop_work"))
        return order["id"]

    @rule(order=orders)
    def lift_from_two_tabs(self, order):
        won = self.race("designee", *(entry("stop_work_lifted", ref=order) for _ in range(2)))
        assert (won is None) == (order in self.lifted)
        self.lifted.add(order)

    @rule(data=st.data())
    def tap_again(self, data):
        by, entries, receipt = self.sent[data.draw(st.integers(0, len(self.sent) - 1))]
        again = self.town.post(*entries, by=by, site=self.site)
        assert (again.status_code, again.json) == (200, receipt)

    def right_the_first_time(self):
        entries = list(self.opening)
        for visit in (visit for visit in self.all_visits if not visit.void):
            entries.append(entry(KINDS[visit.by], visit.when))
            entries += [entry("work", visit.when)] * visit.worked
            span = {"inches": visit.inches, "start": iso("06-01 09:00")}
            entries += [entry("gauge", visit.when, **span)] * bool(visit.inches)
        for defect in (defect for defect in self.all_defects if not defect.gone):
            side, when = "city" if defect.visit.by == "staff" else "permittee", defect.visit.when
            entries.append(entry("defect", when, id=defect.id, ref=defect.control, side=side))
            entries += [entry("repair", when, ref=defect.id)] * defect.on_the_spot
            entries += defect.follow_ups
        return log(*entries)

    @invariant()
    def the_duties_are_those_of_a_log_with_no_mistakes(self):
        with self.town.runtime.database.read() as db:
            shown = all_duties(db, self.site, utc_now())
        assert signature(shown) == signature(duties(self.right_the_first_time(), NOW))
        subjects = [duty.subject for duty in shown if duty.name in ("repair", "finding")]
        standing = [defect for defect in self.all_defects if not defect.gone]
        # Each duty has a standing cause, and each standing cause has its one duty.
        assert sorted(subjects) == sorted(defect.id for defect in standing)
        failing = {(v.id, c) for v in self.all_visits if not v.void for c in v.failures}
        assert failing == {(d.visit.id, d.control) for d in standing if d.is_backed}

    def teardown(self):
        if hasattr(self, "site"):
            lifts = self.town.entries("stop_work_lifted", self.site)
            assert sorted(lift["ref"] for lift in lifts) == sorted(self.lifted)


@pytest.mark.long
def test_mistakes_that_are_corrected_leave_the_duties_of_a_right_log(town, monkeypatch):
    town.go(NOW)
    monkeypatch.setattr(People, "town", town)
    quick = settings(
        max_examples=25, stateful_step_count=25, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(People, settings=quick)
