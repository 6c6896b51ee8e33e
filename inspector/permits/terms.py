"""What a permit binds its holder to, and the owner's acceptance of it."""

from datetime import datetime

from sqlmodel import Session

from inspector.accounts import credentials
from inspector.errors import NotFound
from inspector.models.city import City
from inspector.models.tables import Application
from inspector.permits import letters
from inspector.permits.answers import JINJA, Answers
from inspector.permits.cases import Case, lock_project
from inspector.permits.spec import read_data
from inspector.rules.calendar import day_of
from inspector.rules.rulebook import CITY_BOOK, city_rules
from inspector.runtime import Letterhead

ACCEPTANCE = "I own this property, or may act for its owner. I accept the permit's conditions."
CAPACITIES = {"owner": "Owner", "representative": "The owner's authorized representative"}


def general_conditions(permit: str, city: City, now: datetime) -> dict[str, str]:
    """By their letters, with the figures that the town has in force."""
    rules, today = city_rules(city.rules), day_of(now, city.zone)

    def worded(template: str) -> str:
        quoted = []

        def rule(name: str, value: str) -> str:
            quoted.append(figure := rules[f"{CITY_BOOK}.{name}"].values[value].on(today))
            return str(figure.value)

        text = JINJA.from_string(template).render(rule=rule, director=city.director)
        assumed = " and ".join(str(figure.value) for figure in quoted if figure.assumed)
        return f"{text} (Assumed, with no source on record: {assumed}.)" if assumed else text

    return {letter: worded(text) for letter, text in read_data("conditions")[permit].items()}


def owner_name(answers: Answers) -> str:
    return " ".join(filter(None, map(answers.values.get, ("owner_first", "owner_last"))))


def postal_address(answers: Answers, party: str) -> str:
    street, more, city, state, code = (
        answers.values.get(f"{party}_{part}", "")
        for part in ("street", "street2", "city", "state", "zip")
    )
    return ", ".join(filter(None, [street, more, city, f"{state} {code}".strip()]))


def case_to_accept(db: Session, secret: str, now: datetime, *, lock: bool = False) -> Case:
    """The owner's link is for one approval of one version."""
    if link := credentials.find(db, "acceptance", secret, now):
        application_id, _, version = link.label.partition(":")
        application = db.get_one(Application, application_id)
        if lock:
            lock_project(db, application)
        standing = application.state in ("approved", "accepted", "issued")
        if standing and str(application.version) == version:
            return Case(db, application)
    raise NotFound("This link has expired, or the application has changed. Ask its applicant.")


def accept(
    case: Case, head: Letterhead, version: int, signed: dict[str, str], how: str, now: datetime
) -> None:
    """`signed` has a name, a capacity and an address. `how` says what vouches for them."""
    if case.application.state != "accepted":
        case.must_be("approved", version=version)
        event = case.add("accepted", signed["name"], now, how, signed | {"words": ACCEPTANCE})
        letters.accepted(case, head, event)
