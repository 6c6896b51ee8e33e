"""Read-only links to a site's log, for regulators."""

import secrets
from datetime import datetime

from sqlmodel import Session, select

from inspector.accounts import credentials
from inspector.accounts.link_secrets import derive
from inspector.core.runtime import utc_now
from inspector.models.tables import Credential


def current_link(
    db: Session, key: str, site_id: str, now: datetime
) -> tuple[Credential, str] | None:
    for credential in credentials.of_site(db, "share", site_id, now):
        return credential, derive(key, "share", credential.label)
    return None


def stop_sharing(db: Session, site_id: str) -> None:
    for credential in credentials.of_site(db, "share", site_id, utc_now()):
        credentials.revoke_for_site(db, "share", site_id, credential.id)


def stop_all_sharing(db: Session) -> None:
    for site_id in db.exec(select(Credential.site_id).where(Credential.purpose == "share")).all():
        stop_sharing(db, site_id or "")


def share(db: Session, key: str, site_id: str, user_id: int, now: datetime) -> None:
    """Create the site's link unless it has one. The caller holds the site's lock."""
    if current_link(db, key, site_id, now) is None:
        nonce = secrets.token_hex(16)
        secret = derive(key, "share", nonce)
        credentials.issue(db, "share", user_id, now, label=nonce, site_id=site_id, secret=secret)
