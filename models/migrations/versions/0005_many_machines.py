"""many machines"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

MOMENT = sa.DateTime(timezone=True)
INDEXED = {
    "sites": ("concerns", "rain_news", "to_cover", "to_forecast"),
    "cells": ("next_read",),
    "forecast_grids": ("asked",),
    "forecast_places": ("ask_after",),
}


def upgrade() -> None:
    op.add_column("installation", sa.Column("shared_key", sa.String()))
    op.add_column("sites", sa.Column("calm", MOMENT))
    op.add_column("sites", sa.Column("short_log", sa.String()))
    op.add_column("sites", sa.Column("rain_news", MOMENT))
    for name in ("to_cover", "to_forecast"):
        op.add_column(
            "sites", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.true())
        )
    op.add_column("cells", sa.Column("next_read", MOMENT))
    op.execute("UPDATE cells SET next_read = (SELECT MIN(since) FROM coverages)")
    for table, columns in INDEXED.items():
        for column in columns:
            op.create_index(f"ix_{table}_{column}", table, [column])
