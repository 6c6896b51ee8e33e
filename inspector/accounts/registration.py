"""Self-registration, if the city allows it. An account is made once its email is confirmed."""

from datetime import datetime

from sqlmodel import Session

from inspector.accounts import credentials, newcomers, passwords, throttle
from inspector.accounts.devices import Device
from inspector.accounts.users import Person, add_user, claim_address, find_user
from inspector.core.errors import NotFound
from inspector.core.languages import tr
from inspector.duties import paths
from inspector.models.parsing import validate
from inspector.models.tables import Installation, User
from inspector.notify import outbox
from inspector.notify.message import MailMessage, MailSection


def check_open(db: Session) -> None:
    if not Installation.of(db).anyone_may_register:
        raise NotFound(tr("Accounts here are made by invitation. Ask the city for one."))


def register(db: Session, email: str, device: Device, now: datetime) -> None:
    """Mail a confirmation link, or a reset link for a known email, without revealing which."""
    if user := find_user(db, email):
        if user.quota_id and not user.password_hash:  # A stranger's invitation must not cost them.
            newcomers.limit(db, user)
        passwords.request_reset(db, email, device, now)
        return
    throttle.RESET_BY_ADDRESS.count(db, device.address, now)
    throttle.RESET_BY_EMAIL.count(db, email, now)
    secret = credentials.issue(db, "registration", None, now, credentials.RESET_LIFE, email)
    # It has no account yet, so its language is that of the page that asked.
    section = MailSection(
        tr("Confirm your email address"),
        [tr("Then choose a password, and apply for your permit. The link works for two hours.")],
        button=tr("Confirm it"),
        path=paths.fill(paths.REGISTER + paths.CONFIRM, secret=secret),
    )
    reason = tr("Someone asked for an account with this address. If it was not you, none is made.")
    message = MailMessage(
        tr("Confirm your address with {city}", city=Installation.of(db).name),
        [section],
        reason,
        secret=True,
    )
    outbox.enqueue(db, outbox.fresh_key("registration"), email, message, now)


def address_of(db: Session, secret: str, now: datetime) -> str:
    check_open(db)
    link = credentials.find(db, "registration", secret, now)
    if link is None or find_user(db, link.label):
        raise NotFound(tr("This link has been used or has expired. Sign in, or register again."))
    return link.label


def confirm(db: Session, secret: str, name: str, password_hash: str, now: datetime) -> User:
    claim_address(db, address_of(db, secret, now))
    # Recheck the link under the lock: a concurrent request may have used it.
    person = {"name": name, "email": address_of(db, secret, now), "role": "contractor"}
    user = add_user(db, validate(Person, person), now)
    user.password_hash = password_hash
    newcomers.limit(db, user)
    return user
