"""Inviting a company's people, and their answers."""

import re
from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, col, select

from inspector.accounts import throttle
from inspector.accounts.invitations import invitation_mail, invitation_path, queue_invitation
from inspector.accounts.users import Person, add_user, claim_address
from inspector.companies.people import add_person, join, lock_company
from inspector.core.errors import FieldError, Invalid
from inspector.core.languages import tr
from inspector.models.actor import Actor
from inspector.models.parsing import validate
from inspector.models.tables import Company, CompanyPerson, Credential, User
from inspector.models.values import public_email
from inspector.notify.message import MailMessage

ANSWER_PATH = "/account/company"
MOST_AT_ONCE = 50
_ADDRESS = re.compile(r"""[^\s,;<>()"]*@[^\s,;<>()"]*""")


def read_people(text: str) -> list[Person]:
    """Read a name and an address from each line, as a spreadsheet or a mail program gives them."""
    people: dict[str, Person] = {}
    faults = []
    lines = [line for line in re.split(r"\n|(?<=>)[ \t]*[,;]", text) if line.strip()]
    if len(lines) > MOST_AT_ONCE:
        raise Invalid.field("people", tr("Invite at most {n} at a time.", n=MOST_AT_ONCE))
    for line in lines:
        addresses = _ADDRESS.findall(line[:500])
        name = " ".join(re.sub(r'[,;<>()"]', " ", _ADDRESS.sub("", line[:500])).split())
        try:
            if len(addresses) != 1 or not name:
                raise Invalid.field("", tr("Give one name and one email address."))
            person = validate(Person, {"name": name, "email": addresses[0], "role": "contractor"})
            people.setdefault(public_email(person.email), person)
        except (Invalid, ValueError) as error:
            reason = error.reason if isinstance(error, Invalid) else error
            faults.append(FieldError("people", f"“{line.strip()[:80]}”: {reason}"))
    if faults:
        raise Invalid(faults)
    return list(people.values())


def invite(
    db: Session, inviter: Actor, company: Company, person: Person, now: datetime, *, manager: bool
) -> bool:
    """Invite someone, or invite them again. Return False if they have joined already."""
    user = claim_address(db, person.email) or add_user(db, person, now)
    place = add_person(db, company, user, now)
    if place.joined:
        return False
    place.manager = manager
    throttle.INVITATIONS.count(db, str(inviter.id), now)
    path = ANSWER_PATH if user.password_hash else invitation_path(db, user, now, _label(company.id))
    queue_invitation(db, user, lambda: _invitation(inviter, company, user, path), now)
    return True


def _label(company_id: int) -> str:
    return f"company:{company_id}"


def _invitation(inviter: Actor, company: Company, user: User, path: str) -> MailMessage:
    step = tr("Nothing changes until you accept."), tr("See the invitation")
    subject = tr("Join {company} on Erosion Inspector", company=company.name)
    title = tr("{name} invites you to join {company}", name=inviter.name, company=company.name)
    return invitation_mail(user, subject, title, path, step if user.password_hash else None)


def invitations_to(db: Session, user_id: int | None) -> Sequence[Company]:
    theirs = (CompanyPerson.user_id == user_id, col(CompanyPerson.joined).is_(None))
    query = select(Company).join(CompanyPerson).where(*theirs)
    return db.exec(query.order_by(col(Company.id))).all()


def company_of_link(db: Session, link: Credential) -> Company | None:
    """Return the company that sent a password link. No other link joins anyone to it."""
    return next((c for c in invitations_to(db, link.user_id) if _label(c.id) == link.label), None)


def accept(db: Session, company: Company, user_id: int | None, now: datetime) -> None:
    lock_company(db, company.id)
    query = select(CompanyPerson).where(
        CompanyPerson.company_id == company.id, CompanyPerson.user_id == user_id
    )
    if (person := db.exec(query).first()) is None:
        raise Invalid.field("", tr("That invitation has been withdrawn."))
    join(db, person, now)
