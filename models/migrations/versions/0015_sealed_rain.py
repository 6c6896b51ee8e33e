"""sealed rain, packets' seals, and what is unknown of a site's rain"""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("sites", sa.Column("sealed_until", sa.DateTime(timezone=True), nullable=True))
    op.add_column(
        "sites", sa.Column("gauge_requests", sa.JSON(), server_default="[]", nullable=False)
    )
    op.add_column("duty_changes", sa.Column("unknown_hours", sa.Integer(), nullable=True))
    op.create_table(
        "packets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("site_id", sa.String(), nullable=False),
        sa.Column("made", sa.DateTime(timezone=True), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("seal", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["sites.id"], name=op.f("fk_packets_site_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_packets")),
    )
    op.create_index(op.f("ix_packets_site_id"), "packets", ["site_id"])
