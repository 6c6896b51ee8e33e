"""Transfers a site to a new permittee, and changes its crew."""

from sqlmodel import Session

from inspector.accounts.share_links import stop_sharing
from inspector.companies.transfers import leave_on_transfer
from inspector.core.errors import Invalid
from inspector.duties.load import load_state
from inspector.duties.recipients import members_of
from inspector.logbook.crew_changes import CrewChange, apply_crew_change, entitled, stored_transfers
from inspector.logbook.paper_marks import mark_if_crew_is_gone
from inspector.logbook.preconditions import already_recorded
from inspector.logbook.submit import submit_entries
from inspector.models.actor import Actor
from inspector.models.entries import PermitTransferred
from inspector.models.tables import CrewTransfer, Site

TERMS = {"permittee_name", "permittee_email", "note"}


def transfer(
    db: Session, site: Site, actor: Actor, paper: PermitTransferred, *, keep_crew: bool
) -> None:
    """Record a transfer on a locked site, mail the former crew, then change the crew."""
    state = load_state(db, site, paper.at)
    if sent := state.history.versions_by_id.get(paper.id):
        if sent.entries[0].model_dump(include=TERMS) != paper.model_dump(include=TERMS):
            raise Invalid.field("", f"{already_recorded(sent.latest, state)} Correct that entry.")
        return
    submit_entries(db, site, actor, [paper], paper.at)
    crew, named = {user.email for user in members_of(db, site.id)}, paper.permittee_email
    former, permittees = entitled(stored_transfers(db, site.id), state)
    concerned = crew & {named} if keep_crew else crew
    remembered = CrewTransfer(
        site_id=site.id,
        entry_id=paper.id,
        replaces_crew=not keep_crew,
        former_crew=sorted(concerned - (permittees.keys() - former)),
        departed=sorted(former.union(permittees) - crew),
    )
    db.add(remembered)
    if not keep_crew:
        leave_on_transfer(db, site, paper.id, paper.at)
        stop_sharing(db, site.id)  # The former crew could go on reading through the link.
    leaving = set() if keep_crew else crew - {named}
    change = CrewChange(leaving, set(), {named: paper.permittee_name} if named else {})
    apply_crew_change(db, site, actor, change, paper.at)
    if not keep_crew:
        mark_if_crew_is_gone(db, site, paper.at)
