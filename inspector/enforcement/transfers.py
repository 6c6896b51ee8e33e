"""Transfers of a permit."""

from sqlmodel import Session

from inspector.accounts.invitations import invite_to_crew, remove_member
from inspector.accounts.users import Person
from inspector.duties.load import load_ground_facts
from inspector.duties.people import members_of
from inspector.enforcement.intake import record
from inspector.models.actor import Actor
from inspector.models.entries import (
    PermitTransferred,
)
from inspector.models.tables import Site
from inspector.runtime import Letterhead


def transfer(
    db: Session,
    head: Letterhead,
    site: Site,
    actor: Actor,
    paper: PermitTransferred,
    *,
    keep_crew: bool,
) -> None:
    """The former crew is told before it leaves, and the new permittee is invited."""
    if paper.id in load_ground_facts(db, site, paper.at).by_id:
        return
    record(db, head, site, actor, [paper], paper.at)
    if not keep_crew:
        for member in members_of(db, site.id):
            remove_member(db, actor, site, member.id or 0, paper.at)
    if paper.permittee_email:
        person = Person(name=paper.permittee_name, email=paper.permittee_email, role="contractor")
        invite_to_crew(db, head, actor, site, person, paper.at)
