"""The city's own record of an application: its date received, its fee and its reviewer."""

from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal

from inspector.core.errors import Invalid
from inspector.core.formatting import count, dollars, full_date
from inspector.models.actor import Actor
from inspector.models.tables import Application, User
from inspector.permits import mail
from inspector.permits.applying import Confirm
from inspector.permits.cases import Case
from inspector.permits.merging import Merged, conflict, merge_value

LABELS = {"received": "Date received", "fee": "Fee received", "reviewer": "Reviewer"}
USUAL_DAYS = 30  # Between the date received and the first submission.
USUAL_FEE = 10_000
Receipt = Mapping[str, str]  # Form values: an ISO date, dollars and cents, and a user's id.


def receipt_of(application: Application) -> dict[str, str]:
    stored = (application.received, application.fee, application.reviewer_id)
    return {name: str(value or "") for name, value in zip(LABELS, stored, strict=True)}


def _in_words(case: Case, name: str, value: str) -> str:
    if name == "received":
        return full_date(date.fromisoformat(value))
    if not value:
        return ""
    return dollars(Decimal(value)) if name == "fee" else case.db.get_one(User, int(value)).name


def merge_receipt(case: Case, opened: Receipt, sent: Receipt) -> Merged:
    merged = Merged({}, [])
    for name, stored in receipt_of(case.application).items():
        merged.typed[name], clashes = merge_value(opened.get(name, stored), sent[name], stored)
        if clashes:
            merged.conflicts.append(conflict(LABELS[name], _in_words(case, name, stored)))
    return merged


def note_receipt(case: Case, actor: Actor, new: Receipt, now: datetime, confirm: Confirm) -> None:
    application, old = case.application, receipt_of(case.application)
    if new == old:
        return
    received, questions = date.fromisoformat(new["received"]), []
    words = {name: _in_words(case, name, value) for name, value in new.items()}
    if new["received"] != old["received"]:
        questions += _check_date(case, received, now)
    if new["fee"] not in ("", old["fee"]) and not 0 < Decimal(new["fee"]) <= USUAL_FEE:
        questions.append(f"A fee of {words['fee']} is unusual.")
    confirm(*questions)
    application.received, application.fee = received, new["fee"] or None
    application.reviewer_id = int(new["reviewer"]) if new["reviewer"] else None
    said = [f"Received {words['received']}"]
    said += [f"{LABELS[name]}: {words[name]}" for name in ("fee", "reviewer") if words[name]]
    event = case.add("noted", actor.name, now, ". ".join(said))
    if new["reviewer"] not in ("", old["reviewer"], str(actor.id)):
        reviewer = case.db.get_one(User, application.reviewer_id)
        mail.mail_staff(case, event, "You are its reviewer", to=[reviewer])


def _check_date(case: Case, received: date, now: datetime) -> list[str]:
    """Refuse an impossible date received, and return the question about an unlikely one."""
    day = full_date(received)
    if received > case.day_of(now):
        raise Invalid.field("received", f"{day} is in the future.")
    for decision in case.of("approved", "denied")[-1:]:
        if received > (decided := case.day_of(decision.at)):
            why = f"{day} is after it was {decision.kind}, on {full_date(decided)}."
            raise Invalid.field("received", why)
    days = (received - case.day_of(case.of("submitted")[0].at)).days
    side = "after" if days > 0 else "before"
    question = f"{day} is {count(abs(days), 'day')} {side} it was submitted."
    return [question] if abs(days) > USUAL_DAYS else []
