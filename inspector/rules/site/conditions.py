"""Which special conditions bind a site, and whether it seems to need the state's rules."""

from inspector.models import entries as kinds
from inspector.models.site import SQ_FT_PER_ACRE, SiteProfile
from inspector.rules.books.loader import STATE_BOOK
from inspector.rules.clocks.permits import PERMIT_NAMES
from inspector.rules.site_state import SiteState


def lacks_state_rules(profile: SiteProfile) -> bool:
    """The state covers sites that disturb an acre or more."""
    return (profile.disturbed_sq_ft or 0) >= SQ_FT_PER_ACRE and STATE_BOOK not in profile.rulebooks


def special_conditions(state: SiteState) -> list[str]:
    """Return those of each permit's latest issue, and of its extensions and changes since."""
    held: dict[str, list[str | None]] = {permit: [] for permit in PERMIT_NAMES}
    for paper in state.entries:
        if isinstance(paper, kinds.PermitIssued):
            held[paper.permit] = [paper.special_conditions]
        elif isinstance(paper, kinds.PermitExtended | kinds.ModificationApproved):
            added = getattr(paper, "added_controls", None)
            held[paper.permit] += [paper.special_conditions, added and f"Added controls: {added}"]
    return [text for texts in held.values() for text in texts if text]
