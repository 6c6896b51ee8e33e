"""Changing a company's clients, and where their weekly summaries go."""

import re
from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, col, update

from inspector.companies.sites import add_client, clients_of
from inspector.companies.summaries import latest_due, withdraw_unsent
from inspector.core import quotas
from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import tr
from inspector.models.tables import Client, Company, CompanySite, CompanyTransfer
from inspector.models.values import public_email

MOST_ADDRESSES = 5


def find_client(db: Session, company_id: int, client_id: int) -> Client:
    client = db.get(Client, client_id)
    if client is None or client.company_id != company_id:
        raise NotFound(tr("There is no such client."))
    return client


def addresses_in(typed: str) -> list[str]:
    found = []
    for word in filter(None, re.split(r"[\s,;]+", typed)):
        try:
            found.append(public_email(word))
        except ValueError:
            raise Invalid.field(
                "emails", tr("“{word}” is not an email address.", word=word[:80])
            ) from None
    if len(set(found)) > MOST_ADDRESSES:
        raise Invalid.field("emails", tr("Give at most {most} addresses.", most=MOST_ADDRESSES))
    return list(dict.fromkeys(found))


def create_client(db: Session, company: Company, name: str) -> Client:
    _check_name(name, clients_of(db, company.id))
    return add_client(db, company, name)


def change_client(
    db: Session, client: Client, name: str, emails: list[str], summary_on: bool, now: datetime
) -> None:
    others = [other for other in clients_of(db, client.company_id) if other.id != client.id]
    _check_name(name, others)
    if summary_on and not emails:
        raise Invalid.field("emails", tr("The summary needs an address to go to."))
    if summary_on and quotas.current.get():
        raise quotas.refusal(tr("A new account cannot mail summaries."))
    if summary_on and not client.summary_on:
        client.summary_week = latest_due(db, client, now).date()
    for email in client.emails:
        if not (summary_on and email in emails):
            withdraw_unsent(db, client.company_id, email, client.id)
    client.name, client.emails, client.summary_on = name, emails, summary_on


def remove_client(db: Session, client: Client) -> None:
    """Remove a client. Its sites stay in the company, with no client."""
    for email in client.emails:
        withdraw_unsent(db, client.company_id, email, client.id)
    for table in (CompanySite, CompanyTransfer):  # SQLite gives its id to the next client.
        db.exec(update(table).where(col(table.client_id) == client.id).values(client_id=None))
    db.delete(client)


def _check_name(name: str, others: Sequence[Client]) -> None:
    if any(other.name.casefold() == name.casefold() for other in others):
        raise Invalid.field("name", tr("You already have a client of that name."))
