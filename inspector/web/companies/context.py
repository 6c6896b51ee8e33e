"""The signed-in person's company. No address names one, so nobody can ask for another's."""

from collections.abc import Sequence

from flask import Blueprint
from sqlmodel import Session

from inspector.companies.invitations import invitations_to
from inspector.companies.people import lock_company
from inspector.core.errors import Forbidden
from inspector.core.languages import tr
from inspector.duties.assignments import places_of, position_of
from inspector.models.tables import Company, CompanyPerson
from inspector.web.context import actor, per_request, read
from inspector.web.page_facts import page_facts


def _places() -> Sequence[CompanyPerson]:
    if not page_facts().knows_a_company:
        return []
    return per_request("company_places", lambda: places_of(read(), actor().id))


def position() -> CompanyPerson | None:
    """Return the person's place in their company, if they have joined one."""
    return None if actor().staff else next((one for one in _places() if one.joined), None)


def invited_by() -> Sequence[Company]:
    """Return the companies that await the answer of someone who has joined none."""
    return invitations_to(read(), actor().id) if _places() and not position() else []


def is_manager() -> bool:
    return bool((held := position()) and held.manager)


def company() -> Company:
    """Return the person's company, and refuse someone who has none."""
    return read().get_one(Company, _checked(position(), manager=False).company_id)


def require_manager() -> None:
    _checked(position(), manager=True)


def locked_company(db: Session, *, manager: bool = True) -> Company:
    """Lock the company, and check the person's place again now that it cannot change."""
    lock_company(db, company().id)
    return db.get_one(Company, _checked(position_of(db, actor().id), manager=manager).company_id)


def for_managers(blueprint: Blueprint) -> Blueprint:
    blueprint.before_request(require_manager)
    return blueprint


def for_company(blueprint: Blueprint) -> Blueprint:
    """Restrict a blueprint to a company's people, managers or not."""

    @blueprint.before_request
    def require_company() -> None:
        company()

    return blueprint


def _checked(held: CompanyPerson | None, *, manager: bool) -> CompanyPerson:
    if held is None:
        raise Forbidden(tr("Only a company's people can open this page."))
    if manager and not held.manager:
        raise Forbidden(tr("Only the company's managers can open this page."))
    return held
