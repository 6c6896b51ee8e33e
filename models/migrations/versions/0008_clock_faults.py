"""clock faults, and the indexes that find a time in the future"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

INDEXED = (
    ("credentials", "created"),
    ("credentials", "expires"),
    ("credentials", "last_used"),
    ("entries", "received"),
    ("feed_days", "asked"),
    ("misdated_entries", "fault_id"),
    ("sites", "checked_at"),
)


def upgrade() -> None:
    op.create_table(
        "clock_faults",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("noticed", sa.DateTime(timezone=True), nullable=False),
        sa.Column("latest", sa.DateTime(timezone=True), nullable=False),
        sa.Column("behind", sa.Boolean(), nullable=False),
        sa.Column("dismissed", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "misdated_entries",
        sa.Column("site_id", sa.String(), sa.ForeignKey("sites.id"), primary_key=True),
        sa.Column("entry_id", sa.String(), primary_key=True),
        sa.Column("fault_id", sa.Integer(), sa.ForeignKey("clock_faults.id"), nullable=False),
    )
    op.add_column("sites", sa.Column("checked_at", sa.DateTime(timezone=True), nullable=True))
    for table, column in INDEXED:
        op.create_index(f"ix_{table}_{column}", table, [column])
