"""Two-step sign-in: a code from an app, or a recovery code, after the password."""

import re
import secrets
from datetime import datetime

from sqlmodel import Session, col, update

from inspector.accounts import access_log, alerts, authenticator, credentials, throttle
from inspector.accounts.devices import Device
from inspector.accounts.locks import lock_user
from inspector.core.errors import Forbidden, Invalid, NotFound
from inspector.core.languages import tr, tr_later
from inspector.core.runtime import Runtime
from inspector.duties.load import CLOCK_SKEW
from inspector.models.tables import Installation, User

RECOVERY_CODES = 8
# 24 characters give 118 bits, so an unsalted hash is safe. Lookalikes are left out.
RECOVERY_LETTERS, RECOVERY_LENGTH = "abcdefghjkmnpqrstuvwxyz23456789", 24
WRONG_CODE = tr_later("That code is wrong, or has been used. Wait for the app's next one.")


def is_required(installation: Installation, user: User) -> bool:
    """Return whether the user must use two steps. Admins count: they can make themselves staff."""
    return (user.role == "city" or user.admin) and installation.city.two_step_required


def is_owed(installation: Installation, user: User) -> bool:
    return user.totp_key is None and is_required(installation, user)


def _normalize(typed: str) -> str:
    return re.sub(r"[\s-]", "", typed).lower()


def in_fours(text: str, separator: str) -> str:
    return separator.join(text[start : start + 4] for start in range(0, len(text), 4))


def enrol(
    db: Session, runtime: Runtime, user: User, key: str, code: str, now: datetime
) -> list[str]:
    """Enrol an authenticator, revoke password-only access, and return new recovery codes."""
    step = authenticator.step_of(key, _normalize(code), now)
    if step is None:
        raise Invalid.field(
            "code", tr("That is not the app's code. Check the phone's clock and key.")
        )
    if user.totp_key is None:
        credentials.revoke_all(db, user.id, "token")
    summary = (
        tr_later("Two-step sign-in was moved to a new app")
        if user.totp_key
        else tr_later("Two-step sign-in was turned on")
    )
    user.totp_key, user.totp_step = authenticator.seal(runtime.secret_key, user.id, key), step
    credentials.revoke_all(db, user.id, "session", "halfway", "password")
    _log_and_alert(db, user, summary, now)
    return _issue_recovery_codes(db, user, now)


def _issue_recovery_codes(db: Session, user: User, now: datetime) -> list[str]:
    credentials.revoke_all(db, user.id, "recovery")
    codes = []
    for _ in range(RECOVERY_CODES):
        code = "".join(secrets.choice(RECOVERY_LETTERS) for _ in range(RECOVERY_LENGTH))
        codes.append(in_fours(credentials.issue(db, "recovery", user.id, now, secret=code), "-"))
    return codes


def replace_recovery_codes(db: Session, user: User, now: datetime) -> list[str]:
    _must_be_enrolled(user)
    _log_and_alert(db, user, tr_later("Recovery codes were replaced"), now)
    return _issue_recovery_codes(db, user, now)


def turn_off(db: Session, user: User, now: datetime) -> None:
    if is_required(Installation.of(db), user):
        raise Forbidden(tr("Two-step sign-in is required of you. You can move it to a new phone."))
    _remove(db, user)
    _log_and_alert(db, user, tr_later("Two-step sign-in was turned off"), now)


def reset(db: Session, user_id: int, now: datetime) -> None:
    """Remove a user's second factor, and end their sessions: the lost phone may be signed in."""
    user = lock_user(db, user_id)
    _remove(db, user)
    credentials.revoke_all(db, user.id, "session", "token")
    _log_and_alert(db, user, tr_later("Two-step sign-in was reset"), now)


def _remove(db: Session, user: User) -> None:
    _must_be_enrolled(user)
    user.totp_key = user.totp_step = None
    credentials.revoke_all(db, user.id, "recovery", "halfway")
    _clear_attempts(db, user)


def _must_be_enrolled(user: User) -> None:
    if user.totp_key is None:
        raise NotFound(tr("{email} does not use two-step sign-in.", email=user.email))


def _log_and_alert(db: Session, user: User, summary: str, now: datetime) -> None:
    access_log.record(db, "two_step", user, summary, now)
    alerts.send_alert(db, user, summary, now)


def _clear_attempts(db: Session, user: User, device_id: str | None = None) -> None:
    throttle.CODES.clear_from(db, str(user.id), device_id)
    throttle.CODES_IN_A_DAY.clear_from(db, str(user.id), device_id)


def check_code(runtime: Runtime, user: User, typed: str, device: Device, now: datetime) -> None:
    """Consume a TOTP or recovery code, or raise Invalid. Users with no second factor pass."""
    if user.totp_key is None:
        return
    code, known = _normalize(typed), device.id_for(user)
    from_app = len(code) <= authenticator.DIGITS
    key = authenticator.unseal(runtime.secret_key, user.id, user.totp_key) if from_app else None
    step = authenticator.step_of(key, code, now) if key else None
    with throttle.counting(runtime.database, user, now) as db:
        for limit in (throttle.CODES, throttle.CODES_IN_A_DAY) if from_app else (throttle.CODES,):
            limit.count_from(db, str(user.id), known, now)
    with runtime.database.write() as db:
        if _use_step(db, user, step) if from_app else _use_recovery(db, runtime, user, code, now):
            _clear_attempts(db, user, known)
            return
        access_log.record_failure(db, "wrong_code", user, now)
    raise Invalid.field(
        "code", tr(WRONG_CODE) if from_app else tr("That is not an unused recovery code.")
    )


def _use_step(db: Session, user: User, step: int | None) -> bool:
    """Record a time step as used, atomically, so that a code works once across all processes."""
    if step is None:
        return False
    same_key = (col(User.id) == user.id, col(User.totp_key) == user.totp_key)
    # A step far in the future was stored under a wrong clock, and must not lock its owner out.
    last, skew = col(User.totp_step), CLOCK_SKEW.seconds // authenticator.STEP_SECONDS
    unused = update(User).where(*same_key, (last < step) | (last > step + 2 * skew))
    return bool(db.exec(unused.values(totp_step=step)).rowcount)


def _use_recovery(db: Session, runtime: Runtime, user: User, code: str, now: datetime) -> bool:
    used = credentials.use_up(db, "recovery", user.id, code)
    if used:
        _log_and_alert(db, user, tr_later("A recovery code was used"), now)
    return used
