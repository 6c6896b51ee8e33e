"""When each duty is final, so that a refresh need not read it, and indexes for a storm"""

import sqlalchemy as sa
from alembic import op

revision = "0035"
down_revision = "0034"


def upgrade() -> None:
    op.add_column("duties", sa.Column("settled", sa.DateTime(timezone=True), nullable=True))
    # Being null, it makes each site's next refresh a whole one, which fills `settled` in.
    op.add_column("sites", sa.Column("checkpoint_year", sa.Integer(), nullable=True))
    op.create_index("ix_entries_site_id_kind", "entries", ["site_id", "kind"])
    op.create_index("ix_entries_site_id_received", "entries", ["site_id", "received"])
    op.create_index("ix_duties_site_id_rain_opened", "duties", ["site_id", "rain_opened"])
