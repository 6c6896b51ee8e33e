"""The function behind each clock that a rule may name, with the kinds of entry that it reads."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from inspector.models import entries as e
from inspector.rules.books.site_rules import Rule
from inspector.rules.clocks import (
    daily,
    discharges,
    facilities,
    findings,
    ground,
    idle,
    inspections,
    notices,
    permits,
    rain,
    repairs,
    stabilizing,
    visits,
)
from inspector.rules.duty import DutyDraft
from inspector.rules.site_state import SiteState

Kinds = tuple[type[e.Entry], ...]

# These can void an entry or close a duty under any rule.
ALWAYS_READ: Kinds = (e.Void, e.Ending, e.DutyWaived, e.LogKept)
WORK: Kinds = (e.WorkStarted, e.Work)
FROST: Kinds = (e.Frozen, e.Thawed, e.Snowmelt, e.Discharge)
PERIODS: Kinds = (*FROST, e.InspectionsSuspended, e.SlowerSchedule, e.UsualSchedule)
RAIN: Kinds = (e.Gauge, e.RainFile, e.NoRunoff, e.NoRunoffRejected)
# Rain can end a period, so every kind of inspection reads what the rain clock does.
INSPECTIONS: Kinds = (*WORK, *PERIODS, *RAIN, e.Inspection, e.PaperInspection, e.BinderChecked)
LOT_NAMES: Kinds = (e.LotsAdded, e.LotRenamed)
LOTS: Kinds = (*LOT_NAMES, e.AboutLots)
DEFECTS: Kinds = (*LOT_NAMES, e.Defect, e.Repair, e.ControlInstalled)
DEWATERING: Kinds = (e.DewateringStarted, e.DewateringStopped, e.DewateringInspection)
STABILIZING: Kinds = (*LOTS, e.Work, e.WorkStopped, e.StabilizationStarted, e.Stabilized)
REVIEWS: Kinds = (e.Repair, e.FixAccepted, e.FixRejected)
PERMITS: Kinds = (e.PermitIssued, e.PermitExtended)
VISITS: Kinds = (*WORK, e.CityVisit)


@dataclass(frozen=True)
class Clock:
    find: Callable[[SiteState, Rule], Iterable[DutyDraft]]
    reads: Kinds
    # As `find`, but it may leave out the duties that a checkpoint has settled. A refresh loads no
    # rain from before then, so only the rain clocks may read any, but for `rules.site.periods`: a
    # site whose periods give relief has no checkpoint.
    find_after: Callable[[SiteState, Rule, datetime], Iterable[DutyDraft]] | None = None

    def drafts(
        self, state: SiteState, rule: Rule, checkpoint: datetime | None
    ) -> Iterable[DutyDraft]:
        if checkpoint and self.find_after:
            return self.find_after(state, rule, checkpoint)
        return self.find(state, rule)

    @property
    def kinds(self) -> frozenset[str]:
        """The names of all the entry kinds that this clock's duties depend on."""
        read = ALWAYS_READ + self.reads
        return frozenset(kind for kind, model in e.KINDS.items() if issubclass(model, read))


CLOCKS = {
    "routine": Clock(inspections.routine, INSPECTIONS, find_after=inspections.routine),
    "rain": Clock(rain.certain, INSPECTIONS, find_after=rain.certain),
    "rain_possible": Clock(rain.possible, INSPECTIONS, find_after=rain.possible),
    "snowmelt": Clock(discharges.snowmelt, INSPECTIONS),
    "discharge": Clock(discharges.discharge, INSPECTIONS),
    "daily_dewatering": Clock(daily.dewatering, DEWATERING),
    "daily_gauge": Clock(daily.gauge, (*WORK, e.Gauge)),
    "repair": Clock(repairs.repair, DEFECTS, find_after=repairs.repair),
    "repeat_repair": Clock(repairs.repeats, (*DEFECTS, e.CorrectiveAction, e.RepeatExplained)),
    "action_log": Clock(repairs.action_log, (*DEFECTS, e.CorrectiveAction)),
    "stabilize_start": Clock(stabilizing.start, STABILIZING),
    "stabilize_finish": Clock(stabilizing.finish, STABILIZING),
    "finding": Clock(findings.finding, (*REVIEWS, *DEFECTS, e.CityVisit)),
    "remedy": Clock(findings.remedy, (*REVIEWS, e.Demand, e.CityVisit, e.Defect, e.Sediment)),
    "stabilization_order": Clock(
        findings.stabilization_order, (*LOTS, e.StabilizationOrdered, e.Stabilized, e.CityVisit)
    ),
    "sediment": Clock(ground.sediment, (*REVIEWS, *LOT_NAMES, e.Sediment, e.Cleanup, e.CityVisit)),
    "stockpile": Clock(ground.stockpile, (*LOT_NAMES, e.Stockpile, e.StockpileSecured)),
    "setback": Clock(
        ground.setback, (*LOT_NAMES, e.Stockpile, e.StockpileMoved, e.StockpileSecured)
    ),
    "idle": Clock(idle.idle, (*WORK, *LOTS, e.WorkStopped, e.Stabilized)),
    "start_notice": Clock(notices.start, (*WORK, e.Notice)),
    "install_notice": Clock(notices.installation, (e.ControlInstalled, e.Notice)),
    "stormwater_start_notice": Clock(notices.stormwater_start, (e.StormwaterStarted, e.Notice)),
    "stormwater_completion_notice": Clock(
        notices.stormwater_completion, (e.StormwaterCompleted, e.Notice)
    ),
    "no_permit": Clock(permits.no_permit, (*WORK, e.PermitIssued)),
    "erosion_permit": Clock(permits.erosion, PERMITS),
    "stormwater_permit": Clock(permits.stormwater, (*PERMITS, e.StormwaterCompleted)),
    "facility_inspection": Clock(
        facilities.inspection, (e.CityVisit, e.OwnerCertification, e.CertificationReviewed)
    ),
    "first_visit": Clock(visits.first_visit, VISITS),
    "routine_visit": Clock(visits.routine, (*VISITS, e.Stabilized, e.InspectionsSuspended)),
    "follow_up": Clock(visits.follow_up, (e.CityVisit, e.Defect)),
    "final_visit": Clock(visits.final, (e.CityVisit, e.CloseOutRequested)),
    "late_grading": Clock(visits.late_grading, (*VISITS, e.Stabilized, e.StabilizationOrdered)),
}
