"""forms sent lately, a draft's author, and when a complaint was recorded"""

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
