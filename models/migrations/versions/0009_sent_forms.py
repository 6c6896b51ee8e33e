"""forms sent lately, a draft's author, and when a complaint was recorded"""

import json
from datetime import time, timedelta
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from alembic import op
from sqlmodel.sql.sqltypes import UTCDateTime

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "sent_forms",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("at", UTCDateTime(), nullable=False),
        sa.Column("location", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_sent_forms")),
    )
    op.add_column("order_drafts", sa.Column("author_id", sa.Integer(), nullable=True))
    op.execute(
        "UPDATE order_drafts SET author_id = (SELECT MIN(id) FROM users"
        " WHERE users.name = order_drafts.author AND role = 'city' HAVING COUNT(*) = 1)"
    )
    op.add_column("staff_notes", sa.Column("recorded", UTCDateTime(), nullable=True))
    _bound_backdated_complaints()


def _bound_backdated_complaints() -> None:
    """A backdated complaint was stored at noon exactly, and typed in after that day had ended."""
    db = op.get_bind()
    city = json.loads(db.scalar(sa.text("SELECT city_json FROM installation")) or "{}")
    zone = ZoneInfo(city.get("timezone", "America/Chicago"))
    times = (sa.column(name, UTCDateTime()) for name in ("at", "recorded"))
    notes = sa.table("staff_notes", sa.column("id"), sa.column("kind"), *times)
    complaints = sa.select(notes.c.id, notes.c.at).where(notes.c.kind == "complaint")
    for note_id, at in db.execute(complaints).all():
        if at.astimezone(zone).time() == time(12):
            midnight = at + timedelta(hours=12)
            db.execute(notes.update().where(notes.c.id == note_id).values(recorded=midnight))
