"""Who may record, correct and void what."""

from collections.abc import Sequence

from inspector.core.errors import Forbidden
from inspector.core.languages import tr, tr_later
from inspector.models.actor import Actor
from inspector.models.entries import (
    KINDS,
    Defect,
    Entry,
    LogKept,
    LotsBought,
    PermitIssued,
    RainFile,
    RecordedBy,
    SiteChanged,
)
from inspector.models.record import SealedRow
from inspector.models.site import SiteProfile
from inspector.rules.site_state import SiteState

# These decide who hears of an order, and how often the city visits.
PERMIT_FIELDS = {
    "permittee_name": tr_later("The permit names its permittee. Ask the city to transfer it."),
    "permittee_email": tr_later(
        "The permit names the permittee's address. Ask the city to change it."
    ),
    "owner_name": tr_later("The permit names the owner. Ask the city to change that."),
    "owner_email": tr_later("The permit names the owner's address. Ask the city to change it."),
    "disturbed_sq_ft": tr_later("The permit names the area disturbed. Ask the city to change it."),
}
OTHER_SIDES_GAUGE = tr_later(
    "That gauge has files that you could not void. Give this one its own name."
)


def check_kinds(actor: Actor, entries: Sequence[Entry]) -> None:
    for entry in entries:
        if not actor.may_record(entry.kind):
            raise Forbidden(denial_reason(actor, entry.kind))
        if isinstance(entry, Defect) and entry.fix_by and not actor.oversees:
            raise Forbidden(tr("Only the city sets a deadline for a defect."))


def check_only_adds(entries: Sequence[Entry]) -> None:
    """Someone whose assignment has ended may send their work, but change nothing that is there."""
    if any(entry.amends or isinstance(entry, SiteChanged) for entry in entries):
        raise Forbidden(tr("This site is no longer yours. Ask its inspector to make this change."))


def denial_reason(actor: Actor, kind: str) -> str:
    if KINDS[kind].recorded_by in (RecordedBy.SERVER, RecordedBy.LINK):
        return tr("Only the server records this.")
    if KINDS[kind].recorded_by is RecordedBy.PERMITTEE:
        return tr("This is the permittee's to record. City staff cannot record it for them.")
    if KINDS[kind].recorded_by is RecordedBy.STAFF:
        return tr("Only city staff can record this.")
    if actor.has_city:
        return tr("Only a designee can record this.")
    return tr("Only an admin can record the city's papers.")


def check_changes(
    actor: Actor, entries: Sequence[Entry], rows: Sequence[SealedRow], state: SiteState
) -> None:
    known = {row.entry_id: row for row in rows}
    for entry in entries:
        if isinstance(entry, SiteChanged):
            _check_profile(actor, entry.site, state)
        if isinstance(entry, RainFile) and entry.gauge in gauges_of_other_side(actor, rows, state):
            raise Forbidden(tr(OTHER_SIDES_GAUGE))
        original = known.get(state.history.first_ids[entry.amends]) if entry.amends else None
        if original and not actor.may_amend(original.kind, original.record.side):
            raise Forbidden(
                tr(
                    "Only someone who could have made this entry, on the side that made it, "
                    "can correct or void it."
                )
            )


def gauges_of_other_side(actor: Actor, rows: Sequence[SealedRow], state: SiteState) -> set[str]:
    """Return the gauges whose rain the actor may not replace, as a later file would."""
    files = (row for row in rows if row.kind == "rain_file")
    theirs = {row.entry_id for row in files if not actor.may_amend(row.kind, row.record.side)}
    return {file.gauge for file in state.of(RainFile) if file.id in theirs}


def has_entries(state: SiteState) -> bool:
    return any(
        not isinstance(entry, SiteChanged | LotsBought | LogKept) for entry in state.log.entries
    )


def clocks_are_open_to(actor: Actor, state: SiteState) -> bool:
    """Return whether the actor may change clock settings: a contractor may, until any entry."""
    return actor.oversees or not has_entries(state)


def _check_profile(actor: Actor, profile: SiteProfile, state: SiteState) -> None:
    held = state.log.site
    changed = (n for n in PERMIT_FIELDS if getattr(held, n) not in (None, getattr(profile, n)))
    if (name := next(changed, None)) and state.of(PermitIssued) and not actor.oversees:
        raise Forbidden(tr(PERMIT_FIELDS[name]))
    if profile.moves_clocks(state.log.site) and not clocks_are_open_to(actor, state):
        raise Forbidden(
            tr(
                "This site has entries, so only {keeper} can change its position, time zone, "
                "calendar, permits or tracking date.",
                keeper=tr("the city") if actor.has_city else tr("an admin"),
            )
        )
