"""When each duty is final, so that a refresh need not read it, and indexes of entries and rain"""

import sqlalchemy as sa
from alembic import op

revision = "0035"
down_revision = "0034"
SEALED_WITH = {
    "imported": '"imported_by":"',
    "untimed": '"untimed":true',
    "correcting": '"corrects"',
}


def upgrade() -> None:
    op.add_column("duties", sa.Column("settled", sa.DateTime(timezone=True), nullable=True))
    # Being null, it makes each site's next refresh a whole one, which fills `settled` in.
    op.add_column("sites", sa.Column("checkpoint_year", sa.Integer(), nullable=True))
    op.drop_index("ix_entries_kind", "entries")
    op.create_index("ix_entries_kind_site_id", "entries", ["kind", "site_id"])
    op.create_index("ix_entries_site_id_received", "entries", ["site_id", "received"])
    op.create_index("ix_duties_site_id_rain_opened", "duties", ["site_id", "rain_opened"])
    for name, text in SEALED_WITH.items():
        holds = sa.column("sealed").like(sa.literal_column(f"'%{text}%'"))
        op.create_index(
            f"ix_entries_{name}", "entries", ["site_id"], sqlite_where=holds, postgresql_where=holds
        )
