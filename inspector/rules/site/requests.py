"""Which of the permittee's requests the city has answered."""

from itertools import dropwhile

from inspector.models.entries import (
    CityVisit,
    CloseOutRequested,
    DutyWaived,
    Ending,
    Entry,
    ExtensionRequested,
    ModificationApproved,
    PermitExtended,
    PermitIssued,
    ReinspectionRequested,
    Request,
    RequestRefused,
    StopWorkLifted,
    WaiverRequested,
)
from inspector.rules.site_state import SiteState


def _answers(entry: Entry, request: Request) -> bool:
    match request, entry:
        case _, RequestRefused(ref=ref) | ModificationApproved(ref=ref):
            return ref == request.id
        case ExtensionRequested(permit=asked), PermitExtended(permit=p) | PermitIssued(permit=p):
            return p == asked
        case WaiverRequested(duty=asked), DutyWaived(duty=waived):
            return waived == asked
        case ReinspectionRequested(), CityVisit() | StopWorkLifted():
            return True
        case CloseOutRequested(), Ending():
            return True
    return False


def answer_to(request: Request, state: SiteState) -> Entry | None:
    later = dropwhile(lambda entry: entry.id != request.id, state.entries)
    return next((entry for entry in later if _answers(entry, request)), None)


def unanswered(state: SiteState) -> list[Request]:
    return [request for request in state.of(Request) if answer_to(request, state) is None]
