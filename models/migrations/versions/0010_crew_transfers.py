"""transfers that changed a crew, and stayed orders"""

import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

AT = sa.column("at", sa.DateTime(timezone=True))
EVENTS = sa.table("access_events", AT, *map(sa.column, ("kind", "person", "author", "summary")))


def upgrade() -> None:
    op.add_column(
        "sites", sa.Column("stayed", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    transfers = op.create_table(
        "crew_transfers",
        sa.Column("site_id", sa.String(), nullable=False),
        sa.Column("entry_id", sa.String(), nullable=False),
        sa.Column("replaces_crew", sa.Boolean(), nullable=False),
        sa.Column("former_crew", sa.JSON(), nullable=False),
        sa.Column("departed", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["sites.id"], name=op.f("fk_crew_transfers_site_id")),
        sa.PrimaryKeyConstraint("site_id", "entry_id", name=op.f("pk_crew_transfers")),
    )
    transferred = "SELECT DISTINCT site_id FROM entries WHERE kind = 'permit_transferred'"
    for site_id in op.get_bind().scalars(sa.text(transferred)).all():
        op.bulk_insert(transfers, _from_the_record(site_id))


def _from_the_record(site_id: str) -> list[dict[str, Any]]:
    """The record of access has each transfer's crew changes, at the transfer's own instant."""
    of_site = EVENTS.select().where(
        EVENTS.c.kind == "crew", EVENTS.c.summary.endswith(f"({site_id})")
    )
    events = [
        (e.at.replace(tzinfo=e.at.tzinfo or UTC), e.person, e.summary.startswith("Added"))
        for e in op.get_bind().execute(of_site)
    ]
    originals, standing = _transfers(site_id)
    rows, invited = [], set[str | None]()
    for transfer in originals:
        at, named = datetime.fromisoformat(transfer["at"]), transfer.get("permittee_email")
        removed = {person for when, person, added in events if when == at and not added}
        if removed or (at, named, True) in events:
            row = {"replaces_crew": bool(removed), "former_crew": sorted(removed - invited)}
            rows.append({"site_id": site_id, "entry_id": transfer["id"], "departed": [], **row})
        if (at, named, True) in events and named not in removed - invited:
            invited.add(named)
            changed_since = any(when > at and person == named for when, person, _ in events)
            if named not in standing and not changed_since:
                _end_access(site_id, named)
    return rows


def _transfers(site_id: str) -> tuple[list[dict[str, Any]], set[str | None]]:
    """Return each transfer as first recorded, and the addresses that they name now."""
    query = """SELECT sealed FROM entries
        WHERE site_id = :site AND kind IN ('permit_transferred', 'void') ORDER BY seq"""
    originals, first_ids, addresses = [], dict[str, str](), {}
    for sealed in op.get_bind().scalars(sa.text(query), {"site": site_id}):
        entry = json.loads(sealed)["entry"]
        if entry["kind"] == "permit_transferred":
            first_id = first_ids[entry["id"]] = first_ids.get(entry.get("corrects"), entry["id"])
            addresses[first_id] = entry.get("permittee_email")
            originals += [] if entry.get("corrects") else [entry]
        elif entry["ref"] in first_ids:
            addresses[first_ids[entry["ref"]]] = None
    return originals, set(addresses.values())


def _end_access(site_id: str, email: str | None) -> None:
    """A transfer that was corrected or voided had left its wrong address on the crew."""
    whose = "site_id = :site AND user_id IN (SELECT id FROM users WHERE email = :email)"
    run, given = op.get_bind().execute, {"site": site_id, "email": email}
    run(sa.text(f"DELETE FROM credentials WHERE {whose}"), given)  # Share links, logger tokens.
    if run(sa.text(f"DELETE FROM members WHERE {whose}"), given).rowcount:
        summary = f"Removed from a crew, as the transfer that added them was withdrawn ({site_id})"
        event = {"kind": "crew", "person": email, "author": "The upgrade", "summary": summary}
        run(EVENTS.insert().values(at=datetime.now(UTC), **event))
